"""Repairs, against brute force over every short sequence."""

import math
import random
import subprocess
import sys
from functools import cache
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from grammar.enumerator import random_grammar

import activitygrammar as ag
from activitygrammar.grammar.grammar import Grammar
from activitygrammar.grammar.symbols import END
from activitygrammar.grammar.trees import ParseError
from activitygrammar.model.derivatives import NOTHING, reader_of
from activitygrammar.model.deviations import Deviation, mended, reasons
from activitygrammar.model.repair import deviations_of, explain

TEXTS = [
    "S -> 'a' 'b' 'c' 'd'",
    "S -> 'a' ('b'+{~3} & 'c'? 'a') 'd'",
    "S -> ('a' 'b' ~ 'c'* ~ 'd') 'a'?",
    "S -> (('a' & 'b') 'c'?)+ | 'd'{2}",
    "S -> (('a' ~ 'b' 'c') & ('a' & 'd'?) 'b') | ",
    "S -> (('a' & 'b') ~ ('c' ~ 'd'?))+",
    "S -> 'a' T\nT -> 'b' 'c' T | 'd' | 'b' S",
    "S -> ('a'? 'b'?)* 'c' ('d' | 'a' 'd')",
    "S -> 'a' S 'b' | 'c' 'd'",
    "S -> 'a' S* 'b' | 'c' S ('b' & 'a') | 'd'",
    "S -> (N & 'c'+) 'd'\nN -> 'a' (N | ) 'b'",
    "S -> N ~ 'c' N\nN -> 'a' N 'b'? | 'd'",
    "S -> 'a' S ~ 'b' | 'c'",
    "S -> S 'a' 'b' | 'c' ('d' & 'a'?)",
    "S -> T 'a' | U 'b'? | 'c'\nT -> S 'b' | U\nU -> 'd'? S 'c' | T 'd' | 'a'",
    "S -> S S | 'a' S 'b' | 'c' | ",
]


def following(grammar, prefix):
    try:
        return grammar.predict_next(prefix)
    except ParseError:
        return {}


def edited(case):
    """Each sequence that is one fault away from `case`."""
    for at in range(len(case) + 1):
        yield from ((*case[:at], step, *case[at:]) for step in "abcd")
    for at in range(len(case)):
        rest = case[:at] + case[at + 1 :]
        yield rest
        yield from ((*rest[:at], step, *rest[at:]) for step in "abcd")
        yield from ((*rest[:to], case[at], *rest[to:]) for to in range(len(case)))


def undone(case, deviations):
    """The case with its deviations undone. Steps due in one place may come in any order."""
    slots = [[[], [step]] for step in case] + [[[], []]]
    for d in deviations:
        if d.kind == "missing":
            slots[d.position][0].append(d.symbol)
        elif d.kind == "skipped":
            slots[d.position][0] += d.steps
        elif d.kind == "redone":
            for at in range(d.position, d.again):
                slots[at][1] = []
        elif d.kind == "stopped":
            slots[-1][1] = list(d.remaining)
        else:
            slots[d.position][1] = list(d.expected[:1]) if d.kind == "substituted" else []
    orders = [slots]
    for d in (d for d in deviations if d.kind == "moved"):
        orders = [
            [
                *o[: d.due],
                [[*o[d.due][0][:i], d.symbol, *o[d.due][0][i:]], o[d.due][1]],
                *o[d.due + 1 :],
            ]
            for o in orders
            for i in range(len(o[d.due][0]) + 1)
        ]
    return [tuple(step for before, own in o for step in before + own) for o in orders]


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("finished", [True, False])
def test_an_account_is_a_true_repair_and_one_fault_is_found_as_one(text, finished):
    grammar, rng = Grammar.from_text(text), random.Random(0)
    after = cache(lambda prefix: following(grammar, prefix))

    def fits(case):
        return END in after(case) if finished else bool(after(case))

    cases = [case for n in range(3) for case in product("abcd", repeat=n)]
    cases += [tuple(rng.choices("abcdz", k=rng.randint(4, 9))) for _ in range(12)]
    cases += [rng.choice(list(edited(c))) for c in grammar.sample(20) if len(c) < 9]
    for case, deviations in zip(cases, deviations_of(grammar, cases, (), finished), strict=True):
        assert any(map(fits, undone(case, deviations))), (case, deviations)
        assert (not deviations) == fits(case)
        assert fits(tuple(step for step, _ in mended(case, (), deviations)))
        if deviations and after(case):
            [stopped] = deviations
            assert stopped.kind == "stopped" and set(stopped.expected) == set(after(case))
        elif deviations and any(map(fits, edited(case))):
            assert len(deviations) == 1, (case, deviations)
        first = deviations[0] if deviations and all(d.due is None for d in deviations) else None
        if first and first.kind in ("inserted", "repeated"):
            assert set(first.expected) == set(after(case[: first.position]))
        if len(case) > 3:
            explanation = explain(grammar, case, (), finished)
            assert explanation.deviations == deviations and explanation.tree.leaves() == case


ROUTINE = Grammar.from_text("S -> 'a' ('b' [0.1] | 'c' [0.9]) 'd' 'e' ('f' [0.2] | 'g' [0.8]) 'h'")


@pytest.mark.parametrize(
    ("case", "sentence"),
    [
        ("a.cd", "The case stops after event 4, with 'e', 'g' and 'h' still to come"),
        ("", "The case has no events, with 'a', 'c', 'd', 'e' and 2 more still to come"),
        ("a.cegh", "'d' is missing before event 4"),
        ("a.ecdgh", "Event 3, 'e', comes too early: it belongs after event 5"),
        ("ac.egdh", "Event 6, 'd', comes too late: it belongs before event 4"),
        ("acedgh", "Event 3, 'e', comes too early: it belongs after event 4"),
        ("acd.degh", "Event 5, 'd', repeats the step before"),
        ("azcdegh", "Event 2, 'z', does not belong there; expected 'c' or 'b'"),
        ("aczegh", "Event 3, 'z', takes the place of 'd'"),
        ("acdeghz", "Event 7, 'z', does not belong there; expected the end"),
    ],
)
def test_sentences_count_events_from_one_with_their_noise(case, sentence):
    assert explain(ROUTINE, list(case), {"."}).findings() == [sentence]


VISIT = """S -> 'in' ('triage' & 'crp'+ & 'blood'+) ('ward' | 'drip')? 'out'?"""
TICKET = "S -> 'open' 'take'+ 'solve'+ 'close'"
DINNER = "S -> 'in' Wash 'cook' 'eat' Wash 'out'\nWash -> 'tap' 'soap' 'dry'"


@pytest.mark.parametrize(
    ("text", "case", "findings"),
    [
        (VISIT, "in triage ward out", ["Steps are skipped before event 3: 'crp' and 'blood'"]),
        (
            "S -> 'in' Tests 'ward' 'out'\nTests -> 'blood' 'crp' & 'crp'",
            "in ward out",
            ["The part Tests is skipped before event 2: 'blood' and 'crp' 2 times"],
        ),
        (
            DINNER,
            "in . cook eat tap soap dry out",
            ["The part Wash is skipped before event 3: 'tap', 'soap' and 'dry'"],
        ),
        (
            "S -> 'a' 'b' 'c' 'd' 'e' 'f'",
            "a e f",
            ["Steps are skipped before event 2: 'b', 'c' and 'd'"],
        ),
        ("S -> 'a' 'd'{4} 'e' 'f'", "a d e f", ["Steps are skipped before event 3: 'd' 3 times"]),
        (
            TICKET,
            "open take . solve close take solve close",
            ["Event 6 goes back to event 2: 'take', 'solve' and 'close' are redone"],
        ),
        (
            TICKET,
            "open take solve take solve close",
            ["Event 4 goes back to event 2: 'take' and 'solve' are redone"],
        ),
        (
            "S -> 'open' ('take'+ & 'wait'?) 'solve' 'close'",
            "open take solve take wait take solve close",
            ["Event 4 goes back to event 2: 'take' and 'solve' are redone"],
        ),
        (
            TICKET,
            "take solve close solve close solve close",
            [
                "'open' is missing before event 1",
                "Event 4 goes back to event 2: 'solve' and 'close' are redone",
                "Event 6 goes back to event 4: 'solve' and 'close' are redone",
            ],
        ),
    ],
)
def test_a_whole_part_is_skipped_or_redone(text, case, findings):
    grammar, case = Grammar.from_text(text), case.split()
    explanation = explain(grammar, case, {"."})
    assert explanation.findings() == findings
    steps = [step for step, _ in mended(case, explanation.noise, explanation.deviations)]
    assert grammar.bits(steps) < math.inf and list(explanation.tree.leaves()) == case


def test_steps_of_different_strands_are_not_a_part_that_is_redone():
    grammar = Grammar.from_text("S -> 'in' ('salt' & 'cut'+) 'out'")
    [extra] = explain(grammar, ["in", "salt", "cut", "salt", "cut", "out"], ()).deviations
    assert (extra.kind, extra.symbol) == ("inserted", "salt")


def test_a_missing_step_that_the_case_has_elsewhere_is_said_to_be_so():
    grammar = Grammar.from_text("S -> 'door' 'desk' 'door' 'car' 'home'")
    [said] = explain(grammar, ["door", "desk", "car", "home"], ()).findings()
    assert said == "'door' is missing before event 3, though the case has it elsewhere"


def test_the_events_of_a_blind_alley_are_blamed_and_not_all_that_follow():
    grammar = Grammar.from_text("S -> 'a' ('x'+ 'y' | 'b' 'c' 'd' 'e' 'f' 'g' 'h' 'i')")
    found = explain(grammar, list("axxxbcdefghi"), ()).deviations
    assert [(d.kind, d.position) for d in found] == [("inserted", at) for at in (1, 2, 3)]


def test_no_reason_is_given_twice():
    grammar = Grammar.from_text("S -> 'a' 'b' ('x' 'c' & 'x' 'd') 'e' 'f'")
    twice = [Deviation("missing", 2, "x", ("x",))] * 2
    assert reasons(twice) == ["'x' is missing before event 3 (2 times)"]
    findings = explain(grammar, list("abcdef"), ()).findings()
    assert len(set(findings)) == len(findings) and all("'x'" in reason for reason in findings)


def test_a_right_to_left_step_keeps_to_itself_in_a_reason():
    grammar = Grammar.from_text("S -> 'שלום' 'می\u200cروم' 'c' 'd'")
    [reason] = explain(grammar, ["שלום"], ()).findings()
    assert "with \u200e'می\u200cروم'\u200e, 'c' and" in reason
    assert "\u200e'שלום'\u200e \u200e'" in str(grammar) and "\\" not in str(grammar)
    assert Grammar.from_text(str(grammar)) == grammar and "\u200e" not in grammar.to_text()


@pytest.mark.parametrize("seed", range(24))
def test_derivatives_allow_what_the_parser_allows(seed):
    grammar = random_grammar(seed, recursive=seed % 3)
    reader = reader_of(grammar)
    for prefix in (p for n in range(4) for p in product("abc", repeat=n)):
        state, chances = reader.read(reader.start, prefix), following(grammar, prefix)
        assert set(map(str, reader.expected(state))) == set(map(str, chances))
        if state is not NOTHING:
            assert grammar.bits(prefix + reader.finish(state)) < math.inf


def test_a_small_job_needs_no_compiler():
    script = """
import sys
from activitygrammar import Grammar
from activitygrammar.model.repair import explain
print(*explain(Grammar.from_text("S -> 'a' 'b'+ 'c' 'd'"), list("acd"), ()).findings())
assert "numba" not in sys.modules
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"'b' is missing" in said


def test_deep_nesting_is_checked_in_a_long_case():
    grammar = Grammar.from_text(
        "S -> N+\nN -> 'open' (N | 'work' | M) 'close'\nM -> 'call' N 'back'"
    )
    good = ["open"] * 20 + ["call"] + ["open"] * 20 + ["work"] + ["close"] * 20
    good += ["back"] + ["close"] * 20
    case = good * 30 + [s for s in good if s != "back"] + good * 30
    explanation = explain(grammar, case, ())
    [missing] = explanation.deviations
    assert (missing.kind, missing.symbol, missing.position) == ("missing", "back", 30 * 83 + 62)
    assert max(span.depth for span in explanation.tree.spans()) == 41
    assert grammar.bits(good * 60) == pytest.approx(60 * (1 + 40 * math.log2(3)))
    assert set(grammar.predict_next(good * 60 + good[:62])) == {"back"}


def test_an_ambiguous_grammar_that_nests_is_checked():
    grammar = Grammar.from_text("S -> 'a' S 'b' | 'a' S 'c'+ | 'd'")
    good = ("a",) * 25 + ("d",) + ("b",) * 25
    assert grammar.bits(good) == pytest.approx(26 * math.log2(3))
    found = deviations_of(grammar, [good, good[:25] + good[26:], ("a", "b")], ())
    assert [[(d.kind, d.position) for d in f] for f in found] == [
        [],
        [("missing", 25)],
        [("missing", 1)],
    ]


@pytest.mark.parametrize("seed", range(6))
def test_a_grammar_that_nests_in_many_ways_is_mended_by_the_chart(seed):
    rng, heads = random.Random(seed), "STUV"
    pairs = [" | ".join(" ".join(rng.choices(heads, k=2)) for _ in range(3)) for _ in heads]
    dense = "\n".join(f"{h} -> {p} | '{s}'" for h, p, s in zip(heads, pairs, "abcd", strict=True))
    for text, case in [
        (dense, tuple(rng.choices("abcdz", k=12))),
        (
            "S -> 'a' S 'a' | 'b' S 'b' | ",
            tuple("a" * 30 + "b" * seed + "z" + "b" * seed + "a" * 30),
        ),
    ]:
        grammar = Grammar.from_text(text)
        found = explain(grammar, case, ())
        steps = [step for step, _ in mended(case, (), found.deviations)]
        assert grammar.bits(steps) < math.inf and found.tree.leaves() == case
    assert [(d.kind, d.position) for d in found.deviations] == [("inserted", 30 + seed)]


def test_a_long_song_in_a_strand_is_a_row_of_phrases():
    grammar = Grammar.from_text(
        "S -> 'i' J & 'x'*\nJ -> 'j' 'g' (K [0.6] | J [0.4])?{90%}\nK -> 'k' 'g' J"
    )
    case = ["i", *"jgjgxkg" * 1000, "j", "g"]
    for tree in (grammar.parse(case), explain(grammar, case, ()).tree):
        spans = [(str(s.label), s.end - s.start, s.depth) for s in tree.spans()[1:]]
        assert spans == [("J", 2, 1), ("J", 2, 1), ("K", 2, 1)] * 1000 + [("J", 2, 1)]


@pytest.mark.parametrize("favourite", "bc")
def test_the_judge_chooses_among_equally_short_accounts(favourite):
    def bits(cases):
        return np.array([5.0 * (favourite not in case) for case in cases for _ in (*case, END)])

    judge = SimpleNamespace(event_bits_of=bits, start=lambda: None)
    [missing] = explain(ROUTINE, list("adegh"), (), judge=judge).deviations
    assert (missing.kind, missing.symbol) == ("missing", favourite)


def test_six_strands_of_ten_steps_are_searched_without_listing_their_states():
    strands = [" ".join(f"'{name}{i}'" for i in range(10)) for name in "abcdef"]
    grammar = Grammar.from_text(f"S -> ({' & '.join(strands)}) 'end'")
    cases = [[s for s in case if s not in ("a3", "d7")] for case in grammar.sample(20)]
    for deviations in deviations_of(grammar, cases, ()):
        assert {(d.kind, d.symbol) for d in deviations} == {("missing", "a3"), ("missing", "d7")}


def test_a_long_case_has_each_of_its_faults_found():
    grammar = Grammar.from_text("S -> ('a' 'b' ('c' & 'd') 'e' 'f')+")
    case = ("abcdef" * 9 + "abdcf" + "abcdef" * 9 + "aebcdf") * 300
    [deviations] = deviations_of(grammar, [tuple(case)], ())
    assert [(d.kind, d.symbol) for d in deviations] == [("missing", "e"), ("moved", "e")] * 300


def test_the_unknown_terminal_takes_any_new_symbol():
    grammar = Grammar.from_text("S -> 'a' <unknown> 'b'")
    assert not explain(grammar, list("azb"), ()).deviations
    assert [d.kind for d in explain(grammar, list("ab"), ()).deviations] == ["missing"]


def test_a_moved_event_leaves_its_phrase_and_a_missing_step_has_no_leaf():
    grammar = Grammar.from_text("S -> 'a' T 'e' 'f' 'g'\nT -> 'b' 'c' 'd'")
    explanation = explain(grammar, list("acd.efb"), {"."})
    assert repr(explanation.tree) == "(S 'a' (T 'c' 'd') '.' 'e' 'f' 'b')"
    roles = [slot.role for slot in explanation.timeline()]
    assert roles == ["step", "due", "step", "step", "noise", "step", "step", "moved", "to come"]
    assert math.isclose(explanation.fitness, 6 / 8)


@pytest.mark.parametrize("seed", range(40))
def test_any_grammar_mends_any_case(seed):
    rng = random.Random(seed)
    grammar = random_grammar(seed, recursive=seed % 2)
    for _ in range(6):
        case = tuple(rng.choices("abc", k=rng.randint(0, 4))) * rng.choice([1, 2])
        explanation = explain(grammar, case, ())
        assert (not explanation.deviations) == (grammar.bits(case) < math.inf)
        steps = [step for step, _ in mended(case, (), explanation.deviations)]
        assert grammar.bits(steps) < math.inf and explanation.tree.leaves() == case


@pytest.mark.parametrize("chance", ["10%", "90%"])
def test_an_optional_part_is_never_due_however_usual_it_is(chance):
    text = f"S -> 'a' P ('x' & ('y' 'z')?{{{chance}}}) 'e'\nP -> 'b' 'c'?{{{chance}}} 'd'"
    grammar = ag.Grammar.from_text(text)
    model = ag.learn(grammar.sample(200), grammar=grammar)
    [stop] = model.explain(list("abdx")).deviations
    [skip] = model.explain(list("axe")).deviations
    assert (stop.remaining, skip.steps) == (("e",), ("b", "d"))


@pytest.mark.parametrize("case", ["abcab", "abcabde", "abcdbcde", "abcdecde"])
def test_every_step_that_is_said_to_be_redone_comes_again(case):
    model = ag.learn([list("abcde")] * 20, grammar="S -> 'a' 'b' 'c' 'd' 'e'")
    redone = [d for d in model.explain(list(case)).deviations if d.kind == "redone"]
    assert all(set(d.steps) <= set(case[d.again :]) for d in redone)
    assert redone or case != "abcdbcde"


def test_two_wrong_steps_in_a_row_are_two_faults_numbered_as_in_the_outline():
    model = ag.learn([list("abcde")] * 20, grammar="S -> 'a' 'b' 'c' 'd' 'e'")
    explanation = model.explain(list("abcab"))
    assert [d.kind for d in explanation.deviations] == ["substituted"] * 2
    assert "4: 'a'" in str(explanation) and "Event 4, 'a'" in str(explanation)
