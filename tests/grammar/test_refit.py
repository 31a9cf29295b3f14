"""Refitting a grammar's numbers by EM, on the machine and by inside-outside."""

import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from grammar.enumerator import random_grammar

from activitygrammar import Grammar, InputError, Rule
from activitygrammar.grammar import refit as module
from activitygrammar.grammar.machine import graph_of
from activitygrammar.grammar.refit import expect_by_chart, run_em
from activitygrammar.paper.noise import SHORT_MEAL


def refit(grammar, tally, **options):
    return Grammar(run_em(grammar, tally, **options).rules)


def short_cases(grammar, n=40):
    return Counter(sequence for sequence in grammar.sample(n) if len(sequence) < 7)


def bits(grammar, tally):
    return sum(times * grammar.bits(sequence) for sequence, times in tally.items())


@pytest.mark.parametrize("seed", range(40))
def test_no_round_lowers_the_likelihood(seed):
    grammar = random_grammar(seed, recursive=seed % 2)
    tally = short_cases(grammar)
    fit = run_em(grammar, tally, 5, 0.0, False)
    assert fit.bits[0] == pytest.approx(bits(grammar, tally))
    history = [*fit.bits, bits(Grammar(fit.rules), tally)]
    # A spread is kept a little above 0, which may cost a thousandth of a bit for each use.
    assert all(after < before + 1e-3 * fit.parsed for before, after in pairwise(history))


@pytest.mark.parametrize("seed", range(30))
def test_forward_backward_and_inside_outside_agree(seed, monkeypatch):
    grammar = random_grammar(seed)
    tally = short_cases(grammar, 20)
    walked = run_em(grammar, tally, rounds=3).bits  # before each round, so after two updates
    monkeypatch.setattr(module.machines, "needs_chart", lambda _: True)
    assert run_em(grammar, tally, rounds=3).bits == pytest.approx(walked)


def test_a_count_is_the_slope_of_the_log_likelihood():
    grammar = Grammar.from_text("""
        S -> S A [0.2] | A [0.3] | 'a' S 'b' [0.2] | [0.3]
        A -> S S [0.1] | 'a' [0.3] | 'a' [0.1] | 'b' A [0.3] | [0.2] | 'c' [0]
    """)
    tally = {(): 2, ("a", "b"): 1, ("b", "a", "a", "b"): 3}
    graph = graph_of(grammar)
    notes = [note for head in grammar.nonterminals for note in graph.symbols[head].notes]
    counts = expect_by_chart(graph, tally)[2][notes]
    for i, rule in enumerate(grammar.rules):
        rules = list(grammar.rules)
        rules[i] = Rule(rule.head, rule.body, rule.probability * math.exp(1e-6))
        slope = (bits(grammar, tally) - bits(Grammar(rules), tally)) * math.log(2) / 1e-6
        assert counts[i] == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("by_chart", [False, True])
@pytest.mark.parametrize("uniform", [True, False])
def test_table_6_is_recovered(by_chart, uniform, monkeypatch):
    """Its probabilities are uniform already, so random ones are the harder start."""
    if by_chart:
        monkeypatch.setattr(module.machines, "needs_chart", lambda _: True)
    rng, trees = random.Random(0), SHORT_MEAL.sample_trees(1000)
    rules = [Rule(r.head, r.body, 1 if uniform else rng.random()) for r in SHORT_MEAL.rules]
    fit = run_em(Grammar(rules, normalise=True), Counter(t.leaves() for t in trees), 50, 0, False)
    uses = Counter(phrase.label for tree in trees for phrase in tree.subtrees())
    for found, true in zip(fit.rules, SHORT_MEAL.rules, strict=True):
        assert abs(found.probability - true.probability) < 4 * math.sqrt(0.25 / uses[true.head])
    assert all(after <= before + 1e-6 for before, after in pairwise(fit.bits))


def test_an_ambiguous_left_recursive_grammar_is_recovered():
    text = "S -> S S [{}] | 'a' [{}] | ('b' & 'a'?{}) [{}]"
    cases = Grammar.from_text(text.format(0.25, 0.5, "{20%}", 0.25)).sample(3000)
    rules = Grammar.from_text(text.format(0.33, 0.33, "", 0.34)).fit(cases).rules
    assert [rule.probability for rule in rules] == pytest.approx([0.25, 0.5, 0.25], abs=0.03)
    assert rules[2].body[0].parts[1][0].mean == pytest.approx(0.2, abs=0.05)


def test_a_spread_is_added_only_on_request_and_where_it_pays():
    cases = Grammar.from_text("S -> 'a'+{~10±2} & 'b'+{~4}").sample(500)
    blank = Grammar.from_text("S -> 'a'+ & 'b'+")
    [[peaked], [geometric]] = blank.fit(cases, spreads=True).rules[0].body[0].parts
    assert (peaked.mean, peaked.spread) == pytest.approx((10, 2), abs=0.3)
    assert (geometric.mean, geometric.spread) == (pytest.approx(4, abs=0.5), None)
    assert "±" not in str(blank.fit(cases))
    far = Grammar.from_text("S -> 'a'+{~2±0.5} & 'b'+").fit(cases, rounds=1)
    assert far.rules[0].body[0].parts[0][0] == peaked


def test_what_no_case_did_stays_possible_and_what_none_reached_stays_as_it_was():
    grammar = Grammar.from_text("S -> 'a'{1..3} 'b'? [0.5] | T [0.5] | 'n' [0]\nT -> 'c'?{30%} 'd'")
    fitted = refit(grammar, {("a",): 100, ("x",): 5})
    assert all(6 < fitted.bits(list(case)) < 30 for case in ("ab", "aaa", "d"))
    assert fitted.bits(["n"]) == math.inf and fitted.rules[3] == grammar.rules[3]


@pytest.mark.parametrize("text", ["S -> 'a'+", "S -> S 'a' | 'a'"])
def test_fit_says_what_it_could_not_use(text):
    grammar = Grammar.from_text(text)
    with pytest.warns(UserWarning, match="1 of 3 cases"):
        fitted = grammar.fit({"one": ["a"], "two": ["a", "a"], "odd": ["b"]})
    assert fitted == grammar.fit([["a"], ["a", "a"]])
    for cases, message in (([["b"]], "none of"), ([], "no cases"), (["a"], "single string")):
        with pytest.raises(InputError, match=message):
            grammar.fit(cases)


@pytest.mark.parametrize("sign", "&~")
def test_speeds_are_fitted_where_given_and_gained_on_request(sign):
    text = f"S -> ('a' 'b'? @{{}} {sign} 'c'+ @{{}} {sign} 'd'?) ('e' @{{}} {sign} 'f')"
    cases = Grammar.from_text(text.format(20, 4, 3)).sample(20_000)
    blank = Grammar.from_text(text.format(1, 2, 1))
    first, second = blank.fit(cases).rules[0].body
    assert np.divide(first.speeds, first.speeds[2]) == pytest.approx([20, 4, 1], rel=0.1)
    assert second.speeds == ()
    assert blank.fit(cases, speeds=True).rules[0].body[1].speeds == (3, 1)


def test_a_grammar_that_nests_is_fitted_to_long_cases():
    grammar = Grammar.from_text("S -> 'open' (S | 'work') 'close'")
    [choice] = (
        grammar.fit([["open"] * 2000 + ["work"] + ["close"] * 2000], prior=0).rules[0].body[1:2]
    )
    assert choice.chances == pytest.approx((1999 / 2000, 1 / 2000))


def test_left_recursion_is_fitted_to_long_cases():
    fitted = Grammar.from_text("S -> S 'a' | 'b'").fit([["b"] + ["a"] * 19_999], prior=0)
    assert fitted.rules[1].probability == pytest.approx(1 / 20_000)
