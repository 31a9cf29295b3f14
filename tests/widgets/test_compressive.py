"""The COMPRESSIVE widget, driven through its controls."""

from activitygrammar.paper.compressive import compressive
from activitygrammar.paper.noise import paper_corpus
from activitygrammar.widgets.compressive import EVERY, Replay, watch_compressive


def test_stepping_through_table_3():
    controls, view = watch_compressive(paper_corpus("s2"), noise=["desk", "shelf"]).children
    back, forward, slider = controls.children
    assert back.disabled
    for gain in [56, 43, 25, 24, 16, 6, 4, 3, 2]:
        assert f"= <b>{gain}</b>" in view.value
        forward.click()
    assert "Finished" in view.value and forward.disabled
    back.click()
    assert "Step 9 of 9" in view.value
    slider.value = 0
    assert "Step 1 of 9" in view.value


def test_a_long_replay_ends_where_compressive_does():
    replay = Replay(paper_corpus("c2"))
    start = replay.state(0)
    assert len(replay.steps) > EVERY
    assert replay.state(len(replay.steps)) == compressive(start.strings, start.first)


def test_symbols_stay_text_even_with_nothing_to_compress():
    _, view = watch_compressive([["<i>"], []]).children
    assert "&lt;i&gt;" in view.value and "Finished" in view.value
