import itertools
import math

import numpy as np
import pytest

import activitygrammar as ag
from activitygrammar.paper import noise


def accepted(grammar, cases):
    return np.mean([math.isfinite(grammar.bits(case)) for case in cases])


def is_exactly(grammar, cases):
    return sum(2 ** -grammar.bits(case) for case in cases) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(3))
def test_the_short_meal_is_three_patterns_in_one_rule(seed):
    grammar = ag.learn(noise.short_meal(200, seed)).grammar
    middles = [(), ("chair",), ("chair", "fridge")]
    assert is_exactly(grammar, [("door", "cupboard", "fridge", *m, "door") for m in middles])
    assert len(grammar.rules) == 1


def quoted(text):
    return "S -> " + "".join(f" '{c}'" if c.isalpha() else c for c in text)


PLANTED = {
    "strands": "abcd & efgh & ijkl",
    "any order": "s(a~b~c~d~e~f~g~h~i~j)t",
    "phrases in any order": "ab ~ cd ~ e ~ fg ~ hi ~ j ~ kl ~ m",
    "a loop round strands": "s(ab & c & de)+{~2.5}t",
    "a marked loop round strands": "s(m(a(b|c) & de))+{~2}t",
    "a counted repeat": "a b+{~10±1.5} (c|d) e{3} f",
    "one step in two places": "a x (b|c) d x e & f g?",
    "a loop with a separator": "s ab(r ab)*{~1} t",
}


@pytest.mark.parametrize("text", PLANTED.values(), ids=PLANTED)
def test_a_planted_grammar_comes_back_through_noise(text):
    truth = ag.Grammar.from_text(quoted(text))
    model = ag.learn(ag.corrupt(truth.sample(500), insert=0.15, symbols=["N", "M"]))
    assert model.noise == {"N", "M"}
    assert model.grammar.size <= truth.size + 3
    fresh = truth.sample(100, seed=1)
    assert accepted(model.grammar, fresh) >= 0.98
    assert accepted(truth, model.grammar.sample(100)) >= 0.98
    chances, _ = model.predictor.follow(
        model.predictor.start(), [s for c in fresh for s in (*c, ag.END)]
    )
    assert -np.log2(chances).sum() < 1.03 * sum(map(truth.bits, fresh))


def test_an_exact_count_is_learned():
    case = ("knock",) * 20 + ("bell",)
    assert is_exactly(ag.learn([case] * 100).grammar, [case])


@pytest.mark.parametrize("rate", [0.002, 0.02])
def test_accidents_stay_out_of_the_grammar(rate):
    cases = ag.corrupt([list("abcdef")] * 1000, insert=rate, delete=rate / 10, substitute=rate)
    assert is_exactly(ag.learn(cases).grammar, [tuple("abcdef")])


def test_slips_in_long_cases_do_not_turn_the_grammar_into_anything():
    truth = ag.Grammar.from_text(quoted("abc(def & ghi)(jk|l)(mno)+{~3}pq"))
    model = ag.learn(ag.corrupt(truth.sample(1000), substitute=0.05))
    assert accepted(model.grammar, truth.sample(100, seed=1)) >= 0.98
    assert accepted(truth, model.grammar.sample(100)) >= 0.9


@pytest.mark.parametrize(
    "cases",
    [
        [list("abc")],
        [["a"]],
        [["a"] * 50] * 3,
        [[], ["a", "b"], []],
        [list("abc"), list("cba"), list("bb")],
        [["*", "S", "->", "<b>", "Activity", "<unknown>", "", "#"]] * 20,
    ],
)
def test_small_and_odd_logs_are_grammatical_under_their_own_grammar(cases):
    model = ag.learn(cases)
    assert model.noise == set()
    assert ag.Grammar.from_text(model.grammar.to_text()) == model.grammar
    for case in cases:
        assert math.isfinite(model.grammar.bits(case))
        assert model.explain(case).deviations == ()


def test_one_long_sequence_is_learned_scored_and_explained():
    rounds = ag.Grammar.from_text("S -> 'a' 'b' 'c' [0.5] | 'a' 'd' [0.5]").sample(8000)
    (case,) = ag.corrupt([list(itertools.chain(*rounds))], insert=0.1, symbols=["x"])
    model = ag.learn([case])
    assert model.noise == {"x"} and model.grammar.size == 4
    assert model.bits(case) < 8000 + 0.5 * len(case)
    assert tuple(model.explain(case).tree.leaves()) == case


@pytest.fixture(scope="module")
def varied():
    cases = [list(case) for case in ag.Grammar.from_text(quoted("a(bc & d)e f?{8%} g")).sample(900)]
    for case in cases[:2]:
        case.insert(-1, "rare")
    return ag.learn(cases)


def test_a_rare_step_is_listed_beside_the_grammar(varied):
    assert varied.left_out == {"rare": 2}
    assert "'rare' (2)" in str(varied.grammar) and "rare" in varied.grammar._repr_html_()
    assert ag.Grammar.from_text(str(varied.grammar)).size == varied.grammar.size


def test_detail_changes_the_grammar_and_not_the_probabilities(varied):
    readings = [varied.with_detail(detail) for detail in np.linspace(0, 1, 11)]
    sizes = [reading.grammar.size for reading in readings]
    assert sizes == sorted(sizes) and readings[5].grammar == varied.grammar
    assert "f" in readings[0].left_out and readings[-1].left_out == {}
    case = ["a", "b", "c", "d", "e", "rare", "g"]
    assert {reading.bits(case) for reading in readings} == {varied.bits(case)}
    assert varied.explain(case).deviations and not readings[-1].explain(case).deviations
    with pytest.raises(ag.InputError, match=r"0 \(coarse\)"):
        varied.with_detail(3)


def test_names_come_from_the_steps():
    salad = ag.Grammar.from_text("""
        S -> 'start' (Tomato & Sauce & 'toast' 'butter' 'slice' & 'boil' 'peel' 'chop') End
        Tomato -> 'wash tomato' ('cut tomato' 'place tomato')+ ('salt tomato' | 'oil tomato')
        Sauce -> 'mix'
        End -> 'serve' 'eat'
    """)
    assert ag.Nonterminal("Tomato") in ag.learn(salad.sample(300)).grammar.nonterminals


def test_the_names_of_the_symbols_change_nothing():
    cases = ag.corrupt(ag.datasets.visits(60), delete=0.05, substitute=0.03)
    alphabet = sorted({symbol for case in cases for symbol in case})
    new = dict(zip(alphabet, reversed(alphabet), strict=True))
    renamed = [[new[symbol] for symbol in case] for case in cases]
    a, b = ag.learn(cases), ag.learn(renamed)
    assert {new[symbol] for symbol in a.noise} == b.noise and a.grammar.size == b.grammar.size
    assert a.bits_of(cases) == pytest.approx(b.bits_of(renamed), rel=1e-9)
    for one, other in zip(cases, renamed, strict=True):
        assert a.full_grammar.bits(one) == pytest.approx(b.full_grammar.bits(other))


def test_running_cases_are_not_endings():
    cases = {f"case {i}": list("abcde")[: 5 if i % 3 else 1 + i % 4] for i in range(150)}
    running = [name for name, case in cases.items() if len(case) < 5]
    assert math.isfinite(ag.learn(cases).grammar.bits(["a", "b"]))
    model = ag.learn(cases, unfinished=running)
    assert is_exactly(model.grammar, [tuple("abcde")])
    assert model.predict_next(["a", "b"])[ag.END] < 0.01
    with pytest.raises(ag.InputError, match="no case 'case 999'"):
        ag.learn(cases, unfinished=["case 999"])
    with pytest.raises(ag.InputError, match="Every case is unfinished"):
        ag.learn(cases, unfinished=cases)


def test_a_step_seen_only_in_a_running_case_is_known():
    model = ag.learn([list("abc")] * 20 + [list("az")], unfinished=[20])
    assert model.left_out == {"z": 1} and "z" in model.predict_next(["a"])


def test_thousands_of_symbols_are_pooled():
    rng = np.random.default_rng(0)
    cases = [["in", f"take {n}", "wash", f"put {n}", "out"] for n in rng.zipf(1.1, 900) % 5000]
    model = ag.learn(cases)
    assert len(model.alphabet) > 1000 and {"in", "wash", "out"} <= set(model.grammar.terminals)
    chances = model.predict_next(["in", "take 1", "wash"])
    assert sum(chances.values()) == pytest.approx(1) and next(iter(chances)) == "put 1"
    rare = min(cases, key=lambda case: model.occurrences[case[1]])
    assert model.event_bits(rare)[1] == pytest.approx(
        -math.log2(model.predict_next(["in"])[rare[1]]), abs=1e-4
    )


def test_the_share_of_cases_that_skip_a_loop_is_the_share_in_the_log():
    truth = ag.Grammar.from_text("S -> 'in' (('a' [0.7] | 'b' [0.3])+{~1.6})?{90%} 'out'")
    grammar = ag.learn(truth.sample(2000)).grammar
    assert 2 ** -grammar.bits(["in", "out"]) == pytest.approx(0.1, abs=0.02)


def test_a_level_of_detail_is_the_same_whichever_was_asked_for_first():
    cases = ag.corrupt(ag.datasets.visits(150), delete=0.04)
    rising, falling = ag.learn(cases), ag.learn(cases)
    first = [rising.with_detail(detail).grammar for detail in (0, 1)]
    assert first[::-1] == [falling.with_detail(detail).grammar for detail in (1, 0)]
