"""Random grammars with a known structure, to see how much of it a learner recovers."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from activitygrammar import Grammar, Nonterminal, Rule


@dataclass(frozen=True)
class Planted:
    """A grammar, its reused sub-activities, and noise that may come at any moment."""

    grammar: Grammar
    reused: tuple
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
    return Planted(grammar, tuple(reused), tuple(noise), rng.uniform(0.1, 0.35))


def phrases(grammar, head, longest=4):
    """The strings of at most `longest` symbols that `head` derives."""
    found = {name: set() for name in grammar.nonterminals}
    while True:
        before = sum(map(len, found.values()))
        for rule in grammar.rules:
            strings = {()}
            for symbol in rule.body:
                ends = found.get(symbol, {(symbol,)})
                strings = {s + e for s in strings for e in ends if len(s + e) <= longest}
            found[rule.head] |= strings
        if sum(map(len, found.values())) == before:
            return found[head] if head else found


def recovered(planted, grammar):
    """How many of the reused sub-activities are exactly what one of the nonterminals derives."""
    learned = list(phrases(grammar, None, 6).values())
    return sum(phrases(planted.grammar, sub, 6) in learned for sub in planted.reused)
