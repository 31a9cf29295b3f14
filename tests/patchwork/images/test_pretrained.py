"""Tests marked `deep` need that extra, and facebook/dinov2-small downloaded: `pytest -m deep`."""

import json
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from skimage import data as photos

import activitygrammar as ag
from activitygrammar import patchwork
from activitygrammar.cli.main import program
from activitygrammar.patchwork.images import features as pretrained
from activitygrammar.patchwork.images.model import CANDIDATES


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


def test_without_the_extra_the_error_says_what_to_install(farms, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    pretrained._loaded.cache_clear()
    with pytest.raises(ag.InputError, match=r'pip install "\.\[deep\]"'):
        patchwork.learn(farms.images, farms.masks, farms.classes, features="dinov2")


class Noise:
    """A stand-in for a network, whose features say nothing."""

    name, revision, digest, width = "noise", "", "0", 200

    def grid(self, rgb, cells=None):
        return np.random.default_rng(int(rgb.sum())).normal(size=(24, 24, self.width))


def test_a_network_that_does_not_help_is_dropped(farms, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr("activitygrammar.patchwork.images.features.backbone", lambda *name: Noise())
        patch.delitem(CANDIDATES, "both, leaning on built-in")
        model = patchwork.learn(
            farms.images, farms.masks, farms.classes, [0, 1] * 3, features="noise"
        )
    assert (
        model.features == "built-in" and model.held_out["features (pretrained)"]["accuracy"] < 0.5
    )
    model.save(tmp_path / "m.agm")
    labels = ag.load(tmp_path / "m.agm").parse(farms.images[0]).label_map
    assert (labels == farms.masks[0]).mean() > 0.85


def tiny(kind):
    import transformers as t

    size = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = {
        "vit": lambda: t.ViTConfig(**size, intermediate_size=8),
        "registers": lambda: t.Dinov2WithRegistersConfig(**size),
        "resnet": lambda: t.ResNetConfig(hidden_sizes=[8, 8, 16], depths=[1, 1, 1]),
        "text": lambda: t.BertConfig(**size, intermediate_size=8, vocab_size=9),
    }[kind]()
    return t.AutoModel.from_config(config)


@pytest.mark.deep
@pytest.mark.parametrize("kind", ["vit", "registers", "resnet"])
def test_a_folder_is_remembered_and_checked(kind, farms, tmp_path):
    import torch

    image, threads = farms.images[0][:60], torch.get_num_threads()
    tiny(kind).save_pretrained(tmp_path / "net")
    with chdir(tmp_path):
        model = patchwork.learn_from_points(image, {(0, 0): "a", (59, 95): "b"}, features="net")
    assert pretrained.backbone(tmp_path / "net").grid(image / 255).shape == (24, 38, 16)
    model.save(tmp_path / "m.agm")
    expected = ag.load(tmp_path / "m.agm").parse(image).beliefs
    assert torch.get_num_threads() == threads

    moved = (tmp_path / "net").rename(tmp_path / "moved")
    with pytest.raises(ag.InputError, match="Cannot load the network"):
        ag.load(tmp_path / "m.agm").parse(image)
    assert (model.parse(image, features=moved).beliefs == expected).all()
    tiny(kind).save_pretrained(tmp_path / "net")
    with pytest.raises(ag.InputError, match="does not have the weights"):
        model.parse(image)


@pytest.mark.deep
def test_what_is_no_network_of_pictures_is_refused(tmp_path):
    tiny("text").save_pretrained(tmp_path / "text")
    with pytest.raises(ag.InputError, match="not a network that describes pictures"):
        pretrained.backbone(tmp_path / "text")
    for name in (tmp_path, "", "dino v2"):
        with pytest.raises(ag.InputError, match="Cannot load the network"):
            pretrained.backbone(name)


@pytest.mark.deep
def test_offline_the_error_names_the_missing_file_and_revision(monkeypatch, tmp_path):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    pretrained._loaded.cache_clear()
    with pytest.raises(ag.InputError, match=r"lacks its config.json in .* --revision ed25f3a"):
        pretrained.backbone("dinov2")
    with pytest.raises(ag.InputError, match="--revision " + "0" * 40):
        pretrained.backbone("dinov2", "0" * 40)


def collage(seed):
    """A cat and a cup, each in a tint of its own and on a side of its own."""
    rng, order = np.random.default_rng(seed), [seed % 2, 1 - seed % 2]
    parts = [photos.chelsea()[10:290:2, 80:360:2], photos.coffee()[20:300:2, 150:430:2]]
    tinted = [parts[i][:, :: rng.choice([-1, 1]), rng.permutation(3)] for i in order]
    return np.hstack(tinted), np.tile(np.repeat(order, 140), (140, 1)).astype(np.uint8)


@pytest.mark.deep
def test_dinov2_from_the_command_line(tmp_path):
    with chdir(tmp_path):
        for i in range(4):
            for part, array in zip(("images", "masks"), collage(i), strict=True):
                Path(part).mkdir(exist_ok=True)
                Image.fromarray(array).save(f"{part}/collage{i}.png")
        Path("classes.txt").write_text("cat\ncup")
        command = "learn-pictures images masks --classes classes.txt -o m.agm --features dinov2"
        said = json.loads(CliRunner().invoke(program, f"{command} --group collage --json").stdout)
        model = ag.load("m.agm")
    assert said["network"] == "facebook/dinov2-small" and said["features"] == "both"
    assert model.cutting.revision == pretrained.REVISIONS["facebook/dinov2-small"]
    images, masks = zip(collage(4), collage(5), strict=True)
    parses = model.parse_all(images)
    assert patchwork.score([parse.label_map for parse in parses], masks)["mean_iou"] > 0.9
    assert (model.parse(images[0].astype(np.uint16)).beliefs == parses[0].beliefs).all()


@pytest.mark.deep
def test_dinov2_on_a_drive_that_it_has_not_seen(data):
    def drive(name, step):
        files = sorted((data / "camvid" / "images").glob(f"{name}*"))[::step]
        masks = [np.asarray(Image.open(file.parents[1] / "masks" / file.name)) for file in files]
        return [*map(ag.read_image, files)], [np.where(m == 11, 255, m) for m in masks]

    classes = (data / "camvid" / "classes.txt").read_text().split()
    model = patchwork.learn(*drive("0016E5", 5), classes, features="dinov2")
    images, masks = drive("0006R0", 4)
    parses = model.parse_all(images)
    plain = patchwork.learn(*drive("0016E5", 5), classes).parse_all(images)
    deep, built_in = (patchwork.score([p.label_map for p in ps], masks) for ps in (parses, plain))
    assert deep["mean_iou"] > built_in["mean_iou"] + 0.1
    assert " above " in parses[0].describe(most=20)
