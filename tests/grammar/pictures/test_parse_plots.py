"""Pictures of trees and charts, and the chart's widget."""

import itertools
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import pytest
from grammar.grammars import grammars
from hypothesis import given

import activitygrammar as ag
from activitygrammar import Grammar, InputError, Nonterminal, Rule
from activitygrammar.grammar.trees import tree_of

HOSTILE = ["<b>", "</svg><script>", "$\\frac$", '"&', "*", "S", "->"]
OFFICE = Grammar.from_text("""
    Visit -> 'door' Work 'door' [1.0]
    Work  -> Work Work [0.3] | 'computer' [0.2] | 'computer' Print [0.4] | Print [0.1]
    Print -> 'printer' [1.0]
""")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def page(html):
    """The tags and the pieces of text in `html`, which must be well formed."""
    root = ElementTree.fromstring(f"<div>{html}</div>")
    return {node.tag.split("}")[-1] for node in root.iter()}, list(root.itertext())


def hostile_grammar():
    heads = [Nonterminal(name) for name in HOSTILE]
    rules = [Rule(head, (head.name, then)) for head, then in itertools.pairwise(heads)]
    return Grammar([*rules, Rule(heads[-1], (HOSTILE[-1],))])


def test_labels_stay_text_in_html():
    grammar = hostile_grammar()
    explorer = ag.explore_chart(grammar, HOSTILE)
    pages = grammar._repr_html_(), grammar.parse(HOSTILE)._repr_html_()
    for html in (*pages, explorer.derivations.value, explorer.symbols.value):
        tags, text = page(html)
        assert "script" not in tags
        assert set(HOSTILE) <= set(text)
    assert "<script>" not in ag.explore_chart(grammar, ["<script>"]).children[0].value


def test_labels_stay_text_in_plots():
    grammar = hostile_grammar()
    for ax in (grammar.plot(), grammar.parse(HOSTILE).plot(), grammar.chart(HOSTILE).plot()):
        ax.figure.canvas.draw()  # fails on $\frac$ if that is read as mathematics
        assert "<b>" in [text.get_text() for text in ax.texts]


@given(grammars())
def test_no_short_sequence_is_likelier_than_the_commonest(grammar):
    short = [s for n in range(3) for s in itertools.product("abz", repeat=n)]
    assert max(grammar.common(1).values()) >= 2 ** -min(map(grammar.bits, short)) - 1e-9


def test_common_sequences_add_up_their_parses():
    grammar = Grammar.from_text("S -> 'a' [0.4] | B [0.3] | 'b' [0.3]\nB -> 'b'")
    assert list(grammar.common().items()) == [(("b",), pytest.approx(0.6)), (("a",), 0.4)]


def test_a_deep_tree_says_what_it_leaves_out():
    tree = tree_of([Nonterminal("A"), Nonterminal("B")] * 500 + ["a", None] * 1000)
    assert page(tree._repr_html_())[1][-1] == "Not shown: 900 more symbols and 988 deeper phrases."
    assert tree.plot().get_title("right") == "988 deeper phrases not shown"


def test_a_tree_spreads_over_given_positions():
    _, ax = plt.subplots()
    tree = OFFICE.parse(["door", "computer", "door"])
    assert tree.plot(ax, positions=[10, 14, 16], leaves=False) is ax
    assert {t.get_text(): t.get_position() for t in ax.texts} == {"Visit": (13, 2), "Work": (14, 1)}
    with pytest.raises(InputError, match="3 leaves"):
        tree.plot(positions=[1])


def test_the_empty_tree_and_chart_can_be_drawn():
    grammar = Grammar.from_text("S ->")
    assert page(grammar.parse([])._repr_html_())[1] == ["S"]
    assert [text.get_text() for text in grammar.parse([]).plot().texts] == ["S"]
    assert not grammar.chart([]).plot().texts


def test_choosing_a_cell_shows_its_derivations():
    explorer = ag.explore_chart(OFFICE, ["door", "computer", "printer", "door"])
    assert explorer.phrase.value == OFFICE.start
    explorer.buttons[1, 3].click()
    # 0.4 as one rule, and 0.3 × 0.2 × 0.1 as two pieces of work.
    assert explorer.phrase.label == "Work: 1.30 bits"
    assert {"99%", "1%"} <= set(page(explorer.derivations.value)[1])
    explorer.buttons[2, 3].click()
    explorer.phrase.value = Nonterminal("Work")
    assert page(explorer.derivations.value)[1][-3:] == ["printer", "Work", "Print"]
    explorer.buttons[0, 2].click()
    assert "No phrase" in explorer.derivations.value


def test_the_widget_explains_a_failure_and_its_limits():
    assert "position 1" in ag.explore_chart(OFFICE, ["door", "desk"]).children[0].value
    for sequence, message in (([], "empty"), (["door"] * 61, "limit is 60")):
        with pytest.raises(InputError, match=message):
            ag.explore_chart(OFFICE, sequence)


def test_long_names_that_would_look_alike_are_shown_whole():
    names = [f"Inspection of the {side} wing of the aircraft" for side in ("left", "right")]
    tree = Grammar([Rule(Nonterminal("S"), tuple(names))]).parse(names)
    assert [text.get_text() for text in tree.plot().get_xticklabels()] == names


def test_labels_are_turned_only_when_the_page_is_too_narrow():
    for length, rotation in ((7, 0), (40, 90)):
        tree = tree_of([Nonterminal("S"), *["telephone"] * length, None])
        assert {text.get_rotation() for text in tree.plot().get_xticklabels()} == {rotation}
