"""Pictures of grammars, trees and charts, and the chart's widget."""

import itertools
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import pytest
from grammar.grammars import grammars
from hypothesis import given

import activitygrammar as ag
from activitygrammar import Grammar, InputError, Nonterminal, Rule
from activitygrammar.grammar.common import Expansions
from activitygrammar.grammar.pictures.railroad import BOX, diagram_of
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
def test_the_first_expansion_has_the_likeliest_parse(grammar):
    def best(sequence):
        chart = grammar.chart(sequence)
        return chart.weight(grammar.start, 0, len(sequence), best=True)

    short = [s for n in range(3) for s in itertools.product("abz", repeat=n)]
    expansions = Expansions(grammar)
    assert best(next(expansions.of(grammar.start))) >= max(map(best, short)) - 1e-9
    if (rival := max(map(best, short[1:]))) > float("-inf"):
        typical = expansions.typical(grammar.start)
        assert typical
        assert best(typical) >= rival - 1e-9


def test_common_sequences_add_up_their_parses():
    grammar = Grammar.from_text("S -> 'a' [0.4] | B [0.3] | 'b' [0.3]\nB -> 'b'")
    assert list(grammar.common().items()) == [(("b",), pytest.approx(0.6)), (("a",), 0.4)]


def test_boxes_wrap_and_never_overlap():
    head = Nonterminal("S")
    diagram = diagram_of(
        [Rule(head, tuple("x" * n for n in range(40)), 0.5), Rule(head, ("y",), 0.5)]
    )
    assert diagram.width <= 640
    for a, b in itertools.combinations(diagram.boxes, 2):
        assert abs(a.y - b.y) > BOX or a.x + a.width < b.x
    assert all(box.y + BOX / 2 < diagram.height for box in diagram.boxes)


def test_a_large_grammar_shows_the_common_and_counts_the_rest():
    heads = [Nonterminal(f"N{i}") for i in range(400)]
    rules = [Rule(heads[0], (head,), i) for i, head in enumerate(heads[1:], 1)]
    rules += [Rule(head, (f"{head} {k}",), 1 + k) for head in heads[1:] for k in range(10)]
    html = Grammar(rules, normalise=True)._repr_html_()
    _, text = page(html)
    assert text[:3] == ["Common paths", "0.1%", "N399 9"]
    assert {"4,389 rules for 400 nonterminals", "388 more nonterminals"} <= set(text)
    assert len(html) < 1_500_000


@pytest.mark.parametrize(
    "text",
    [
        "S ->",
        "S -> S [1.0] | 'a' [0.005]",
        "S -> 'a' [1.0] | T [0]\nT -> 'b'",
        "S -> " + "'a' " * 2000,
        "\n".join(f"N{i} -> N{i + 1} N{i + 1}" for i in range(40)) + "\nN40 -> 'a'",
    ],
    ids=["empty", "unbounded", "impossible rule", "long", "exponential"],
)
def test_odd_grammars_can_be_drawn(text):
    grammar = Grammar.from_text(text)
    assert str(grammar.start) in page(grammar._repr_html_())[1]
    assert str(grammar.start) in [text.get_text() for text in grammar.plot().texts]


def test_a_deep_tree_says_what_it_leaves_out():
    tree = tree_of([Nonterminal("A"), Nonterminal("B")] * 500 + ["a", None] * 1000)
    assert page(tree._repr_html_())[1][-1] == "Not shown: 600 more symbols and 988 deeper phrases."
    assert tree.plot().get_title("right") == "988 deeper phrases not shown"


def test_a_long_chain_is_laid_flat():
    tree = tree_of([Nonterminal("A"), "a", Nonterminal("B"), "b"] * 10 + [None] * 20)
    assert page(tree._repr_html_())[1] == ["A", "a", *["B→", "b", "A→", "a"] * 9, "B", "b"]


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
    assert page(explorer.derivations.value)[1][-3:] == ["Work", "Print", "printer"]
    explorer.buttons[0, 2].click()
    assert "No phrase" in explorer.derivations.value


def test_the_widget_explains_a_failure_and_its_limits():
    assert "position 1" in ag.explore_chart(OFFICE, ["door", "desk"]).children[0].value
    for sequence, message in (([], "empty"), (["door"] * 61, "limit is 60")):
        with pytest.raises(InputError, match=message):
            ag.explore_chart(OFFICE, sequence)
