"""The learner against slow and separate ways to its answers, and against known grammars."""

import itertools
import math
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import activitygrammar as ag
from activitygrammar.grammar.constructs import mapped
from activitygrammar.learner.graph_rules import END, START, Automaton, written
from activitygrammar.learner.graphs import Runs, StepGraph, merge_gains, numbered
from activitygrammar.learner.logs import VISIT, Log, Piece, visits
from activitygrammar.learner.readings import LEVELS, Readings, slip_rates
from activitygrammar.learner.score import Prices
from activitygrammar.learner.strands import SWITCH, Meetings, as_set, interleaving
from activitygrammar.model.corpus import Corpus

PRICES = Prices(8, 12, 12)
CASES = st.lists(st.text("abcd", min_size=1, max_size=8), min_size=1, max_size=12)


def grammar(text):
    start = "" if "->" in text else "S -> "
    return ag.Grammar.from_text(start + "".join(f" '{c}'" if c.islower() else c for c in text))


def learned(cases):
    "The grammar as a user reads it: from its printed text."
    return ag.Grammar.from_text(str(Readings(Log.of(Corpus.of(cases))).grammar()))


def allows(grammar, case):
    return math.isfinite(grammar.bits(list(case)))


def same_language(one, other):
    pairs = (one, other), (other, one)
    return all(allows(a, case) for a, b in pairs for case in b.sample(100, seed=7))


@given(CASES)
def test_a_meeting_counted_by_carries_equals_one_counted_by_hand(cases):
    questions = [Counter() for _ in range(3)]
    for case in (cases := [*cases, "abc"]):
        sides = [symbol == "a" for symbol in case if symbol != "d"]
        questions[0].update([frozenset(sides)] if sides else [])
        contested = [side for i, side in enumerate(sides) if len(set(sides[i:])) == 2]
        questions[1].update(contested[:1])
        questions[2].update(a == b for a, b in itertools.pairwise(contested))
    bits = sum(n * math.log2(q.total() / n) for q in questions for n in q.values())
    meetings = Meetings(Piece((case, 1) for case in cases), Prices(0, 0, 0))
    found = meetings.bits(as_set("bc"), as_set("a"))
    assert found == pytest.approx(bits + SWITCH * questions[2][False])


@given(CASES, st.integers(0, 99))
def test_the_gain_of_a_merge_is_the_fall_in_the_score(cases, seed):
    runs = Runs.of(Piece((case, 3) for case in cases))
    halves = np.random.default_rng(seed).integers(2, size=len(runs.symbol))
    copy = numbered(runs.symbol * 2 + halves * (runs.symbol > 0))
    graph = StepGraph.of(runs, copy)
    gains = merge_gains(graph, PRICES)
    for u, v in itertools.combinations(range(len(gains)), 2):
        if graph.symbol[u] == graph.symbol[v]:
            after = StepGraph.of(runs, numbered(np.where(copy == v, u, copy)))
            assert gains[u, v] == pytest.approx(graph.score(PRICES) - after.score(PRICES), abs=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_the_rules_of_an_automaton_give_its_probabilities(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 7)
    letters = rng.choice(list("ab"), size).tolist()
    chances = rng.random((size + 1, size + 1)) * (rng.random((size + 1, size + 1)) < 0.3)
    chances += np.roll(np.eye(size + 1), 1, axis=1)
    chances /= chances.sum(axis=1, keepdims=True)
    arcs = Automaton()
    arcs.add(START, 100, ())
    for copy, letter in enumerate(letters, 1):
        arcs.add(copy, 100 + copy, (letter,))
    for a, b in np.argwhere(chances).tolist():
        arcs.add(100 + a, b or END, (), float(chances[a, b]))
    body, rules = written(arcs, iter("ABCDEFGHIJKL").__next__)

    def symbol(_, item):
        return ag.Nonterminal(item) if item in rules else item

    bodies = {"S": body, **rules}
    found = ag.Grammar(ag.Rule(ag.Nonterminal(h), mapped(b, symbol)) for h, b in bodies.items())
    for case in (c for n in range(7) for c in itertools.product("ab", repeat=n)):
        here = chances[0]
        for letter in case:
            here = (here * [False, *(own == letter for own in letters)]) @ chances
        assert 2 ** -found.bits(case) == pytest.approx(here[0], abs=1e-7)


@pytest.mark.parametrize("text", ["ab @5 & cd", "ab @3 ~ c ~ d", "abc & d"])
def test_the_bits_of_an_interleaving_are_those_of_the_printed_block(text):
    cases = Counter(map("".join, grammar(text).sample(300)))
    strands = re.findall("[a-z]+", text)
    kind, speeds, bits = interleaving(Piece(cases.items()), strands, PRICES)
    block = ag.Grammar([ag.Rule(ag.Nonterminal("S"), (kind(tuple(map(tuple, strands)), speeds),))])
    assert bits == pytest.approx(sum(n * block.bits(list(case)) for case, n in cases.items()))
    assert same_language(block, grammar(text))


def test_a_claim_is_paid_once_and_only_after_approval():
    truth = grammar("S -> s (c & v) (a p [0.6] | r [0.15] | b S [0.25])")
    found = learned(truth.sample(400))
    assert same_language(found, truth)
    assert not any(allows(found, case) for case in ["scvapp", "scvapscvap", "r", "scvp", "scvb"])


def test_the_end_remembers_the_beginning():
    truth = grammar("a x (p & q) y b | c x (p & q) y d".replace("b |", "b [0.5] |") + " [0.5]")
    assert same_language(learned(truth.sample(300)), truth)


def test_a_part_that_recurs_is_one_rule_used_twice():
    truth = grammar("S -> e W c t W l\nW -> s (r n)+{~2} d")
    found = learned(truth.sample(300))
    top, wash = found.rules
    assert same_language(found, truth) and top.body.count(wash.head) == 2


@pytest.mark.parametrize(
    ("text", "deep", "unbalanced"),
    [
        ("S -> o S c [0.5] | w [0.5]", "o" * 40 + "w" + "c" * 40, "oowc"),
        ("S -> s T e\nT -> b x T?{40%} y f", "s" + "bx" * 30 + "yf" * 30 + "e", "sbxbxyfe"),
        ("S -> e S*{~0.6} x", "e" * 30 + "xex" + "x" * 29, "eexexxx"),
    ],
)
def test_nesting_is_learned_to_depths_never_seen(text, deep, unbalanced):
    found = learned(grammar(text).sample(300))
    assert same_language(found, grammar(text))
    assert allows(found, deep) and not allows(found, unbalanced)


def test_long_cases_keep_their_count_and_their_middle():
    half = ["read", "write"] * 1500
    plain, broken = ["open", *half, *half, "close"], ["open", *half, "sync", *half, "close"]
    assert "{3000}" in str(learned([plain] * 3))
    found = learned([broken] * 3)
    assert "sync" in found.terminals and allows(found, broken)


def test_empty_cases_do_not_drown_the_others():
    found = learned([()] * 20_000 + [tuple("abc")] * 60 + [tuple("ac")] * 40)
    shares = [20_100 * 2 ** -found.bits(list(case)) for case in ("", "abc", "ac")]
    assert shares == pytest.approx([20_000, 60, 40], rel=0.02)


def test_one_odd_case_in_thousands_leaves_no_mark():
    assert str(learned([tuple("abc")] * 25_000 + [tuple("abbc"), tuple("ac")])).endswith(
        "'a' 'b' 'c'"
    )


def test_the_example_keeps_its_shape():
    found = learned(visits(noise=0))
    assert len(found.rules) == 1 and found.size == 9
    assert same_language(found, ag.Grammar.from_text(VISIT))


def test_the_grammar_and_the_rates_come_back_through_mixed_errors():
    truth = grammar("a b (c [0.5] | d [0.5]) (e f)+{~2} g h")
    cases = ag.corrupt(truth.sample(400), insert=0.06, delete=0.06, substitute=0.06)
    readings = Readings(Log.of(Corpus.of(cases)))
    assert same_language(readings.grammar(), truth)
    assert [*slip_rates(readings.grammar(), readings.log).values()] == pytest.approx(
        [0.06] * 3, abs=0.025
    )


def test_finer_is_never_smaller_nor_worse():
    truth = grammar("a (b [0.9] | c d [0.1]) (e & f g?{5%}) (h i)?{1%} j+{~1.2} k?{0.3%}")
    readings = Readings(Log.of(Corpus.of(truth.sample(2000))))
    grammars, bits = zip(*map(readings.reading, range(LEVELS)), strict=True)
    sizes = [own.size for own in grammars]
    assert sizes == sorted(sizes) and sizes[0] < sizes[-1] and [*bits] == sorted(bits)[::-1]


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.text("abcde", max_size=9), st.integers(1, 60)), min_size=1, max_size=7)
)
def test_any_log_gives_a_grammar_that_reads_back(rows):
    readings = Readings(
        Log.of(Corpus.of([tuple(c) for c, n in [*rows, ("a", 1)] for _ in range(n)]))
    )
    for level in (0, 2, 4):
        found = readings.grammar(level)
        again = ag.Grammar.from_text(str(found))
        assert all(allows(again, case) for case in found.sample(5))
    commonest, times = max(rows, key=lambda row: row[1])
    assert times < 10 or allows(found, commonest)


def test_a_dozen_parts_in_any_order_are_found_though_no_single_cut_pays():
    parts = [f"{first} {then}" for first, then in zip("acegikmoqsuw", "bdfhjlnprtvx", strict=True)]
    truth = grammar(" ~ ".join(parts))
    assert same_language(Readings(Log.of(Corpus.of(truth.sample(500)))).grammar(), truth)
