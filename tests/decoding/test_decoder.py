"""The decoder: against brute force, on planted errors, and on bad input."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import groupby, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import activitygrammar as ag
from activitygrammar.base.store import read_stored, write_stored
from activitygrammar.decoding.prior import order_of
from activitygrammar.decoding.search import search
from activitygrammar.learner.logs import visits

STORED = Path(__file__).parents[1] / "stored" / "v1" / "decoder.agm"
PLANS = [["mug", "tap", "stove", "drink"], ["pan", "tap", "stove", "eat"]]


def filmed(steps, rng, frames=20):
    return [step for step in steps for _ in range(int(frames * rng.lognormal(0, 0.2)))]


def kitchen(frames=20):
    rng = np.random.default_rng(0)
    return [filmed(plan, rng, frames) for plan in PLANS * 20]


def sure_of(truth, decoder):
    return pd.DataFrame({x: [0.9 if x == y else 0.02 for y in truth] for x in decoder.labels})


@pytest.fixture(scope="module")
def decoder():
    return ag.learn_decoder(kitchen())


@pytest.mark.parametrize("seed", range(6))
def test_the_search_finds_the_cheapest_labelling(seed):
    rng = np.random.default_rng(seed)
    training = [rng.choice(list("abc"), 8).tolist() for _ in range(12)]
    small = ag.learn_decoder(training, noise=["c"] * (seed % 2), keep=["a", "b"])
    (go_on, stop), costs = small.durations.hazards(), rng.exponential(3, (6, 3))

    def bits(labelling):
        runs = [(label, len(list(run))) for label, run in groupby(labelling)]
        lasting = sum(go_on[label, 1:n].sum() + stop[label, n] for label, n in runs)
        seeing = costs[range(6), labelling].sum()
        return small.order.bits([label for label, _ in runs]) + lasting + seeing

    least = min(map(bits, product(range(3), repeat=6)))
    assert bits(search(costs, (go_on, stop), small.order)) == pytest.approx(least)


def test_hazards_are_the_t_distribution(decoder):
    durations = decoder.durations
    go_on, stop = durations.hazards(block=3)
    bell = stats.t(8, durations.centre[0], durations.spread[0])
    expected = bell.cdf(np.log(3 * 7.5)) - bell.cdf(np.log(3 * 6.5))
    assert 2 ** -(go_on[0, 1:7].sum() + stop[0, 7]) == pytest.approx(expected)


def test_the_tables_agree_with_the_model():
    cases = [ag.collapse(case) for case in visits(260, noise=0)]
    model = ag.learn(cases[:200])
    order, number = order_of(model), model.alphabet.index
    bits = [order.bits(list(map(number, case))) for case in cases[200:]]
    assert np.mean(bits) == pytest.approx(model.bits_of(cases[200:]).mean(), abs=0.5)


def test_noise_leaves_the_state_alone():
    model = ag.learn(ag.corrupt(PLANS * 50, insert=0.15, symbols=["phone"]), noise=["phone"])
    order, phone = order_of(model), model.alphabet.index("phone")
    assert order.follow[:, phone].tolist() == list(range(len(order.follow)))


@pytest.mark.parametrize("rate", [0.1, 1 / 3, 1, 4])
def test_flicker_is_removed_at_another_frame_rate(rate):
    decoder, rng = ag.learn_decoder(kitchen(200)), np.random.default_rng(1)
    truth = filmed(PLANS[0], rng, 200 * rate)
    seen = [str(rng.choice(decoder.labels)) if rng.random() < 0.15 else x for x in truth]
    assert 1 / 1.5 < decoder.rate_of(seen) / rate < 1.5
    assert decoder.decode(truth) == truth
    for stated in (None, rate):
        assert list(ag.collapse(decoder.decode(seen, rate=stated))) == PLANS[0]


def test_the_phases_of_a_long_routine_are_not_taken_for_its_steps():
    rng = np.random.default_rng(0)
    decoder = ag.learn_decoder([filmed("ab" * 8 + "cd" * 8, rng) for _ in range(10)])
    truth = filmed("ab" * 60 + "cd" * 60, rng)
    seen = [*truth[:8], "d", *truth[9:]]
    assert decoder.rate_of(seen) == 1
    assert decoder.decode(seen) == truth


@pytest.mark.parametrize("rate", [0, -1, np.nan, np.inf, "half"])
def test_a_bad_rate_is_refused(decoder, rate):
    with pytest.raises(ag.InputError, match="rate"):
        decoder.decode(["tap"], rate=rate)


@pytest.mark.parametrize("frames", [5, 20, 700])
def test_a_perfect_detector_is_left_alone_at_any_frame_rate(frames):
    decoder, truth = (
        ag.learn_decoder(kitchen(frames)),
        filmed(PLANS[1], np.random.default_rng(1), frames),
    )
    assert decoder.decode(truth) == decoder.decode(sure_of(truth, decoder)) == truth


def test_a_confident_flicker_is_removed(decoder):
    truth = filmed(PLANS[0], np.random.default_rng(1))
    seen = [*truth[:8], "eat", "eat", "pan", *truth[11:]]
    assert decoder.decode(seen) == decoder.decode(sure_of(seen, decoder)) == truth


def test_an_early_step_settles_a_doubtful_late_one(decoder):
    truth = filmed(PLANS[1], np.random.default_rng(1))
    table = sure_of(truth, decoder)
    table.loc[truth.index("eat") :, ["eat", "drink"]] = 0.37, 0.55
    assert decoder.decode(table) == truth


def test_a_step_is_not_done_twice_in_a_free_order():
    rng, things = np.random.default_rng(0), list("abcdefg")
    decoder = ag.learn_decoder([filmed(rng.permutation(things), rng) for _ in range(30)])
    truth = filmed(things, rng)
    table = sure_of(truth, decoder)
    table.loc[np.array(truth) == "f", ["a", "f"]] = 0.55, 0.35
    assert decoder.decode(table) == truth


def test_an_underrated_step_is_found_and_an_absent_one_is_not_invented():
    rng, things = np.random.default_rng(0), list("abcde")
    training = [filmed(rng.permutation(things), rng) for _ in range(30)]
    decoder, truth = ag.learn_decoder(training), filmed(things, rng)
    table = sure_of(truth, decoder)
    table.loc[np.array(truth) == "c", ["b", "c"]] = 0.7, 0.24
    assert list(ag.collapse(decoder.decode(table))) == things
    without = filmed("abde", rng)
    assert decoder.decode(sure_of(without, decoder)) == without


def test_a_sure_detector_can_leave_the_grammar_and_the_durations(decoder):
    for odd in (["mug"] * 20 + ["stove"] * 20 + ["drink"] * 20, ["tap"] * 3000):
        assert np.mean(np.array(decoder.decode(odd)) == odd) > 0.95


def test_only_names_and_proportions_matter(decoder):
    truth = filmed(PLANS[0], rng := np.random.default_rng(2))
    logits = 2 * sure_of(truth, decoder) + rng.normal(size=(len(truth), 6))
    expected = decoder.decode(logits, scores=True)
    assert ag.collapse(expected) == tuple(PLANS[0])
    assert decoder.decode(8 * logits.iloc[:, ::-1] - 3, scores=True) == expected
    assert decoder.decode(logits.assign(frame=range(len(truth))), scores=True) == expected
    for masked in (-np.inf, -1e9):
        found = decoder.decode(logits.assign(pan=masked), scores=True)
        assert ag.collapse(found) == tuple(PLANS[0])


def test_the_order_of_recordings_does_not_matter(decoder, tmp_path):
    decoder.save(tmp_path / "one.agm")
    ag.learn_decoder(kitchen()[::-1]).save(tmp_path / "other.agm")
    assert (tmp_path / "one.agm").read_bytes() == (tmp_path / "other.agm").read_bytes()


def test_tiny_and_blank_recordings(decoder):
    assert decoder.decode([]) == decoder.decode(sure_of([], decoder)) == []
    assert len(decoder.decode(["tap"])) == 1
    blank = pd.DataFrame(1 / 6, range(80), decoder.labels)
    assert list(ag.collapse(decoder.decode(blank))) in PLANS
    assert ag.learn_decoder([["a"] * 3]).decode(["a"] * 50) == ["a"] * 50


def test_more_labels_than_there_are_flags():
    truth = [f"step{n}" for n in range(70) for _ in range(4)]
    assert ag.learn_decoder([truth] * 3).decode(truth) == truth


def test_tuning_trusts_a_perfect_detector(decoder):
    odd = [["mug"] * 20 + ["eat"] * 6 + ["stove"] * 20 + ["pan"] * 5]
    assert decoder.decode(odd[0]) != odd[0]
    assert decoder.tuned(odd, odd).decode(odd[0]) == odd[0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table - 0.5, "scores=True"),
        (lambda table: table.assign(tap=np.nan), "Frame 0 has nan for 'tap'"),
        (lambda table: table.assign(tap="high"), "must hold numbers"),
        (lambda table: table.drop(columns="tap"), r"no column for \['tap'\]"),
        (lambda table: table.T, "no column for"),
        (lambda table: table.rename(columns={"tap": "pan"}), "two columns named 'pan'"),
        (lambda table: table.to_numpy(), "which label each column"),
        (lambda _: ["x", "y"], "knows none"),
        (lambda _: "tap", "single string"),
    ],
)
def test_bad_detections_are_refused(decoder, spoil, message):
    with pytest.raises(ag.InputError, match=message):
        decoder.decode(spoil(sure_of(["mug", "tap"], decoder)))


@pytest.mark.parametrize("frames", [[], [[]], ["a", "b"], [[1, 2]], pd.DataFrame({"a": ["b"]})])
def test_bad_training_labels_are_refused(frames):
    with pytest.raises(ag.InputError):
        ag.learn_decoder(frames)


@pytest.mark.parametrize("trust", [0, -1, np.nan, np.inf, "high"])
def test_bad_trust_is_refused(decoder, trust):
    with pytest.raises(ag.InputError, match="trust"):
        decoder.with_trust(trust)


def test_a_saved_decoder_is_the_same(decoder, tmp_path):
    decoder.with_trust(7).save(tmp_path / "decoder.agm")
    table = pd.DataFrame(np.random.default_rng(0).random((90, 6)), columns=decoder.labels)
    loaded = ag.load(tmp_path / "decoder.agm")
    assert loaded.decode(table) == decoder.with_trust(7).decode(table)
    assert str(loaded) == str(decoder.with_trust(7))


def test_the_first_format_still_decodes():
    truth = ["pan"] * 20 + ["tap"] * 18 + ["stove"] * 25 + ["eat"] * 20
    assert ag.load(STORED).decode([*truth[:30], "mug", *truth[31:]]) == truth


def test_the_first_format_takes_a_rate_and_can_be_saved_again(tmp_path, caplog):
    ag.load(STORED).save(tmp_path / "again.agm")
    old, truth = ag.load(tmp_path / "again.agm"), [step for step in PLANS[1] for _ in range(4)]
    assert old.decode(truth, rate=0.2) == truth
    assert not caplog.text
    old.decode(truth)
    assert "State the rate" in caplog.text


@pytest.mark.parametrize("name", ["follow", "chances", "bigram", "factors", "spread", "presence"])
@pytest.mark.parametrize("damage", [lambda a: a[1:], lambda a: -a, lambda a: a.astype("f4")])
def test_damaged_tables_never_reach_the_kernel(name, damage, tmp_path):
    stored = read_stored(STORED)
    arrays = {**stored.arrays, name: damage(stored.arrays[name])}
    write_stored(tmp_path / "bad.agm", replace(stored, arrays=arrays))
    with pytest.raises(ag.InputError, match="damaged"):
        ag.load(tmp_path / "bad.agm")


def test_stored_decoders_give_what_they_gave():
    folder = STORED.parents[1]
    recorded = json.loads((Path(__file__).parent / "stored_decodings.json").read_text())
    for file, cases in recorded.items():
        decoder = ag.load(folder / file if "/" in file else Path(__file__).parent / file)
        for seen, decoded in cases:
            frames = [decoder.labels[int(digit)] for digit in seen]
            assert decoder.decode(frames) == [decoder.labels[int(digit)] for digit in decoded]


def test_decoding_does_not_wait_for_the_learner():
    script = (
        f"import sys, activitygrammar as ag; ag.load({str(STORED)!r}).decode(['pan'] * 20);"
        "print({'activitygrammar.learner.model', 'scipy.optimize'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
