import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activitygrammar import END, InputError
from activitygrammar.base.arrays import to_bits
from activitygrammar.language.noisy_channel import HiddenMarkov, trellis


def sweep(steps, evidence, total):
    model = HiddenMarkov(steps, evidence, np.indices(evidence.shape)[1])
    return model.sweep(range(len(evidence)), total)


def forward(steps, evidence):
    return sweep(steps, evidence, total=True)[1]


def viterbi(steps, evidence):
    return sweep(steps, evidence, total=False)


def probability(path, steps, evidence):
    end, memory = evidence.shape[1], steps.ndim - 1
    padded = (end,) * memory + tuple(path) + (end,)
    moves = math.prod(steps[padded[i : i + memory + 1]] for i in range(len(path) + 1))
    return moves * math.prod(evidence[i, state] for i, state in enumerate(path))


@settings(max_examples=300)
@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(0, 5), st.integers(1, 2))
def test_both_versions_agree_with_listing_every_path(seed, states, length, memory):
    random = np.random.default_rng(seed)
    steps, evidence = random.random((states + 1,) * (memory + 1)), random.random((length, states))
    steps[steps < 0.15] = evidence[evidence < 0.25] = 0
    every = [probability(p, steps, evidence) for p in product(range(states), repeat=length)]
    candidates = [dict(enumerate(row)) for row in to_bits(evidence)]

    def step(history, state):
        return to_bits(steps[tuple(states if s is END else s for s in (*history, state))])

    tables = to_bits(steps), to_bits(evidence)
    for bits in forward(*tables), trellis(candidates, step, memory)[2]:
        assert bits == pytest.approx(to_bits(sum(every)))
    for path, bits in viterbi(*tables), trellis(candidates, step, memory)[:2]:
        assert bits == pytest.approx(to_bits(max(every)))
        assert len(path) == (length if max(every) else 0)
        if max(every):
            assert probability(path, steps, evidence) == pytest.approx(max(every))


def test_long_sequences_do_not_underflow():
    steps, evidence = np.ones((3, 3)), np.full((50_000, 2), 3.0)
    assert viterbi(steps, evidence)[1] == 4 * 50_000 + 1
    assert forward(steps, evidence) == pytest.approx(3 * 50_000 + 1)


def test_a_huge_trellis_is_refused():
    with pytest.raises(InputError, match="trellis"):
        viterbi(np.zeros((101,) * 3), np.zeros((30_000, 100)))
