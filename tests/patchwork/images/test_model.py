import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import activitygrammar as ag
from activitygrammar import patchwork
from activitygrammar.base.store import read_stored, write_stored
from activitygrammar.patchwork.images.optical import (
    Boosted,
    Examples,
    Perceptron,
    boost,
    tree_arrays,
)

STORED = Path(__file__).parents[2] / "stored" / "v1" / "picture.agm"


def mean_iou(model, land, context=True):
    maps = [parse.label_map for parse in model.parse_all(land.images, context=context)]
    return patchwork.score(maps, land.masks)["mean_iou"]


def test_context_helps_on_new_pictures():
    known, new = patchwork.landscapes(9), patchwork.landscapes(4, seed=1)
    model = patchwork.learn(known.images, known.masks, known.classes, [0, 1, 2] * 3)
    assert not model.cutting.upright
    assert mean_iou(model, new) > mean_iou(model, new, context=False) > 0.7


@pytest.mark.parametrize("classes", [2, 4])
def test_our_trees_are_scikit_learns(classes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 5))
    y = (x[:, 0] > 0) + (classes > 2) * 2 * (x[:, 1] * x[:, 2] > 0)
    x = x.astype(np.float32)
    trees = boost(x, np.eye(classes)[y], np.ones(len(x)), seed=0)
    linear = {"slopes": np.zeros((5, classes)), "intercepts": np.zeros(classes)}
    ours = Boosted(np.array([[0], [1]]), np.ones(classes, bool), **tree_arrays(trees), **linear)
    assert ours.tree_scores(x) == pytest.approx(sum(tree.predict(x) for tree in trees))
    assert (ours.evidence(x).argmax(axis=1) == y).mean() > 0.95


def test_the_perceptron_learns_what_no_line_divides():
    x = np.random.default_rng(0).normal(size=(30_000, 3)).astype(np.float32)
    y = 2 * (x[:, 0] * x[:, 1] > 0)
    examples = Examples.of(x, np.eye(3, dtype=int)[y])
    first, second = (Perceptron.fit(examples, 0, slice(2), whiten) for whiten in (True, False))
    assert (first.evidence(x).argmax(axis=1) == y).mean() > 0.9
    assert not first.evidence(x)[:, 1].any()
    assert first.narrowed(2).evidence(x[:, :2]) == pytest.approx(first.evidence(x), abs=1e-4)
    product = np.sqrt(first.evidence(x) * second.evidence(x))
    expected = product / product.sum(axis=1, keepdims=True)
    assert first.averaged(second).evidence(x) == pytest.approx(expected, abs=1e-4)


def test_mean_field_and_the_other_parsers_share_one_score(model, new_farms):
    field = model.see(new_farms.images[0]).parse().field
    puzzle, labels = field.puzzle(model.classes), field.evidence.argmax(axis=1)
    for region in (0, 17):
        trials = np.tile(labels, (6, 1))
        trials[:, region] = range(6)
        bits = np.array([puzzle.bits(trial) for trial in trials])
        odds = 2 ** (bits.min() - bits)
        assert field.update(np.eye(6)[labels])[region] == pytest.approx(odds / odds.sum())


def test_the_second_look_takes_over_as_the_weight_of_context_rises(model, new_farms):
    sight = replace(model.see(new_farms.images[0]), context=replace(model.context, trust=1.0))
    first, half, second, more = (sight.parse(weight).field.evidence for weight in (0, 0.5, 1, 2))
    assert (first == sight.evidence).all() and (second == more).all()
    assert abs(first - second).max() > 0.1 and half == pytest.approx(np.sqrt(first * second))


def test_the_second_look_keeps_zeros_and_classes_that_it_never_saw(farms):
    def hints(mask):
        return 0.7 * np.eye(7)[mask] + 0.05 * (np.arange(7) != (mask[..., None] + 1) % 6)

    given = [hints(mask) for mask in farms.masks]
    model = patchwork.learn(farms.images, farms.masks, [*farms.classes, "new"], probabilities=given)
    assert not model.context.second.seen[6]
    for label in (2, 6):
        parse = model.parse(farms.images[0], probabilities=hints(np.full((1, 1), label)))
        assert (parse.labelling == label).mean() > 0.9
        assert not parse.field.evidence[:, (label + 1) % 6].any()


def test_the_order_of_the_pictures_does_not_matter(model, farms, tmp_path):
    again = patchwork.learn(farms.images[::-1], farms.masks[::-1], farms.classes, ["b", "a"] * 3)
    model.save(tmp_path / "a.agm")
    again.save(tmp_path / "b.agm")
    assert (tmp_path / "a.agm").read_bytes() == (tmp_path / "b.agm").read_bytes()


def test_a_batch_is_the_same_as_one_by_one(model, new_farms):
    for image, parse in zip(new_farms.images, model.parse_all(new_farms.images), strict=True):
        assert (parse.beliefs == model.parse(image).beliefs).all()


def test_every_kind_of_array_gives_the_same_labels(model, new_farms):
    image = new_farms.images[0]
    expected = model.parse(image).label_map
    rgba = np.dstack([image, np.full(image.shape[:2], 255, np.uint8)])
    for other in (
        rgba,
        image.astype(np.uint16) * 257,
        image / 255,
        Image.fromarray(image),
        image.tolist(),
    ):
        assert (model.parse(other).label_map == expected).all()
    grey = image[..., 1]
    assert (model.parse(grey).label_map == model.parse(np.dstack([grey] * 3)).label_map).all()


DEPTHS = {
    "8 bits in 16": lambda image: image.astype(np.uint16),
    "10 bits": lambda image: (image * (1023 / 255)).round().astype(np.uint16),
    "12 bits": lambda image: (image * (4095 / 255)).round().astype(np.uint16),
    "12 bits, shifted": lambda image: image.astype(np.uint16) << 4,
    "16 bits, shifted": lambda image: image.astype(np.uint16) << 8,
    "16 bits, big-endian": lambda image: (image.astype(np.uint16) * 257).astype(">u2"),
    "single precision": lambda image: image.astype(np.float32) / 255,
}


@pytest.mark.parametrize("depth", DEPTHS)
def test_any_bit_depth_gives_the_same_labels(depth, model, farms, new_farms):
    image, deepen = new_farms.images[0], DEPTHS[depth]
    small = replace(model, cutting=replace(model.cutting, pixels=80 * 80))
    assert (small.parse(deepen(image)).beliefs == small.parse(image).beliefs).all()
    again = patchwork.learn([*map(deepen, farms.images)], farms.masks, farms.classes, [0, 1] * 3)
    for other in (image, deepen(image), image.astype(np.uint16)):
        assert (again.parse(other).beliefs == model.parse(image).beliefs).all()


def test_dark_pictures_stay_dark(model, farms):
    dark = farms.images[0] // 8
    assert (model.see(dark.astype(np.uint16) * 257).patches.image == dark).all()
    wide = [image.astype(np.uint16) * 257 + 1 for image in (dark, farms.images[1])]
    taught = patchwork.learn(wide, farms.masks[:2], farms.classes)
    assert (taught.see(wide[0]).patches.image == dark).all()


def test_the_first_format_reads_8_bits_in_16_and_saves_again(tmp_path):
    old, image = ag.load(STORED), ag.read_image(STORED.with_suffix(".png"))
    old.save(tmp_path / "m.agm")
    for parse in (old.parse(image.astype(np.uint16)), ag.load(tmp_path / "m.agm").parse(image)):
        assert (parse.beliefs == old.parse(image).beliefs).all()
    assert parse.relations()["probability"].isna().all() and "Unlikely" not in parse.describe()


@pytest.mark.parametrize(
    "member",
    [
        *("optical.inner", "optical.outer", "optical.offsets", "optical.seen", "census.counts"),
        *("second.inner", "second.outer", "second.seen"),
    ],
)
def test_a_damaged_model_of_today_is_refused(member, model, tmp_path):
    model.save(path := tmp_path / "m.agm")
    stored = read_stored(path)
    write_stored(path, replace(stored, arrays={**stored.arrays, member: stored.arrays[member][:2]}))
    with pytest.raises(ag.InputError, match="damaged"):
        ag.load(path)


@pytest.mark.parametrize("method", ["mean-field", "exact", "monte-carlo", "network"])
@pytest.mark.parametrize("shape", [(1, 1, 3), (40, 30, 3)])
def test_a_picture_of_one_region(model, shape, method):
    parse = model.parse(np.full(shape, (60, 105, 150), np.uint8), method=method)
    assert parse.label_map.shape == shape[:2]
    assert (parse.label_map == parse.field.evidence.argmax()).all()
    assert parse.regions["external"].tolist() == [(patchwork.BORDER,)]
    assert len(parse.objects().regions) == 1
    assert parse.relations().empty and parse.describe().startswith("The picture is 100% ")


def test_a_large_picture_is_labelled_at_its_own_size(model, new_farms):
    small = replace(model, cutting=replace(model.cutting, pixels=96 * 96))
    parse = small.parse(new_farms.images[0].repeat(5, 0).repeat(5, 1))
    assert (parse.label_map == new_farms.masks[0].repeat(5, 0).repeat(5, 1)).mean() > 0.8
    assert (parse.regions["pixels"] == np.bincount(parse.region_map.ravel())).all()


def test_the_table_explains_what_was_overruled(model, new_farms):
    table = model.parse(new_farms.images[0], pins={3: "lake"}).regions
    assert tuple(table.loc[3, ["label", "reason"]]) == ("lake", "pinned")
    table = table.drop(3)
    changed = table["label"] != table["optical_label"]
    assert changed.any() and (changed == (table["reason"] != "")).all()
    for row in table[changed].itertuples():
        if row.influence in ("rules", "around"):
            assert set(row.overruled_by) == {*row.internal, *row.external} - {patchwork.BORDER}


def test_height_is_used_when_it_matters():
    rng = np.random.default_rng(0)
    masks = [
        np.digitize(np.indices((64, 64))[0], rng.integers([14, 42], [22, 50])) for _ in range(8)
    ]
    # Sky and sea look exactly alike.
    images = [np.array([0.7, 0.3, 0.7])[mask] + rng.normal(0, 0.03, mask.shape) for mask in masks]
    model = patchwork.learn(images[:6], masks[:6], ["sky", "land", "sea"], [0, 1] * 3)
    assert model.cutting.upright
    assert all((model.parse(images[i]).label_map == masks[i]).mean() > 0.9 for i in (6, 7))


def test_own_features_and_probabilities(farms, new_farms, tmp_path):
    def hints(land):
        return [0.05 + 0.7 * np.eye(6)[mask[1::2, 1::2]] for mask in land.masks]

    blank = [np.random.default_rng(i).random((96, 96)) for i in range(6)]  # Looks say nothing.
    for kind in ("features", "probabilities"):
        patchwork.learn(blank, farms.masks, farms.classes, [0] * 6, **{kind: hints(farms)}).save(
            tmp_path / "m.agm"
        )
        model = ag.load(tmp_path / "m.agm")
        parse = model.parse(blank[0], **{kind: hints(new_farms)[0]})
        ceiling = parse.sight.patches.tally(new_farms.masks[0], 6).max(axis=1).sum()
        assert (parse.label_map == new_farms.masks[0]).sum() > 0.85 * ceiling
        with pytest.raises(ag.InputError, match=kind):
            model.parse(blank[0])
    with pytest.raises(ag.InputError, match=r"region 0 .* sums to 3"):
        model.parse(blank[0], probabilities=np.full((4, 4, 6), 0.5))


@pytest.mark.parametrize("optical", ["prototypes", "boosted"])
def test_other_optical_models_learn_and_save(optical, farms, new_farms, tmp_path):
    model = patchwork.learn(farms.images, farms.masks, farms.classes, [0, 1] * 3, optical=optical)
    model.save(tmp_path / "m.agm")
    assert mean_iou(ag.load(tmp_path / "m.agm"), new_farms) == mean_iou(model, new_farms) > 0.5


def test_labels_that_are_lost_in_scaling_down_are_named(farms):
    mask = np.full((96, 96), 255)
    mask[0, 0] = 0
    with pytest.raises(ag.InputError, match="raise pixels="):
        patchwork.learn(farms.images[:1], [mask], ["a"], pixels=24 * 24)
    with pytest.raises(ag.InputError, match="2 images but 1 groups"):
        patchwork.learn(farms.images[:2], farms.masks[:2], farms.classes, [0])


def test_one_class_and_unlabelled_pictures(farms):
    masks = [np.where(farms.masks[0] == 2, 1, 255), np.full((96, 96), 255)]
    model = patchwork.learn(farms.images[:2], masks, ["never", "field"])
    assert (model.parse(farms.images[2]).label_map == 1).all()
    assert "no training region was never" in repr(model)


@pytest.mark.parametrize(
    ("image", "mask", "message"),
    [
        (np.zeros((8, 8)), np.zeros((8, 9)), "Mask 0 is 9 × 8"),
        (np.zeros((8, 8)), np.full((8, 8), 7), "Mask 0 has the unknown class 7"),
        (np.zeros((8, 8)), np.full((8, 8), 0.5), "unknown class 0.5"),
        (np.zeros((8, 8)), np.full((8, 8), 255), "nothing to learn"),
        (np.full((8, 8), 200.0), np.zeros((8, 8)), "Image 0 has float64 values"),
        (np.full((8, 8), np.nan), np.zeros((8, 8)), "Image 0"),
        (np.zeros((3, 8, 8)), np.zeros((8, 8)), "Image 0 has shape"),
        ("photo.png", np.zeros((8, 8)), "read_image"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), np.zeros((8, 8)), "limit"),
    ],
)
def test_bad_input_is_named(image, mask, message):
    with pytest.raises(ag.InputError, match=message):
        patchwork.learn([image], [mask], ["a", "b"])


@pytest.mark.parametrize(
    ("member", "damage"),
    [
        ("optical.children", lambda a: a[::-1]),
        ("optical.tested", lambda a: a + 1000),
        ("optical.value", lambda a: a * np.nan),
        ("optical.slopes", lambda a: a[:, :2]),
        ("context.affinity", lambda a: a[:3]),
        ("context.cuts", lambda a: np.r_[a, a + 1000]),
        ("context.prior", lambda a: a[:2]),
    ],
)
def test_a_damaged_model_is_refused(member, damage, tmp_path):
    stored = read_stored(STORED)
    write_stored(
        tmp_path / "m.agm",
        replace(stored, arrays={**stored.arrays, member: damage(stored.arrays[member])}),
    )
    with pytest.raises(ag.InputError, match="damaged"):
        ag.load(tmp_path / "m.agm")


def test_the_first_format_gives_its_results_without_scikit_learn():
    script = f"""
import sys
sys.modules["sklearn"] = None
import activitygrammar as ag
parse = ag.load({str(STORED)!r}).parse(ag.read_image({str(STORED.with_suffix(".png"))!r}))
print(parse.label_map.tolist())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    expected = np.asarray(Image.open(STORED.with_suffix(".labels.png")))
    # Rounding differs between processors, and can move a basin from one region to the next.
    assert (np.array(json.loads(done.stdout)) == expected).mean() > 0.99


def test_a_batch_on_a_cluster_is_the_same(model, new_farms):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster, cluster.get_client():
        parses = model.parse_all(new_farms.images)
    for image, parse in zip(new_farms.images, parses, strict=True):
        assert (parse.beliefs == model.parse(image).beliefs).all()
        assert parse.sight.context is not model.context  # It was made in another process.


@pytest.mark.parametrize("name", ["picture-format2.agm", "picture.agm"])
def test_stored_models_give_the_labels_that_they_gave(name, tmp_path):
    path, image = (
        STORED.parents[1] / "v3" / name,
        ag.read_image(STORED.with_suffix(".png")),
    )
    parse = ag.load(path).parse(image)
    expected = np.asarray(Image.open(path.with_suffix(".labels.png")))
    assert (
        (parse.label_map == expected).mean()
        > 0.99
        > (parse.without("context").label_map == expected).mean()
    )
    assert parse.relations()["probability"].between(0, 1).all()
    ag.load(path).save(tmp_path / "m.agm")
    assert (ag.load(tmp_path / "m.agm").parse(image).beliefs == parse.beliefs).all()


@pytest.mark.parametrize("size", [32, 64, 128])
def test_one_small_picture_gives_its_mask_back(size):
    one = patchwork.landscapes(1, seed=3, size=size)
    parse = patchwork.learn(one.images, one.masks, one.classes).parse(one.images[0])
    assert (parse.label_map == one.masks[0]).mean() > 0.96


def test_context_that_misleads_on_held_out_groups_gets_no_weight(farms, monkeypatch):
    where = "activitygrammar.patchwork.images.model.second_look"
    monkeypatch.setattr(where, lambda view, second, looks: looks[::-1] ** 8)
    model = patchwork.learn(farms.images, farms.masks, farms.classes, [0, 1] * 3)
    assert model.context.weight == 0
    assert model.held_out["with context"] == model.held_out["looks alone"]
