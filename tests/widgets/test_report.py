"""The HTML report and its command."""

import json
from collections import Counter
from itertools import permutations

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

import activitygrammar as ag
from activitygrammar.cli.main import program
from activitygrammar.model.corpus import Corpus
from activitygrammar.widgets.panels import typical_cases
from activitygrammar.widgets.report import hold_out

MEALS = {f"meal {i}": case for i, case in enumerate(ag.datasets.c2())}
MEALS["odd one"] = ("door", "fridge", "counter", "door")
SOUND = {"grammar": ag.learn(ag.datasets.c2()).grammar, "noise": ["counter", "table"]}


def soup(page):
    return BeautifulSoup(page.html, "html.parser")


def test_the_page_says_what_the_library_finds():
    page, model = soup(ag.report(MEALS)), ag.learn(MEALS)
    assert page.pre.text == str(model) and "Noise: counter, table" in page.pre.text
    page = soup(ag.report(MEALS, **SOUND))
    assert page.ol.li.text.startswith("Case odd one") and "cupboard (missing)" in page.ol.li.text


def test_the_fit_is_measured_on_cases_that_were_not_learned_from():
    train, test = hold_out(Corpus.of(MEALS))
    assert Counter(train) + Counter(test) == Counter(MEALS.values()) and len(test) == 12
    events = sum(len(case) + 1 for case in test)
    page = ag.report(MEALS, held_out=True)
    assert page.fit.grammar == pytest.approx(sum(map(ag.learn(train).bits, test)) / events)
    assert page.fit.grammar != pytest.approx(sum(map(page.model.bits, test)) / events)
    assert f"{page.fit.grammar:.3f}" in page.html and f"{page.fit.ngram:.3f}" in page.html


def test_the_papers_method_admits_to_impossible_cases():
    page = ag.report(MEALS, method="paper", keep=["counter", "table"], held_out=True)
    assert page.fit.impossible and f"zero to {page.fit.impossible} of them" in page.html


def test_the_order_of_the_cases_does_not_matter():
    assert ag.report(dict(reversed(MEALS.items()))).html == ag.report(MEALS).html


def test_it_is_self_contained_and_users_text_stays_text():
    odd = "</pre></title><u>a & b</u>"
    cases = {f"{odd}{i}": [odd, "b", odd] if i else ["b", odd] for i in range(200)}
    page = soup(ag.report(cases, title=odd))
    assert not page.select("u, script, link, img, iframe, [src], [href]")
    assert page.h1.text == page.title.text == odd and f"Case {odd}0" in page.text


@pytest.mark.parametrize("cases", [[["a"]], [["a", "b"] * 40], [["a"], [], [], [], []]])
def test_tiny_logs_get_a_page(cases):
    headings = [heading.text for heading in soup(ag.report(cases))("h2")]
    assert (
        headings[:2] == ["In short", "The main ways through"] and headings[-1] == "For the analyst"
    )


def test_a_pinned_symbol_may_be_held_out_altogether():
    cases = [["a", "b", str(i)] for i in range(10)]
    assert ag.report(cases, noise=map(str, range(10))).fit.held_out == 2


def test_the_command_writes_the_page_and_spares_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    events = [(name, symbol) for name, case in MEALS.items() for symbol in case]
    pd.DataFrame(events, columns=["case", "activity"]).to_csv("log.csv", index=False)

    def run(*arguments):
        return CliRunner().invoke(program, ["report", "log.csv", *arguments])

    assert json.loads(run("--json").stdout)["unusual"][0]["case"] == "odd one"
    assert (tmp_path / "report.html").read_text("utf-8") == ag.report(MEALS, title="log.csv").html
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert run("--title", "Other").exit_code == run("-o", "log.csv").exit_code == 1
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_the_event_that_is_out_of_place_is_ringed():
    clean = ag.report(ag.datasets.c2()).html
    assert "No case deviates" in clean
    assert "ag-marked" not in clean
    page = ag.report(
        [*ag.datasets.c2(), ("door", "cupboard", "fridge", "cupboard", "door")], **SOUND
    )
    (note,) = soup(page).select(".ag-marked")
    assert note.parent.text == "cupboard (extra)" and "2px solid" in note.parent["style"]


ORDERS = ag.Grammar.from_text("S -> 'order' ('bill' 'pay' & 'pick' 'ship') 'close'")


def orders():
    cases = {f"Case {i}": case for i, case in enumerate(ORDERS.sample(400, seed=0))}
    for name in ("Case 7", "Case 8", "Case 9"):
        cases[name] = tuple(step for step in cases[name] if step != "pay")
    return cases


def said(page):
    return [paragraph.text for paragraph in soup(page).select(".summary p")]


def test_a_course_is_usual_only_if_half_the_cases_take_it():
    ways = [("order", "bill", "ship"), ("order", "ship", "bill"), ("order", "cancel")]
    for counts, opening in [((60, 30, 10), "The usual course is"), ((45, 35, 20), "The commonest")]:
        cases = [way for way, count in zip(ways, counts, strict=True) for _ in range(count)]
        course = said(ag.report(cases, keep=["bill", "ship"]))[0]
        assert course.startswith(opening)
        assert f"order → bill → ship. It is taken, exactly so, by {counts[0]} cases" in course
        assert f"order → cancel, by {counts[2]} cases ({counts[2]}%)" in course
    many = list(permutations("abcde"))
    assert "120 different courses" in said(ag.report(many, keep=list("abcde")))[0]


def test_it_says_what_goes_wrong():
    page = soup(report := ag.report(orders(), grammar=ORDERS))
    assert "not allow 3 cases" in said(report)[1]
    assert "pay is missing at a point where the map requires it (3 cases)" in said(report)[1]
    assert page.ol.li.text.startswith("Case ") and "Case Case" not in page.text
    assert "pay (missing)" in page.ol.li.text and "Where the time goes" not in page.text


def test_it_says_which_cases_go_wrong_unless_names_are_left_out(tmp_path):
    rows = [
        (f"patient-{i}", step, "Dr Who" if i % 2 else "Dr No")
        for i in range(200)
        for step in ["admit", "test", *["test"] * (i % 4 == 1), "release"]
    ]
    log = pd.DataFrame(rows, columns=["case", "activity", "doctor"])
    wrong = said(ag.report(log))[1]
    assert wrong.startswith("A step is done again in 50 cases (25%), most often test (50 cases).")
    assert "doctor is Dr Who (100 cases), 50% do a step again, against 0% of the others" in wrong
    log[1:].to_csv(path := tmp_path / "log.csv", index=False)
    for option, named in [("--names", True), ("--no-names", False)]:
        line = ["report", str(path), "-o", str(page := tmp_path / "r.html"), "--json", option]
        printed = CliRunner().invoke(program, line, catch_exceptions=False).stdout
        assert ("patient-" in printed) == ("Dr " in page.read_text("utf-8")) == named


def test_a_log_with_no_gaps_has_work_and_no_waits():
    rows = [(i, *span) for i in range(9) for span in [("cut", 0, 30), ("mix", 30, 40)]]
    time = said(ag.report(pd.DataFrame(rows, columns=["case", "activity", "start", "end"])))[1]
    assert "no waiting" in time and "work on cut (75%; median 30 time units)" in time


def test_names_can_be_left_out():
    cases = {f"patient-{name}": case for name, case in orders().items()}
    assert "patient-" in ag.report(cases, grammar=ORDERS).html
    assert "patient-" not in ag.report(cases, grammar=ORDERS, names=False).html


def test_times_give_waits_and_changes():
    start, rows = pd.Timestamp("2024-01-01"), []
    for day in range(200):
        steps = [("open", 0), ("work", 1), *[("audit", 2)] * (day >= 100), ("shut", 10)]
        rows += [(day, s, start + pd.Timedelta(days=day, hours=h)) for s, h in steps]
    page = soup(ag.report(pd.DataFrame(rows, columns=["case", "activity", "time"])))
    time = page.select(".summary p")[1].text
    assert "takes 10 h" in time and "from work to shut (45%; median 9 h)" in time
    assert "From 10 Apr 2024" in page.text and "1 h · 10%" in page.svg.text


def test_a_long_case_shows_the_part_around_its_fault():
    steps = [f"s{i}" for i in range(40)]
    strip = soup(ag.report([steps] * 1000 + [steps[:35] + steps[36:]])).ol.li.div.text
    assert "s34 s35 (missing) s36" in strip and strip.startswith("16 events, then")


def test_typical_cases_are_real_and_not_merely_the_most_repeated():
    cases = [*ORDERS.sample(60, seed=1), *[("order",)] * 25]
    (case, exactly, alike), second = typical_cases(ag.learn(cases, keep=ORDERS.terminals))
    assert Counter(cases).most_common(1)[0] == second[:2] == (("order",), 25)
    assert (alike, exactly) == (60, cases.count(case)) and exactly > 0


def test_a_song_gets_a_transition_diagram():
    page = soup(ag.report([["i", *"abc" * rounds] for rounds in range(5, 11)] * 4))
    assert "round and round" in page.select_one(".summary").text
    assert {"87%", "13%"} <= {text.text for text in page.svg("text")}


def test_a_table_with_no_times_gets_no_waits():
    table = pd.DataFrame({"case": [1, 1, 2, 2], "activity": ["a", "b", "a", "b"]})
    assert "Where the time goes" not in ag.report(table).html


def test_dates_that_give_an_order_but_no_lengths_still_get_a_page():
    times = ["01/02/2024", "01/03/2024"] * 2
    table = pd.DataFrame({"case": [1, 1, 2, 2], "activity": ["a", "b"] * 2, "time": times})
    with pytest.warns(UserWarning, match="no waits"):
        assert "The usual course" in ag.report(table).html


def test_a_step_that_opens_and_closes_the_course_stands_at_both_ends():
    assert "door → cupboard → fridge → door." in soup(ag.report(MEALS)).select_one(".summary").text


def test_a_log_of_several_activities_is_divided_by_their_own_steps():
    cases = [("in", *order) for dish in ("abcx", "defx", "ghij") for order in permutations(dish)]
    course = said(ag.report(cases, keep=set().union(*cases)))[0]
    assert course.count("is in 24 cases (33%)") == 3
    # Activities can share such a step, so the page cannot know how many there are.
    assert "kinds" not in course


def test_a_case_of_one_event_is_neither_quick_nor_slow():
    rows = [(i, "open", 0, "robot" if i < 100 else f"clerk {i % 2}") for i in range(300)]
    rows += [(i, "shut", i - 99, "porter") for i in range(100, 300)]
    page = soup(ag.report(pd.DataFrame(rows, columns=["case", "activity", "time", "who"])))
    assert "robot" not in page.text


def test_only_the_stops_that_the_map_forbids_are_counted_and_it_says_so():
    grammar = ag.Grammar.from_text("S -> 'order' ('bill' 'pay')?")
    cases = [["order", "bill", "pay"]] * 200 + [["order"]] * 50 + [["order", "bill"]] * 2
    page = ag.report(cases, grammar=grammar)
    assert "stops where the map allows no end, with pay still due (2 cases)" in said(page)[1]
    assert "early ends that the map allows are not counted" in page.html
