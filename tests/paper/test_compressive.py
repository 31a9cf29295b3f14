"""The kernels against the plain versions, and COMPRESSIVE against its definition."""

import math
import random
import re
from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activitygrammar import InputError
from activitygrammar.base.errors import Limit
from activitygrammar.model.corpus import Corpus
from activitygrammar.paper import compressive as module
from activitygrammar.paper.compressive import (
    START,
    Compression,
    compressive,
    encode,
    fast_compressive,
    grammar_of,
    letter,
    name,
    worthwhile,
)
from activitygrammar.paper.description_length import PaperScorer

# Strings built of repeated motifs have the overlaps, ties and nested phrases that matter.
motifs = st.tuples(st.text("*AB", min_size=1, max_size=4), st.integers(1, 5))
string = st.lists(motifs, max_size=4).map(lambda found: "".join(m * n for m, n in found))
strings = st.dictionaries(string, st.integers(1, 5), min_size=1, max_size=5)


@settings(max_examples=300)
@given(strings)
def test_kernel_takes_the_same_steps(strings):
    assert fast_compressive(strings, 3) == compressive(strings, 3)


@given(string)
def test_counts_are_the_replacements_that_can_be_made(string):
    for step in worthwhile([(string, 2)]):
        assert step.count == 2 * string.replace(step.phrase, "x").count("x")


@given(strings)
def test_nothing_is_lost_and_each_step_saves_its_gain(strings):
    result = fast_compressive(strings, 3)

    def expanded(codes):
        return "".join(expanded(result.rules[c]) if c in result.rules else c for c in codes)

    assert {expanded(string): n for string, n in result.strings.items()} == strings
    assert Compression(strings, 3).size - result.size == sum(step.gain for step in result.steps)


@given(
    st.lists(st.text("abcd", max_size=12), min_size=1, max_size=12).filter(any),
    st.frozensets(st.sampled_from("abcd")),
)
def test_the_encoding_and_the_data_bits_are_those_of_each_case(texts, subset):
    corpus = Corpus.of([list(text) for text in texts])
    encoding = encode(corpus, subset := subset & set(corpus.alphabet))
    coded = ["".join(encoding.codes.get(symbol, "*") for symbol in text) for text in texts]
    assert encoding.shapes == Counter(re.sub("[*]+", "*", text) for text in coded)
    runs = [[*run] for t in texts for kept, run in groupby(t, subset.__contains__) if not kept]
    assert encoding.runs == Counter(map(len, runs))
    work = compressive(encoding.shapes, len(subset) + 1)
    grammar = grammar_of(encoding, work.strings, work.rules)
    by_chart = math.fsum(grammar.bits(list(text)) for text in texts)
    assert PaperScorer(corpus).terms(subset)["data"] == pytest.approx(by_chart, abs=1e-9)


def test_codes_that_are_surrogates_or_line_separators():
    for number in (0x85 - 64, 0x2028 - 64, 0xD800 - 64, 0xDBFF - 64):
        strings = {(letter(number) + letter(number + 1) + "A") * 4: 1}
        assert fast_compressive(strings, number + 2) == compressive(strings, number + 2)


def test_a_long_periodic_string_is_not_quadratic():
    result = fast_compressive({"AB*" * 20_000: 1}, 3)
    assert result.size < 100


def test_nor_is_a_long_string_that_occurs_twice():
    string = "".join(random.Random(0).choices("AB*", k=70_000))
    assert fast_compressive({string: 2}, 3).steps[0].phrase == string


def test_too_much_effort_is_refused(monkeypatch):
    monkeypatch.setattr(module, "EFFORT", Limit(100, "steps", "Cut them."))
    with pytest.raises(InputError, match="Cut them"):
        fast_compressive({"AB*" * 200: 1}, 3)


@pytest.mark.parametrize(("symbols", "events"), [(500, 20_000), (2, 300_001)])
def test_a_huge_log_is_refused_before_any_work(symbols, events):
    draw = random.Random(0)
    corpus = Corpus.of([[str(draw.randrange(symbols)) for _ in range(events)]])
    with pytest.raises(InputError, match="default method"):
        PaperScorer(corpus)


def test_names_never_collide():
    assert len({START, name("*"), *(name(letter(n)) for n in range(1, 2000))}) == 2001
