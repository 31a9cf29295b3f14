"""The default learner on grammars whose truth is known: the paper's two, and random ones."""

import argparse

import numpy as np
from common import show
from planted import phrases, plant, recovered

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
    exact = sum(phrases(grammar, grammar.start, 12) == PATTERNS for grammar in grammars)
    most = max(len(grammar.rules) for grammar in grammars)
    return [{"corpora": corpora, "exactly the three patterns": exact, "most rules": most}]


def planted_grammars(first_seed):
    for seed, symbols in enumerate(np.linspace(30, 60, 16).astype(int), first_seed):
        planted = plant(symbols, seed)
        model, test = ag.learn(planted.sample(1000, seed=1)), planted.sample(500, seed=2)
        both = len(model.noise & set(planted.noise))
        yield {
            "symbols": symbols,
            "noise F1": 2 * both / (len(model.noise) + len(planted.noise)),
            "bits ÷ generator's": sum(map(model.bits, test)) / sum(map(planted.bits, test)),
            "reused": len(planted.reused),
            "came back": recovered(planted, model.grammar),
            "rules": len(model.grammar.rules),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000, help="that of the first random grammar")
    show("Random grammars", list(planted_grammars(parser.parse_args().seed)))
    show("The true noise set is the overall answer", list(paper_grammars(100)))
    show("The grammar of 200 short meals", short_meals(100))
