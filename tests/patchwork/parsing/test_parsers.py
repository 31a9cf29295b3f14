"""Every parser against brute force, with a matcher that shares no code with the package's."""

import math
import random
import re
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import activitygrammar as ag
from activitygrammar import patchwork
from activitygrammar.patchwork import ANY, BORDER, PictureGrammar, PictureRule, Region, Scene
from activitygrammar.patchwork.images.context import faintness
from activitygrammar.patchwork.images.graph import lattice, scene_of
from activitygrammar.patchwork.parsing.exact import fuse
from activitygrammar.patchwork.parsing.puzzles import plain_search, rule_puzzle
from activitygrammar.patchwork.parsing.rules import Sided

LABELS = "abc"


def matches(rule, internal, ring):
    def regex(pattern):
        return "".join(".*" if entry is ANY else str(entry) for entry in pattern)

    turns = [ring[i:] + ring[:i] for i in range(max(1, len(ring)))]
    return any(re.fullmatch(regex(rule.external), turn) for turn in turns) and any(
        re.fullmatch(regex(rule.internal), "".join(order)) for order in permutations(internal)
    )


def brute_force(scene, grammar):
    """The probability of each labelling that parses."""
    found = {}
    for labelling in product(LABELS, repeat=len(scene.regions)):
        label = {BORDER: "#", **dict(zip(scene.regions, labelling, strict=True))}
        probability = 1.0
        for name, region in scene.regions.items():
            internal, ring = (
                "".join(map(label.get, n)) for n in (region.internal, region.external)
            )
            present = len(internal + ring.replace("#", ""))
            certain = any(r.label == label[name] and r.probability == 1 for r in grammar.rules)
            offers = [0 if certain else grammar.otherwise * grammar.hidden**present]
            for rule in grammar.rules:  # Those that count against have the form (*) (* x).
                if rule.label == label[name] and rule.probability < max(grammar.otherwise, 1e-9):
                    ways = {n for n in region.external if label[n] == rule.external[1]}
                    probability *= (rule.probability / (grammar.otherwise or 1)) ** len(ways)
            offers += [
                rule.probability
                * grammar.hidden
                ** (present - sum(isinstance(e, str) for e in rule.internal + rule.external))
                for rule in grammar.rules
                if rule.label == label[name]
                and matches(rule, internal, ring)
                and rule.probability >= max(grammar.otherwise, 1e-9)
            ]
            probability *= region.evidence[label[name]] * max(offers, default=0)
        if probability:
            found[labelling] = probability
    return found


def random_problem(seed):
    rng = random.Random(seed)
    names = range(rng.randint(1, 5))
    regions = {}
    for name in names:
        others = [other for other in names if other != name]
        internal = rng.sample(others, min(len(others), rng.choice([0, 0, 0, 1, 2])))
        outside = [BORDER, *(other for other in others if other not in internal)]
        evidence = {label: rng.uniform(0.01, 0.33) for label in LABELS}
        evidence[rng.choice(LABELS)] *= rng.random() > 0.2
        regions[name] = Region(evidence, rng.choices(outside, k=rng.randint(0, 4)), internal)
    rules = [
        PictureRule(
            rng.choice(LABELS),
            rng.choice([(ANY,), (ANY,), (ANY,), (), ("a", ANY), ("b",), ("c", "a")]),
            tuple(rng.choices([*LABELS, ANY, ANY, ANY, BORDER], k=rng.randint(0, 4))),
            rng.uniform(0.05, 1),
        )
        for _ in range(14)
    ]
    hidden, otherwise = rng.choice([1, 0.4]), 0
    if seed >= 80:
        otherwise = rng.choice([0, 0.05, 0.05])
        rules[0] = replace(rules[0], probability=rng.choice([1, 0.5]))
        for probability in (0, otherwise / 10):
            rules.append(
                PictureRule(rng.choice(LABELS), (ANY,), (ANY, rng.choice(LABELS)), probability)
            )
    return Scene(regions), PictureGrammar(rules, hidden, otherwise)


@pytest.mark.parametrize("seed", range(140))
def test_parsers_agree_with_brute_force(seed):
    scene, grammar = random_problem(seed)
    expected = brute_force(scene, grammar)
    if not expected:
        for method in ("network", "slides-network", "exact"):
            with pytest.raises(patchwork.NoParse, match="region"):
                patchwork.parse(scene, grammar, method)
        return
    plain = plain_search(rule_puzzle(scene, grammar), 10**6)
    for parses in (list(patchwork.parses(scene, grammar)), list(plain)):
        assert {tuple(p.labels.values()): p.probability for p in parses} == pytest.approx(
            expected, abs=0, rel=1e-9
        )
        assert (np.diff([p.bits for p in parses]) > -1e-9).all()
    for method in ("exact", "monte-carlo"):
        best = patchwork.parse(scene, grammar, method)
        assert math.isclose(best.probability, max(expected.values()))
        assert best.proved == (method == "exact")
        for name, rule in best.rules.items():
            found = grammar.spelled_out(LABELS).matches(name, scene.regions[name], best.labels)
            assert rule in dict(found)


@pytest.mark.parametrize("method", ["network", "monte-carlo", "exact", "slides-network"])
def test_slides_optimum(method):
    best = patchwork.parse(*patchwork.slides_example(), method=method)
    assert math.isclose(best.probability, 2.4257475e-6)
    assert " ".join(best.labels.values()) == "field field field lake road river swamp swamp town"


def test_slides_four_labellings():
    found = [parse.probability for parse in patchwork.parses(*patchwork.slides_example())]
    assert len(found) == 4 and found == sorted(found, reverse=True)
    assert math.isclose(sum(found), 2.6712834375e-6) and math.isclose(found[1], 2.45025e-7)


def test_a_blind_draw_hits_a_parse_with_its_probability():
    scene = Scene({0: Region({"a": 0.6, "b": 0.4}, [1]), 1: Region({"b": 1.0}, [0])})
    rules = "<a, (), (b), 0.7>\n<a, (), (a), 0.3>\n<b, (), (a), 0.5>\n<b, (), (a a), 0.5>"
    trace = patchwork.parse(scene, rules, "slides-monte-carlo", budget=5000).trace
    assert np.isfinite(trace).mean() == pytest.approx(0.6 * 0.7 * 0.5, abs=0.02)


def test_budgets_end_with_advice():
    scene, rules = patchwork.slides_example()
    with pytest.raises(patchwork.OutOfBudget, match="exact"):
        patchwork.parse(scene, rules, "network", budget=3)
    with pytest.raises(patchwork.OutOfBudget, match="after 2 draws"):
        patchwork.parse(scene, rules, "slides-monte-carlo", epsilon=1e-9)
    with pytest.raises(ag.InputError, match="region 'r4'"):
        patchwork.parse(scene, rules, "monte-carlo", pins={"r4": "river"}, budget=4)


def test_the_context_score_is_the_printed_grammars(model, new_farms):
    text = """
        <lake, (*), (field), 0.9>
        <town, (*), (* road:below), 0.6>
        <river, (*), (* swamp), 0.01>
        otherwise 0.04
    """
    sight = model.see(new_farms.images[0], rules=text)
    sight = replace(sight, context=replace(sight.context, second=None))
    field, names = sight.parse(0.75).field, model.classes
    labelling = np.random.default_rng(0).integers(6, size=len(sight.evidence))
    shared, faint = field.boundaries, faintness(sight.patches)
    score = sum(math.log2(sight.evidence[i, label]) for i, label in enumerate(labelling))
    for k, (i, j) in enumerate(zip(shared.own, shared.other, strict=True)):
        pair, rise, p = (names[labelling[i]], names[labelling[j]]), shared.rise[k], 0.04
        if set(pair) == {"lake", "field"}:
            p = 0.9
        elif (pair == ("town", "road") and rise < -0.3) or (
            pair == ("road", "town") and rise >= 0.3
        ):
            p = 0.6
        elif pair == ("river", "swamp"):
            p = 0.01
        load = 3 * faint[k] ** 0.5 * shared.length[k] / shared.length[shared.own == i].sum()
        score += 0.75 * sight.context.strength * load * math.log2(p / 2) * (pair[0] != pair[1])
    puzzle = field.puzzle(model.classes)
    assert math.isclose(puzzle.bits(labelling), -score)

    # Given its neighbours, a region's belief is the score's own conditional distribution.
    bits = np.array([puzzle.bits(np.r_[label, labelling[1:]]) for label in range(6)])
    odds = 2 ** (bits.min() - bits)
    assert field.update(np.eye(6)[labelling])[0] == pytest.approx(odds / odds.sum())

    other = np.where(np.arange(len(labelling)) % 4, labelling, 2)
    assert puzzle.bits(fuse(puzzle, labelling, other)) < min(map(puzzle.bits, (labelling, other)))


def test_parsers_agree_under_the_context_model(model, new_farms):
    sight = model.see(new_farms.images[1])
    exact, sampled, network = (
        sight.parse(method=m).search for m in ("exact", "monte-carlo", "network")
    )
    assert exact.proved and exact.labels == network.labels
    assert sampled.bits == pytest.approx(exact.bits)


def test_a_solver_out_of_time_says_so_and_still_parses_well(model, new_farms):
    sight = model.see(new_farms.images[0])
    hurried, proved = sight.parse(method="exact", seconds=1e-6), sight.parse(method="exact")
    assert not hurried.search.proved and hurried.search.stopped == "out of time"
    assert (hurried.labelling == proved.labelling).mean() > 0.9


words = st.text(max_size=4) | st.sampled_from(["*", "#", "_", "<b>", "a, b", "hidden 1", "a:above"])
sided = st.builds(Sided, words, st.sampled_from(["above", "below", "beside"]))


@given(
    words,
    st.lists(words | st.just(ANY), max_size=3),
    st.lists(words | sided | st.sampled_from([ANY, BORDER]), max_size=4),
    st.floats(1e-300, 1),
)
def test_rules_survive_as_text(label, internal, external, probability):
    rule = PictureRule(label, tuple(internal), tuple(external), probability)
    grammar = PictureGrammar([rule], hidden=probability, otherwise=probability / 2)
    assert PictureGrammar.from_text(grammar.to_text()) == grammar


@pytest.mark.parametrize(
    "line",
    [
        "<a, (b), 1>",
        "<a, (), (), 2>",
        "<a, (), (), x>",
        "<a, (#), (), 1>",
        "<a, (b:above), (), 1>",
        "otherwise x",
    ],
)
def test_a_bad_rule_names_its_line(line):
    with pytest.raises(ag.InputError, match="Line 2"):
        PictureGrammar.from_text("# a comment\n" + line)


@pytest.mark.parametrize(
    "region",
    [
        Region({"a": 0.7, "b": 0.4}),
        Region({"a": -0.1}),
        Region({"a": math.nan}),
        Region({}),
        Region({"a": 1}, ["x"]),
    ],
)
def test_a_bad_region_is_named(region):
    with pytest.raises(ag.InputError, match="'pond'"):
        Scene({"pond": region})


@given(
    st.lists(st.sampled_from([*LABELS, ANY]), max_size=8),
    st.lists(st.sampled_from(LABELS), max_size=3),
)
def test_every_rule_of_the_lattice_matches_its_region(ring, internal):
    seen = "".join("#" if entry is ANY else entry for entry in ring)
    for form in lattice(tuple(internal), tuple(ring), longest=3):
        assert matches(PictureRule("a", *form), internal, seen)


def test_learned_probabilities_are_shares_of_regions():
    masks = [[[0, 1]], [[0, 1]], [[0, 2]]]
    grammar = patchwork.learn_rules(patchwork.labelled_scene(mask, list(LABELS)) for mask in masks)
    assert PictureRule("a", (ANY,), (ANY, "b"), 2 / (3 + 1)) in grammar.rules


def test_a_ring_of_hundreds_is_learned_and_parsed():
    regions = np.zeros((2, 200), int)
    regions[1] = 1 + np.arange(200)
    truth = np.r_[0, 1 + np.arange(200) % 2]
    grammar = patchwork.learn_rules([scene_of(regions, np.eye(3)[truth], list(LABELS))])
    assert len(grammar.rules) < 60
    blurred = scene_of(regions, 0.2 + 0.4 * np.eye(3)[truth], list(LABELS))
    labels = patchwork.parse(blurred, grammar, "exact").labels
    assert list(labels.values()) == [LABELS[i] for i in truth]


def test_scene_types_are_told_apart_by_arrangement():
    train, test = patchwork.landscapes(45, size=64), patchwork.landscapes(21, seed=1, size=64)
    grammars = patchwork.learn_scene_types(train.masks, train.types, train.classes)
    scenes = [patchwork.labelled_scene(mask, test.classes) for mask in test.masks]
    guesses = [next(iter(patchwork.scene_types(scene, grammars))) for scene in scenes]
    assert np.mean(np.array(guesses) == test.types) >= 0.9


def test_a_side_is_where_the_neighbour_lies():
    scene = patchwork.labelled_scene([[0, 0, 0], [1, 1, 2], [1, 1, 2]], list(LABELS))
    labels = dict(enumerate(LABELS))
    for side, other, expected in [("above", "a", 1), ("below", "a", 0), ("beside", "c", 1)]:
        grammar = PictureGrammar.from_text(f"<b, (*), (* {other}:{side}), 1>")
        assert len([*grammar.matches(1, scene.regions[1], labels)]) == expected


def test_never_binds_the_blind_sampler_too():
    scene = Scene({0: Region({"a": 0.9, "b": 0.1}, [1]), 1: Region({"b": 1.0}, [0])})
    best = patchwork.parse(scene, "<a, (), (b), 0>\notherwise 0.5", "slides-monte-carlo", budget=99)
    assert best.labels == {0: "b", 1: "b"}
