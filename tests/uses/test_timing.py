"""Waits against planted ones, forecasts that cannot see ahead, and timings that save and load."""

import dataclasses
import json
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor

import activitygrammar as ag
from activitygrammar.base.store import read_stored, write_stored
from activitygrammar.grammar.pictures.diagrams import svg_of
from activitygrammar.learner.logs import VISIT
from activitygrammar.uses import remaining
from activitygrammar.uses.waits import (
    DRINK,
    WORK,
    Timeline,
    Waits,
    length_text,
    measure,
    parsed,
    spells,
    timed_visits,
)

MINUTE = pd.Timedelta(minutes=1)


@pytest.fixture(scope="module")
def events():
    return timed_visits(200)


@pytest.fixture(scope="module")
def model(events):
    return ag.learn(events, grammar=VISIT, noise=["desk", "shelf"])


@pytest.fixture(scope="module")
def timing(events, model):
    return ag.learn_timing(events, model)


def log_of(*cases):
    "Events from text such as 'a0 b5', which is a at time 0 and b at time 5."
    rows = [(i, word[0], int(word[1:])) for i, case in enumerate(cases) for word in case.split()]
    return pd.DataFrame(rows, columns=["case", "activity", "time"])


def measured(log, text):
    "The waits of `log` under the grammar `text`, in which n is noise."
    line = Timeline(ag.read_events(log))
    model = Waits(ag.Grammar.from_text(text), frozenset("n"), {}, dated=False)
    return spells(measure(line, parsed(model, line)[0]))


@pytest.mark.parametrize(
    ("body", "case", "expected"),
    [
        ("'s' ('a' 'b' & 'x') 'e'", "s0 a1 x8 b9 e11", "sa1 sx8 ab8 be2"),
        ("'s' ('a' 'b' & 'x') 'e'", "s0 a1 b3 x8 e11", "sa1 ab2 sx8 xe3"),
        ("'a' 'b' & 'x' 'y'", "a0 b2 x5 y6", "ab2 ax5 xy1"),  # no step before the fork
        ("('a' & 'b')+", "a0 b4 a5 b7", "ab4 ba1 bb3"),  # a round waits for the last one
        ("'s' ('a' ('b' & 'c') & 'x')", "s0 a1 b2 x3 c7", "sa1 ab1 sx3 ac6"),
        ("'s' ('a' ~ 'b')", "s0 b2 a7", "sb2 ba5"),  # any order is not side by side
        ("'s' ('a' 'b' & 'x') 'e'", "s0 a1 n2 b9 x9 e11", "sa1 ab8 sx9 xe2"),  # noise
        ("'s' ('a' 'b' & 'x') 'e'", "s0 a1 x2 a3 b9 e11", "sa1 sx2 aa2 ab6 be2"),  # done twice
        ("'s' ('a' 'b' & 'x') 'e'", "s0 x2 b9 e11", "sx2 sb9 be2"),  # missing
        ("'s' ('a' 'b' & 'x') 'e'", "s0 b1 x2 a5 e6", "sb1 sx2 ba4 ae1"),  # swapped
        ("'s' ('a' 'b' & 'x') 'e'", "s0 a1 x8", "sa1 sx8"),  # still running
        ("'s' 'e'", "s0 q4 e5", "sq4 qe1"),  # not in the grammar
        ("'s' 'e'", "q0 r4", "qr4"),
        ("'s' 'e'", "n0 s2 n3 e4 n9", "ns2 se2 en5"),  # noise that opens or closes a case
    ],
)
def test_a_step_waits_within_its_strand(body, case, expected):
    found = measured(log_of(case), f"S -> {body}")
    assert [f"{w.previous}{w.step}{w.wait:.0f}" for w in found.itertuples()] == expected.split()


def test_a_step_in_two_places_has_two_waits():
    found = measured(log_of("s0 a1 b2 a9", "s0 b2 a9"), "S -> 's' 'a' 'b' 'a'")
    assert dict(found[found["step"] == "a"].groupby("place")["wait"].max()) == {
        (0, 1): 1,
        (0, 3): 7,
    }


@given(st.lists(st.sampled_from("sabxyeq"), min_size=1, max_size=12))
def test_however_a_case_deviates_each_event_is_put_on_its_own_step(steps):
    case = " ".join(f"{step}{i}" for i, step in enumerate(steps))
    found = measured(log_of(case), "S -> 's' ('a' 'b'? & ('x' | 'y' 'a'))+ 'e'")
    assert list(found["step"]) == steps[1:] and (found["wait"] > 0).all()
    assert (found[found["role"] == "step"].groupby("place")["step"].nunique() == 1).all()
    assert found["held"].sum() == len(steps) - 1


def test_planted_waits_are_found(timing):
    waits = timing.waits
    commonest = waits.sort_values("count").groupby("step")["median"].last() / MINUTE
    for step, minutes in (WORK | DRINK).items():
        assert commonest[step] == pytest.approx(minutes, rel=0.3)
    assert tuple(waits.iloc[0][["previous", "step"]]) == ("computer", "printer")
    assert waits["share"].sum() == pytest.approx(1)


def test_the_table_has_the_median_spread_and_share():
    log = log_of(*(f"a0 b{wait} c{wait + 1}" for wait in (1, 2, 3, 4, 5)))
    row = ag.learn_timing(log, ag.learn(log, keep=["a", "b", "c"])).waits.iloc[0]
    assert list(row) == ["a", "b", 5, 3, 2, 0.75, 10, 15]


def test_only_the_step_that_was_held_up_is_slow(timing):
    visit = timed_visits(1, seed=1)
    assert timing.slow(visit).empty
    at = (visit["activity"] == "log out").idxmax()
    visit.loc[at:, "time"] += 90 * MINUTE
    slow = timing.slow(visit.sample(frac=1, random_state=0))
    assert list(slow.index) == [at] and list(slow["step"]) == ["log out"]
    assert slow["wait"].iloc[0] > 90 * MINUTE
    assert len(timing.slow(new := timed_visits(100, seed=3))) < 0.03 * len(new)


def test_a_wait_that_never_varies_is_never_slow():
    log = log_of(*(f"a{7 * i} b{7 * i + 1} c{7 * i + 2}" for i in range(200)))
    for times in (log["time"] / 10, pd.Timestamp("2024") + pd.to_timedelta(log["time"] * 7, "us")):
        exact = log.assign(time=times)
        assert ag.learn_timing(exact).slow(exact).empty


@pytest.mark.parametrize("grain", ["1s", "10min"])  # the second ties many rows
def test_a_forecast_uses_only_its_cases_rows_so_far(timing, grain):
    new = timed_visits(4, seed=5).assign(time=lambda e: e["time"].dt.floor(grain))
    whole = timing.forecast(new)
    assert whole["remaining"].nunique() > 10
    for seed in range(3):
        shuffled = new.sample(frac=1, random_state=seed)
        assert timing.forecast(shuffled).equals(whole.loc[shuffled.index])
    for row in new.index:
        so_far = new[(new["case"] == new["case"][row]) & (new.index <= row)]
        assert timing.forecast(so_far).loc[row].equals(whole.loc[row])


def test_the_last_rows_alone_get_the_same_forecast(timing):
    new = timed_visits(5, seed=5).groupby("case").head(4)
    last = new.drop_duplicates("case", keep="last").index
    for now in (None, "2024-02-01"):
        found = timing.forecast(new, now=now, every_event=False)
        assert found.equals(timing.forecast(new, now=now).loc[last])


def test_the_index_is_kept_whatever_it_is(timing):
    new = timed_visits(2, seed=5)
    odd = timing.remaining(new.set_axis(["x"] * len(new)))
    assert list(odd) == list(timing.remaining(new)) and set(odd.index) == {"x"}
    assert isinstance(odd.iloc[0], pd.Timedelta)
    assert timing.remaining(new[:0]).empty and timing.slow(new[:0]).empty


def test_intervals_hold_the_truth_as_often_as_they_claim(timing):
    new = timed_visits(400, seed=7)
    left = new.groupby("case")["time"].transform("max") - new["time"]
    running = new.duplicated("case", keep="last")
    for coverage in (0.5, 0.8, 0.95):
        found = timing.forecast(new, coverage)
        held = left.between(found["low"], found["high"])[running].mean()
        assert held == pytest.approx(coverage, abs=0.07)
    assert found["remaining"][~running].median() == pd.Timedelta(0)


def test_a_case_is_taken_to_be_running_unless_nearly_all_end_there():
    log = log_of(*["a0 b1"] * 60, *["a0 b1 c11"] * 40)
    assert list(ag.learn_timing(log).remaining(log_of("a0 b1 c11"))[1:]) == [10, 0]


def test_unfinished_cases_do_not_shorten_the_forecast():
    log = log_of(*["a0 b1 c11"] * 30, *["a0 b1"] * 70)
    timing = ag.learn_timing(log, unfinished=range(30, 100))
    assert list(timing.remaining(log_of("a0 b1"))) == [11, 10]
    assert timing.waits.set_index("step")["count"].to_dict() == {"b": 100, "c": 30}


def test_our_walk_through_the_trees_is_scikit_learns(monkeypatch):
    grown, fit = [], RandomForestRegressor.fit
    monkeypatch.setattr(RandomForestRegressor, "fit", lambda *a: grown.append(a[0]) or fit(*a))
    monkeypatch.setattr(remaining, "TREES", 1)
    cues = np.random.default_rng(0).random((500, 4), np.float32)
    left = cues.sum(axis=1, dtype=float)
    forest = remaining.grow(cues, left, left, 10, 0)
    leaves = pd.Series(left).groupby(grown[0].apply(cues)[:, 0])
    median = forest.predict(cues, np.zeros(500), np.array([0.5]))[:, 0]
    assert leaves.ngroups > 10
    assert (median >= leaves.transform("quantile", 0.4)).all()
    assert (median <= leaves.transform("quantile", 0.6)).all()


def test_dates_seconds_and_frames_give_the_same_waits(events, model, timing):
    seconds = (events["time"] - events["time"].min()).dt.total_seconds()
    expected = timing.waits["median"].dt.total_seconds()
    for times, scale in ((seconds, 1), ((25 * seconds).astype(int), 25)):
        counted = ag.learn_timing(log := events.assign(time=times), model)
        assert np.allclose(counted.waits["median"], scale * expected)
        left = counted.remaining(log).mean() / scale
        assert left == pytest.approx(timing.remaining(events).mean().total_seconds(), rel=0.1)


def test_zones_and_resolutions_change_nothing(timing):
    new = timed_visits(3, seed=5)
    zoned = new["time"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    for times in (zoned, new["time"].dt.as_unit("s"), new["time"].dt.as_unit("ns")):
        assert timing.forecast(new.assign(time=times)).equals(timing.forecast(new))


def test_a_saved_timing_gives_the_same_and_holds_no_case(events, model, timing, tmp_path):
    timing.save(path := tmp_path / "timing.agm")
    loaded, new = ag.load(path), timed_visits(50, seed=5)
    assert loaded.forecast(new).equals(timing.forecast(new))
    assert loaded.waits.equals(timing.waits) and loaded.slow(new).equals(timing.slow(new))
    assert svg_of(loaded.plot().figure) == svg_of(timing.plot().figure)
    plt.close("all")
    assert b"visit " not in zipfile.ZipFile(path).read("manifest.json")
    assert max(array.max() for array in read_stored(path).arrays.values()) < 1e6  # no date
    ag.learn_timing(events.sample(frac=1, random_state=0).sort_index(), model).save(tmp_path / "b")
    assert (tmp_path / "b").read_bytes() == path.read_bytes()


@pytest.mark.parametrize("name", ["children", "cue", "quantiles"])
def test_damaged_trees_are_refused(timing, tmp_path, name):
    timing.save(path := tmp_path / "timing.agm")
    stored = read_stored(path)
    array = stored.arrays[name]
    spoilt = {"children": array * 0, "cue": array * 1000, "quantiles": array[:3]}[name]
    write_stored(path, dataclasses.replace(stored, arrays={**stored.arrays, name: spoilt}))
    with pytest.raises(ag.InputError, match="damaged"):
        ag.load(path)


def test_the_map_shows_each_wait():
    log = log_of(*["a0 $30 c40"] * 30)
    texts = set(ElementTree.fromstring(svg_of(ag.learn_timing(log).plot().figure)).itertext())
    plt.close("all")
    assert {"$", "30 time units · 75%", "10 time units · 25%"} <= texts


def test_lengths_as_text():
    lengths = [pd.Timedelta(text) for text in ("0s", "90ms", "9.97s", "90s", "400D")] + [0, 12345.6]
    expected = ["0 s", "90 ms", "10 s", "1.5 min", "400 days", "0", "12,346"]
    assert [*map(length_text, lengths)] == expected


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda e: e.assign(time=np.nan), "no times"),
        (lambda e: e.assign(time=e["time"].mask(e.index == 7)), "row 7"),
        (lambda e: e.assign(case=e["case"].mask(e.index == 3)), "row 3"),
        (lambda e: e.assign(time=5), "No time passes"),
        (lambda e: e[:0], "no events|no rows|empty"),
    ],
)
def test_a_log_that_cannot_be_timed_is_refused(events, spoil, message):
    with pytest.raises(ag.InputError, match=message):
        ag.learn_timing(spoil(events))


def test_wrong_arguments_are_refused(events, timing):
    for call, message in [
        (lambda: timing.remaining(log_of("a0 b1")), "are numbers.*from dates"),
        (lambda: timing.remaining([["a"]]), "table"),
        (lambda: timing.remaining(events, now="soon"), "not a time"),
        (lambda: timing.remaining(events, now=5), "are dates"),
        (lambda: timing.remaining(events, now="2020-01-01"), "no earlier"),
        (lambda: timing.between(events, "door", "window"), "No case has the step 'window'"),
        (lambda: timing.forecast(events, 80), "coverage"),
        (lambda: ag.learn_timing(events, unfinished="nobody"), "no case 'nobody'"),
        (lambda: ag.learn_timing(events, "model.agm"), "what learn returns"),
        (lambda: ag.learn_timing(events, unfinished=True), "no finished case"),
    ]:
        with pytest.raises(ag.InputError, match=message):
            call()


def test_a_table_with_its_dates_as_text_is_read(events, model, timing):
    assert ag.learn_timing(events.astype(str), model).waits.equals(timing.waits)


def test_a_step_that_was_never_seen_is_named(events, caplog):
    timing = ag.learn_timing(events)
    timing.slow(events)
    assert "never seen" not in caplog.text
    timing.slow(events.replace({"activity": {"printer": "Printer"}}))
    assert "never seen 'Printer'." in caplog.text


def test_a_grammar_that_nests_has_waits():
    log = log_of(*["a0 a1 b3 b6"] * 5, *["a0 b2"] * 5)
    model = ag.learn(log, grammar="S -> 'a' S 'b' [0.5] | 'a' 'b' [0.5]")
    waits = ag.learn_timing(log, model).waits.set_index(["previous", "step"])
    assert dict(waits["total"]) == {("a", "a"): 5, ("a", "b"): 20, ("b", "b"): 15}


def test_the_totals_add_up_to_the_durations_though_strands_overlap(events, timing):
    times = events.groupby("case")["time"]
    whole, waits = (times.max() - times.min()).sum(), timing.waits
    assert timing.strands and waits["total"].sum() == whole
    assert (waits["median"] * waits["count"]).sum() > whole
    assert np.allclose(waits["share"], waits["total"] / whole)


def neighbours(events):
    "The count and the share of the time of each pair of rows that follow each other."
    earlier = events.groupby("case")[["activity", "time"]].shift()
    gaps = (events["time"] - earlier["time"]).groupby([earlier["activity"], events["activity"]])
    return gaps.size(), gaps.sum() / gaps.sum().sum()


def assert_as_neighbours(timing, events):
    counts, shares = neighbours(events)
    waits = timing.waits.query("step != '(other)'").set_index(["previous", "step"])
    assert list(waits["count"]) == list(counts[waits.index])
    assert np.allclose(waits["share"], shares[waits.index]) and waits["share"].sum() > 0.95


def test_where_one_clerk_does_both_strands_a_step_waits_for_the_row_before(events):
    log = events[~events["activity"].isin(["desk", "shelf"])]
    log = log.assign(time=np.random.default_rng(0).lognormal(0, 2, len(log)).cumsum())
    assert_as_neighbours(ag.learn_timing(log, ag.learn(log, grammar=VISIT)), log)


@pytest.mark.parametrize("name", ["helpdesk", "receipt"])
def test_real_waits_are_those_of_the_raw_log(data, name):
    events = ag.read_events(data / f"originals/xes/{name}.xes.gz")
    assert_as_neighbours(
        ag.learn_timing(events, ag.learn(events, keep=set(events["activity"]))), events
    )


def with_ends(*spans):
    rows = [(case, *span) for case in range(30) for span in spans]
    return pd.DataFrame(rows, columns=["case", "activity", "start", "end"])


def test_work_is_told_from_waiting():
    log = with_ends(("cut", 0, 30), ("mix", 30, 40), ("serve", 45, 50))
    timing = ag.learn_timing(log)
    assert timing.waits[["previous", "step", "share"]].to_numpy().tolist() == [
        ["mix", "serve", 0.1]
    ]
    assert dict(timing.work.set_index("step")["share"]) == {"cut": 0.6, "mix": 0.2, "serve": 0.1}
    assert "30 time units" in str(timing) and "All working is 90.0%" in str(timing)
    slow = timing.slow(with_ends(("cut", 0, 300), ("mix", 300, 310), ("serve", 315, 320))[:3])
    assert slow[["previous", "step", "wait"]].to_numpy().tolist() == [["(work)", "cut", 300]]


def test_work_that_overlaps_is_counted_once():
    timing = ag.learn_timing(with_ends(("boil", 0, 50), ("cut", 10, 20), ("serve", 40, 60)))
    assert timing.work["total"].sum() == 30 * 60 and timing.waits["total"].sum() == 0


def test_starts_and_completions_are_one_step_and_newest_first_is_turned_round():
    rows = [
        (case, step, pd.Timestamp("2024") + pd.Timedelta(days=9 * case + day), stage)
        for case in range(30)
        for step, day in [("open", 0), ("read", 0), ("work", 1), ("shut", 3)]
        for stage in ("start", "complete")
    ]
    log = pd.DataFrame(rows[::-1], columns=["case", "activity", "time", "lifecycle"])
    waits = ag.learn_timing(log).waits
    assert list(waits["previous"] + waits["step"]) == ["workshut", "readwork", "openread"]


def test_a_silent_case_is_never_overdue_and_its_interval_holds(timing):
    new, rng = timed_visits(600, seed=8), np.random.default_rng(0)
    now = pd.Timestamp("2025-01-01")
    ages = pd.Series(rng.uniform(0, 120, 600), new["case"].unique())[new["case"]].to_numpy()
    start = new.groupby("case")["time"].transform("min")
    new["time"] = now - pd.to_timedelta(ages.round(1), "min") + (new["time"] - start)
    ends = new.groupby("case")["time"].transform("max")
    cut = new[(new["time"] <= now) & (ends > now)]
    last = cut.drop_duplicates("case", keep="last").index
    assert (cut["time"] + timing.remaining(cut) < now)[last].any()
    found = timing.forecast(cut, now=now, unfinished=True)
    assert (cut["time"] + found["low"] > now)[last].all()
    held = (ends - cut["time"])[last].between(found["low"][last], found["high"][last])
    assert held.mean() == pytest.approx(0.8, abs=0.08)
    assert found.drop(last).equals(timing.forecast(cut).drop(last))
    assert timing.forecast(cut, unfinished=True).equals(
        timing.forecast(cut, now=cut["time"].max(), unfinished=True)
    )


def test_a_case_that_has_ended_stays_ended_and_one_long_silent_is_not_due_in_the_past(timing):
    visit = timed_visits(1, seed=3)
    assert timing.remaining(visit, now="2030-01-01").iloc[-1] == pd.Timedelta(0)
    assert timing.remaining(visit[:3], now="2024-01-11 12:00").iloc[-1] > pd.Timedelta(days=10)


def test_between_agrees_with_pandas(events, timing, tmp_path):
    firsts = events.groupby(["case", "activity"])["time"].min().unstack()
    direct = (firsts["tea"] - firsts["kettle"]).dropna()
    [row] = timing.between(events, "kettle", "tea").to_dict("records")
    assert (row["count"], row["median"]) == (len(direct), direct.median())
    events.assign(size=events["case"].str.len()).to_csv(path := tmp_path / "log.csv", index=False)
    for found in (
        timing.between(path, "kettle", "tea", "size"),
        timing.between(events, "kettle", "tea", len),
    ):
        assert list(found["median"]) == list(direct.groupby(direct.index.str.len()).median())
    assert timing.between(events, "door", "door")["count"][0] == 200
    assert timing.between(events, "tea", "kettle")["count"][0] == 0


def test_a_saved_timing_gives_away_no_case_that_was_seen_once(tmp_path):
    log = log_of(*[f"a0 b{5 + i % 7} c20" for i in range(100)], "a0 c7771 q17771 b27779 a99991")
    ag.learn_timing(log).save(path := tmp_path / "timing.agm")
    meta = read_stored(path).meta
    pairs = set(
        zip(meta["tables"]["pairs"]["previous"], meta["tables"]["pairs"]["step"], strict=True)
    )
    assert pairs == {("a", "b"), ("b", "c"), ("(other)", "(other)")}
    assert '"q"' not in json.dumps([meta["tables"], meta["steps"]])


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_timing_gives_what_it_gave(version):
    folder = Path(__file__).parents[1] / "stored" / "v3"
    timing = ag.load(folder / f"timing-format{version}.agm")
    expected = json.loads((folder / f"timing-format{version}.json").read_text())
    new = pd.DataFrame(expected.pop("events"))
    found = {"waits": timing.waits, "slow": timing.slow(new), "forecast": timing.forecast(new)}
    assert {name: table.to_dict("list") for name, table in found.items()} == expected


def test_one_pair_of_hands_does_not_wait_while_it_works_on_another_strand():
    log = with_ends(("wash", 0, 5), ("cut", 5, 30), ("plate", 30, 40), ("serve", 40, 50))[:12]
    model = ag.learn(log, grammar="S -> 'wash' ('cut' & 'plate') 'serve'")
    timing = ag.learn_timing(log, model)
    assert timing.waits.empty and timing.work["share"].sum() == pytest.approx(1)
