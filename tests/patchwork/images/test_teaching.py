import numpy as np
import pytest
from scipy.special import softmax
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

import activitygrammar as ag
from activitygrammar import patchwork
from activitygrammar.patchwork.images.model import Pupil, spread


def test_spreading_is_gaussian_process_regression():
    points, labels = np.random.default_rng(0).normal(size=(30, 4)), {0: 0, 1: 2, 2: 0, 3: 1}
    peer = GaussianProcessRegressor(Matern(nu=0.5), alpha=0.05, optimizer=None)
    scores = peer.fit(points[:4], np.eye(3)[[*labels.values()]]).predict(points[4:])
    assert spread(points, labels, 3)[4:] == pytest.approx(softmax(10 * scores, axis=1), abs=1e-6)


def test_clicks_teach_this_picture_and_others(new_farms):
    truth, rng = new_farms.masks[0], np.random.default_rng(0)
    pupil, pins, said = Pupil(new_farms.images[0], new_farms.classes), {}, truth + 1
    for _ in range(20):
        point = tuple(rng.choice(np.argwhere(said != truth)))
        pins[pupil.region_at(*point)] = new_farms.classes[truth[point]]
        model, parse = pupil.taught(pins)
        said = parse.label_map
    assert (said == truth).mean() > 0.75
    assert (model.parse(new_farms.images[0]).label_map == said).mean() > 0.97
    assert (model.parse(new_farms.images[1]).label_map == new_farms.masks[1]).mean() > 0.6


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ({}, "at least one point"),
        ({3: "a"}, "at least one point"),
        ({(8, 0): "a"}, "Row 8, column 0 is not a pixel"),
        ({(-1, 0): "a"}, "not a pixel"),
        ({(0.5, 0): "a"}, "not a pixel"),
        ({(0, 0): "c"}, "'c' is not one of the classes"),
        ({(0, 0): "a", (1, 1): "b"}, "lies in one region"),
    ],
)
def test_bad_points_are_named(points, message):
    with pytest.raises(ag.InputError, match=message):
        patchwork.learn_from_points(np.zeros((8, 8)), points, ["a", "b"])
