import math
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import activitygrammar as ag
from activitygrammar import language
from activitygrammar.base.store import read_stored, write_stored
from activitygrammar.language.tagger import Lexicon

STORED = Path(__file__).parents[1] / "stored" / "v1" / "tagger.agm"
TEXT = """ants/N like/V sugar/N
flies/N like/V fruit/N
swat/V the/D flies/N
time/N flies/V like/P an/D arrow/N
the/D bird/N flies/V like/P a/D bee/N
Birds/N eat/V the/D ants/N"""
SENTENCES = 12 * [[tuple(pair.split("/")) for pair in line.split()] for line in TEXT.split("\n")]

pairs = st.tuples(st.sampled_from(["a", "A", "ab", "b", "", "ß"]), st.sampled_from("XYZ"))
corpora = st.lists(st.lists(pairs, min_size=1, max_size=4), min_size=1, max_size=6)
texts = st.lists(st.sampled_from(["a", "b", "B", "cab", "7", ""]), max_size=4)


@given(corpora, st.sampled_from([1, 15]), texts, st.sampled_from([2, 3]))
def test_viterbi_and_forward_agree_with_listing_every_tagging(corpus, copies, words, order):
    tagger = language.learn_tagger(corpus * copies, order)
    every = [tagger.bits(words, tags) for tags in product(tagger.tags, repeat=len(words))]
    assert tagger.bits(words, tagger.tag(words)) == pytest.approx(min(every))
    assert tagger.bits(words) == pytest.approx(-math.log2(sum(2**-bits for bits in every)))
    assert min(every) < math.inf


@pytest.mark.parametrize("order", [2, 3])
def test_steps_and_emissions_are_distributions(order):
    tagger = language.learn_tagger(SENTENCES, order)
    assert ("P", "like") in tagger.states
    assert np.exp2(-tagger.steps).sum(-1) == pytest.approx(1)
    bits, states = tagger._emissions
    assert np.bincount(states.ravel(), np.exp2(-bits).ravel()) == pytest.approx(1)


def test_only_a_trigram_sees_two_tags_back():
    corpus = 9 * [[("a", "A"), ("m", "M"), ("x", "X")], [("b", "B"), ("m", "M"), ("x", "Y")]]
    assert language.learn_tagger(corpus, order=3).accuracy(corpus) == 1
    assert language.learn_tagger(corpus, order=2).accuracy(corpus) == 5 / 6


def test_unknown_words_are_tagged_by_their_spelling():
    examples = {"V": "walking eating flying", "P": "Anna Oslo Peru", "C": "12 1999 7"}
    corpus = [[(word, tag)] for tag, words in examples.items() for word in words.split()]
    tagger = language.learn_tagger(corpus)
    assert [tagger.tag([word]) for word in ("zorbing", "Lima", "365")] == [["V"], ["P"], ["C"]]


def test_the_rarest_tag_keeps_a_word():
    counts = {(f"w{i}", "N"): 1 for i in range(20_000)} | {("the", "D"): 10**6, ("the", "X"): 1}
    assert Lexicon.of(counts).joint.sum(0).min() > 0


def test_a_very_long_sentence():
    words = ["the", "flies", "like", "sugar"] * 25_000
    assert language.learn_tagger(SENTENCES).tag(words)[-4:] == ["D", "N", "V", "N"]


def test_saving_keeps_the_model_and_ignores_sentence_order(tmp_path):
    tagger = language.learn_tagger(SENTENCES)
    tagger.save(tmp_path / "a.agm")
    language.learn_tagger(reversed(SENTENCES)).save(tmp_path / "b.agm")
    assert (tmp_path / "a.agm").read_bytes() == (tmp_path / "b.agm").read_bytes()
    words = ["Wasps", "like", "the", "flies"]
    assert ag.load(tmp_path / "a.agm").bits(words) == tagger.bits(words)


def test_the_first_stored_format_still_gives_its_results():
    tagger = ag.load(STORED)
    assert tagger.tag(["a", "wasp", "flies", "like", "an", "arrow"]) == list("DNVPDN")
    assert tagger.bits(["swat", "flies", "like", "ants"]) == pytest.approx(17.363472)


@pytest.mark.parametrize(
    ("meta", "grams"),
    [
        ({}, [[0, 0, 99, 1]]),
        ({}, [[0, 0, -1, 1]]),
        ({}, [[0, 0, 0, 0]]),
        ({}, [[0.5, 0, 0, 1]]),
        ({}, [0, 1]),
        ({"states": [["N", ""]]}, [[0, 0, 1]]),
        ({"words": [["a", "N", -1]]}, [[0, 0, 1]]),
        ({"words": [[1, "N", 1]]}, [[0, 0, 1]]),
        ({"words": 3}, [[0, 0, 1]]),
    ],
)
def test_a_damaged_tagger_is_refused(tmp_path, meta, grams):
    stored = read_stored(STORED)
    damaged = replace(stored, meta={**stored.meta, **meta}, arrays={"grams": np.array(grams)})
    write_stored(tmp_path / "bad.agm", damaged)
    with pytest.raises(ag.InputError, match="damaged"):
        ag.load(tmp_path / "bad.agm")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "no tagged words"),
        (([[]],), "no tagged words"),
        ((SENTENCES[0],), "list of sentences"),
        (([["an", "ox"]],), "pair"),
        (([[("a", None)]],), "pair"),
        (("train.conllu",), "read_tagged"),
        ((SENTENCES, 4), "order"),
        (([[("a", str(tag)) for tag in range(400)]],), "order=2"),
    ],
)
def test_bad_training_data(arguments, message):
    with pytest.raises(ag.InputError, match=message):
        language.learn_tagger(*arguments)


def test_a_string_is_not_a_sentence():
    with pytest.raises(ag.InputError, match="single string"):
        ag.load(STORED).tag("ants like sugar")


def test_accuracy_on_web_text(data):
    train, dev = (language.read_tagged(data / "ewt" / f"{p}.tsv.gz") for p in ("train", "dev"))
    assert language.learn_tagger(train).accuracy(dev) >= 0.925
