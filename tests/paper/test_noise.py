"""The generators against the paper's grammars, and corruption against its stated rates."""

from collections import Counter
from itertools import chain

import numpy as np
import pytest
from nltk import edit_distance

from activitygrammar import InputError, corrupt
from activitygrammar.paper.noise import edit_once, short_meal, simple


def test_table_2_has_27_strings():
    assert len(set(simple(2000))) == 27


def test_table_6_has_three_patterns_and_noise_after_half_its_steps():
    meals = short_meal(3000)
    steps = [[s for s in meal if s not in ("counter", "table")] for meal in meals]
    shares = {pattern: n / 3000 for pattern, n in Counter(map(" ".join, steps)).items()}
    expected = {
        "door cupboard fridge chair fridge door": 0.25,
        "door cupboard fridge chair door": 0.25,
        "door cupboard fridge door": 0.5,
    }
    assert shares == pytest.approx(expected, abs=0.03)
    assert sum(map(len, meals)) / sum(map(len, steps)) == pytest.approx(1.5, abs=0.02)


def test_rates():
    clean = [["a"] * 10_000]
    seen = Counter(chain(*corrupt(clean, delete=0.1, substitute=0.3, symbols=["a", "b"])))
    assert (seen["a"], seen["b"]) == pytest.approx((6000, 3000), rel=0.05)
    (noisy,) = corrupt(clean, insert=0.3, symbols=["x"])
    assert noisy.count("a") == 10_000
    assert noisy.count("x") / len(noisy) == pytest.approx(0.3, abs=0.02)


def test_names_are_kept_and_the_seed_decides():
    cases = dict(enumerate(simple(20), start=5))
    assert corrupt(cases) == cases
    assert corrupt(cases, 0.2, seed=1) == corrupt(cases, 0.2, seed=1) != corrupt(cases, 0.2, seed=2)


def test_one_edit():
    random = np.random.default_rng(0)
    edited = [(case, edit_once(case, ["door", "x"], random)) for case in [(), *simple(100)]]
    assert all(edit_distance(before, after) == 1 for before, after in edited)
    assert {len(after) - len(before) for before, after in edited} == {-1, 0, 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"insert": 1}, "at most"),
        ({"delete": float("nan")}, "probability"),
        ({"delete": 0.6, "substitute": 0.6}, "more than 1"),
        ({"substitute": 1}, "no other symbol"),
        ({"insert": 0.1, "symbols": []}, "no symbol"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        corrupt([["a"]], **options)
