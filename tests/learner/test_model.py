import itertools
import math
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import joblib
import pytest
from hypothesis import given
from hypothesis import strategies as st

import activitygrammar as ag
from activitygrammar.paper.noise import short_meal
from activitygrammar.support.base.store import Stored, read_stored, write_stored

STEPS, NOISE = ["door", "cupboard", "fridge", "chair"], ["table", "counter"]
PATTERNS = [
    ("door", "cupboard", "fridge", *m, "door") for m in [(), ("chair",), ("chair", "fridge")]
]
SEQUENCES = st.lists(st.sampled_from([*STEPS, *NOISE, "oven"]), max_size=9)


@pytest.fixture(scope="module")
def meal():
    return ag.learn(short_meal(200, 0))


@pytest.fixture(scope="module")
def messy():
    return ag.learn(ag.corrupt(short_meal(80, 0), insert=0.03, delete=0.1, substitute=0.05))


@pytest.fixture(scope="module", params=["meal", "messy"])
def model(request):
    return request.getfixturevalue(request.param)


@given(SEQUENCES)
def test_bits_equal_the_inside_probability_and_the_chain_of_predictions(model, sequence):
    chain = 0
    for at, symbol in enumerate([*sequence, ag.END]):
        chances = model.predict_next(sequence[:at])
        assert sum(chances.values()) == pytest.approx(1)
        chain -= math.log2(chances.get(symbol, chances[ag.UNKNOWN]))
    assert model.bits(sequence) == pytest.approx(chain)
    assert model.bits(sequence) == pytest.approx(model.full_grammar.bits(sequence))


def test_samples_follow_the_probabilities(meal):
    for case, count in Counter(meal.sample(4000, seed=1)).most_common(5):
        expected = 4000 * 2 ** -meal.bits(case)
        assert abs(count - expected) < 4 * math.sqrt(expected)


def edit_distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j + 1] + 1, row[j] + 1, above[j] + (x != y)))
    return row[-1]


def repaired(explanation):
    events = [[symbol] for symbol in explanation.sequence] + [[]]
    for at in explanation.noise:
        events[at] = []
    for deviation in reversed(explanation.deviations):
        if deviation.kind == "missing":
            events[deviation.position].insert(0, deviation.symbol)
        else:
            assert explanation.sequence[deviation.position] == deviation.symbol
            events[deviation.position] = list(deviation.expected[: deviation.kind == "substituted"])
    return tuple(itertools.chain(*events))


@given(SEQUENCES)
def test_explain_gives_a_smallest_repair_over_the_original_positions(meal, sequence):
    explanation, steps = meal.explain(sequence), [s for s in sequence if s not in NOISE]
    assert len(explanation.deviations) == min(edit_distance(steps, p) for p in PATTERNS)
    assert repaired(explanation) in PATTERNS
    assert list(explanation.tree.leaves()) == sequence


@given(SEQUENCES)
def test_a_repair_is_grammatical_under_a_grammar_with_loops(messy, sequence):
    assert math.isfinite(messy.grammar.bits(repaired(messy.explain(sequence))))


def results(model):
    case = ["door", "table", "oven", "fridge", "door"]
    scores = model.bits(case), model.predict_next(case[:2]), model.evidence
    return *scores, model.explain(case), model.sample(5), model.grammar, str(model)


def test_the_order_of_cases_and_the_number_of_workers_change_nothing():
    cases = ag.corrupt(short_meal(80, 0), delete=0.1)
    with joblib.parallel_config(n_jobs=1):
        serial = ag.learn(cases[::-1])
    assert results(serial) == results(ag.learn(cases))


def test_the_hash_seed_changes_nothing():
    program = (
        "import activitygrammar as ag; from activitygrammar.paper.noise import short_meal;"
        "m = ag.learn(ag.corrupt(short_meal(80, 0), delete=0.1));"
        "print(m, m.full_grammar.to_text(), m.sample(5))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    }
    assert len(outputs) == 1


def test_a_saved_model_gives_identical_results(model, tmp_path):
    model.save(tmp_path / "model.agm")
    loaded = ag.load(tmp_path / "model.agm")
    assert results(loaded) == results(model)
    assert results(loaded.candidate(3)) == results(model.candidate(3))


@pytest.mark.parametrize("name", ["escape_rate", "escape_jumps", "escape_anywhere"])
@pytest.mark.parametrize("damage", [lambda array: array[:-1], lambda array: array + 1])
def test_arrays_that_do_not_fit_the_grammar_are_refused(meal, tmp_path, name, damage):
    meal.save(tmp_path / "model.agm")
    stored = read_stored(tmp_path / "model.agm")
    arrays = {**stored.arrays, name: damage(stored.arrays[name])}
    write_stored(tmp_path / "model.agm", Stored(stored.kind, stored.meta, arrays))
    with pytest.raises(ag.InputError, match="damaged"):
        ag.load(tmp_path / "model.agm")


def test_a_model_stored_in_format_1_opens_whole():
    model = ag.load(Path(__file__).parents[1] / "stored" / "v1" / "channel.agm")
    case = ["door", "table", "oven", "fridge", "chair", "door"]
    assert model.noise == set(NOISE) and len(model.grammar.rules) == 13
    assert model.bits(case) == pytest.approx(22.26946241049427)
    assert model.full_grammar.bits(case) == pytest.approx(22.26946241049427)
    assert model.predict_next(case[:2])["cupboard"] == pytest.approx(0.9341630773474731)
    assert model.explain(case).deviations == (
        ag.Deviation("substituted", 2, "oven", ("cupboard",)),
    )
    assert model.evidence["chair"] == pytest.approx(207.95975956596953)
    assert model.candidate(5).noise == {"counter"}
