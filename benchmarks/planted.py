"""Random grammars with a known structure, to see how much of it a learner recovers."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from activitygrammar import AnyOrder, Choice, Grammar, Nonterminal, Parallel, Repeat, Rule


@dataclass(frozen=True)
class Planted:
    """A grammar, and noise that may come at any moment."""

    grammar: Grammar
    noise: tuple
    rate: float

    def sample(self, n, seed):
        rng = np.random.default_rng(seed)
        cases = []
        for steps in self.grammar.sample(n, seed=seed):
            case = []
            for step in (*steps, None):
                case += map(str, rng.choice(self.noise, rng.geometric(1 - self.rate) - 1))
                case.append(step)
            cases.append(tuple(case[:-1]))
        return cases

    def bits(self, case):
        steps = [symbol for symbol in case if symbol not in self.noise]
        inserted = (len(case) - len(steps)) * math.log2(len(self.noise) / self.rate)
        return self.grammar.bits(steps) + inserted - (len(steps) + 1) * math.log2(1 - self.rate)


def plant(symbols, seed):
    """A grammar of a few routines over `symbols` symbols, of which a third are noise."""
    rng = np.random.default_rng(seed)
    names = [f"s{i:02}" for i in rng.permutation(symbols)]
    noise, unused, rules = names[: symbols // 3], names[symbols // 3 :], []

    def take(n):
        return tuple(unused.pop() for _ in range(n))

    def define(bodies):
        head = Nonterminal(f"N{len(rules)}")
        rules.extend(Rule(head, tuple(body), rng.uniform(1, 2)) for body in bodies)
        return head

    def loop(body):
        head = Nonterminal(f"N{len(rules)}")
        return define([(*body, head), body])

    def sub_activity():
        kind, (a, b, c) = rng.integers(4), take(3)
        if kind == 0:
            return define([(a, define([(b,), take(1)]), c)])
        return define([(a, b, c), (a, c)] if kind == 1 else [(a, b, c)])

    reused = [sub_activity() for _ in range(len(unused) // 8)]
    parts = [sub for sub in reused for _ in range(rng.integers(2, 4))]
    parts += [define(itertools.permutations(take(rng.integers(3, 5)))), loop(take(2))]
    parts.append(loop((reused[0],)))
    while len(unused) > 3:
        step = rng.choice(["plain", "choice", "optional", "free"], p=[0.5, 0.2, 0.2, 0.1])
        if step == "free":
            parts.append(define(itertools.permutations(take(3))))
        elif step == "choice":
            parts.append(define([take(1), take(1)]))
        else:
            parts.append(define([take(1), ()]) if step == "optional" else take(1)[0])
    parts += take(len(unused))
    order = rng.permutation(len(parts))
    start = define([[parts[i] for i in routine] for routine in np.array_split(order, 3)])
    grammar = Grammar(rules, start, normalise=True)
    return Planted(grammar, tuple(noise), rng.uniform(0.1, 0.35))


def plant_strands(seed):
    """A grammar with strands, a block in any order, a loop round strands and a counted repeat."""
    rng = np.random.default_rng(seed)
    unused = [f"s{i:02}" for i in rng.permutation(99)]

    def take(low, high=None):
        return tuple(unused.pop() for _ in range(rng.integers(low, (high or low) + 1)))

    def strand():
        kind, chance = rng.integers(4), rng.uniform(0.3, 0.7)
        if kind == 0:
            return (*take(1), Choice((take(1, 2), take(1)), (chance, 1 - chance)), *take(1))
        return (*take(1, 2), Repeat(take(1), 0, 1, chance), *take(1)) if kind == 1 else take(2, 4)

    inside = Parallel(tuple(take(1, 2) for _ in range(rng.integers(2, 4))))
    parts = [
        Parallel(tuple(strand() for _ in range(rng.integers(2, 5)))),
        AnyOrder(tuple(take(1, 1 + seed % 2) for _ in range(rng.integers(8, 13)))),
        Repeat((*take(0, 1), inside, *take(0, 1)), 1, None, rng.uniform(1.5, 3)),
        Repeat(take(1), 1, None, rng.uniform(5, 12), rng.uniform(1, 2)),
    ]
    order = rng.permutation(len(parts))[: rng.integers(2, 5)]
    body = [item for i in order for item in (*take(0, 1), parts[i])]
    if seed % 3 == 0:  # all of it beside one more strand
        body = [Parallel((tuple(body), strand()))]
    grammar = Grammar([Rule(Nonterminal("S"), tuple(body))])
    return Planted(grammar, take(2, 6), rng.uniform(0.05, 0.3))
