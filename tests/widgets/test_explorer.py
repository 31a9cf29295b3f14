"""The explorer, driven through its controls and compared with the library."""

import re
from html import unescape
from threading import Event

import ipywidgets
import pytest

import activitygrammar as ag
from activitygrammar.base.errors import Limit
from activitygrammar.paper import description_length as paper_score
from activitygrammar.widgets import panels
from activitygrammar.widgets.explorer import Relay, SlowPanel
from activitygrammar.widgets.panels import map_html

S2, C2 = ag.datasets.s2(), ag.datasets.c2()


def shown(explorer, name):
    return re.search(f'class="ag-{name}">(.*?)<', explorer.scores.value)[1]


def switched_on(explorer):
    return {symbol for symbol, toggle in explorer.toggles.items() if toggle.value}


def everything(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from everything(child)


@pytest.mark.parametrize("method", ["channel", "paper"])
def test_it_opens_on_the_model_that_learn_returns(method):
    explorer, model = ag.explore(C2, method=method), ag.learn(C2, method=method)
    explorer.wait()
    assert switched_on(explorer) == model.informative
    assert explorer.grammar.view.value.startswith(map_html(model))
    toggles = [w for w in everything(explorer) if isinstance(w, ipywidgets.ToggleButton)]
    assert sorted(toggle.description for toggle in toggles) == sorted(set().union(*C2))


@pytest.mark.parametrize(
    "options", [{"method": "channel"}, {"method": "paper"}, {"method": "paper", "as_printed": True}]
)
def test_every_subset_shows_the_librarys_scores(options):
    explorer, table = ag.explore(S2, **options), ag.score_subsets(S2, **options)
    for row in table.itertuples():
        for symbol, toggle in explorer.toggles.items():
            toggle.value = symbol in row.informative
        assert explorer.model.informative == row.informative
        assert shown(explorer, "grammar-bits") == f"{row.grammar_bits:.2f}"
        assert shown(explorer, "data-bits") == f"{row.data_bits:.2f}"
        assert shown(explorer, "total") == f"{row.total_bits:.2f}"
        assert f"{row.total_bits - table.total_bits[0]:.2f} bits above" in explorer.scores.value
    assert "rank 32 of 32" in shown(explorer, "standing")
    explorer.wait()


def test_candidates_and_find_best_move_the_toggles():
    explorer, model = ag.explore(C2), ag.learn(C2)
    explorer.candidates.value = 2
    assert switched_on(explorer) == explorer.model.informative == model.candidate(2).informative
    explorer.toggles["table"].value = True
    assert explorer.candidates.value is None
    explorer.find_best.click()
    assert switched_on(explorer) == model.informative and explorer.candidates.value == 4


def test_evidence_and_greying_follow_the_subset_on_screen():
    explorer = ag.explore(S2)
    assert '">desk</span>' in "".join(re.findall("italic.*?</span>", explorer.cases.value))
    explorer.toggles["desk"].value = True
    explorer.wait()
    assert "desk" not in "".join(re.findall("italic.*?</span>", explorer.cases.value))
    assert f'"ag-warning">{-ag.learn(S2).evidence["desk"]:.1f}<' in explorer.figures.view.value


def test_switching_the_score_keeps_the_subset_and_the_call_repeats_it():
    explorer = ag.explore(C2)
    before = switched_on(explorer)
    explorer.score.value = "printed"
    table = ag.score_subsets(C2, as_printed=True).set_index("informative")["total_bits"].to_dict()
    assert shown(explorer, "total") == f"{table[frozenset(before)]:.2f}"
    call = unescape(re.search("<pre>(.*)</pre>", explorer.code.value)[1])
    again = eval(call, {"ag": ag, "cases": C2})
    assert f"{again.scorer.bits(again.informative):.2f}" == shown(explorer, "total")
    assert again.as_printed and again.grammar.rules == explorer.model.grammar.rules


def test_a_refused_score_says_why_and_puts_the_old_one_back(monkeypatch):
    explorer = ag.explore(S2)
    before = explorer.scores.value
    monkeypatch.setattr(paper_score, "PAPER_EVENTS", Limit(3, "events", "Take fewer."))
    explorer.score.value = "paper"
    assert "Take fewer." in explorer.message.value
    assert (explorer.score.value, explorer.scores.value) == ("channel", before)


def test_a_local_search_shows_no_rank():
    steps = [f"step{i}" for i in range(20)]
    explorer = ag.explore([steps] * 20)
    assert explorer.model.search.method == "local" and "rank" not in explorer.scores.value


def test_scores_do_not_wait_for_a_slow_grammar(monkeypatch):
    release = Event()
    monkeypatch.setattr(
        panels, "map_html", lambda model: release.wait(60) and model.grammar.to_text()
    )
    explorer = ag.explore(S2)
    before = shown(explorer, "total")
    explorer.toggles["printer"].value = False
    assert shown(explorer, "total") != before and "Pending" in explorer.grammar.view.value
    release.set()
    explorer.wait()
    assert "door" in explorer.grammar.view.value and "printer" not in explorer.grammar.view.value


def test_an_overtaken_answer_never_appears():
    panel, started, release, seen = SlowPanel(), Event(), Event(), []
    panel.view.observe(lambda change: seen.append(change.new), names="value")
    panel.ask("first", lambda: started.set() or (release.wait(60) and "old"))
    started.wait(60)
    panel.ask("pending", lambda: "new")
    release.set()
    panel.wait()
    assert seen == ["first", "pending", "new"]


def test_a_failure_in_the_background_is_shown():
    panel = SlowPanel()
    panel.ask("", lambda: ag.Grammar.from_text("S -> Undefined [1.0]"))
    panel.wait()
    assert "Undefined" in panel.view.value


@pytest.mark.parametrize("method", ["channel", "paper"])
@pytest.mark.parametrize("cases", [[["<u>", "*", "S", "->"], []] * 13, [["<u>"]]])
def test_odd_logs_show_as_text_down_to_no_symbols(cases, method):
    explorer = ag.explore(cases, method=method)
    for toggle in explorer.toggles.values():
        toggle.value = not toggle.value
        explorer.wait()
        page = "".join(w.value for w in everything(explorer) if isinstance(w, ipywidgets.HTML))
        assert "&lt;u&gt;" in page and "<u>" not in page
        assert "ag-warning" not in explorer.grammar.view.value


@pytest.mark.parametrize(
    "options", [{"method": "printed"}, {"noise": ["sofa"]}, {"as_printed": True}, {"seed": -1}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(ag.InputError):
        ag.explore(S2, **options)


def test_a_rare_symbol_is_not_called_a_pin():
    explorer = ag.explore([*C2, ("door", "cupboard", "fridge", "radio", "door")])
    explorer.toggles["table"].value = True
    explorer.toggles["radio"].value = False
    explorer.wait()
    assert "pinned" not in explorer.scores.value + explorer.figures.view.value
    assert f"{explorer.model.evidence['table']:+.0f}" in explorer.figures.view.value


def test_a_moved_pin_is_named():
    explorer = ag.explore(C2, keep=["table"])
    explorer.wait()
    assert ">pinned<" in explorer.figures.view.value
    explorer.toggles["table"].value = False
    assert "a pinned symbol has moved" in shown(explorer, "standing")


def test_the_slider_changes_the_model_on_screen_and_its_call():
    cases = [["a", "b", "c"]] * 200 + [["a", "b", "rare", "c"]] * 3
    explorer, maps = ag.explore(cases), set()
    for detail in (0.0, 1.0):
        explorer.detail.value = detail
        explorer.wait()
        model = ag.learn(cases).with_detail(detail)
        assert explorer.grammar.view.value.startswith(map_html(model))
        call = unescape(re.search("<pre>(.*)</pre>", explorer.code.value)[1])
        again = eval(call, {"ag": ag, "cases": cases})
        assert explorer.model.grammar.rules == model.grammar.rules == again.grammar.rules
        maps.add(map_html(model))
    assert len(maps) == 2


def test_toggles_stand_strand_by_strand_with_the_noise_last():
    grammar = ag.Grammar.from_text("S -> 'open' ('a' 'y' & 'b' 'z') 'shut'")
    cases = [[*case, "cough"] for case in grammar.sample(200, seed=0)]
    order = "".join(s[0] for s in ag.explore(cases, noise=["cough"]).toggles)
    assert order in ("osaybzc", "osbzayc")


def test_the_papers_map_marks_its_noise():
    explorer = ag.explore(S2, method="paper")
    explorer.wait()
    drawn = re.findall(">([^<]+)</text>", explorer.grammar.view.value)
    marked = {drawn[i - 1] for i, text in enumerate(drawn) if text == "noise"}
    assert marked == explorer.model.noise != set() and explorer.detail.disabled


def test_the_copied_call_gives_the_total_on_screen():
    explorer = ag.explore(C2)
    for symbol in (None, "table", "door"):
        if symbol:
            explorer.toggles[symbol].value = not explorer.toggles[symbol].value
        call = unescape(re.search("<pre>(.*)</pre>", explorer.code.value)[1])
        again = eval(call, {"ag": ag, "cases": C2})
        assert again.informative == switched_on(explorer)
        assert f"{again.search.scores[again.informative]:.2f}" == shown(explorer, "total")


def test_clicks_that_waited_for_the_kernel_apply_in_their_order():
    explorer = ag.explore(C2)
    best, door = switched_on(explorer), explorer.toggles["door"].model_id
    [relay] = [widget for widget in everything(explorer) if isinstance(widget, Relay)]
    relay.receive(door, False, 1)
    relay.receive(explorer.candidates.model_id, 0, 2)
    relay.receive(door, True, 3)
    assert explorer.model.informative == switched_on(explorer) == {"door"} != best
    assert relay.answered == 3


def test_the_slider_finds_its_maps_ready():
    explorer, seen = ag.explore(C2), []
    explorer.wait()
    explorer.grammar.view.observe(lambda change: seen.append(change.new), names="value")
    for detail in (0.0, 1.0):
        explorer.detail.value = detail
        assert "<svg" in explorer.grammar.view.value
    assert not any("Pending" in html for html in seen)


def test_the_nearest_map_stands_in_while_a_level_is_learned(monkeypatch):
    release, drawn, explorer = Event(), panels.map_html, ag.explore(C2)
    explorer.toggles["table"].value = True
    explorer.wait()
    usual = explorer.grammar.view.value
    monkeypatch.setattr(panels, "map_html", lambda model: release.wait(60) and drawn(model))
    explorer.detail.value = 1.0
    assert "Pending" in explorer.grammar.view.value and usual in explorer.grammar.view.value
    release.set()
    explorer.wait()
    assert explorer.grammar.view.value.startswith(drawn(explorer.model))


def test_long_names_differ_on_their_toggles():
    names = [f"{'a long name ' * 4}{i}{' and its end' * 4}" for i in "12"]
    assert len({toggle.description for toggle in ag.explore([names] * 9).toggles.values()}) == 2
