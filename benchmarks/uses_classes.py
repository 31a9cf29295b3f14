"""Class accuracy on the test cases of three logs, beside a bag-of-symbols naive Bayes."""

import pandas as pd
from common import arguments, cases, events, show
from sklearn.feature_extraction.text import CountVectorizer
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
        "grammars": test["steps"].map(ours.classify),
        "naive Bayes": bag.predict(test["steps"]),
    }
    return {method: 100 * (test["label"] == got).mean() for method, got in guesses.items()}


def row(data, name):
    """The accuracies on the split that the file gives."""
    table = events(data, name)
    by_case = table.groupby("case").first().assign(steps=pd.Series(cases(table)))
    train, test = (by_case[by_case["split"] == part] for part in ("train", "test"))
    return {"log": name, "test cases": len(test), **accuracies(train, test)}


if __name__ == "__main__":
    folder = arguments(__doc__).parse_args().data
    rows = [row(folder, name) for name in LOGS]
    means = pd.DataFrame(rows)[["grammars", "naive Bayes"]].mean()
    show("Class accuracy, %", [*rows, {"log": "mean", "test cases": "", **means}], digits=1)
