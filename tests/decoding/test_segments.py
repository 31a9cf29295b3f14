"""The field's measures, against NLTK, sets of frames and the published baselines."""

import nltk
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import activitygrammar as ag
from activitygrammar.decoding.segments import edit_distance

words = st.lists(st.sampled_from("abc"), max_size=12)
runs = st.lists(st.tuples(st.sampled_from("ab-"), st.integers(1, 5)), min_size=1, max_size=6)
frames = runs.map(lambda found: [label for label, length in found for _ in range(length)])


@given(words, words)
def test_edit_distance_is_nltks(one, other):
    assert edit_distance(one, other) == nltk.edit_distance(one, other)


@given(frames, frames, st.sampled_from([10, 25, 50]))
def test_f1_by_sets_of_frames(predicted, truth, percent):
    predicted, truth = predicted[: len(truth)], truth[: len(predicted)]
    guesses, answers = (
        [{(label, t) for t in range(start, end)} for label, start, end in found if label != "-"]
        for found in map(ag.segments, (predicted, truth))
    )
    hit = set()
    for guess in guesses:
        overlaps = [len(guess & answer) / len(guess | answer) for answer in answers]
        if max(overlaps, default=0) >= percent / 100:
            hit.add(overlaps.index(max(overlaps)))
    expected = 200 * len(hit) / len(guesses + answers) if guesses + answers else 100
    scores = ag.segment_scores(predicted, truth, ignore={"-"})
    assert scores[f"F1@{percent}"] == pytest.approx(expected)


def test_edit_is_averaged_over_recordings_and_accuracy_is_pooled():
    scores = ag.segment_scores([["a"] * 9, ["b"]], [["a"] * 9, ["c"]])
    assert (scores["accuracy"], scores["edit"], scores["F1@50"]) == (90, 50, 50)


def test_a_spare_last_frame_of_a_long_recording_is_not_scored():
    truth = ["a"] * 600 + ["b"] * 600
    assert set(ag.segment_scores([*truth, "c"], truth).values()) == {100}


@pytest.mark.parametrize(
    ("predicted", "truth", "message"),
    [
        (["a"], ["a", "a"], "1 predicted frames and 2 true"),
        ({"x": ["a"]}, {"y": ["a"]}, "lack either"),
        ([], [], "no frames"),
        ("aab", "aab", "Expected a list"),
    ],
)
def test_recordings_must_match(predicted, truth, message):
    with pytest.raises(ag.InputError, match=message):
        ag.segment_scores(predicted, truth)


@pytest.mark.parametrize(("name", "edit", "f1"), [("edtcn", 59.8, 51.9), ("svm", 21.4, 14.5)])
def test_the_raw_detectors_score_as_published(data, name, edit, f1):
    videos = pd.read_csv(data / "sequences" / f"salads50_{name}_frames.csv").groupby("case")
    scores = ag.segment_scores(*(videos[c].agg(list).to_dict() for c in ("activity", "truth")))
    assert (scores["edit"], scores["F1@50"]) == pytest.approx((edit, f1), abs=0.06)
