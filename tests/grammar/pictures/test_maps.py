"""Maps, read back from their geometry and compared with counts in sampled cases."""

from collections import Counter
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from grammar.enumerator import random_grammar
from matplotlib.figure import Figure

import activitygrammar as ag
from activitygrammar import Grammar, InputError, Nonterminal, Rule
from activitygrammar.grammar.constructs import placed
from activitygrammar.grammar.pictures.diagrams import diagram_html, draw, label, text_width
from activitygrammar.grammar.pictures.maps import Annotation, layout, strand_colours

G = Grammar.from_text
SONG = G("""
    Song -> 'i' (J [0.7] | H [0.3])
    J -> 'j' (K [0.6] | H [0.4])?{90%}
    H -> 'h' (J [0.5] | K [0.3] | Song [0.2])?{80%}
    K -> 'k' (K [0.3] | J [0.7])?{70%}
""")
DISHES = G(
    "Meal -> 'sit' ("
    + " | ".join(f"Dish{i} [0.1]" for i in range(10))
    + ") 'eat'\n"
    + "\n".join(f"Dish{i} -> 'cut {i}'+ 'cook {i}'?" for i in range(10))
)


def texts(diagram):
    return [caption.text for caption in diagram.captions]


def items(diagram, kind):
    return [box.item for box in diagram.boxes if box.kind == kind]


def corners(box):
    return box.x, box.y, box.x + box.width, box.y + box.height


def extent(caption):
    x, y, half = caption.at.real, caption.at.imag, text_width(caption.text, caption.size) / 2
    return x - half, y - 8, x + half, y + 1


def overlap(a, b):
    return a[0] < b[2] - 0.5 and b[0] < a[2] - 0.5 and a[1] < b[3] - 0.5 and b[1] < a[3] - 0.5


def test_the_arrows_of_a_step_graph_are_the_pairs_of_its_cases():
    diagram, cases = layout(SONG), SONG.sample(5000, seed=0)
    pairs = Counter(pair for case in cases for pair in pairwise([None, *case, None]))

    def touched(z):
        near = z.real - 4, z.imag - 4, z.real + 4, z.imag + 4
        [box] = [b for b in diagram.boxes if b.kind != "gap" and overlap(near, corners(b))]
        return box.item

    drawn = {(touched(t.points[0]), touched(t.points[-1])): t.flow for t in diagram.tracks}
    assert drawn == pytest.approx({pair: n / len(cases) for pair, n in pairs.items()}, rel=0.1)
    assert {"54%", "36%", "10%", "21%", "49%"} <= set(texts(diagram))
    svg = ElementTree.fromstring(diagram_html(diagram))
    widths = [float(p.get("stroke-width")) for p in svg.iterfind(".//{*}path[@stroke-width]")]
    by_flow = [width for _, width in sorted(zip(drawn.values(), widths, strict=True))]
    assert by_flow == sorted(widths) and by_flow[-1] > 2 * by_flow[0]


def test_flows_pass_into_strands_parts_and_repeats():
    grammar = G("""
        S -> (J @3 & ('x' 'y'?{20%})+{~2} & P?{40%}) 'a'
        J -> 'a' (K [0.6] | J [0.4])?{80%}
        K -> 'b' J?{50%}
        P -> 'p'{3} ~ 'q'
    """)
    cases, flows = grammar.sample(4000, seed=0), Counter()
    for box in layout(grammar).boxes:
        flows[box.item] += box.flow * (box.kind == "step")
    counts = Counter(step for case in cases for step in case)
    assert +flows == pytest.approx({s: n / len(cases) for s, n in counts.items()}, rel=0.08)


@pytest.mark.parametrize("seed", range(80))
def test_each_step_is_drawn_once_and_nothing_overlaps_or_is_clipped(seed):
    grammar = random_grammar(seed, recursive=seed % 2 == 0)
    diagram = layout(grammar, width=400)
    known = dict(x for i, rule in enumerate(grammar.rules) for x in placed(rule.body, (i,)))
    assert all(known[box.place] == box.item for box in diagram.boxes if box.item)
    steps = [box for box in diagram.boxes if box.kind == "step"]
    assert len({box.place for box in steps}) == len(steps)
    assert {*items(diagram, "step")} >= {s for c in grammar.sample(30) for s in c} & {*"abc"}
    for things in ([*map(corners, steps)], [*map(extent, diagram.captions)]):
        assert not any(overlap(a, b) for a, b in combinations(things, 2))
        for a, b, c, d in things:
            assert -1 <= a <= c <= diagram.width + 1 and -1 <= b <= d <= diagram.height + 1


def test_a_shared_part_is_drawn_once_and_a_copy_of_a_step_each_time():
    diagram = layout(G("S -> 'in' W 'cook' W 'in'\nW -> 'soap' ('rub' 'rinse')+ 'dry'"))
    assert sorted(items(diagram, "step")) == ["cook", "dry", "in", "in", "rinse", "rub", "soap"]
    assert items(diagram, "reference") == [Nonterminal("W")] * 2


def test_a_rule_that_holds_itself_is_a_box_and_a_tail_call_is_not():
    assert items(layout(G("S -> 'a' S 'b' | 'c'")), "reference") == [Nonterminal("S")]
    assert not items(layout(G("S -> 'a' ('b' S)?")), "reference")
    # S ends K, but K does not end S.
    assert items(layout(G("S -> K 'x'\nK -> 'a' S?")), "reference") == [Nonterminal("S")]
    colours = strand_colours(G("S -> J & 'c'\nJ -> 'a' K?\nK -> 'b' J?"))
    assert colours["a"] == colours["b"] != colours["c"]


def test_kinds_of_case_are_folded_until_asked_for():
    diagram = layout(DISHES)
    assert items(diagram, "step") == ["sit", "eat"] and len(items(diagram, "reference")) == 10
    folds = ElementTree.fromstring(diagram_html(diagram)).findall("details")
    for i, fold in enumerate(folds):
        assert fold.findtext("summary") == f"Dish{i}" and f"cook {i}" in set(fold.itertext())
    assert len(folds) == 10 and diagram.width <= 900
    assert items(layout(DISHES, unfold="Dish3"), "step") == ["sit", "eat", "cut 3", "cook 3"]
    assert len(items(layout(DISHES, unfold=True), "step")) == 22
    with pytest.raises(InputError, match="no rule called Soup"):
        layout(DISHES, unfold=["Soup"])


def test_kinds_are_found_through_choices_within_choices():
    dishes = [f"{name} -> '{name} 1' '{name} 2'" for name in "ABCDE"]
    top = ["S -> Cold | 'heat' A | B", "Cold -> (C | D+ | E | 'water') & 'cup'?"]
    diagram = layout(G("\n".join(top + dishes)))
    assert {str(head) for head in diagram.folded} == set("ABCDE") and not items(diagram, "phrase")
    assert sorted(items(diagram, "step")) == ["cup", "heat", "water"] and not layout(SONG).folded


def test_a_large_part_of_a_large_map_has_a_diagram_of_its_own():
    large, small = (" ".join(f"'{c}{i}'" for i in range(n)) for c, n in (("a", 45), ("b", 20)))
    diagram = layout(G(f"S -> L M\nL -> {large}\nM -> {small}"))
    assert items(diagram, "reference") == [Nonterminal("L")] and len(items(diagram, "step")) == 65


def test_a_long_activity_wraps_and_its_labels_fit_their_boxes():
    names = [f"step {'W' * (n % 9)} number {n} of the activity" for n in range(40)]
    diagram = layout(Grammar([Rule(Nonterminal("S"), tuple(names))]))
    assert " ".join(texts(diagram)[1:]).split() == " ".join(names).split()
    assert diagram.width <= 905 and diagram.height < 900
    ax = draw(diagram, Figure().add_subplot())
    steps = [box for box in diagram.boxes if box.kind == "step"]
    for text in ax.texts[1:]:
        (left, y), (right, _) = ax.transData.inverted().transform(text.get_window_extent())
        assert any(b.x < left < right < b.x + b.width and b.y < y < b.y + b.height for b in steps)


def test_the_map_shows_shares_counts_speeds_and_annotations():
    grammar = G("S -> A @4 & 'x'*{~3}\nA -> ('a' [0.2] | 'b' [0.8]) ('c'?{30%} ~ 'd'+{~10±2})")
    marks = {(1, 0, 1, 0): Annotation("2 days", "#D55E00", 0.5, "1,3")}
    diagram = layout(grammar, annotate=lambda place, _: marks.get(place), key=["A key."])
    shown = {"A, speed 4", "side by side", "in any order", "20%", "80%", "skip 70%", "skip 25%"}
    shown |= {"about 10 ± 2 times", "about 4 times", "2 days", "1,3", "A key."}
    assert shown <= set(texts(diagram))
    assert [(b.item, b.shade) for b in diagram.boxes if b.colour == "#D55E00"] == [("b", 0.5)]


def test_a_step_that_is_skipped_or_repeated_shows_the_shares_of_the_log():
    cases = [["a", *"b" * n, "c"] for n, k in enumerate([70, 837, 83, 10]) for _ in range(k)]
    grammar = G("S -> 'a' ('b'+)? 'c'").fit(cases)
    # 103 of the 1,033 b's are followed by another.
    assert {"skip 7%", "again 10%"} <= set(texts(layout(grammar)))


def test_a_large_grammar_shows_the_common_and_counts_the_rest():
    heads = [Nonterminal(f"N{i}") for i in range(400)]
    rules = [Rule(heads[0], (head,), i) for i, head in enumerate(heads[1:], 1)]
    rules += [Rule(head, (f"{head} {k}",), 1 + k) for head in heads[1:] for k in range(10)]
    text = texts(layout(Grammar(rules, normalise=True)))
    assert {"N399 9", "and 393 more rules, 97%"} <= set(text)
    assert text[-1].startswith("and 388 more nonterminals")
    few = layout(DISHES, nonterminals=3, alternatives=1)
    assert len(items(few, "step")) == 6 and texts(few)[-1].startswith("and 8 more")


@pytest.mark.parametrize(
    "text",
    [
        "S ->",
        "S -> S [1.0] | 'a' [0.005]",
        "S -> 'a' [1.0] | T [0]\nT -> 'b'",
        "S -> 'a' [1.0] | T 'c' U [0]\nT -> 'b' U\nU -> 'u'",
        "S -> " + "'a' " * 2000,
        "\n".join(f"N{i} -> N{i + 1} N{i + 1}" for i in range(40)) + "\nN40 -> 'a'",
        "\n".join(f"N{i} -> N{i + 1} 'b'" for i in range(190)) + "\nN190 -> 'a'",
    ],
    ids=["empty", "unbounded", "impossible", "unreached", "long", "exponential", "deep"],
)
def test_odd_grammars_can_be_drawn(text):
    grammar = G(text)
    assert str(grammar.start) in ElementTree.fromstring(grammar._repr_html_()).itertext()


def test_a_tangled_graph_keeps_every_arrow_and_its_chance():
    n = 24
    ways = [" | ".join(f"N{(i + k) % n} [0.25]" for k in (1, 3, 7, 16)) for i in range(n)]
    diagram = layout(G("\n".join(f"N{i} -> 's{i}' ({ways[i]})?{{80%}}" for i in range(n))))
    assert len(diagram.tracks) == 5 * n + 1 and texts(diagram).count("20%") == 5 * n


def test_right_to_left_text_cannot_turn_what_is_around_it():
    assert label("שלום 2") == "\u200eשלום 2\u200e" and label("hello") == "hello"


def test_a_map_is_the_same_each_time_and_its_text_stays_text(tmp_path):
    names = ["<b>", "</svg><script>", "$\\frac$", '"&', "]; 0 -> 1 ["]
    rules = [Rule(Nonterminal("S"), (Nonterminal(name),), 0.2) for name in names]
    grammar = Grammar([*rules, *(Rule(Nonterminal(name), (name,)) for name in names)])
    page = ElementTree.fromstring(grammar._repr_html_())
    assert [summary.text for summary in page.iter("summary")] == names
    assert not page.findall(".//{*}script") and grammar._repr_html_() == grammar._repr_html_()
    ag.export(grammar, tmp_path / "map.png")  # fails on $\frac$ if that is read as mathematics
