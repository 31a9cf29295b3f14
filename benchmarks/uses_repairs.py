"""How often `explain` gives a smallest repair of a short meal with one wrong step."""

import argparse

import numpy as np
from common import show
from nltk import edit_distance

import activitygrammar as ag
from activitygrammar.paper.noise import SHORT_MEAL_NOISE, short_meal

PATTERNS = [
    ["door", "cupboard", "fridge", "door"],
    ["door", "cupboard", "fridge", "chair", "door"],
    ["door", "cupboard", "fridge", "chair", "fridge", "door"],
]
STEPS = sorted(set(PATTERNS[-1]))


def damaged(meal, kind, draw):
    """`meal` with one informative step deleted, inserted or replaced."""
    if kind == "inserted":
        at = draw.integers(len(meal) + 1)
        return [*meal[:at], str(draw.choice(STEPS)), *meal[at:]]
    at = draw.choice([i for i, symbol in enumerate(meal) if symbol in STEPS])
    other = str(draw.choice([step for step in STEPS if step != meal[at]]))
    return [*meal[:at], *([other] if kind == "replaced" else []), *meal[at + 1 :]]


def is_smallest(meal, deviations):
    """Do the deviations, once undone, give a pattern? And would no fewer do?"""
    repaired = list(meal)
    for deviation in reversed(deviations):
        at, new = deviation.position, [] if deviation.kind == "inserted" else deviation.expected[:1]
        repaired[at : at + (deviation.kind != "missing")] = new
    before, after = ([s for s in case if s not in SHORT_MEAL_NOISE] for case in (meal, repaired))
    return after in PATTERNS and len(deviations) == min(edit_distance(before, p) for p in PATTERNS)


def row(size, corpora=20, meals=100):
    """The percentage of smallest repairs for each kind of damage, over several training corpora."""
    found = {"deleted": [], "inserted": [], "replaced": []}
    for seed in range(corpora):
        model, draw = ag.learn(short_meal(size, seed)), np.random.default_rng(seed)
        for meal in short_meal(meals, 1000 + seed):
            for kind, results in found.items():
                broken = damaged(meal, kind, draw)
                results.append(is_smallest(broken, model.explain(broken).deviations))
    return {"training strings": size, **{kind: 100 * np.mean(got) for kind, got in found.items()}}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not used: the strings are generated")
    parser.parse_args()
    show("Smallest repairs, %", [row(size) for size in (60, 200)], digits=1)
