"""Finding planted changes, and finding none where there are none."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import activitygrammar as ag
from activitygrammar.uses import measures


def log(chances, seed=0):
    rng = random.Random(seed)
    return [["a", "b" if rng.random() < p else "c", *rng.sample("def", 3)] for p in chances]


@pytest.mark.parametrize(
    ("levels", "lengths"),
    [
        ([0.2, 0.7], [300, 500]),
        ([0.1, 0.5, 0.9], [500, 500, 500]),
        ([0.05, 0.95, 0.05], [2000, 40, 2000]),
        ([0.1, 0.9] * 6, [100] * 12),
        ([0.05, 0.95], [1000, 25]),
    ],
)
def test_sudden_changes(levels, lengths):
    found = ag.changes(log(np.repeat(levels, lengths)))
    assert list(found["position"]) == pytest.approx(np.cumsum(lengths)[:-1], abs=20)
    assert set(found["what"]) == {"a case has 'b'"} or set(found["what"]) == {"a case has 'c'"}
    assert list(abs(found["after"] - found["before"])) == pytest.approx(
        abs(np.diff(levels)), abs=0.15
    )


@pytest.mark.parametrize("width", [60, 300, 1500])
def test_a_gradual_change_is_reported_once(width):
    chances = np.interp(range(2000), [1000 - width / 2, 1000 + width / 2], [0, 1])
    assert list(ag.changes(log(chances))["position"]) == pytest.approx([1000], abs=width / 4)


def test_two_changes_close_together_stay_two():
    cases = [["a", "b"]] * 500 + [["a", "b", "x"]] * 40 + [["y", "a", "b", "x"]] * 500
    assert list(ag.changes(cases)["position"]) == [500, 540]


def test_no_change():
    assert sum(len(ag.changes(log([0.3] * 200, seed))) > 0 for seed in range(15)) <= 1


@pytest.mark.parametrize("cases", [[["a"]], [["a", "b"]] * 50, log([0] * 4 + [1] * 4)])
def test_too_little_to_go_on(cases):
    found = ag.changes(cases)
    assert found.empty and list(found)[:2] == ["position", "case"]
    ag.plot_changes(cases).figure.canvas.draw()


def events(time_of, order):
    rows = [
        (f"c{i}", step, time_of(i, k))
        for i in order
        for k, step in enumerate("abc" if i < 40 else "acb")
    ]
    return pd.DataFrame(rows, columns=["case", "activity", "time"])


@pytest.mark.parametrize("start", [0, pd.Timestamp("2024-01-01", tz="UTC")])
def test_cases_of_a_table_are_ordered_by_their_start(start):
    unit = pd.Timedelta("1h") if start else 1
    table = events(
        lambda i, k: start + (5 * i + k) * unit, random.Random(0).sample(range(100), 100)
    )
    found = ag.changes(table)
    assert found[["position", "case", "time"]].values.tolist() == [[40, "c40", start + 200 * unit]]


def test_a_clock_that_restarts_in_each_case_does_not_order_them():
    table = events(lambda i, k: i * 7 % 10 / 10 + k, range(100))
    for given in (table, table.drop(columns="time")):
        found = ag.changes(given)
        assert list(found["position"]) == [40] and "time" not in found


def test_figure_shows_the_rates_of_the_table():
    cases = log(np.repeat([0.2, 0.8], 200))
    found = ag.changes(cases)
    [panel] = ag.plot_changes(cases, found).child_axes
    levels = [segment[0, 1] for segment in panel.collections[0].get_segments()]
    assert levels == found.loc[0, ["before", "after"]].tolist()
    with pytest.raises(ag.InputError, match="other cases"):
        ag.plot_changes([["x"]] * 400, found)


def test_cases_that_were_read_with_dates_are_taken_in_the_order_that_they_began(tmp_path):
    days = pd.date_range("2024-01-01", periods=100)
    rows = [
        (f"ticket {i}", step, days[i] + pd.Timedelta(hours=hour))
        for i in reversed(range(100))
        for hour, step in enumerate(["open", *["review"] * (i < 30), "close"])
    ]
    pd.DataFrame(rows, columns=["case", "activity", "time"]).to_csv(
        tmp_path / "log.csv", index=False
    )
    cases = ag.read_sequences(tmp_path / "log.csv")
    del cases["ticket 0"]
    assert ag.changes(cases)[["position", "case"]].to_numpy().tolist() == [[29, "ticket 30"]]


def exported(seed, swap=None, cases=400):
    "Timed events of cases that take about 60 days, up to the day on which the last one began."
    rng, rows = np.random.default_rng(seed), []
    for i in range(cases):
        middle = "bc"[int(rng.random() < (0.3 if swap is None or i < swap else 0.9))]
        steps = ["a", middle, *rng.permutation([*"de"]), *"f" * rng.integers(3), "z"]
        days = i + np.r_[0, rng.exponential(12, len(steps) - 1).cumsum()]
        rows += [(i, step, day) for step, day in zip(steps, days, strict=True) if day < cases]
    table = pd.DataFrame(rows, columns=["case", "activity", "time"])
    return table.assign(time=pd.Timestamp("2020-01-01") + pd.to_timedelta(table["time"], "D"))


def bare(table):
    return [list(steps) for _, steps in table.groupby("case")["activity"]]


@pytest.mark.parametrize("form", [lambda table: table, bare])
def test_a_log_that_was_cut_off_has_only_its_true_changes(form, caplog):
    for seed in range(3):
        assert ag.changes(form(exported(seed))).empty
    assert "set aside" in caplog.text
    assert len(ag.changes(form(exported(0)), complete=True)) > 0
    found = ag.changes(cases := form(exported(0, swap=150)))
    assert list(found["position"]) == pytest.approx([150], abs=10)
    assert 300 < found.attrs["searched"] < 400
    ag.plot_changes(cases, found).figure.canvas.draw()


def test_cases_cut_off_at_a_step_where_others_end_are_no_change():
    rng, cases = random.Random(0), []
    for i in range(600):
        calls = ["call"] * rng.randint(1, 3)
        case = ["apply", "offer", *calls, *rng.choice([["cancel", "call"], ["sign", "pay"]])]
        waiting = rng.random() < (i - 400) / 150
        cases.append(case[: rng.randint(3, 2 + len(calls))] if waiting else case)
    assert len(ag.changes(cases, complete=True)) and ag.changes(cases).empty


def test_a_lesion_that_shortens_the_song_is_not_taken_for_cutting_off(data):
    files = [data / f"originals/finch/bird1_{when}lesion" for when in ("pre", "post")]
    a, b = ([*ag.read_sequences(f, format="characters", marker="Y").values()] for f in files)
    assert abs(ag.changes(a + b)["position"] - len(a)).min() <= 2


def test_a_process_that_loses_its_last_step_has_changed():
    cases = [[*case, *"z" * (i < 300)] for i, case in enumerate(log([0.5] * 400))]
    assert list(ag.changes(cases)["position"]) == [300]


def test_the_order_of_the_file_within_a_date_is_no_history():
    def dated(cases):
        days = pd.date_range("2024-01-01", periods=6).repeat(100)
        listed = sorted(zip(days, cases, strict=True))
        rows = [(i, step, day) for i, (day, case) in enumerate(listed) for step in case]
        return pd.DataFrame(rows, columns=["case", "activity", "time"])

    assert ag.changes(dated(log([0.5] * 600))).empty
    found = ag.changes(dated(log([0.2] * 300 + [0.7] * 300)))
    assert found[["position", "time"]].values.tolist() == [[300, pd.Timestamp("2024-01-04")]]


def test_a_log_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(measures, "ANSWERS", replace(measures.ANSWERS, most=10_000))
    assert ag.changes([(f"s{i % 20}",) for i in range(200)]).empty
    with pytest.raises(ag.InputError, match="Take a sample"):
        ag.changes([(f"s{i}",) for i in range(200)])
