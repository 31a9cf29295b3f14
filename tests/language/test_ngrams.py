import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from activitygrammar import InputError
from activitygrammar.language.ngrams import DISCOUNTS, cross_validate, kneser_ney, tuned_kneser_ney

corpora = st.lists(st.lists(st.sampled_from("abc"), max_size=6), min_size=1, max_size=6)
probes = st.lists(st.sampled_from("abcz"), max_size=5)


def grams_of(sequence, order):
    padded = ["^"] * (order - 1) + list(sequence) + ["$"]
    return [tuple(padded[i : i + order]) for i in range(len(sequence) + 1)]


def textbook(grams, gram, discount, events):
    if not gram:
        return 1 / events
    lower = textbook([seen[1:] for seen in set(grams)], gram[1:], discount, events)
    after = [seen[-1] for seen in grams if seen[:-1] == gram[:-1]]
    if not after:
        return lower
    kept = max(after.count(gram[-1]) - discount, 0)
    return (kept + discount * len(set(after)) * lower) / len(after)


@given(corpora, probes, st.integers(1, 5), st.sampled_from([0.1, 0.75, 1]))
def test_bits_are_the_textbook_formula(corpus, probe, order, discount):
    grams = [gram for sequence in corpus for gram in grams_of(sequence, order)]
    events = len(set().union(*corpus)) + 2
    expected = [-math.log2(textbook(grams, g, discount, events)) for g in grams_of(probe, order)]
    model = kneser_ney(corpus, order, discount)
    assert model.event_bits(probe) == pytest.approx(expected)
    assert model.event_bits_of([probe, probe]) == pytest.approx(2 * expected)
    mean = (2 * sum(expected) + model.event_bits([])[0]) / (2 * len(expected) + 1)
    assert model.bits_per_event([probe, [], probe]) == pytest.approx(mean)


@given(corpora, probes, st.integers(1, 4))
def test_next_events_sum_to_one(corpus, prefix, order):
    model = kneser_ney(corpus, order)
    bits = [model.event_bits([*prefix, s])[-2] for s in [*set().union(*corpus), "new"]]
    assert np.exp2(-np.array([*bits, model.event_bits(prefix)[-1]])).sum() == pytest.approx(1)


def test_cross_validation_scores_each_sequence_by_the_others():
    corpus = [tuple(text) for text in ["abc", "abc", "cab", "bbca"]]
    table = cross_validate(Counter(corpus), max_order=3, folds=4)
    for (row, column), bits in np.ndenumerate(table):
        others = [corpus[:i] + corpus[i + 1 :] for i in range(4)]
        models = [kneser_ney(rest, row + 1, DISCOUNTS[column]) for rest in others]
        assert bits == pytest.approx(
            sum(m.event_bits(s).sum() for m, s in zip(models, corpus, strict=True))
        )


@given(corpora)
def test_tuning_ignores_the_order_of_cases(corpus):
    one, other = tuned_kneser_ney(corpus, 4), tuned_kneser_ney(dict(enumerate(corpus[::-1])), 4)
    assert (one.order, one.discount) == (other.order, other.discount)


def test_one_long_sequence_is_tuned_on_its_own_stretches():
    sequence = list("aaab" * 200)
    assert tuned_kneser_ney([sequence]).bits_per_event([sequence]) < 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "no sequences"),
        ((["a b"],), "single string"),
        (([["a"]], 0), "order"),
        (([["a"]], 1000), "limit"),
        (([["a"]], 2, 0), "discount"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        kneser_ney(*arguments)


@pytest.mark.parametrize("name", ["breakfast", "sepsis", "traffic_fines"])
def test_reference_figures(data, name):
    reference = pd.read_csv(data / "heldout_bits.csv", index_col="dataset").loc[name]
    table = pd.read_csv(data / "sequences" / f"{name}.csv", dtype=str, keep_default_na=False)
    cases = table.groupby(["split", "case"])["activity"].agg(tuple)
    bits = tuned_kneser_ney(cases["train"]).bits_per_event(cases["test"])
    assert bits == pytest.approx(reference["best_kn"], rel=0.01)
