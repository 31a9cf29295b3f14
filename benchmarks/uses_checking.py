"""How well a check ranks cases, and how well the prerequisites match true task graphs."""

import gzip
import json

import numpy as np
import pandas as pd
from common import arguments, show, train_and_test
from sklearn.metrics import roc_auc_score

import activitygrammar as ag
from activitygrammar.language.ngrams import tuned_kneser_ney
from activitygrammar.paper.noise import edit_once
from activitygrammar.uses.checking import unusual_bits

LOGS, SEEDS = ("helpdesk", "receipt", "breakfast"), range(5)


def oddness(train, sequences, align):
    """Each method's score for each of `sequences`; more is odder."""
    model, ngram = ag.learn(train), tuned_kneser_ney(train)
    ends = np.cumsum([len(sequence) + 1 for sequence in sequences])
    surprises = np.split(ngram.event_bits_of(sequences), ends[:-1])
    outcomes = len(model.alphabet) + 2
    scores = {
        "check": ag.check(model, sequences).sort_values("case")["unusual"],
        "n-gram, bits per event": [bits.mean() for bits in surprises],
        "n-gram, our measure": [unusual_bits(bits, outcomes) for bits in surprises],
    }
    if align:
        from alignments import fitness, mined

        for threshold in (0.0, 0.2):
            found = fitness(mined(train, threshold), sequences)
            scores[f"alignments, filter {threshold:g}"] = np.negative(found)
    return {method: dict(zip(sequences, got, strict=True)) for method, got in scores.items()}


def areas(data, name, align):
    """The area under the ROC curve of each method on one log, averaged over the seeds."""
    train, intact = train_and_test(data, name)
    alphabet = set().union(*train)
    draws = [np.random.default_rng(seed) for seed in SEEDS]
    corrupted = [[edit_once(case, alphabet, draw) for case in intact] for draw in draws]
    truth = [False] * len(intact) + [True] * len(intact)
    return {
        method: np.mean([roc_auc_score(truth, [odd[s] for s in intact + bad]) for bad in corrupted])
        for method, odd in oddness(train, sorted(set(intact).union(*corrupted)), align).items()
    }


def contest(path):
    """The percentage of a contest log's pairs in which the better case wins. A tie counts half."""
    task = json.loads(gzip.decompress(path.read_bytes()))
    model = ag.learn(task["train"])
    better, worse = (
        ag.check(model, [pair[side] for pair in task["pairs"]]).set_index("case").sort_index()
        for side in ("better", "worse")
    )
    fitter = np.sign(better["fitness"] - worse["fitness"])
    likelier = np.sign(worse["unusual"] - better["unusual"])
    verdicts = {
        "fitness, then unusual": fitter.where(fitter != 0, likelier),
        "fitness": fitter,
        "unusual": likelier,
    }
    name = path.name.partition(".")[0]
    return {"log": name, **{how: 50 + 50 * signs.mean() for how, signs in verdicts.items()}}


def edge_f1(edges, recipe):
    """F1 over a task graph's edges, with START before its first steps and END after its last."""
    steps, truth = set().union(*recipe["cases"]), set(map(tuple, recipe["edges"]))
    found = edges | {("START", step) for step in steps - {after for _, after in edges}}
    found |= {(step, "END") for step in steps - {before for before, _ in edges}}
    return 200 * len(found & truth) / (len(found) + len(truth))


def recipes(data):
    """The mean edge F1 from all of each recipe's recordings, and from its first five."""
    tasks = json.loads((data / "recipes.json").read_text()).values()
    for name, most in [("all", None), ("five", 5)]:
        tables = [ag.learn(task["cases"][:most]).prerequisites for task in tasks]
        edges = [set(zip(table["before"], table["after"], strict=True)) for table in tables]
        yield {"recordings": name, "edge F1": np.mean(list(map(edge_f1, edges, tasks)))}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--no-alignments", action="store_true", help="leave out pm4py: it is slow")
    options = parser.parse_args()
    table = pd.DataFrame({n: areas(options.data, n, not options.no_alignments) for n in LOGS})
    table["mean"] = table.mean(axis=1)
    show("Area under the ROC curve", table.reset_index(names="method"))
    table = pd.DataFrame(map(contest, sorted(options.data.glob("contest/2025_*")))).set_index("log")
    table.loc["mean"] = table.mean()
    show("Contest pairs right, %", table.reset_index(), digits=1)
    show("Task graphs", list(recipes(options.data)), digits=1)
