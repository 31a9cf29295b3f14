# ruff: noqa: F811 - fixtures are imported, and then named as arguments
from dataclasses import replace

import matplotlib.pyplot as plt
import pytest
from patchwork.fixtures import farms, model, new_farms  # noqa: F401

import activitygrammar as ag
from activitygrammar import patchwork
from activitygrammar.widgets.explorer import Relay


def test_controls_give_the_librarys_parses(model, new_farms):
    image = new_farms.images[0]
    bench = ag.explore_picture(model, image)
    assert bench.region.value in bench.parse.overruled
    bench.weight.value = 0
    assert bench.parse.labels == model.parse(image, context=False).labels
    bench.parsed.click(70.5 / 96, 5.5 / 96)
    region = bench.parse.region_map[70, 5]
    assert bench.region.value == region

    bench.player.sample.click()
    assert bench.player.replay.bits[-1] < bench.player.replay.bits[0]
    bench.pin.value, bench.weight.value = model.classes.index("lake"), 2
    assert bench.player.replay is None and bench.player.screen.layout.display == "none"
    assert bench.parse.labels == model.parse(image, weight=2, pins={region: "lake"}).labels
    bench.region.value = int(region == 0)
    assert bench.pin.value == -1 and bench.pins == {region: "lake"}
    bench.unpin.click()
    assert bench.parse.labels == model.parse(image, weight=2).labels


def test_teaching_by_clicks(new_farms, tmp_path):
    image = new_farms.images[0].repeat(2, axis=1)
    teacher = ag.teach_picture(image, ["<i>wet", "dry", "other"])
    assert "&lt;i&gt;wet" in teacher.status.value and teacher.save.disabled
    with pytest.raises(ag.InputError, match="at least one"):
        _ = teacher.model
    teacher.picture.click(10.5 / 96, 20.5 / 192)
    teacher.brush.value = "dry"
    teacher.labels.click(1, 1)
    points = {(10, 20): "<i>wet", (95, 191): "dry"}
    expected = patchwork.learn_from_points(image, points, ["<i>wet", "dry", "other"]).parse(image)
    assert (teacher.parse.label_map == expected.label_map).all()

    (tmp_path / "mine.agm").write_text("precious")
    for name in ("new.agm", "new.agm", "mine.agm", "no/such.agm"):
        teacher.file.value = str(tmp_path / name)
        teacher.save.click()
        assert teacher.status.value.startswith("Saved" if name == "new.agm" else "Not saved")
    assert (tmp_path / "mine.agm").read_text() == "precious"
    assert (ag.load(tmp_path / "new.agm").parse(image).label_map == expected.label_map).all()
    teacher.undo.click()
    assert not teacher.parse.label_map.any()


def test_class_names_stay_text(model, new_farms):
    names = tuple(f"_<i>$\\oops{i}$" for i in range(6))
    odd = replace(model, classes=names, rules=patchwork.PictureGrammar([], otherwise=0.05))
    bench = ag.explore_picture(odd, new_farms.images[0])
    assert "<i>" not in bench.detail.value and "&lt;i&gt;" in bench.detail.value
    patchwork.plot_objects(bench.parse).figure.canvas.draw()
    for plot in (patchwork.plot_overlay, patchwork.plot_graph):
        ax = plot(bench.parse)
        ax.figure.canvas.draw()
        assert len(ax.get_legend().get_texts()) == 6
    plt.close("all")
    with pytest.raises(ag.InputError, match="monte-carlo"):
        patchwork.plot_convergence(bench.parse)


def relay_of(widget):
    if isinstance(widget, Relay):
        return widget
    return next(filter(None, map(relay_of, getattr(widget, "children", ()))), None)


def test_choices_reach_python_by_the_same_road_as_clicks(model, new_farms, tmp_path):
    teacher = ag.teach_picture(new_farms.images[0], ["wet", "dry"])
    relay_of(teacher).receive(teacher.brush.model_id, 1, number=1)
    teacher.picture._handle_custom_msg({"down": 0.5, "across": 0.5}, [])
    assert teacher.clicks == [(48, 48, "dry")]
    relay_of(teacher).receive(teacher.file.model_id, str(tmp_path / "a.agm"), number=2)
    teacher.save.click()
    assert (tmp_path / "a.agm").exists()

    bench = ag.explore_picture(model, new_farms.images[0])
    region = bench.region.value
    relay_of(bench).receive(bench.pin.model_id, 2, number=1)
    bench.region.value = int(region == 0)
    assert bench.parse.pins == {region: model.classes[1]}
