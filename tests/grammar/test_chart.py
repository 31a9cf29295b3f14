"""The chart against brute force, closed forms, a forward recursion and NLTK."""

import heapq
import itertools
import math
import pickle
from collections import defaultdict

import nltk
import numpy as np
import pytest
from grammar.grammars import grammars, sequences
from hypothesis import given, settings
from hypothesis import strategies as st

from activitygrammar import END, UNKNOWN, Grammar, InputError, Nonterminal, Rule, Tree
from activitygrammar.base.errors import Limit
from activitygrammar.grammar import chart as charts
from activitygrammar.grammar import inside
from activitygrammar.grammar.chart import Chart
from activitygrammar.grammar.trees import ParseError


def spans(n):
    return [(i, i + width) for width in range(n + 1) for i in range(n - width + 1)]


def brute_force(grammar, sequence, plus=sum):
    """Each nonterminal's probability on each span, by repeating the definition until it settles."""
    table = defaultdict(float)

    def one(symbol, i, j):
        if isinstance(symbol, Nonterminal):
            return table[symbol, i, j]
        if j != i + 1:
            return 0.0
        return float(symbol == (sequence[i] if sequence[i] in grammar.terminals else UNKNOWN))

    def body(symbols, i, j):
        if not symbols:
            return float(i == j)
        firsts = ((one(symbols[0], i, k), k) for k in range(i, j + 1))
        return plus([0.0, *(p * body(symbols[1:], k, j) for p, k in firsts if p)])

    for i, j in spans(len(sequence)):
        settled = False
        while not settled:
            settled = True
            for head, rules in grammar.alternatives.items():
                value = plus(rule.probability * body(rule.body, i, j) for rule in rules)
                settled &= math.isclose(value, table[head, i, j], rel_tol=1e-12)
                table[head, i, j] = value
    return table


def probability(grammar, tree):
    """The product of a tree's rules, which must all be in the grammar."""
    rules = {(rule.head, rule.body): rule.probability for rule in grammar.rules}

    def symbol(child):
        if isinstance(child, Tree):
            return child.label
        return child if child in grammar.terminals else UNKNOWN

    return math.prod(rules[t.label, tuple(map(symbol, t.children))] for t in tree.subtrees())


def likeliest_derivations(grammar, sequence, floor):
    """The probability of each leftmost derivation of `sequence` above `floor`, in falling order."""
    wanted = [s if s in grammar.terminals else UNKNOWN for s in sequence]
    ticket = itertools.count()
    heap = [(-1.0, 0, 0, (grammar.start,))]
    while heap:
        p, _, done, rest = heapq.heappop(heap)
        if not rest:
            if done == len(wanted):
                yield -p
        elif isinstance(rest[0], Nonterminal):
            for rule in grammar.alternatives[rest[0]]:
                if -p * rule.probability > floor:
                    entry = p * rule.probability, next(ticket), done, rule.body + rest[1:]
                    heapq.heappush(heap, entry)
        elif wanted[done : done + 1] == [rest[0]]:
            heapq.heappush(heap, (p, next(ticket), done + 1, rest[1:]))


@settings(max_examples=200)
@given(grammars(), st.data())
def test_every_cell_agrees_with_brute_force(grammar, data):
    sequence = data.draw(sequences(grammar))
    chart = grammar.chart(sequence)
    whole = chart.unpruned()
    for best, plus in ((False, sum), (True, max)):
        table = brute_force(grammar, sequence, plus)
        root = grammar.start, 0, len(sequence)
        assert math.exp(chart.weight(*root, best)) == pytest.approx(table[root], rel=1e-7, abs=0)
        for head, span in itertools.product(grammar.nonterminals, spans(len(sequence))):
            found = math.exp(whole.weight(head, *span, best))
            assert found == pytest.approx(table[head, *span], rel=1e-7, abs=0)


@settings(max_examples=200)
@given(grammars(), st.data())
def test_the_k_best_are_the_likeliest_derivations(grammar, data):
    sequence = data.draw(sequences(grammar))
    floor = 1.234e-4
    expected = list(itertools.islice(likeliest_derivations(grammar, sequence, floor), 12))
    if grammar.bits(sequence) == math.inf:
        assert not expected
        with pytest.raises(ParseError):
            grammar.parse(sequence)
        return
    found = grammar.parses(sequence, 12)
    assert [2**-bits for _, bits in found if 2**-bits > floor] == pytest.approx(expected)
    assert len({tree for tree, _ in found}) == len(found)
    for tree, bits in found:
        assert (tree.label, tree.leaves()) == (grammar.start, tuple(sequence))
        assert probability(grammar, tree) == pytest.approx(2**-bits, rel=1e-7, abs=0)


@settings(max_examples=200)
@given(grammars(), st.data())
def test_a_prefix_is_itself_or_goes_on(grammar, data):
    prefix = list(data.draw(sequences(grammar)))[:3]
    chart = grammar.chart(prefix)
    longer = {s: 2 ** -grammar.chart([*prefix, s]).prefix_bits for s in grammar.terminals}
    longer[UNKNOWN] = 2 ** -grammar.chart([*prefix, "other"]).prefix_bits
    longer[END] = brute_force(grammar, prefix)[grammar.start, 0, len(prefix)]
    total = sum(longer.values())
    assert 2**-chart.prefix_bits == pytest.approx(total, rel=1e-7, abs=0)
    if total:
        assert chart.predict_next() == pytest.approx({s: p / total for s, p in longer.items() if p})
    else:
        with pytest.raises(ParseError):
            chart.predict_next()


@given(grammars(), st.data())
def test_a_failure_is_the_first_impossible_symbol(grammar, data):
    sequence = data.draw(st.lists(st.sampled_from("abz"), max_size=5))
    failure = grammar.chart(sequence).failure
    if brute_force(grammar, sequence)[grammar.start, 0, len(sequence)]:
        assert failure is None
        return
    assert failure.symbol == [*sequence, END][failure.position]
    assert set(failure.expected) == set(grammar.predict_next(sequence[: failure.position]))
    named = failure.symbol in (*grammar.terminals, END)
    assert (failure.symbol if named else UNKNOWN) not in failure.expected


@given(grammars(), st.lists(st.tuples(st.floats(0.1, 3), st.sampled_from([0, 0.5])), max_size=3))
def test_weights_sum_over_readings(grammar, pairs):
    weights = [dict(zip("ab", pair, strict=True)) for pair in pairs]
    expected = sum(
        math.prod(map(dict.get, weights, reading)) * 2 ** -grammar.bits(reading)
        for reading in itertools.product("ab", repeat=len(weights))
    )
    words = [f"word {i}" for i in range(len(weights))]
    chart = Chart.weighted(grammar, words, weights)
    assert 2**-chart.bits == pytest.approx(expected, rel=1e-7, abs=0)
    if expected:
        assert list(chart.parses()[0].tree.leaves()) == words


def test_agrees_with_nltk():
    text = """
        S -> NP VP [0.9] | VP [0.1]
        NP -> NP PP [0.2] | 'the' N [0.5] | N [0.3]
        VP -> 'saw' NP [0.5] | VP PP [0.2] | 'saw' NP PP PP [0.3]
        PP -> 'with' NP [1.0]
        N -> 'cat' [0.6] | 'saw' [0.4]
    """
    ours, theirs = Grammar.from_text(text), nltk.PCFG.fromstring(text)
    for sentence in [s for s in ours.sample(40) if len(s) <= 10]:
        trees = sorted(t.prob() for t in nltk.InsideChartParser(theirs).parse(sentence))[::-1]
        assert ours.bits(sentence) == pytest.approx(-math.log2(sum(trees)))
        assert [2**-bits for _, bits in ours.parses(sentence, 1000)] == pytest.approx(
            trees, rel=1e-7, abs=0
        )


def test_prefixes_under_left_recursion_and_endless_growth():
    left = Grammar.from_text("S -> S 'a' [0.999] | 'b' [0.001]")
    assert left.chart(["b", "a", "a"]).prefix_bits == pytest.approx(-2 * math.log2(0.999))
    weed = Grammar.from_text("S -> S S [0.8] | 'a' [0.2]")
    assert weed.chart([]).prefix_bits == pytest.approx(2)
    assert weed.predict_next(["a"]) == pytest.approx({END: 0.8, "a": 0.2})


def test_a_grammar_on_the_edge_of_growing_for_ever():
    critical = Grammar.from_text("S -> S S [0.5] | 'a' [0.5]")
    assert critical.predict_next(["a"]) == pytest.approx({END: 0.5, "a": 0.5})
    hollow = Grammar.from_text("S -> E 'a' [1.0]\nE -> E E [0.5] | [0.5]")
    assert hollow.bits(["a"]) == pytest.approx(0, abs=1e-5)


def test_a_hopeless_looking_reading_can_still_win():
    grammar = Grammar.from_text("""
        S -> A 'x' [0.5] | B 'y' [0.5]
        A -> 'a' A [0.9] | [0.1]
        B -> 'a' B [1e-10] | [1.0]
    """)
    sequence = ["a"] * 500 + ["y"]
    assert grammar.bits(sequence) == pytest.approx(1 + 5000 * math.log2(10))
    assert grammar.predict_next(sequence) == {END: 1.0}


def test_tiny_empty_and_unit_probabilities_do_not_underflow():
    grammar = Grammar.from_text("""
        S -> E E E A [1.0]
        E -> [1e-200] | 'e' [1.0]
        A -> B [1e-200] | 'a' [1.0]
        B -> C [1e-200] | A [1.0]
        C -> 'c' [0.5] | A [0.5]
    """)
    assert grammar.bits(["c"]) == pytest.approx(1 + 1000 * math.log2(10))


@pytest.mark.parametrize("body", ["'a' S", "S 'a'"])
def test_long_sequences_give_deep_trees(body):
    grammar = Grammar.from_text(f"S -> {body} [0.5] | [0.5]")
    sequence = ("a",) * 30_000
    assert grammar.bits(sequence) == pytest.approx(30_001)
    assert grammar.parse(sequence).leaves() == sequence


def test_a_long_body_and_a_long_chain_of_units():
    chain = "\n".join(f"N{i} -> N{i + 1}" for i in range(3000))
    grammar = Grammar.from_text(chain + "\nN3000 -> " + "'a' " * 3000)
    assert len(grammar.parse(["a"] * 3000).spans()) == 3001


def test_a_large_right_linear_grammar_agrees_with_matrices():
    rng = np.random.default_rng(0)
    states, letters = 60, 8
    table = rng.dirichlet(np.full(states * letters + states + 1, 0.2), states)
    emit = table[:, : states * letters].reshape(states, letters, states)
    unit, stop = table[:, states * letters : -1], table[:, -1]
    N = [Nonterminal(f"N{i}") for i in range(states)]
    rules = [Rule(N[i], (), p) for i, p in enumerate(stop)]
    rules += [Rule(N[i], (N[j],), p) for (i, j), p in np.ndenumerate(unit)]
    rules += [Rule(N[i], (str(a), N[j]), p) for (i, a, j), p in np.ndenumerate(emit)]
    sequence = rng.integers(letters, size=600)
    closure = np.linalg.inv(np.eye(states) - unit)
    state, bits = closure[0], 0.0
    for letter in sequence:
        state = state @ emit[:, letter]
        bits -= math.log2(state.sum())
        state = state / state.sum() @ closure
    chart = Grammar(rules).chart(map(str, sequence))
    assert chart.prefix_bits == pytest.approx(bits)
    assert chart.bits == pytest.approx(bits - math.log2(state @ stop))
    assert chart.predict_next()["3"] == pytest.approx((state @ emit[:, 3]).sum())


def test_repeated_rules_make_one_tree():
    grammar = Grammar.from_text("S -> 'a' [0.25] | 'a' [0.25] | 'b' [0.5] | 'c' [0]")
    assert [bits for _, bits in grammar.parses(["a"])] == [1]
    assert grammar.chart(["c"]).failure.expected == ("a", "b")


def test_unknown_matches_only_what_is_not_named():
    grammar = Grammar.from_text("S -> 'a' <unknown> [0.5] | '<unknown>' [0.5]")
    assert grammar.parse(["a", "zebra"]).leaves() == ("a", "zebra")
    assert grammar.bits(["a", "a"]) == grammar.bits(["zebra"]) == math.inf
    assert [grammar.bits(sample) for sample in grammar.sample(10)] == [1] * 10


def test_a_failure_reads_well_and_pickles():
    with pytest.raises(InputError, match=r"position 1.*'b' or the end, but found 'x'") as caught:
        Grammar.from_text("S -> 'a' | 'a' 'b'").parse(["a", "x"])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    "text", ["S -> S [1.0] | 'a' [0.005]", "S -> S S [0.504] | [0.504] | 'a' [0.001]"]
)
def test_infinite_totals_are_refused(text):
    with pytest.raises(InputError, match="infinite"):
        Grammar.from_text(text).bits(["a"])


def test_a_chart_that_would_be_huge_is_refused_early():
    with pytest.raises(InputError, match=r"chart of 100,000 symbols.*Cut the sequence"):
        Grammar.from_text("S -> S S [0.4] | 'a' [0.6]").bits(["a"] * 100_000)


def test_work_is_limited_too(monkeypatch):
    monkeypatch.setattr(inside, "CHART_WORK", Limit(10_000, "steps", ""))
    with pytest.raises(InputError, match="steps"):
        Grammar.from_text("S -> S S [0.4] | 'a' [0.6]").parse(["a"] * 200)


def test_an_exponential_tree_is_refused(monkeypatch):
    monkeypatch.setattr(charts, "TREE_SIZE", Limit(10_000, "parts", ""))
    doubling = "\n".join(f"N{i} -> N{i + 1} N{i + 1}" for i in range(50))
    grammar = Grammar.from_text(doubling + "\nN50 ->")
    assert grammar.bits([]) == 0
    with pytest.raises(InputError, match="parts"):
        grammar.parse([])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: g.bits("a a"), "single string"),
        (lambda g: g.parse([1]), "Symbols are text"),
        (lambda g: g.parses(["a"], 0), "k must be"),
        (lambda g: g.chart(["a"]).cell(0, 2), "not a span"),
        (lambda g: Chart.weighted(g, ["a"], []), "sets of weights"),
        (lambda g: Chart.weighted(g, ["a"], [{"a": math.nan}]), "weight nan"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call(Grammar.from_text("S -> 'a'"))
