"""Repairs, against brute force over every short sequence."""

import math
import random
from functools import cache
from itertools import product

import numpy as np
import pytest

from activitygrammar.grammar.grammar import Grammar
from activitygrammar.grammar.machine import is_finite
from activitygrammar.grammar.symbols import END
from activitygrammar.grammar.trees import ParseError
from activitygrammar.support.shared.repair import deviations_of, explain

TEXTS = [
    "S -> 'a' 'b' 'c' 'd'",
    "S -> 'a' ('b'+{~3} & 'c'? 'a') 'd'",
    "S -> ('a' 'b' ~ 'c'* ~ 'd') 'a'?",
    "S -> (('a' & 'b') 'c'?)+ | 'd'{2}",
    "S -> (('a' ~ 'b' 'c') & ('a' & 'd'?) 'b') | ",
    "S -> (('a' & 'b') ~ ('c' ~ 'd'?))+",
    "S -> 'a' T\nT -> 'b' 'c' T | 'd' | 'b' S",
    "S -> ('a'? 'b'?)* 'c' ('d' | 'a' 'd')",
    "S -> 'a' S 'b' | 'c' 'd'",
    "S -> S 'a' 'b' | 'c' ('d' & 'a'?)",
]


def following(grammar, prefix):
    try:
        return grammar.predict_next(prefix)
    except ParseError:
        return {}


def edited(case):
    """Each sequence that is one fault away from `case`."""
    for at in range(len(case) + 1):
        yield from ((*case[:at], step, *case[at:]) for step in "abcd")
    for at in range(len(case)):
        rest = case[:at] + case[at + 1 :]
        yield rest
        yield from ((*rest[:at], step, *rest[at:]) for step in "abcd")
        yield from ((*rest[:to], case[at], *rest[to:]) for to in range(len(case)))


def undone(case, deviations):
    """The case with its deviations undone. Steps that are due in one place may come in any order."""
    slots = [[[], [step]] for step in case] + [[[], []]]
    for d in deviations:
        if d.kind == "missing":
            slots[d.position][0].append(d.symbol)
        elif d.kind == "stopped":
            slots[-1][1] = list(d.remaining)
        else:
            slots[d.position][1] = list(d.expected[:1]) if d.kind == "substituted" else []
    orders = [slots]
    for d in (d for d in deviations if d.kind == "moved"):
        orders = [
            [*o[: d.due], [[*o[d.due][0][:i], d.symbol, *o[d.due][0][i:]], o[d.due][1]]]
            + o[d.due + 1 :]
            for o in orders
            for i in range(len(o[d.due][0]) + 1)
        ]
    return [tuple(step for before, own in o for step in before + own) for o in orders]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("finished", [True, False])
def test_an_account_is_a_true_repair_and_one_fault_is_found_as_one(text, finished):
    grammar, rng = Grammar.from_text(text), random.Random(0)
    after = cache(lambda prefix: following(grammar, prefix))

    def fits(case):
        return END in after(case) if finished else bool(after(case))

    cases = [case for n in range(4) for case in product("abcd", repeat=n)]
    cases += [tuple(rng.choices("abcdz", k=rng.randint(4, 9))) for _ in range(25)]
    cases += [rng.choice(list(edited(c))) for c in grammar.sample(40) if len(c) < 9]
    for case, deviations in zip(cases, deviations_of(grammar, cases, (), finished), strict=True):
        assert any(map(fits, undone(case, deviations))), (case, deviations)
        assert (not deviations) == fits(case)
        if deviations and after(case):
            [stopped] = deviations
            assert stopped.kind == "stopped" and set(stopped.expected) == set(after(case))
        elif deviations and any(map(fits, edited(case))):
            assert len(deviations) == 1, (case, deviations)
        if deviations and (first := deviations[0]).kind in ("inserted", "repeated"):
            if all(d.due is None for d in deviations):
                assert set(first.expected) == set(after(case[: first.position]))
        if len(case) > 3:
            explanation = explain(grammar, case, (), finished)
            assert explanation.deviations == deviations and explanation.tree.leaves() == case
