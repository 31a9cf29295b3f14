"""The real differences that `compare` finds, and its false alarms beside those of a χ² test."""

import logging
import time
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
from common import arguments, cases, events, show
from scipy import sparse, stats
from sklearn.feature_extraction import DictVectorizer

import activitygrammar as ag
from activitygrammar.model.corpus import Corpus
from activitygrammar.model.parses import Parses
from activitygrammar.uses.comparing import by_case, by_individual
from activitygrammar.uses.measures import Answers, asked

SPLITS, FLOCKS = 100, 200


def song(data, bird, when):
    """The bouts of one bird, `when` being pre or post."""
    file = data / "originals" / "finch" / f"bird{bird}_{when}lesion"
    return list(ag.read_sequences(file, format="characters", marker="Y").values())


def halves(data, name):
    """The cases of a log that began earlier, and those that began later."""
    table = events(data, name)
    starts = pd.to_datetime(table["timestamp"], format="ISO8601").groupby(table["case"]).min()
    ordered = list(map(cases(table).get, starts.sort_values(kind="stable").index))
    return ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]


def pair_counts(group):
    """For each case, how often each step directly follows each other."""
    rows = [Counter(map(str, pairwise([None, *case, None]))) for case in group]
    return DictVectorizer(sparse=False).fit_transform(rows)


def chi_squared(counts, chosen):
    """The usual test: χ² on the two groups' counts of pairs, as if events were independent."""
    return stats.chi2_contingency([counts[chosen].sum(axis=0), counts[~chosen].sum(axis=0)]).pvalue


def real(name, a, b):
    """Print what differs."""
    began = time.process_time()
    result = ag.compare(a, b)
    title = f"{name}: {len(a)} and {len(b)} cases, p = {result.p_value}"
    show(f"{title}, {time.process_time() - began:.1f} s", result.differences.head(6), digits=4)


def false_alarms(name, group):
    """The percentage of random splits with p < 0.05. Half are even, and half are 1 to 9."""
    corpus, model, rng = Corpus.of(group), ag.learn(group), np.random.default_rng(0)
    # The grammar and the answers are the same for every split.
    parses, counts = Parses.of(model, corpus.variants), pair_counts(group)
    answers = Answers.of(asked(corpus, parses, model.noise), corpus.weights)
    rows, p_values = np.array([*map(corpus.variants.index, group)]), []
    for seed, size in enumerate([len(group) // 2, len(group) // 10] * (SPLITS // 2)):
        chosen = rng.permutation(len(group)) < size
        some = np.bincount(rows[chosen], minlength=len(corpus.variants))
        ours = by_case(answers, some, corpus.weights - some, seed)["p_value"].min()
        p_values.append((ours, chi_squared(counts, chosen)))
    ours, usual = 100 * np.mean(np.array(p_values) < 0.05, axis=0)
    return {"group": name, "cases": len(group), "ag.compare": ours, "χ²": usual}


def bouts(rng, habits, first, shift):
    """Ten to thirty bouts of each bird. Its habits are a fork's chance and a repeat's length."""
    return {
        f"bird{first + i}_{n}": [
            syllable
            for _ in range(rng.integers(3, 9))
            for syllable in [
                "a",
                *"b" * (1 + rng.poisson(length)),
                "cd"[int(rng.random() < fork + shift)],
            ]
        ]
        for i, (fork, length) in enumerate(habits)
        for n in range(rng.integers(10, 31))
    }


def flocks(paired, shift):
    """The percentage of pairs of flocks of six, from one population, with p < 0.05."""
    rng, found = np.random.default_rng(0), []
    for _ in range(FLOCKS if not shift else FLOCKS // 4):
        habits = np.c_[0.7 * rng.beta(4, 4, 12), rng.gamma(8, 0.25, 12)]
        other = 0 if paired else 6
        a, b = bouts(rng, habits[:6], 0, 0), bouts(rng, habits[other : other + 6], other, shift)
        # Parsing would take most of the time, so these are the measures that need no grammar.
        corpus = Corpus(tuple(map(tuple, [*a.values(), *b.values()])), (1,) * (len(a) + len(b)))
        answers = Answers.of(asked(corpus, None, ()), corpus.weights)
        later = np.repeat([0, 1], [len(a), len(b)])
        bird = np.array([int(name[4:].split("_")[0]) for name in (*a, *b)])
        cells = np.ones(len(bird)), (bird + (6 + other) * later, np.arange(len(bird)))
        members = sparse.csr_array(cells, shape=(2 * (6 + other), len(bird)))
        tests = by_case(answers, 1 - later, later), by_individual(answers, members)
        found.append([test["p_value"].min() < 0.05 for test in tests])
    by_bout, by_bird = 100 * np.mean(found, axis=0)
    return {"same birds": paired, "shift": shift, "by bout": by_bout, "by bird": by_bird}


if __name__ == "__main__":
    folder = arguments(__doc__).parse_args().data
    pairs = {f"bird {n}": (song(folder, n, "pre"), song(folder, n, "post")) for n in (1, 2, 7)}
    pairs["helpdesk"] = halves(folder, "helpdesk")
    for name, groups in pairs.items():
        real(name, *groups)
    logging.disable()
    show("Flocks with p < 0.05, %", [flocks(p, s) for s in (0, 0.3) for p in (False, True)])
    alone = {name: a for name, (a, _) in pairs.items() if "bird" in name}
    alone |= {n: list(cases(events(folder, n)).values()) for n in ("helpdesk", "receipt")}
    show("Random splits with p < 0.05, %", [false_alarms(*item) for item in alone.items()])
