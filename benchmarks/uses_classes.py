"""Class accuracy on the test cases of three logs, beside a bag-of-symbols naive Bayes."""

import random
import time

import pandas as pd
from common import arguments, cases, events, show
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import RepeatedKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import activitygrammar as ag

LOGS = ("breakfast", "jigsaws", "kasteren_episodes")


def accuracies(train, test):
    """The percentage of `test` that each method gets right. Both have a row for each case."""
    ours = ag.learn_classifier(list(train["steps"]), list(train["label"]))
    bag = make_pipeline(CountVectorizer(analyzer=list), MultinomialNB())
    bag.fit(train["steps"], train["label"])
    guesses = {
        "ours": ours.posteriors(list(test["steps"])).idxmax(axis=1).to_numpy(),
        "naive Bayes": bag.predict(test["steps"]),
    }
    return {method: 100 * (test["label"] == got).mean() for method, got in guesses.items()}


def row(data, name, crossed):
    """The accuracies on the split that the file gives, and within its training cases."""
    table = events(data, name)
    by_case = table.groupby("case").first().assign(steps=pd.Series(cases(table)))
    train, test = (by_case[by_case["split"] == part] for part in ("train", "test"))
    folds = RepeatedKFold(n_splits=5, n_repeats=3, random_state=1).split(train)
    within = pd.DataFrame(accuracies(train.iloc[a], train.iloc[b]) for a, b in folds if crossed)
    found = accuracies(train, test) | within.mean().add_suffix(", cross-validated").to_dict()
    return {"log": name, "test cases": len(test), **found}


def tiny_classes():
    """CPU seconds for 200 classes, each three noisy copies of its own six events."""
    rng, symbols = random.Random(0), [f"s{i}" for i in range(20)]
    sequences, labels = [], [label for label in range(200) for _ in range(3)]
    for _ in range(200):
        habit = rng.choices(symbols, k=6)
        for at in rng.choices(range(6), k=3):
            sequences.append([*habit[:at], rng.choice(symbols), *habit[at + 1 :]])
    str(ag.learn_classifier(sequences[:9], labels[:9]))
    times = [time.process_time()]
    classifier = ag.learn_classifier(sequences, labels)
    times.append(time.process_time())
    classifier.posteriors(sequences[::6])
    times.append(time.process_time())
    str(classifier)
    times.append(time.process_time())
    return pd.Series(times).diff()[1:].set_axis(["learn", "classify 100", "print"]).to_dict()


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--cross-validate", nargs="*", choices=LOGS, default=(), metavar="LOG")
    options = parser.parse_args()
    rows = [row(options.data, name, name in options.cross_validate) for name in LOGS]
    means = pd.DataFrame(rows)[["ours", "naive Bayes"]].mean()
    show("Class accuracy, %", [*rows, {"log": "mean", "test cases": "", **means}], digits=1)
    show("200 tiny classes, CPU seconds", [tiny_classes()], digits=2)
