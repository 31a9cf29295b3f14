"""The predictor's parts against plain counts and brute force, and the whole against the truth."""

import itertools
import subprocess
import sys
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import activitygrammar as ag
from activitygrammar.learner.cues import DEPTH, Tally, discounted, pasts_of
from activitygrammar.learner.hidden_states import expected_counts
from activitygrammar.learner.logs import Log, stream_of
from activitygrammar.learner.predictor import FOLDS, fit_predictor, sample_of
from activitygrammar.model.corpus import Corpus

CASES = st.lists(st.lists(st.integers(1, 2), max_size=14).map(tuple), min_size=1, max_size=8)


def kneser_ney(cases, history, size):
    times, longer = Counter(), defaultdict(set)
    for case in cases:
        padded = (0, *case, 0)
        for at in range(1, len(padded)):
            for length in range(min(at, DEPTH) + 1):
                times[run := padded[at - length : at + 1]] += 1
                if length < min(at, DEPTH):
                    longer[run].add(padded[at - length - 1])
    chances = np.full(size, 1 / size)
    for depth in range(min(len(history), DEPTH) + 1):
        runs = [(*history[len(history) - depth :], y) for y in range(size)]
        counts = np.array([len(longer[run]) or times[run] for run in runs])
        kept = discounted(counts, depth) * [times[run] > (depth > 1) for run in runs]
        shares = kept / max(counts.sum(), 1)
        chances = shares + (1 - shares.sum()) * chances
    return chances


@given(CASES, CASES)
def test_the_tree_is_kneser_ney_on_the_cases_that_have_weight(cases, others):
    stream, lengths = stream_of(cases + others), [len(case) + 1 for case in cases + others]
    tally = Tally(pasts_of(stream), stream[1:], np.ones(len(stream) - 1), 4)
    tree = tally.contexts(np.repeat([1.0] * len(cases) + [0.0] * len(others), lengths))
    for case in (cases[0], others[0]):
        asked = stream_of([case])
        rows, own = tree.forecasts(pasts_of(asked), asked[1:], 3)
        for t, event in enumerate(asked[1:]):
            plain = kneser_ney(cases, (0, *case[:t]), 4)
            assert rows[-1, :, t] == pytest.approx([*plain[:2], plain[2:].sum()], abs=1e-6)
            assert own[t] == pytest.approx(plain[event])


@given(CASES)
def test_the_tree_holds_no_long_run_that_came_once(cases):
    stream = stream_of(cases)
    weights, text = np.ones(len(stream) - 1), stream.tolist()
    tree = Tally(pasts_of(stream), stream[1:], weights, 4).contexts(weights)
    waiting = [(0, [])]
    for node, context in waiting:
        children = range(*tree.first_child[node : node + 2])
        waiting += [(child, [tree.label[child], *context]) for child in children]
        for symbol in tree.symbol[slice(*tree.first_cell[node : node + 2])]:
            run = [*context, symbol]
            assert sum(text[i : i + len(run)] == run for i in range(len(text))) > (len(run) > 2)


def test_expected_counts_are_those_of_all_paths():
    rng, events = np.random.default_rng(0), np.array([1, 0, 1, 1, 0])
    moves = rng.dirichlet([5] * 6, 3).reshape(3, 2, 3).swapaxes(0, 1).astype("f4", order="C")
    counts = np.zeros(moves.shape)
    for path in itertools.product(range(3), repeat=len(events)):
        made = events, (0, *path[:-1]), path
        np.add.at(counts, made, moves[made].prod())
    found, _ = expected_counts(moves, events)
    assert found == pytest.approx(counts * len(events) / counts.sum(), abs=1e-5)


@pytest.mark.parametrize("pooled", [False, True])
def test_a_whole_sample_has_each_event_once_and_spreads_common_cases(pooled):
    log = Log.of(Corpus.of([list("ab")] * 80 + [list("abc")] * 3 + [list("c")]))
    at, fold, weight = sample_of(log, 10_000, pooled)
    assert np.bincount(at, weight).tolist() == np.repeat(log.counts, log.lengths).tolist()
    common = np.repeat(log.counts, log.lengths)[at] == 80
    assert np.bincount(fold[common], weight[common]).tolist() == [240 / FOLDS] * FOLDS


def test_a_random_automaton_is_predicted_almost_as_by_itself():
    rng, rules = np.random.default_rng(0), []
    for state in range(8):
        options = zip("abcd", rng.integers(8, size=4), 0.9 * rng.dirichlet([0.7] * 4), strict=True)
        rules += [f"S{state} -> '{s}' S{to} [{p:.6f}]" for s, to, p in options]
        rules.append(f"S{state} -> [0.1]")
    truth = ag.Grammar.from_text("\n".join(rules), normalise=True)
    predictor, fresh = fit_predictor(Log.of(Corpus.of(truth.sample(8000)))), truth.sample(500, 1)
    chances, _ = predictor.follow(predictor.start(), [s for c in fresh for s in (*c, ag.END)])
    assert -np.log2(chances).sum() < 1.01 * sum(map(truth.bits, fresh))


def test_symbols_beyond_the_commonest_share_a_class_and_sum_to_one():
    walks = (np.arange(130)[:, None] + np.arange(6)) % 130
    predictor = fit_predictor(Log.of(Corpus.of(walks.astype(str).tolist() * 2)))
    for first in map(int, predictor.alphabet[::43]):
        _, past = predictor.follow(predictor.start(), [str(first)])
        forecast, then = predictor.forecast(past), str((first + 1) % 130)
        assert sum(forecast.values()) == pytest.approx(1) and next(iter(forecast)) is ag.END
        assert max(forecast, key=forecast.get) == then
        assert predictor.follow(past, [then])[0][0] == pytest.approx(forecast[then], rel=1e-4)


def test_cases_scored_together_get_the_bits_that_each_gets_alone():
    cases = ag.corrupt(ag.datasets.visits(3000), insert=0.03, delete=0.03, substitute=0.03)
    model = ag.learn(ag.datasets.visits())
    together = model.bits_of(cases)
    assert sum(map(len, set(cases))) > 25_000
    assert together[::25] == pytest.approx([model.bits(case) for case in cases[::25]], abs=1e-3)


def test_a_few_cases_are_scored_without_numba_and_get_the_very_same_bits(tmp_path):
    model, cases = ag.learn(ag.datasets.visits()), ag.datasets.visits(10, seed=3)
    model.save(path := tmp_path / "visits.agm")
    program = (
        "import sys, activitygrammar as ag; "
        f"print(ag.load(sys.argv[1]).bits_of({cases}).tolist(), 'numba' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", program, path], text=True)
    assert said.strip() == f"{model.bits_of(cases).tolist()} False"
