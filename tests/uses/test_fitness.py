"""Fitness, running cases, counted deviations and precision, in Python and from a terminal."""

import json
import math
from itertools import combinations

import numpy as np
import pytest
from click.testing import CliRunner

import activitygrammar as ag
from activitygrammar.base.errors import Limit
from activitygrammar.cli.main import program
from activitygrammar.model import alignment
from activitygrammar.uses.checking import unusual_bits

TEXT = "S -> 'a' ('b' & 'c') 'd' 'e' 'f'"
LOG = {"good": "abcdef", "short": "abc", "gap": "acbdf", "gap too": "abcdf", "swap": "abcedf"}
LOG = {name: list(case) for name, case in LOG.items()}


@pytest.fixture(scope="module")
def model():
    return ag.learn([list("abcdef"), list("acbdef")] * 20, grammar=ag.Grammar.from_text(TEXT))


def test_unusual_is_the_sum_over_sets_of_events():
    bits = np.random.default_rng(0).uniform(0, 15, 10)
    r = 2**bits / 7
    means = [np.mean([math.prod(some) for some in combinations(r, k)]) for k in range(1, 9)]
    expected = math.log2(sum(mean / 2**k for k, mean in enumerate(means, 1)))
    assert unusual_bits(bits, 7) == pytest.approx(expected)


def test_fitness_is_the_share_that_conforms(model):
    fitness = ag.check(model, LOG).set_index("case")["fitness"].to_dict()
    shares = {"good": 1, "short": 3 / 6, "gap": 5 / 6, "gap too": 5 / 6, "swap": 5 / 6}
    assert fitness == pytest.approx(shares)


def test_a_running_case_is_not_blamed_for_stopping(model):
    for unfinished in (["short"], "short", True):
        row = ag.check(model, LOG, unfinished).set_index("case").loc["short"]
        assert row["fitness"] == 1 and row["unusual"] < 0
        assert row["bits"] == pytest.approx(sum(model.event_bits(list("abc"))[:-1]), abs=1e-3)
    assert ag.check(model, [[]], unfinished=True)["fitness"][0] == 1
    with pytest.raises(ag.InputError, match="'nobody'"):
        ag.check(model, LOG, ["nobody"])


def test_the_papers_model_takes_a_running_case():
    paper = ag.learn([list("abc")] * 3, method="paper", keep=list("abc"))
    assert paper.explain(list("ab")).deviations
    assert not paper.explain(list("ab"), finished=False).deviations
    assert paper.explain(list("ac"), finished=False).deviations
    assert list(ag.check(paper, [list("abc"), list("ac")])["fitness"]) == [1 / 3, 1]


def test_deviations_are_counted_by_kind_and_step(model):
    table = ag.deviations(model, LOG)
    assert table[["kind", "symbol", "cases", "examples"]].to_numpy().tolist() == [
        ["missing", "e", 2, ["gap", "gap too"]],
        ["moved", "e", 1, ["swap"]],
        ["stopped", "d", 1, ["short"]],
    ]
    assert ag.deviations(model, []).empty and ag.check(model, []).empty


def test_what_was_expected_is_in_the_order_of_the_models_habits():
    for first, second in ("bc", "cb"):
        cases = [["a", first, second, *"def"]] * 30 + [["a", second, first, *"def"]] * 3
        [stopped] = ag.learn(cases, grammar=ag.Grammar.from_text(TEXT)).explain(["a"]).deviations
        assert stopped.expected == (first, second)


def test_an_overlong_case_is_named_and_the_others_are_checked(model, monkeypatch):
    monkeypatch.setattr(alignment, "SEARCH", Limit(5000, "points", "Cut it."))
    with pytest.warns(UserWarning, match="case 'endless'"):
        table = ag.check(model, {**LOG, "endless": list("abcdef" * 2000)}).set_index("case")
    assert table["fitness"].isna().to_dict() == dict.fromkeys(LOG, False) | {"endless": True}
    assert table["reason"]["endless"].startswith("Not checked")


def test_precision_falls_when_the_cases_use_less_of_the_grammar(model):
    assert model.precision([list("abcdef"), list("acbdef")]) == 1
    assert model.precision([list("abcdef")]) == model.precision([list("abcdf")]) == 7 / 8


def test_a_loaded_model_keeps_its_prerequisites(model, tmp_path):
    model.save(tmp_path / "model.agm")
    loaded = ag.load(tmp_path / "model.agm")
    edges = loaded.prerequisites["before"] + loaded.prerequisites["after"]
    assert list(edges) == ["ab", "ac", "bd", "cd", "de", "ef"] and loaded.required == set("abcdef")


def test_the_commands_take_a_grammar_as_text(tmp_path):
    (grammar := tmp_path / "procedure.txt").write_text(TEXT)
    rows = [f"{name},{step}" for name, case in LOG.items() for step in case]
    (log := tmp_path / "log.csv").write_text("\n".join(["case,activity", *rows]))

    def run(command, *arguments):
        result = CliRunner().invoke(
            program, [command, str(grammar), *map(str, arguments), "--json"]
        )
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    kinds = [row["kind"] for row in run("deviations", log, "--unfinished", "short")]
    assert kinds == ["missing", "moved"]
    assert {r["case"] for r in run("check", log, "--running") if r["fitness"] == 1} == {
        "good",
        "short",
    }
    assert run("explain", "-s", "a b c d")[0]["deviations"][0]["remaining"] == ["e", "f"]
    assert run("predict", "a", "b")["next"]["c"] > 0.9
    assert run("prerequisites", log)["required"] == ["a", "b", "c"]


def test_a_case_that_stops_has_the_likely_ending_to_come_and_not_the_short_one():
    model = ag.learn([["order", "check", "pay", "ship"]] * 90 + [["order", "check", "cancel"]] * 10)
    [stopped] = model.explain(["order", "check"]).deviations
    assert stopped.remaining == ("pay", "ship")


@pytest.mark.parametrize(("case", "first", "again"), [("abcbcde", 1, 3), ("abcdeabcde", 0, 5)])
def test_work_done_twice_is_one_fault(case, first, again):
    [found] = ag.learn([list("abcde")] * 30).explain(list(case)).deviations
    assert (found.kind, found.position, found.again) == ("redone", first, again)
