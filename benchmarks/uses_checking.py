"""How well a check tells corrupted test cases from intact ones, beside an n-gram and alignments."""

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
    surprises, outcomes = list(map(ngram.event_bits, sequences)), len(model.corpus.alphabet) + 2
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


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--no-alignments", action="store_true", help="leave out pm4py: it is slow")
    options = parser.parse_args()
    table = pd.DataFrame({n: areas(options.data, n, not options.no_alignments) for n in LOGS})
    table["mean"] = table.mean(axis=1)
    show("Area under the ROC curve", table.reset_index(names="method"))
