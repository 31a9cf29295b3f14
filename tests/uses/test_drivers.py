"""Rework against direct counts, and drivers against planted and shuffled attributes."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import activitygrammar as ag
from activitygrammar.api.logs import EventLog
from activitygrammar.api.timing import Study
from activitygrammar.uses import drivers

CLAIM = "Claim -> 'submit' 'check' ('send back' 'check')? 'pay'"


def claims(n=1000, rates=(0.1, 0.3), seed=0):
    "Claims over 200 are sent back at the second rate. Each step takes a day."
    rng, rows = np.random.default_rng(seed), []
    for claim in range(n):
        amount, region = rng.integers(400), rng.choice(["north", "south", "west"])
        back = rng.random() < rates[int(amount > 200)]
        steps = ["submit", "check", *["send back", "check"] * back, "pay"]
        rows += [(claim, step, day, amount, region) for day, step in enumerate(steps)]
    return pd.DataFrame(rows, columns=["case", "activity", "time", "amount", "region"])


@pytest.fixture(scope="module")
def model():
    return ag.learn(claims(100), grammar=CLAIM)


def test_rework_agrees_with_direct_counts(model):
    log = claims(300)
    back = (log["activity"] == "send back").sum()
    [row] = ag.rework(model, log).to_dict("records")
    assert list(row.values()) == [
        "check",
        back,
        back / 300,
        back,
        back,
        back / (len(log) - 300),
        4,
        2,
    ]
    bare = ag.rework(model, [*ag.read_sequences(log).values(), ()])
    assert bare["cases"][0] == back and bare[["total", "median_with"]].isna().all(axis=None)


def test_what_every_case_does_twice_is_no_rework_and_nor_is_noise():
    visits = ag.datasets.visits()
    found = ag.rework(ag.learn(visits, noise=["desk", "shelf"]), visits)
    assert set(found["step"]) == {"computer", "printer"}
    assert found["times"][0] == sum(visit.count("computer") - 1 for visit in visits)


def test_a_planted_driver_is_found_with_its_true_rates(model, tmp_path):
    (log := claims()).to_csv(path := tmp_path / "claims.csv", index=False)
    found = ag.drivers(model, log)
    assert found.equals(ag.drivers(model, path)) and set(found["attribute"]) == {"amount"}
    row = found.set_index("outcome").loc["has 'send back'"]
    cut = float(row["condition"].removeprefix("over "))
    cases = log.groupby("case").agg(amount=("amount", "first"), events=("time", "size"))
    table = pd.crosstab(cases["amount"] > cut, cases["events"] > 3)
    assert abs(cut - 200) <= 20 and row["cases"] == table.loc[True].sum()
    assert [row["rate_without"], row["rate_with"]] == list(table[True] / table.sum(axis=1))
    tests = row["p_value"] / (2 * fisher_exact(table, "greater").pvalue)
    assert tests == pytest.approx(9 * 2)  # cuts by attributes; the outcomes are all alike
    assert row["words"].startswith(f"amount over {cut:.0f}: has 'send back' in ")


@pytest.mark.parametrize(("step", "found"), [("check", True), ("send back", False), ("pay", False)])
def test_only_what_was_recorded_before_the_outcome_is_used(model, step, found):
    log = claims(400)[["case", "activity", "time"]]
    back = log.groupby("case")["time"].transform("size") > 3
    log["verdict"] = back.map({True: "bad", False: "good"}).where(log["activity"] == step)
    outcomes = set(ag.drivers(model, log)["outcome"]) - {"is slow"}  # which comes after a check
    assert outcomes == ({"has 'send back'", "redoes work"} if found else set())


def test_slow_and_deviating_cases_have_drivers(model):
    log = claims(400, (0, 0))
    log["time"] *= np.where(log["amount"] > 300, 3, 1) + log["case"] / 1000
    log = log[(log["region"] != "west") | (log["activity"] != "check") | (log["case"] % 2 == 0)]
    found = ag.drivers(model, log).set_index(["outcome", "attribute"])["condition"]
    assert found["deviates", "region"] == "is west" and found["is slow", "amount"][:4] == "over"


def test_a_case_of_one_moment_is_neither_quick_nor_slow(model):
    log = claims(400, (0, 0))
    log["time"] *= np.random.default_rng(0).uniform(1, 2, 400)[log["case"]]
    found = ag.drivers(model, log[(log["region"] != "west") | (log["activity"] == "submit")])
    assert "deviates" in set(found["outcome"]) and "is slow" not in set(found["outcome"])


def test_shuffled_attributes_are_seldom_drivers(model):
    study, rng = Study(model, EventLog(log := claims(300))), np.random.default_rng(0)
    befalls = drivers.outcomes(study.line, study.table, study.deviations)
    own = log.groupby("case")[["amount", "region"]].first()
    shuffled = (own.take(rng.permutation(300)[study.line.case]) for _ in range(200))
    found = [drivers.drivers(study.table, s.reset_index(drop=True), befalls) for s in shuffled]
    assert sum(not table.empty for table in found) <= 10


def test_odd_columns_do_no_harm_and_mistakes_are_named(model):
    log = claims(200)
    odd = log.assign(
        same=1.0, none=None, mixed=[1, "a"] * (len(log) // 2) + [1] * (len(log) % 2),
        huge=np.where(log["case"] % 3, log["case"], np.inf), flag=log["case"] % 2 == 0,
        lists=[[1]] * len(log), kind=log["region"].astype("category"), when=pd.Timestamp("2024"),
    )  # fmt: skip
    assert set(ag.drivers(model, odd)["attribute"]) <= {"amount"}
    assert ag.drivers(model, log, ["region"]).empty
    for call, message in [
        (lambda: ag.drivers(model, log, ["colour"]), "'colour' is not one of"),
        (lambda: ag.drivers(model, ag.read_events(log)), "attributes=True"),
        (lambda: ag.drivers(model, [["submit"]]), "table"),
        (lambda: ag.rework("model.agm", log), "what learn returns"),
    ]:
        with pytest.raises(ag.InputError, match=message):
            call()
