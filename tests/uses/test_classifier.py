"""One grammar for each class, over one alphabet."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import activitygrammar as ag

CASES = [["a", "b", "c"]] * 6 + [["c", "b", "a"]] * 3 + [["d"]]
LABELS = ["up"] * 6 + ["down"] * 3 + ["other"]


@pytest.fixture(scope="module")
def classifier():
    return ag.learn_classifier(CASES, LABELS)


def test_order_decides_where_counts_cannot(classifier):
    assert list(map(classifier.classify, CASES)) == LABELS


def test_every_class_is_a_distribution_over_the_same_sequences():
    classifier = ag.learn_classifier([["a"]] * 30 + [["b"], ["c"]] * 15, ["x"] * 30 + ["y"] * 30)
    sequences = [s for n in range(6) for s in product(["a", "b", "c", "unknown"], repeat=n)]
    totals = np.exp2(-pd.DataFrame(map(classifier.bits, sequences))).sum()
    assert ((totals > 0.99) & (totals <= 1)).all()


def test_posteriors_follow_bayes_rule(classifier):
    shares = {"down": 0.3, "other": 0.1, "up": 0.6}
    joint = pd.Series({c: shares[c] * 2**-bits for c, bits in classifier.bits(["b", "a"]).items()})
    table = classifier.posteriors({"new": ["b", "a"]})
    assert table.loc["new"].to_dict() == pytest.approx((joint / joint.sum()).to_dict())


def test_a_symbol_that_no_class_knows_says_nothing(classifier):
    assert classifier.posterior(["a", *"???", "b"]) == classifier.posterior(["a", "b"])


def test_many_cases_at_once_score_as_each_alone(classifier):
    cases = [["b", "a"], [], ["?"], ["d", "?"], ["b", "a"], ["a", "b", "c"]]
    for case, row in zip(cases, classifier.posteriors(cases).to_dict("records"), strict=True):
        assert row == pytest.approx(classifier.posterior(case), rel=1e-4)
    assert classifier.posteriors([]).shape == (0, 3)


def test_a_tiny_class_still_has_its_grammar(classifier):
    assert classifier.models["down"].grammar.sample() == [("c", "b", "a")]
    assert not classifier.models["down"].noise
    whole = ag.learn([["c", "b", "a"]] * 3, keep=["a", "b", "c"])
    assert classifier.models["down"].evidence == pytest.approx(whole.evidence)


def test_long_cases_do_not_underflow(classifier):
    assert classifier.posterior(["d"] * 3000)["other"] == pytest.approx(1)


def test_labels_in_every_form(classifier):
    named, by_name = dict(enumerate(CASES)), dict(reversed(list(enumerate(LABELS))))
    rows = [(n, s, LABELS[n]) for n, case in named.items() for s in case]
    events = pd.DataFrame(rows, columns=["case", "activity", "label"])
    forms = [
        (CASES, np.array(LABELS)),
        (CASES, pd.Series(LABELS)),
        (named, by_name),
        (named, pd.Series(by_name)),
        (events, "label"),
        (events, pd.Series(by_name)),
        (events, by_name),
    ]
    for cases, labels in forms:
        assert ag.learn_classifier(cases, labels).bits(["b"]) == classifier.bits(["b"])


def test_a_pin_applies_to_the_classes_that_have_the_symbol():
    models = ag.learn_classifier(CASES, LABELS, noise=["b"]).models
    assert [set(model.noise) for model in models.values()] == [{"b"}, set(), {"b"}]


@pytest.mark.parametrize(
    ("cases", "labels", "message"),
    [
        (CASES, LABELS[1:], "10 cases and 9 labels"),
        (CASES, ["up"] * 10, "two classes"),
        (CASES, [*LABELS[1:], float("nan")], "Case 9 needs a label"),
        (CASES, "label", "list or mapping of labels"),
        ({"x": ["a"], "y": ["b"]}, {"x": "up"}, "Case 'y' needs a label"),
        ([["a"], []], ["up", "down"], "'down' has no events"),
        (pd.DataFrame({"case": [1, 1], "activity": [*"ab"], "k": [*"xy"]}), "k", "one value"),
    ],
)
def test_bad_labels_are_refused(cases, labels, message):
    with pytest.raises(ag.InputError, match=message):
        ag.learn_classifier(cases, labels)


def test_a_saved_classifier_is_the_same(tmp_path):
    classifier = ag.learn_classifier(CASES, np.array([0] * 6 + [1] * 4))
    classifier.save(tmp_path / "classes.agm")
    assert ag.load(tmp_path / "classes.agm").posterior(["b"]) == classifier.posterior(["b"])


def test_the_first_format_still_classifies():
    stored = ag.load(Path(__file__).parents[1] / "stored" / "v1" / "classifier.agm")
    assert list(map(stored.classify, CASES)) == LABELS
    assert stored.posterior(["b", "a"])["down"] == pytest.approx(0.922778)


def test_unknown_symbols_alone_are_no_evidence(classifier):
    assert classifier.posterior(["x", "y"]) == pytest.approx(classifier.priors)
    chances = classifier.posteriors([["x"], ["d"]])
    assert chances.iloc[0].to_dict() == pytest.approx(classifier.priors)
    with pytest.raises(ag.InputError, match="knows none"):
        classifier.posteriors([["x"], ["y", "z"]])


def test_one_case_of_each_class_is_enough_to_tell_their_orders_apart():
    cases = [["a", "b", "c"], ["c", "b", "a"], ["b", "a", "c"]]
    classifier = ag.learn_classifier(cases, ["x", "y", "z"])
    assert [classifier.classify(case) for case in cases] == ["x", "y", "z"]


def test_a_classifier_of_format_3_gives_what_it_gave():
    folder = Path(__file__).parents[1] / "stored" / "v3"
    classifier = ag.load(folder / "classifier.agm")
    for case, chances in json.loads((folder / "classifier.json").read_text()).items():
        assert classifier.posterior(case.split()) == pytest.approx(chances, rel=1e-5)
