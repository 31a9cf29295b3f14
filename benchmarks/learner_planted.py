"""The default learner on grammars whose truth is known: the paper's two, and random ones."""

import argparse
import math

import numpy as np
from common import show
from planted import plant, plant_strands

import activitygrammar as ag
from activitygrammar.paper import noise

PATTERNS = {
    ("door", "cupboard", "fridge", *middle, "door")
    for middle in [(), ("chair",), ("chair", "fridge")]
}


def paper_grammars(corpora):
    for name, generate, truth in [
        ("Table 2", noise.simple, noise.SIMPLE_NOISE),
        ("Table 6", noise.short_meal, noise.SHORT_MEAL_NOISE),
    ]:
        samples = [generate(60, seed=10_000 + seed) for seed in range(corpora)]
        found = {
            method: sum(ag.learn(cases, method=method).noise == truth for cases in samples)
            for method in ("channel", "paper")
        }
        yield {"grammar": name, "corpora": corpora, **found}


def short_meals(corpora):
    grammars = [ag.learn(noise.short_meal(200, seed=20_000 + s)).grammar for s in range(corpora)]
    exact = sum(
        math.isclose(sum(2 ** -grammar.bits(pattern) for pattern in PATTERNS), 1)
        for grammar in grammars
    )
    largest = max(grammar.size for grammar in grammars)
    return [{"corpora": corpora, "exactly the three patterns": exact, "largest": largest}]


def recovery(planted):
    model, test = ag.learn(planted.sample(1000, seed=1)), planted.sample(300, seed=2)
    steps = [[symbol for symbol in case if symbol not in model.noise] for case in test]
    both = len(model.noise & set(planted.noise))
    return {
        "symbols": len(model.alphabet),
        "noise F1": 2 * both / (len(model.noise) + len(planted.noise)),
        "bits ÷ generator's": model.bits_of(test).sum() / sum(map(planted.bits, test)),
        "accepted %": 100 * np.mean([model.grammar.bits(case) < math.inf for case in steps]),
        "size": model.grammar.size,
        "true size": planted.grammar.size,
    }


def spoiled_meals():
    for n in (200, 1000):
        meals = noise.short_meal(n, seed=30_000)
        for name, how in {
            "clean": {},
            "100 rare symbols": {"insert": 0.1, "symbols": [f"x{i}" for i in range(100)]},
            "300 rare symbols": {"insert": 0.2, "symbols": [f"x{i}" for i in range(300)]},
            "5% substituted": {"substitute": 0.05},
        }.items():
            model = ag.learn(ag.corrupt(meals, **how))
            yield {
                "cases": n,
                "spoiled": name,
                "noise": len(model.noise),
                "size": model.grammar.size,
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000, help="that of the first random grammar")
    first = parser.parse_args().seed
    show("Strands", [recovery(plant_strands(first + i)) for i in range(16)])
    sizes = enumerate(np.linspace(30, 60, 16).astype(int), first)
    show("Routines", [recovery(plant(symbols, seed)) for seed, symbols in sizes])
    show("Spoiled short meals", list(spoiled_meals()))
    show("The true noise set is the overall answer", list(paper_grammars(100)))
    show("The grammar of 200 short meals", short_meals(100))
