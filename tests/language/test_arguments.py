"""The chapter's functions, given data in the forms that other libraries hold it."""

import nltk
import numpy as np
import pandas as pd
import pytest

import activitygrammar as ag
from activitygrammar import language
from activitygrammar.language.files import bracketed_trees

TAGGED = [("ants", "N"), ("bite", "V")]


@pytest.mark.parametrize("sentences", [{"first": TAGGED}, np.array([TAGGED])])
def test_tagged_sentences_in_a_mapping_or_an_array(sentences):
    assert language.learn_tagger(sentences).counts == dict.fromkeys(TAGGED, 1)


def test_nltk_trees_are_read_as_ours_are():
    text = "( (S (NP-SBJ (N ants)) (VP (V bite))) )"
    theirs, ours = [nltk.Tree.fromstring(text)], list(bracketed_trees(text))
    assert language.learn_parser(theirs).grammar == language.learn_parser(ours).grammar
    assert language.bracket_score(theirs, ours).matched == 3


@pytest.mark.parametrize(
    "call",
    [
        lambda: language.learn_tagger("train.conllu"),
        lambda: language.learn_tagger(pd.DataFrame(TAGGED, columns=["word", "tag"])),
        lambda: language.learn_language_model(None),
        lambda: language.decode(None, language.learn_language_model([["a"]])),
        lambda: language.decode([{"a": 1}], language.learn_tagger([TAGGED])),
        lambda: language.bracket_score(None, None),
    ],
)
def test_the_wrong_kind_of_argument_says_what_is_wanted(call):
    with pytest.raises(ag.InputError, match=r"Expected|Give two lists"):
        call()
