import math

import pytest

import activitygrammar as ag
from activitygrammar.paper.noise import SHORT_MEAL_NOISE, short_meal

MEAL = """
S -> 'door' 'cupboard' 'fridge' Rest 'door'
Rest -> 'chair' | 'chair' 'fridge' |
"""
LEFT_RECURSIVE = "S -> S 'and' 'item' | 'item'"


def test_a_grammar_in_a_file_is_fitted(tmp_path):
    (tmp_path / "meal.txt").write_text(MEAL)
    cases = short_meal(300, 0)
    model = ag.learn(cases, grammar=tmp_path / "meal.txt", noise=SHORT_MEAL_NOISE)
    assert model.noise == SHORT_MEAL_NOISE
    assert [rule.body for rule in model.grammar.rules] == [
        rule.body for rule in ag.Grammar.from_text(MEAL).rules
    ]
    seatless = sum("chair" not in case for case in cases) / len(cases)
    assert model.grammar.rules[-1].probability == pytest.approx(seatless, abs=0.002)
    again = ag.learn(cases, grammar=MEAL, noise=SHORT_MEAL_NOISE)
    assert model.with_detail(0).grammar == model.grammar == again.grammar


def test_left_recursion_gives_a_full_model(tmp_path):
    lists = ag.Grammar.from_text("S -> S 'and' 'item' [0.6] | 'item' [0.4]").sample(200)
    cases = ag.corrupt(lists, insert=0.2, symbols=["um"])
    model = ag.learn(cases, grammar=ag.Grammar.from_text(LEFT_RECURSIVE), noise=["um"])
    assert model.noise == {"um"}
    assert model.grammar.rules[0].probability == pytest.approx(0.6, abs=0.06)
    model.save(tmp_path / "model.agm")
    loaded, case = ag.load(tmp_path / "model.agm"), ["item", "um", "and", "and", "item"]
    assert loaded.grammar == model.grammar and loaded.bits(case) == model.bits(case) < math.inf
    assert len(loaded.explain(case).deviations) == 1


def test_a_real_step_that_the_grammar_lacks_is_a_deviation_and_not_noise():
    model = ag.learn([list("abc")] * 30 + [list("axbc")] * 30, grammar="S -> 'a' 'b' 'c' | 'q'")
    assert model.noise == set() and model.left_out == {"x": 30}
    assert [d.symbol for d in model.explain(list("axbc")).deviations] == ["x"]
    assert not model.explain(["q"]).deviations


def test_only_what_the_user_calls_noise_is_noise():
    cases = ag.corrupt([list("abc")] * 500, insert=0.03, symbols=["x"])
    assert ag.learn(cases).noise == {"x"}
    model = ag.learn(cases, grammar="S -> 'a' 'b' 'c'")
    assert model.noise == set() and model.explain(list("axbc")).deviations
    rate = sum(case.count("x") for case in cases) / (3 * len(cases))
    assert model.slips == pytest.approx({"inserted": rate, "missing": 0, "substituted": 0})


def test_the_grammar_informs_the_predictions():
    truth = ag.Grammar.from_text("S -> 'a' S 'b' [0.4] | 'c' S 'd' [0.4] | 'e' [0.2]")
    cases, fresh = truth.sample(30), truth.sample(100, seed=1)
    with_it, without = (
        ag.learn(cases, grammar=grammar).bits_of(fresh).sum()
        for grammar in (truth, "S -> ('a' | 'b' | 'c' | 'd' | 'e')+")
    )
    assert with_it < 0.9 * without


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grammar": "S -> 'Door'"}, "none of the log's symbols"),
        ({"grammar": MEAL, "noise": ["chair"]}, "step of the grammar"),
        ({"grammar": MEAL, "method": "paper"}, "takes neither"),
        ({"grammar": "missing.txt"}, "missing.txt"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ag.InputError, match=message):
        ag.learn(short_meal(20, 0), **options)


def test_the_grammar_is_read_only():
    model = ag.learn([list("abc")])
    with pytest.raises(AttributeError, match="grammar=yours"):
        model.grammar = ag.Grammar.from_text(MEAL)


def test_a_grammar_that_accepts_few_cases_is_warned_of(caplog):
    ag.learn([["order", "check", "pay"]] * 20, grammar="S -> 'order' 'chek' ('pay' | 'cancel')")
    assert "accepts 0% of the cases" in caplog.text
