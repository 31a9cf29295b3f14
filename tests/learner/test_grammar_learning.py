import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import activitygrammar as ag
from activitygrammar.learner.automaton import Automaton
from activitygrammar.learner.flow import pruned
from activitygrammar.learner.hierarchy import nested
from activitygrammar.learner.phrases import as_grammar, tidied, with_phrases
from activitygrammar.learner.roles import DISCOUNT, Roles
from activitygrammar.paper import noise


def language(grammar, longest, start=None):
    """Every string of at most `longest` symbols, by brute force."""
    found, waiting = set(), {(start or grammar.start,)}
    while waiting:
        form = waiting.pop()
        at = next((i for i, s in enumerate(form) if not isinstance(s, str)), None)
        if sum(isinstance(s, str) for s in form) > longest:
            continue
        if at is None:
            found.add(form)
        else:
            waiting |= {form[:at] + r.body + form[at + 1 :] for r in grammar.alternatives[form[at]]}
    return found


@pytest.mark.parametrize("seed", range(3))
def test_the_short_meal_is_three_patterns_in_few_rules(seed):
    grammar = ag.learn(noise.short_meal(200, seed)).grammar
    middles = [(), ("chair",), ("chair", "fridge")]
    assert language(grammar, 12) == {("door", "cupboard", "fridge", *m, "door") for m in middles}
    assert len(grammar.rules) <= 6


PLANTED = ag.Grammar.from_text("""
    S -> 'a' Wash Loop 'b' Free Wash 'c' [0.5] | 'd' Free 'e' Wash 'f' [0.5]
    Wash -> 'g' 'h' 'i' [0.6] | 'g' 'i' [0.4]
    Loop -> 'j' 'k' Loop [0.4] | 'j' 'k' [0.6]
    Free -> 'l' 'm' [0.5] | 'm' 'l' [0.5]
""")


def test_a_planted_hierarchy_comes_back_through_noise():
    model = ag.learn(ag.corrupt(PLANTED.sample(500), insert=0.2, symbols=["x", "y", "z"]))
    assert model.noise == {"x", "y", "z"}
    assert language(model.grammar, 18) == language(PLANTED, 18)
    phrases = [language(model.grammar, 6, head) for head in model.grammar.nonterminals]
    for name in ("Wash", "Free"):
        assert language(PLANTED, 6, ag.Nonterminal(name)) in phrases


def test_an_exact_count_is_learned():
    case = ("knock",) * 20 + ("bell",)
    assert language(ag.learn([case] * 100).grammar, 30) == {case}


def test_accidents_stay_out_of_the_grammar():
    cases = ag.corrupt([list("abcdef")] * 1000, insert=0.002, delete=0.002, substitute=0.002)
    assert language(ag.learn(cases).grammar, 9) == {tuple("abcdef")}


@given(st.integers(0, 10**6))
def test_nesting_and_naming_change_no_probability(seed):
    rng = np.random.default_rng(seed)
    symbol = np.array([0, 1, 1, 1, 2, 2, 2])
    counts = rng.integers(20, 60, (7, 7)) * (rng.random((7, 7)) < 0.25)
    order = [0, *rng.permutation(6) + 1, 0]
    counts[order[:-1], order[1:]] = 30  # every role can be reached, and can finish
    draft = tidied(with_phrases(nested(pruned(Roles(symbol, counts * 1.0), ("a", "b")))))
    automaton = Automaton.of(as_grammar(draft), ("a", "b"))
    moves = (counts - DISCOUNT).clip(0)
    moves /= moves.sum(axis=1, keepdims=True)

    def chance(moves, symbol, case):
        belief = np.eye(len(moves))[0]
        for a in (*case, 0):
            belief = belief @ moves * (symbol == a)
        return belief.sum()

    for case in (c for n in range(7) for c in itertools.product([1, 2], repeat=n)):
        ours = chance(automaton.moves, automaton.symbol, case)
        assert ours == pytest.approx(chance(moves, symbol, case))


@pytest.mark.parametrize(
    "cases",
    [
        [list("abc")],
        [["a"]],
        [["a"] * 50] * 3,
        [[], ["a", "b"], []],
        [["*", "S", "->", "<b>", "Maybe1", "<unknown>"]] * 20,
    ],
)
def test_small_and_odd_logs_are_grammatical_under_their_own_grammar(cases):
    model = ag.learn(cases)
    assert model.noise == set()
    assert ag.Grammar.from_text(model.grammar.to_text()) == model.grammar
    for case in cases:
        assert math.isfinite(model.grammar.bits(case))
        assert model.explain(case).deviations == ()
        assert model.full_grammar.bits(case) == pytest.approx(model.bits(case))


def test_one_long_sequence_is_learned_scored_and_explained():
    rounds = ag.Grammar.from_text("S -> 'a' 'b' 'c' [0.5] | 'a' 'd' [0.5]").sample(8000)
    (case,) = ag.corrupt([list(itertools.chain(*rounds))], insert=0.1, symbols=["x"])
    model = ag.learn([case])
    assert model.noise == {"x"} and len(model.grammar.rules) <= 6
    assert model.bits(case) < 8000 + 0.5 * len(case)
    assert tuple(model.explain(case).tree.leaves()) == case


def test_helpdesk_fits_one_screen_and_accepts_most_cases(data):
    cases = list(ag.read_sequences(data / "sequences" / "helpdesk.csv").values())
    model = ag.learn(cases[::2])
    assert len(str(model.grammar).splitlines()) <= 40
    assert np.mean([not model.explain(case).deviations for case in cases[1::2]]) >= 0.9
