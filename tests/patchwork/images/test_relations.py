from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

from activitygrammar import patchwork
from activitygrammar.patchwork.images.features import Cutting
from activitygrammar.patchwork.images.graph import Census, Layout, phrases, tree_of_objects
from activitygrammar.patchwork.images.regions import boundaries


def layout(mask, upright=False, classes="abc", smallest=0):
    """The layout of a picture in which each pixel is a region."""
    mask = np.array(mask)
    regions = np.arange(mask.size).reshape(mask.shape)
    patches = SimpleNamespace(
        regions=regions,
        boundaries=boundaries(regions),
        area=np.ones(mask.size),
        cutting=Cutting(upright=upright),
    )
    return Layout(patches, mask.ravel(), classes, smallest)


def patches_of(mask):
    """The pixels of each connected patch of one label."""
    for label in np.unique(mask):
        parts, count = ndimage.label(mask == label)
        yield from ((label, parts == i + 1) for i in range(count))


@given(
    arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=7), elements=st.integers(0, 2)),
    st.sampled_from([0, 0.1, 1]),
)
def test_objects_are_the_patches_that_are_large_enough(mask, smallest):
    patches, objects = [own for _, own in patches_of(mask)], layout(mask, smallest=smallest).map
    least = min(smallest * mask.size, max(map(np.sum, patches)))
    found = {(objects == i).tobytes() for i in range(objects.max() + 1)}
    assert found == {own.tobytes() for own in patches if own.sum() >= least}


@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=7), elements=st.integers(0, 2)))
def test_objects_that_touch_have_one_relation_and_inside_means_in_a_hole(mask):
    found = layout(mask)
    objects = found.map
    touching, inside = [], set()
    for j in range(objects.max() + 1):
        beside = ndimage.binary_dilation(objects == j) & (objects != j)
        touching += [(i, j) for i in set(objects[beside]) if i < j]
        inside |= {(i, j) for i in objects[beside & ndimage.binary_fill_holes(objects == j)]}
    assert sorted(tuple(sorted((r.subject, r.object))) for r in found.relations) == sorted(touching)
    assert {(r.subject, r.object) for r in found.relations if r.relation == "inside"} == inside


STREET = [[0] * 7, [0, 1, 0, 1, 0, 0, 0], [0] * 7, [2] * 7]


def test_words():
    for upright, word in ((True, "below"), (False, "beside")):
        found = layout(STREET, upright, ["sky", "owl", "road"])
        said = phrases(found.relations, found.names)
        assert said == [f"road {word} sky", "owl inside sky (2 times)"]
    found = layout(STREET[::-1], upright=True)
    assert found.relations[0].relation == "above"


def test_what_unlabelled_pixels_join_to_the_border_is_not_inside():
    assert layout([[0] * 4, [0, 1, 255, 255], [0] * 4]).relations[0].relation == "beside"


def test_the_tree_hangs_objects_under_what_holds_or_carries_them():
    rows = ["0000000", "0001110", "0001210", "0001110", *["3333333"] * 3]
    mask, classes = [[*map(int, row)] for row in rows], ["sky", "car", "driver", "road"]
    upright, aerial = (tree_of_objects(layout(mask, up, classes)) for up in (True, False))
    assert str(upright) == "(picture (road (car 'driver')) 'sky')"
    assert str(aerial) == "(picture 'road' 'sky' (car 'driver'))"


@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=7), elements=st.integers(0, 2)))
def test_the_tree_has_every_object_once(mask):
    tree = tree_of_objects(layout(mask, upright=True))
    names = [*tree.leaves(), *(each.label.name for each in tree.subtrees())]
    assert sorted(names) == [*sorted("abc"[i] for i, _ in patches_of(mask)), "picture"]


def test_probabilities_are_shares_of_training_objects():
    usual, upside_down = layout(STREET, True), layout(STREET[::-1], True)
    rules = Census.of([usual] * 19, 3, upright=True)
    assert rules.probability(usual.relations[0], usual.labels) == pytest.approx(19.1 / 19.2)
    assert rules.probability(upside_down.relations[0], upside_down.labels) == pytest.approx(
        0.1 / 19.2
    )


def test_a_lake_in_a_town_is_unlikely_on_a_farm():
    farms = patchwork.landscapes(14, type="farmland", size=96)
    resort = patchwork.landscapes(1, seed=2, type="resort", size=96)
    sure = [np.eye(6)[mask] for mask in (*farms.masks, *resort.masks)]
    model = patchwork.learn(farms.images, farms.masks, farms.classes, probabilities=sure[:-1])
    assert "Unlikely" not in model.parse(farms.images[0], probabilities=sure[0]).describe()
    parse = model.parse(resort.images[0], probabilities=sure[-1])
    assert "lake inside town" in parse.describe().partition("Unlikely")[2]
    for row in parse.relations().itertuples():
        labels = parse.label_map[parse.object_map() == row.subject_number]
        assert set(labels) == {model.classes.index(row.subject)}
