"""Comparing two groups: planted differences, exact tests, and real songs."""

import re
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import activitygrammar as ag
from activitygrammar.model.corpus import Corpus
from activitygrammar.model.parses import Parses
from activitygrammar.uses.comparing import by_case, evidence, moments, permutation_test
from activitygrammar.uses.measures import Answers, Measure, asked


def office(tea=0.5, rounds=1.5):
    return ag.Grammar.from_text(f"""
        S -> 'in' (('type' 'print')+{{~{rounds}}} & 'kettle' Drink) 'out'
        Drink -> 'tea' [{tea}] | 'coffee' [{1 - tea}]
    """)


def on(grammar, a, b):
    return ag.compare(a, b, model=ag.learn([*a, *b], grammar=grammar))


def row(table, what):
    return table.set_index("what").loc[what]


def answers_of(yes, no, unit="share"):
    measures = [Measure("choice", "x", unit=unit)] * yes.shape[1]
    return Answers(measures, sparse.csc_array(yes * 1.0), sparse.csc_array(no * 1.0))


@pytest.fixture(scope="module")
def groups():
    return office(0.8).sample(120, seed=1), office(0.3, 3).sample(80, seed=2)


def test_rates_are_those_counted_by_hand(groups):
    found = on(office(), *groups).differences
    for side, cases in zip("ab", groups, strict=True):
        assert row(found, "a case has 'coffee'")[side] == np.mean(["coffee" in c for c in cases])
        rounds = np.mean([case.count("type") for case in cases])
        assert row(found, "rounds of 'type' 'print'")[side] == pytest.approx(rounds)
    assert ((found["low"] < found["change"]) & (found["change"] < found["high"])).all()


@pytest.mark.parametrize("size", [80, 120])
def test_symmetric_and_blind_to_order(groups, size):
    a, b = groups[0][:size], groups[1]
    one, two = ag.compare(a, b).table, ag.compare(b[::-1], a[::-1]).table
    assert one[["what", "p_value"]].equals(two[["what", "p_value"]])
    np.testing.assert_allclose(one[["a", "low"]] * [1, -1], two[["b", "high"]], atol=1e-12)


def test_sees_what_the_grammar_hides():
    loop = ag.Grammar.from_text("S -> 'i' ('d' [0.4] | 'e' [0.3] | 'c' [0.3])+")
    usual = [tuple("idedc")] * 60
    rare = on(loop, usual, [tuple("idexdc")] * 15 + usual[15:])
    assert row(rare.differences, "a case has 'x'")["b"] == 0.25
    headless = on(loop, usual, [tuple("dedc")] * 15 + usual[15:])
    assert row(headless.differences, "a case departs from the grammar")["b"] == 0.25
    turned = on(loop, [tuple("idecdedc")] * 30, [tuple("idecdced")] * 30)
    assert tuple(row(turned.differences, "after 'd' comes 'e'")[["a", "b"]]) == (2 / 3, 1 / 2)


def test_decisions_of_a_recursive_grammar_and_a_faulty_case():
    nested = ag.Grammar.from_text("S -> 'a' S 'b' [0.5] | 'c' [0.5]")
    shallow, deep = [tuple("acb")] * 20, [tuple("aaacbbb")] * 19 + [tuple("aaabbb")]
    table = on(nested, shallow, deep).table
    assert tuple(row(table, "'a' S 'b' is chosen over 'c'")[["a", "b"]]) == (1 / 2, 3 / 4)


def test_one_event_a_case_gives_the_g_test():
    yes = np.repeat([1.0, 0, 1, 0], [12, 8, 5, 25])[:, None]
    sums = np.array(moments(yes, 1 - yes))
    g = stats.chi2_contingency([[12, 8], [5, 25]], False, "log-likelihood").statistic
    assert evidence(sums[:, :20].sum(axis=1), sums.sum(axis=1)) == pytest.approx(g)


def test_p_value_agrees_with_every_possible_split():
    cases = office(0.9).sample(5, seed=3) + office(0.2, 3).sample(7, seed=4)
    corpus = Corpus.of(cases)
    parses = Parses.of(ag.learn(cases, grammar=office()), corpus.variants)
    answers = Answers.of(asked(corpus, parses, ()), corpus.weights)
    rows = np.array([*map(corpus.variants.index, cases)])
    sums = np.array(moments(*answers.dense(np.arange(len(answers.measures)), rows)))
    splits = combinations(range(12), 5)
    best = np.array([evidence(sums[:, s].sum(axis=1), sums.sum(axis=1)).max() for s in splits])
    exact = np.mean(best >= best[0] - 1e-6)
    a = np.bincount(rows[:5], minlength=len(corpus.variants))
    assert permutation_test(answers, a, corpus.weights - a)[1].min() == pytest.approx(
        exact, abs=0.03
    )


def test_habits_of_single_cases_raise_no_alarm():
    rng, first = np.random.default_rng(0), np.repeat([1, 0], [8, 22])
    draws = (rng.binomial(50, rng.beta(1, 3, (30, 10))) for _ in range(60))
    least = [permutation_test(answers_of(y, 50 - y), first, 1 - first)[1].min() for y in draws]
    assert np.mean(np.array(least) < 0.05) <= 0.1 and 0.35 < np.mean(least) < 0.65


@pytest.mark.parametrize("unit", ["share", "mean"])
def test_intervals_hold_the_true_change(unit):
    rng, first = np.random.default_rng(0), np.repeat([1, 0], 30)
    yes = rng.binomial(20, rng.beta(np.where(first, 1, 3)[:, None], 3, (60, 1000)))
    answers = answers_of(yes, 20 - yes if unit == "share" else np.ones_like(yes), unit)
    table = by_case(answers, first, 1 - first)
    truth = 0.25 if unit == "share" else 5
    assert 0.93 < np.mean((table["low"] < truth) & (truth < table["high"])) < 0.98


def test_alike_groups_and_tables_of_events():
    events = pd.DataFrame({"case": np.repeat(range(9), 2), "activity": ["$a", "b$"] * 9})
    result = ag.compare(events, events)
    assert result.p_value == 1 and result.differences.empty and result.sizes == (9, 9)
    assert "No difference" in str(result)
    result.plot().figure.canvas.draw()


def test_figure_numbers_each_difference_on_the_map(groups):
    result = on(office(), *groups)
    ax = result.plot(most=4)
    ax.figure.canvas.draw()
    badges = [t.get_text() for t in ax.child_axes[0].texts if re.fullmatch(r"[\d,]+", t.get_text())]
    wanted = {str(i + 1) for i, w in enumerate(result.differences["what"][:4]) if "'" in w}
    assert set(",".join(badges).split(",")) == wanted


def test_refusals(groups):
    a, b = groups
    with pytest.raises(ag.InputError, match="two groups together"):
        ag.compare(a, b, model=ag.learn(a))
    with pytest.raises(ag.InputError, match="b has 1"):
        ag.compare(a, b[:1])
    with pytest.raises(ag.InputError, match="two names"):
        ag.compare(a, b, names="ab")


@pytest.mark.parametrize(
    ("bird", "what", "pair"), [(1, "'r' is repeated", "rr"), (7, "after 'd' comes 'e'", "de")]
)
def test_lesioned_birds(data, bird, what, pair):
    files = [data / f"originals/finch/bird{bird}_{when}lesion" for when in ("pre", "post")]
    songs = [ag.read_sequences(file, format="characters", marker="Y") for file in files]
    result = ag.compare(*songs)
    assert result.p_value < 0.01
    for side, bouts in zip("ab", songs, strict=True):
        after = [y for bout in bouts.values() for x, y in pairwise(bout) if x == pair[0]]
        assert row(result.differences[:5], what)[side] == after.count(pair[1]) / len(after)


def test_helpdesk_gains_a_step(data):
    cases = ag.read_events(data / "sequences/helpdesk.csv")
    early = cases.groupby("case")["time"].transform("min") < pd.Timestamp("2012-01-01", tz="UTC")
    found = ag.compare(cases[~early], cases[early]).differences
    assert row(found, "a case has 'Require upgrade'")["change"] < 0


def test_equal_means_with_unequal_spreads_differ():
    steady, wild = [("a", *"b" * 6, "c")] * 40, [("a", *"b" * n, "c") for n in (2, 10) * 20]
    for grammar in (None, "S -> 'a' 'b'+ 'c'"):
        result = on(grammar, steady, wild)
        found = row(result.differences, "length of a run of 'b', more than 6")
        assert (found["a"], found["b"]) == (0, 0.5)
        assert "p < 0.001" in str(result) and "0.0005" not in str(result)


def test_no_difference_has_an_interval_that_holds_zero():
    rng, steady, found = np.random.default_rng(0), np.repeat([0, 1], [4, 200]), 0
    for _ in range(5):
        yes = np.vstack([rng.poisson(rng.gamma(1, 20, (4, 8))), rng.poisson(2, (200, 8))])
        answers = answers_of(yes, np.ones_like(yes), "mean")
        table = by_case(answers, steady, 1 - steady)
        _, dealt_p = permutation_test(answers, steady, 1 - steady)
        assert (table["low"] * table["high"] > 0)[table["p_value"] < 0.05].all()
        found += (dealt_p < 0.05).sum() - (table["p_value"] < 0.05).sum()
    assert found > 10  # rows in which the deals alone would have claimed one


def test_each_row_names_its_denominator():
    table = on(None, [tuple("ab"), tuple("a")] * 10, [tuple("ab"), tuple("ac")] * 10).table
    going_on, ending = row(table, "after 'a' comes 'b'"), row(table, "a case has 'c'")
    assert (going_on["a"], going_on["over"]) == (1, "the times that a step follows 'a'")
    assert (ending["b"], ending["over"]) == (0.5, "the cases")
    assert table["what"].is_unique


SONG = "S -> 'i' ('a' ('b' [0.5] | 'c' [0.5]))+"


def flock(rng, tastes, names, bouts=12):
    return {
        f"{name}_{i}": ("i", *[s for _ in range(8) for s in ("a", "bc"[int(rng.random() > p)])])
        for name, p in zip(names, tastes, strict=True)
        for i in range(bouts)
    }


def by_bird(a, b):
    model = ag.learn([*a.values(), *b.values()], grammar=SONG)
    return ag.compare(a, b, model=model, individuals=lambda name: name.split("_")[0])


def test_flocks_from_one_population_are_seldom_called_different():
    rng = np.random.default_rng(0)
    p_values = [
        by_bird(
            flock(rng, rng.beta(3, 3, 6), "ABCDEF"), flock(rng, rng.beta(3, 3, 6), "UVWXYZ")
        ).p_value
        for _ in range(20)
    ]
    assert sum(p < 0.05 for p in p_values) <= 2 and np.mean(p_values) > 0.35


def test_pairing_finds_a_shift_that_is_small_beside_the_birds_differences():
    rng, tastes = np.random.default_rng(1), np.linspace(0.1, 0.7, 8)
    before, after = flock(rng, tastes, "ABCDEFGH", 40), flock(rng, tastes + 0.2, "ABCDEFGH", 25)
    paired, what = by_bird(before, after), "after 'a' comes 'c'"
    assert paired.p_value < 0.05 and "8 are in both groups" in str(paired)
    assert by_bird(before, {name.lower(): bout for name, bout in after.items()}).p_value > 0.1
    own = [
        [
            np.mean([c.count("c") / 8 for n, c in group.items() if n[0] == bird])
            for bird in "ABCDEFGH"
        ]
        for group in (after, before)
    ]
    found, student = row(paired.table, what), stats.ttest_rel(*own).confidence_interval()
    assert found["change"] == pytest.approx(np.mean(student))
    assert found["low"] <= student.low + 1e-9 and found["low"] > student.low - 0.03


def test_notices_about_individuals(caplog):
    rng = np.random.default_rng(2)
    a, b = flock(rng, [0.1] * 3, ["b1", "b2", "b3"]), flock(rng, [0.9] * 3, ["b4", "b5", "b6"])
    assert "'b1' in their names" in str(ag.compare(a, b)) and "individuals=" in caplog.text
    assert "p is at least 0.1" in str(by_bird(a, b))
    for name in ("case {}", "2024-01-{:02}", "{}"):
        plain = ({name.format(i): case for i, case in enumerate(g.values())} for g in (a, b))
        assert not ag.compare(*plain).notes
    with pytest.raises(ag.InputError, match="'b4_0' needs an individual"):
        ag.compare(a, b, individuals={name: name[:2] for name in a})


def timed(wait, seed):
    gaps = np.random.default_rng(seed).exponential([3600, 60, wait], (50, 3)).round()
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(gaps.cumsum(), "s")
    return pd.DataFrame({"case": np.repeat(range(50), 3), "activity": [*"abc"] * 50, "time": times})


def test_times_are_compared_and_agree_with_the_log():
    quick, slow = timed(60, 0), timed(300, 1)
    result = ag.compare(quick, slow)
    found = row(result.differences, "time from 'b' to 'c'")
    means = [log["time"].diff()[2::3].mean().total_seconds() for log in (quick, slow)]
    assert [found["a"], found["b"]] == pytest.approx(means, rel=1e-6) and found["unit"] == "seconds"
    assert not result.differences["what"].str.contains("'a' to 'b'").any()
    assert ag.compare(quick, slow, times=False).p_value == 1
    shuffled = ag.compare(slow.sample(frac=1, random_state=0), quick)
    assert list(shuffled.table["p_value"]) == list(result.table["p_value"])
    result.plot().figure.canvas.draw()
