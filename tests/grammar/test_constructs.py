"""Choices, repeats, strands and any order: their text, their probabilities and their parses."""

import json
import math
import pickle
from collections import Counter
from itertools import islice, product

import nltk
import numpy as np
import pytest
from grammar.enumerator import LONGEST, languages, order_chance, random_grammar
from grammar.test_grammar import nltk_probability

import activitygrammar as ag
from activitygrammar import END, UNKNOWN, Grammar, InputError, Nonterminal, ParseError
from activitygrammar.grammar.constructs import (
    AnyOrder,
    Choice,
    Parallel,
    Repeat,
    count_weights,
    placed,
    speeds_of,
)
from activitygrammar.grammar.derivations import Paths, lattice, replay
from activitygrammar.grammar.grammar import derive
from activitygrammar.grammar.machine import forward, machine_of, needs_chart
from activitygrammar.grammar.notation import write_chances

SHORT = [s for n in range(LONGEST + 1) for s in product("abcz", repeat=n)]


def language(grammar):
    """The probability of each short sequence. If no rule names a letter, it is as unknown as z."""
    known = languages(grammar)[grammar.start]
    return {s: known.get(tuple(x if x in grammar.terminals else "z" for x in s), 0) for s in SHORT}


def is_finite(grammar):
    return not needs_chart(grammar) and not machine_of(grammar).nests


def exactly(probability):
    return pytest.approx(probability, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("text", "item"),
    [
        ("'a'?", Repeat(("a",), 0, 1)),
        ("'a'?{30%}", Repeat(("a",), 0, 1, 0.3)),
        ("'a'+{~2.5}", Repeat(("a",), 1, None, 2.5)),
        ("('a' 'b')*{~0.4}", Repeat(("a", "b"), 0, None, 0.4)),
        ("'d'{3}", Repeat(("d",), 3, 3)),
        ("'c'{2..4 ~3.1}", Repeat(("c",), 2, 4, 3.1)),
        ("'c'{2.. ~3.1}", Repeat(("c",), 2, None, 3.1)),
        ("'b'+{~10±2}", Repeat(("b",), 1, None, 10, 2)),
        ("('a' 'b' [0.3] | 'c' [0.7])", Choice((("a", "b"), ("c",)), (0.3, 0.7))),
        ("'a' 'b' & 'c'", Parallel((("a", "b"), ("c",)))),
        ("'a' 'b' @3 & 'c'", Parallel((("a", "b"), ("c",)), (3, 1))),
        ("'a' ~ 'b' @20", AnyOrder((("a",), ("b",)), (1, 20))),
        ("('a' & 'b') ~ ()", AnyOrder(((Parallel((("a",), ("b",))),), ()))),
    ],
)
def test_each_construct_is_written_as_it_is_read(text, item):
    grammar = Grammar.from_text(f"S -> {text}".replace("±", "+-"))
    assert grammar.rules[0].body == (item,)
    assert grammar.to_text() == f"S -> {text}"


@pytest.mark.parametrize(
    "text",
    [
        "'a' @2",
        "'a' @0 & 'b'",
        "'a' @1.5 & 'b'",
        "'a' @2 'c' & 'b'",
        "'a' @ & 'b'",
        "'a' @1e999 & 'b'",
    ],
)
def test_a_bad_speed_is_named(text):
    with pytest.raises(InputError, match="speed"):
        Grammar.from_text(f"S -> {text}")


@pytest.mark.parametrize("sign", "&~")
def test_many_optional_parts_with_speeds(sign):
    speeds = [1, 2, 3, 5, 7, 10, 20, 30, 50, 70, 100, 200, 300, 500, 700, 1000, 1]
    parts = (f"'{i}'? @{speed}" for i, speed in enumerate(speeds))
    grammar = Grammar.from_text("S -> " + f" {sign} ".join(parts))
    for case in grammar.sample(3):
        chance = order_chance([*map(int, case)], speeds)
        assert grammar.bits(case) == pytest.approx(17 - math.log2(chance))


@pytest.mark.parametrize("seed", range(20))
def test_printed_chances_sum_to_one_and_none_is_lost(seed):
    chances = np.random.default_rng(seed).dirichlet([0.2] * (2 + seed % 7))
    choice = Choice(tuple((str(i),) for i in range(len(chances))), tuple(chances))
    [(read, _)] = [
        r.body
        for r in Grammar.from_text(str(Grammar([ag.Rule(Nonterminal("S"), (choice, "x"))]))).rules
    ]
    assert sum(read.chances) == pytest.approx(1, abs=0.00101)
    assert read.chances == pytest.approx(chances, rel=0.06, abs=0)


def test_printed_chances_have_few_digits():
    counts = [[30, 22, 19, 11, 8], [1, 1, 1], *np.random.default_rng(0).integers(1, 99, (300, 7))]
    for row in counts:
        texts = write_chances([n / sum(row) for n in row], 2)
        assert max(len(text.lstrip("0.")) for text in texts) <= 3, texts


def test_the_printed_text_is_for_people():
    grammar = Grammar.from_text(
        "S -> (('a') 'b'?{99.71%} A+{~1.0213})\nA -> ('c' [0.3333] | 'd' & 'e' [0.6667])"
    )
    assert str(grammar) == ("S -> 'a' 'b'?{99.7%} A+{~1.02}\nA -> 'c' [0.33] | 'd' & 'e' [0.67]")
    assert grammar.size == 6
    many = Grammar.from_text("S -> 'x'? (" + " | ".join(f"'{i}'" for i in range(8)) + ")")
    assert Grammar.from_text(str(many)).size == 9  # eight times 0.12 is too far from 1


@pytest.mark.parametrize("seed", range(100))
def test_text_json_and_pickle_lose_nothing(seed):
    grammar = random_grammar(seed, seed % 2).rename({"A": "A_long_name_to_make_lines_wrap"})
    assert Grammar.from_text(grammar.to_text()) == grammar
    assert Grammar.from_json(json.loads(json.dumps(grammar.to_json()))) == grammar
    assert pickle.loads(pickle.dumps(grammar)) == grammar
    rounded = Grammar.from_text(str(grammar))
    assert rounded.size == grammar.size
    if is_finite(grammar):
        for sequence in grammar.sample(3):
            assert rounded.bits(sequence[:4]) == pytest.approx(grammar.bits(sequence[:4]), abs=0.3)


@pytest.mark.parametrize(
    "numbers",
    [
        (1, None, 10, 2),
        (0, None, 0.4),
        (2, 4, 3.1),
        (0, 50, 7, 3),
        (0, 6, 3, 2.5),
        (3, None, 80, 9),
    ],
)
def test_counts_have_their_mean_and_spread_and_the_most_entropy(numbers):
    repeat, counts = Repeat(("a",), *numbers), np.arange(400)
    logs = count_weights(repeat, len(counts))
    p = np.exp(logs)
    assert (p.sum(), p @ counts) == pytest.approx((1, repeat.mean), rel=1e-4)
    if repeat.spread:
        assert p @ (counts - repeat.mean) ** 2 == pytest.approx(repeat.spread**2, rel=1e-3)
    # Maximum entropy means that the logarithm is linear, or quadratic with a spread.
    assert np.allclose(np.diff(logs[p > 1e-3], 3 if repeat.spread else 2), 0, atol=1e-6)


@pytest.mark.parametrize(
    "numbers",
    [
        (0, 1, 1),
        (0, 1, 0),
        (1, None, 1),
        (1, None, 1, 5),
        (2, 9, 9, 0),
        (1, None, 50, 0),
        (0, 9, 4.5, 99),
        (1, None, 2.5, 0),
        (0, 5000, 3),
        (0, 5000, 4999.5, 1),
    ],
)
def test_every_count_in_range_stays_possible(numbers):
    repeat, counts = Repeat(("a",), *numbers), np.arange(5100)
    logs = count_weights(repeat, len(counts))
    allowed = (counts >= repeat.least) & (counts <= (repeat.most or math.inf))
    assert np.array_equal(np.isfinite(logs), allowed)
    assert np.exp(logs) @ counts == pytest.approx(repeat.mean, abs=1e-3, rel=1e-5)


@pytest.mark.parametrize("seed", range(120))
def test_the_machine_and_the_chart_agree_with_the_definitions(seed):
    grammar = random_grammar(seed, recursive=seed % 2)
    truth = language(grammar)
    for sequence in [s for s in SHORT if truth[s]][::17][:5] + SHORT[seed % 50 :: 120]:
        chart = grammar.chart(sequence)
        assert 2**-chart.bits == exactly(truth[sequence])
        assert 2 ** -grammar.bits(sequence) == exactly(truth[sequence])
        if not truth[sequence]:
            with pytest.raises(ParseError) as caught:
                grammar.parse(sequence)
            assert caught.value.args == chart.failure.args
            continue
        assert grammar.parse(sequence).leaves() == sequence
        assert {s.label for s in grammar.parse(sequence).spans()} <= set(grammar.nonterminals)
        assert chart.predict_next() == pytest.approx(grammar.predict_next(sequence))
    if not needs_chart(grammar):
        machine = machine_of(grammar)
        for sequence in SHORT:
            assert 2 ** -Paths(grammar, sequence).bits == exactly(truth[sequence])
        for state in range(min(40, len(machine.states))):
            total = machine.ending(state) + sum(m.probability for m in machine.moves(state))
            assert total == pytest.approx(1)


@pytest.mark.parametrize("seed", range(30))
def test_predictions_and_parses_add_up(seed):
    grammar = random_grammar(seed)
    for sequence in {s for s in grammar.sample(8) if len(s) < 5}:
        events = [s if s in grammar.terminals else UNKNOWN for s in sequence] + [END]
        steps = [grammar.predict_next(sequence[:i])[s] for i, s in enumerate(events)]
        assert math.prod(steps) == exactly(2 ** -grammar.bits(sequence))
        bits = [parse.bits for parse in grammar.parses(sequence, 200)]
        assert bits == pytest.approx(sorted(bits))
        if len(bits) < 200:
            assert sum(2**-b for b in bits) == exactly(math.prod(steps))


def probability_of(grammar, use):
    """Of what one use chose, from the definitions."""
    if isinstance(use.item, Nonterminal):
        return grammar.rules[use.taken[0]].probability
    if isinstance(use.item, Choice):
        return use.item.chances[use.taken[0]]
    if isinstance(use.item, Repeat):
        return math.exp(count_weights(use.item, 50)[len(use.parts)])
    if isinstance(use.item, AnyOrder):
        return order_chance(use.taken, speeds_of(use.item))
    if not use.parts:
        return 1
    speeds = [speeds_of(use.item)[i] for i in use.taken]
    own = [[e.position for u in part for e in u.events()] for part in use.parts]
    return math.prod(
        speed / sum(s for s, rival in zip(speeds, own, strict=True) if rival and max(rival) >= at)
        for speed, positions in zip(speeds, own, strict=True)
        for at in positions
    )


def test_a_derivation_accounts_for_its_path():
    grammar = Grammar.from_text("""
        S -> (A @3 & 'b'*{~1} & ('a' ~ A @2 ~ 'c'{1..2}))+{~1.3} ('a' [0.3] | B [0.7])
        A -> 'a' 'b'?{40%} [0.8] | 'c' A [0.2]
        B -> 'c'? & 'b'?
    """)
    graph = machine_of(grammar).graph
    items = dict(x for i, rule in enumerate(grammar.rules) for x in placed(rule.body, (i,)))
    for sequence in grammar.sample(25):
        for trace, weight in islice(Paths(grammar, sequence).traces(), 5):
            root = replay(graph, trace, grammar.start)
            assert [(e.position, items[e.place]) for e in root.events()] == [*enumerate(sequence)]
            assert math.prod(probability_of(grammar, u) for u in root.walk()) == exactly(
                math.exp(weight)
            )


def test_an_interrupted_phrase_comes_in_pieces():
    grammar = Grammar.from_text("S -> A & B & E\nA -> 'a' C\nC -> 'c' 'd'\nB -> 'b'\nE ->")
    tree = "(S (E) (A 'a' (C 'c')) (B 'b') (A (C 'd')))"
    assert str(grammar.parse(list("acbd"))) == tree
    assert tree in map(str, grammar.sample_trees(60))
    last = derive(grammar, tuple("acbd")).events()[-1]
    assert (str(last.parent.item), str(last.parent.parent.item), last.place) == ("C", "A", (2, 1))
    explorer = ag.explore_chart(grammar, list("acbd"))
    assert explorer.heat.cells[2, 3].chosen and (0, 2) not in explorer.heat.cells
    assert explorer.phrase.label == "S: 3.00 bits"


def test_left_recursion_around_strands_and_orders():
    grammar = Grammar.from_text("S -> S (A & 'c') [0.5] | 'x' [0.5]\nA -> 'a' 'b'")
    assert needs_chart(grammar)
    [(tree, bits)] = grammar.parses(list("xacb"))
    assert (str(tree), bits) == ("(S (S 'x') (A 'a') 'c' (A 'b'))", pytest.approx(4))
    assert grammar.common(2) == pytest.approx({("x",): 0.5, tuple("xcab"): 0.125})
    with pytest.raises(InputError, match="needs the chart"):
        machine_of(grammar)


def test_the_machine_follows_plain_recursion():
    nested = Grammar.from_text("S -> 'a' S 'b' [0.5] | [0.5]")
    assert not needs_chart(nested) and not is_finite(nested)
    assert Paths(nested, tuple("a" * 3000 + "b" * 3000)).bits == pytest.approx(3001)
    looping = Grammar.from_text("S -> 'a'? 'b' S [0.5] | [0.5]")
    assert len(looping.parse(["b"] * 5000).leaves()) == 5000
    assert is_finite(looping) and len(machine_of(looping).states) <= 3
    for text in ("S -> S 'a' | 'a'", "S -> A | 'a'\nA -> S", "S -> A S 'b' | 'b'\nA -> 'a' |"):
        assert needs_chart(Grammar.from_text(text))


@pytest.mark.parametrize("sign", ["&", "~"])
def test_optional_parts_are_decided_late(sign):
    grammar = Grammar.from_text("S -> " + f" {sign} ".join(f"'{i}'?" for i in range(30)))
    machine, sequence = machine_of(grammar), tuple(str(i) for i in range(0, 30, 2))
    assert all(len(forward(machine, sequence[:n])[1]) <= 30 for n in range(15))
    assert grammar.bits(sequence) == pytest.approx(30 + math.log2(math.factorial(15)))


def test_a_known_future_keeps_few_states_alive():
    grammar = Grammar.from_text("S -> " + " & ".join(f"'{i}'+{{~3}}" for i in range(20)))
    [sequence] = grammar.sample()
    assert all(len(layer) == 1 for layer in lattice(machine_of(grammar), sequence))
    assert len(machine_of(grammar).states) <= 2 * len(sequence) + 1


@pytest.mark.parametrize("seed", range(12))
def test_samples_follow_the_definitions(seed):
    grammar = random_grammar(seed, recursive=seed % 3 == 0)
    drawn = Counter(grammar.sample(3000, seed))
    for sequence, p in languages(grammar)[grammar.start].items():
        count = drawn[tuple("<unknown>" if s == "z" else s for s in sequence)]
        assert abs(count - 3000 * p) < 4 * math.sqrt(3000 * p) + 3


@pytest.mark.parametrize(
    ("text", "n"),
    [("S -> 'a' 'b'?{20%} & 'a'+ & 'c'?", 3000), ("S -> S 'a' [0.3] | 'a' ~ 'c'? [0.7]", 250)],
)
def test_samples_go_on_from_a_prefix(text, n):
    grammar, prefix = Grammar.from_text(text), ("a", "c")
    drawn = Counter(grammar.sample(n, prefix=prefix))
    assert all(sequence[:2] == prefix for sequence in drawn)
    for sequence, count in drawn.most_common(4):
        expected = n * 2 ** (grammar.chart(prefix).prefix_bits - grammar.bits(sequence))
        assert abs(count - expected) < 4 * math.sqrt(expected)
    with pytest.raises(ParseError, match="position 1"):
        grammar.sample(prefix=["a", "x"])


@pytest.mark.parametrize("seed", range(20))
def test_no_short_sequence_beats_the_commonest(seed):
    grammar = random_grammar(seed)
    best = sorted(languages(grammar)[grammar.start].values(), reverse=True)
    found = grammar.common(3).values()
    assert len(found) >= min(3, len(best))
    assert all(p >= rival * (1 - 1e-6) for p, rival in zip(found, best, strict=False))


def test_the_commonest_sequence_may_skip_every_strand():
    strands = " & ".join(f"'{i}'*{{~2}}" for i in range(6))
    grammar = Grammar.from_text(f"S -> 'a' 'b' 'c' & ({strands})")
    assert grammar.common(1) == pytest.approx({("a", "b", "c"): 3**-6})


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 7, 9])
def test_nltk_gets_the_same_probabilities(seed):
    grammar = Grammar.from_text(
        f"S -> ('a'? & S_1) ~ 'c'{{0..{seed}}}\nS_1 -> ('a' 'b' [0.3] | <unknown> [0.7])*"
    )
    pcfg = nltk.PCFG.fromstring(grammar.to_nltk_text())
    for sequence, p in list(language(grammar).items())[seed:60:6]:
        assert nltk_probability(pcfg, grammar, sequence) == exactly(p)


def test_nltk_is_told_why_not():
    grammar = Grammar.from_text("S -> " + " ~ ".join(f"'{i}'" for i in range(12)))
    with pytest.raises(InputError, match="NLTK has no strands"):
        grammar.to_nltk_text()
    assert grammar.chart(grammar.sample()[0]).bits == pytest.approx(math.log2(math.factorial(12)))


def test_a_prediction_does_not_depend_on_the_ones_before_it():
    text = "S -> J & 'x'*\nJ -> 'j' 'g' ('k' J [0.6] | J [0.4])?{90%}"
    grammar = Grammar.from_text(text)
    for case in grammar.sample(5):
        for n in range(len(case) + 1):
            assert grammar.predict_next(case[:n]) == Grammar.from_text(text).predict_next(case[:n])


@pytest.mark.parametrize("body", ["'a' S? 'c'?", "'a' (S? ~ 'c'?{1%})"])
def test_chances_survive_a_thousand_open_phrases(body):
    grammar, n = Grammar.from_text(f"S -> {body}"), 1200
    case, level = ["a"] * n, 0.5 * (0.99 if "~" in body else 0.5)
    assert grammar.bits(case) == pytest.approx(-n * math.log2(level))
    assert grammar.parse(case).leaves() == tuple(case)
    assert END in grammar.predict_next(case)


def test_a_prediction_makes_no_states():
    grammar = Grammar.from_text("S -> " + " & ".join(f"'{i}'? @{2**i}" for i in range(3)))
    subsets = [s for s in product((0, 1), repeat=3) if any(s)]
    first = sum(s[2] * 4 / (s[0] + 2 * s[1] + 4 * s[2]) for s in subsets) / 8
    chances = grammar.predict_next([])
    assert (chances["2"], chances[END]) == pytest.approx((first, 1 / 8))
    assert len(machine_of(grammar).states) == 1
