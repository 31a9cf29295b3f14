"""The remembered states of a trial, against cases and near misses judged one by one."""

from collections import Counter

import numpy as np
import pytest

from activitygrammar.learner.blocks import PARALLEL, SEQUENCE, join, optional, step
from activitygrammar.learner.logs import Log
from activitygrammar.learner.trials import NEAR_MISSES, Trial, near_misses


@pytest.mark.parametrize("symbols", [4, 16, 70])  # few states; too many to keep; two words each
def test_shares_are_those_of_the_plain_rule(symbols):
    rng = np.random.default_rng(symbols)
    drawn = (rng.permutation(symbols)[: rng.integers(symbols)] + 1 for _ in range(300))
    weights = Counter((*case.tolist(), 1) for case in drawn)
    log = Log(tuple(map(str, range(symbols))), weights)
    free = join(PARALLEL, [optional(step(s)) for s in range(2, symbols + 1)])

    def fits(case):
        return case[-1:] == (1,) and len(set(case)) == len(case)

    rng, expected = np.random.default_rng(0), []
    for case, weight in zip(weights, log.counts / 300, strict=True):
        edits = near_misses(case, symbols, int(weight * NEAR_MISSES) + 2, rng)
        passed = [fits(case[:start] + new + case[end:]) for start, end, new in edits]
        expected.append([weight, weight * np.mean(passed)] if fits(case) else [0, 0])
    verdict = Trial(log).verdict(join(SEQUENCE, [free, step(1)]))
    assert 0 < verdict.accepted < 1
    np.testing.assert_allclose(verdict.shares, expected)
