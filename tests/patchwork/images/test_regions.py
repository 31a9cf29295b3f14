import tracemalloc
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage, sparse
from skimage.measure import label

from activitygrammar import patchwork
from activitygrammar.patchwork import BORDER
from activitygrammar.patchwork.images import regions as filters
from activitygrammar.patchwork.images.features import Cutting, cut
from activitygrammar.patchwork.images.pixels import as_image, nearest, working_copy
from activitygrammar.patchwork.images.regions import boundaries, joined, proposals

masks = arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=8), elements=st.integers(0, 2))


def objects_of(mask):
    return label(mask + 1, connectivity=1) - 1


@given(masks)
def test_internal_neighbours_are_those_in_holes(mask):
    regions = objects_of(mask)
    padded = np.pad(regions, 1, constant_values=-1)
    for i, region in patchwork.labelled_scene(mask, list("abc")).regions.items():
        own = padded == i
        beside = ndimage.binary_dilation(own) & ~own
        holes = ndimage.binary_fill_holes(own)
        assert set(region.internal) == set(padded[beside & holes])
        assert {-1 if n is BORDER else n for n in region.external} == set(padded[beside & ~holes])
        assert len(list(groupby(region.external))) == len(region.external)


def test_rings_run_clockwise_and_unlabelled_pixels_occlude():
    scene = patchwork.labelled_scene([[9, 1, 9], [4, 0, 2], [9, 255, 9]], list("0123456789"))
    label_of = {
        name: scene.labels[row.argmax()]
        for name, row in zip(scene.regions, scene.evidence, strict=True)
    }
    centre = next(name for name in scene.regions if label_of[name] == "0")
    assert [label_of.get(n, n) for n in scene.regions[centre].external] == ["1", "2", BORDER, "4"]


def test_nested_regions():
    mask = np.pad(np.pad(np.pad([[0]], 1, constant_values=1), 1), 1, constant_values=1)
    scene = patchwork.labelled_scene(mask, ["a", "b"])
    assert [scene.contents(i) for i in range(4)] == [{1, 2, 3}, {2, 3}, {3}, set()]


@given(masks)
def test_boundaries_count_cracks(mask):
    regions = objects_of(mask)
    shared = boundaries(regions)
    for i, j, length, rise in zip(
        shared.own, shared.other, shared.length, shared.rise, strict=True
    ):
        own, other = regions == i, np.pad(regions == j, 1)
        sides = [other[:-2, 1:-1], other[2:, 1:-1], other[1:-1, :-2], other[1:-1, 2:]]
        above, below, left, right = ((own & side).sum() for side in sides)
        assert length == above + below + left + right
        assert rise == pytest.approx((above - below) / length)


def test_ward_cost_is_the_added_squared_error():
    a, b = np.array([1.0, 2, 6]), np.array([4.0, 9])
    added = 5 * np.r_[a, b].var() - 3 * a.var() - 2 * b.var()
    sizes, means = np.array([3.0, 2, 1, 1]), np.array([[a.mean(), b.mean(), 50, 50]])
    proposed, cost = proposals(sizes, means, np.arange(3), np.arange(1, 4))
    assert proposed.tolist() == [0, 2] and cost == pytest.approx([added, 0])


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 1), (2, 3), (41, 67)])
def test_regions_are_connected_and_features_finite(shape):
    noise = np.random.default_rng(0).random((*shape, 3))
    patches = cut(noise, Cutting(20, upright=True))
    assert label(patches.regions + 1, connectivity=1).max() == patches.regions.max() + 1 <= 20
    assert np.isfinite(patches.table).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (3, 2), (31, 40)])
def test_the_filters_are_scipys(shape):
    plane = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    for ours, theirs in [
        (filters.blur(plane, 2.5), ndimage.gaussian_filter(plane, 2.5)),
        (filters.steepness(plane, 0.8), ndimage.gaussian_gradient_magnitude(plane, 0.8)),
        (filters.slopes(plane)[0], ndimage.correlate1d(plane, [-0.5, 0, 0.5], 0)),
        (filters.extreme(plane, 11, np.maximum), ndimage.maximum_filter(plane, 11)),
    ]:
        assert ours == pytest.approx(theirs, abs=1e-6)


@given(masks, array_shapes(min_dims=2, max_dims=2, max_side=8))
def test_region_means_are_means(mask, coarse):
    regions = objects_of(mask)
    plane = np.random.default_rng(0).random(coarse)
    expected = ndimage.mean(nearest(plane, regions.shape), regions, range(regions.max() + 1))
    assert filters.RegionMeans(regions)(plane) == pytest.approx(expected, abs=1e-6)


@given(arrays(np.int32, st.tuples(st.just(2), st.integers(0, 20)), elements=st.integers(0, 14)))
def test_joined_groups_are_connected_components(pairs):
    graph = sparse.coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (15, 15))
    assert (joined(15, *pairs) == sparse.csgraph.connected_components(graph, False)[1]).all()


def test_flat_colours_are_not_mixed():
    truth = patchwork.landscapes(1).masks[0]
    patches = cut(np.eye(3)[truth % 3] * (0.5 + truth[..., None] / 10), Cutting())
    assert patches.tally(truth, 6).max(axis=1).sum() > 0.98 * truth.size


def test_a_large_image_is_never_held_as_fractions():
    image = np.zeros((4000, 5000, 3), np.uint8)
    image[2000:] = 255
    tracemalloc.start()
    small = working_copy(as_image(image))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < image.nbytes / 2
    assert small[..., 0].size <= 640 * 640 and small.mean() == pytest.approx(0.5, abs=0.01)
