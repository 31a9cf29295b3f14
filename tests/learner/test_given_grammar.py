import math

import pytest

import activitygrammar as ag
from activitygrammar.paper.noise import SHORT_MEAL_NOISE, short_meal

MEAL = """
S -> 'door' 'cupboard' 'fridge' Rest 'door'
Rest -> 'chair' | 'chair' 'fridge' |
"""
LEFT_RECURSIVE = "S -> S 'and' 'item' | 'item'"


def test_a_grammar_in_a_file_is_fitted_and_its_noise_found(tmp_path):
    (tmp_path / "meal.txt").write_text(MEAL)
    cases = short_meal(300, 0)
    model = ag.learn(cases, grammar=tmp_path / "meal.txt")
    assert model.noise == SHORT_MEAL_NOISE
    assert [rule.body for rule in model.grammar.rules] == [
        rule.body for rule in ag.Grammar.from_text(MEAL).rules
    ]
    seatless = sum("chair" not in case for case in cases) / len(cases)
    assert model.grammar.rules[-1].probability == pytest.approx(seatless, abs=0.002)
    assert model.with_detail(0).grammar == model.grammar == ag.learn(cases, grammar=MEAL).grammar


def test_left_recursion_gives_a_full_model(tmp_path):
    lists = ag.Grammar.from_text("S -> S 'and' 'item' [0.6] | 'item' [0.4]").sample(200)
    cases = ag.corrupt(lists, insert=0.2, symbols=["um"])
    model = ag.learn(cases, grammar=ag.Grammar.from_text(LEFT_RECURSIVE))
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
