"""The promises about real logs, on their fixed splits."""

import gzip
import json
import math
import statistics

import numpy as np
import pandas as pd
import pytest

import activitygrammar as ag
from activitygrammar.paper.noise import edit_once


def accepts(model, case):
    return math.isfinite(model.grammar.bits([s for s in case if s not in model.noise]))


@pytest.fixture(scope="module")
def results(data):
    rows = {}
    for name, best in pd.read_csv(data / "heldout_bits.csv", index_col=0)["best_kn"].items():
        table = pd.read_csv(data / "sequences" / f"{name}.csv", dtype=str, keep_default_na=False)
        train, test = (
            table[table["split"] == part].groupby("case")["activity"].agg(tuple).tolist()
            for part in ("train", "test")
        )
        model, rng = ag.learn(train), np.random.default_rng(0)
        some = (test * 40)[:150]
        rows[name] = {
            "spare": 3 * len(model.alphabet) + 10 - model.grammar.size,
            "lines": len(str(model.grammar).splitlines()),
            "ratio": model.bits_of(test).sum() / sum(len(case) + 1 for case in test) / best,
            "accepted": np.mean([accepts(model, case) for case in test]),
            "rejected": np.mean(
                [not accepts(model, edit_once(c, model.alphabet, rng)) for c in some]
            ),
            "noise": len(model.noise),
        }
    return pd.DataFrame(rows).T


def test_the_grammars_are_short_and_tell_cases_from_edits(results):
    assert results["spare"].min() >= 0 and results["lines"].max() <= 60
    assert results["accepted"].mean() >= 0.84
    assert results[["accepted", "rejected"]].mean().mean() >= 0.81
    assert results["noise"].sum() == 0


def test_prediction_beats_kneser_ney(results):
    assert statistics.geometric_mean(results["ratio"]) <= 0.95
    assert results["ratio"].max() <= 1.03 and results["ratio"]["salads50"] <= 0.82


def test_parallel_steps_of_a_contest_log_are_steps_and_its_verdicts_right(data):
    log = json.loads(gzip.decompress((data / "contest" / "2019_1.json.gz").read_bytes()))
    model = ag.learn(log["train"])
    assert model.noise == set()
    assert np.mean([accepts(model, t["case"]) == t["allowed"] for t in log["test"]]) >= 0.95


def test_a32_is_accepted(data):
    cases = list(ag.read_sequences(data / "originals" / "xes" / "a32.xes.gz").values())
    model = ag.learn(cases[:800])
    assert model.grammar.size <= 50
    assert np.mean([accepts(model, case) for case in cases[800:]]) >= 0.98
