import math

import pytest

import activitygrammar as ag
from activitygrammar.learner.pruning import pruned

WHOLE = """
S -> 'a' (Work & 'b'?{97%} & 'c'?{3%}) ('d' [0.6] | 'e' [0.38] | 'f' [0.02]) 'g'{2.. ~2.01}
Work -> ('h' 'i'?{10%})+{~1.1} 'j' 'k' ('l' 'm'?{1%} [0.5] | 'l' [0.5])
"""


@pytest.mark.parametrize(
    ("rare", "expected"),
    [
        (
            0.05,
            "S -> 'a' (Work & 'b') ('d' [0.612] | 'e' [0.388]) 'g'{2}\n"
            "Work -> ('h' 'i'?{10%})+{~1.1} 'j' 'k' 'l'",
        ),
        (0.2, "S -> 'a' ('h' 'j' 'k' 'l' & 'b') ('d' [0.612] | 'e' [0.388]) 'g'{2}"),
    ],
)
def test_rare_ways_are_hidden_and_the_rest_keep_their_numbers(rare, expected):
    whole, expected = map(ag.Grammar.from_text, (WHOLE, expected))
    coarse = pruned(whole, rare)
    assert coarse.size == expected.size
    for case in expected.sample(50):
        assert coarse.bits(case) == pytest.approx(expected.bits(case), abs=0.01)
        assert math.isfinite(whole.bits(case))


def test_a_grammar_whose_every_part_is_rare_is_empty():
    assert pruned(ag.Grammar.from_text("S -> 'a'?{1%} & 'b'?{2%}"), 0.2).bits([]) == 0


def test_what_is_rare_in_a_round_stays_if_it_is_common_in_a_case():
    text = "S -> ('a' 'b'?{10%} ('c' [0.9] | 'd' [0.1]))+{~12} 'e'?{10%}"
    assert set(pruned(ag.Grammar.from_text(text), 0.2).terminals) == set("abcd")
