# ruff: noqa: F811 - fixtures are imported, and then named as arguments
from dataclasses import replace

import matplotlib.pyplot as plt
import pytest
from patchwork.fixtures import farms, model, new_farms  # noqa: F401

import activitygrammar as ag
from activitygrammar import patchwork


def test_controls_give_the_librarys_parses(model, new_farms):
    image = new_farms.images[0]
    bench = ag.explore_picture(model, image)
    bench.weight.value = 0
    assert bench.parse.labels == model.parse(image, context=False).labels
    bench.across.value = 5
    region = bench.parse.region_map[bench.down.value, 5]
    assert bench.region.value == region

    bench.sample.click()
    assert bench.replay.bits[-1] < bench.replay.bits[0]
    bench.pin.value, bench.weight.value = model.classes.index("lake"), 2
    assert bench.replay is None and bench.film.layout.display == "none"
    assert bench.parse.labels == model.parse(image, weight=2, pins={region: "lake"}).labels
    bench.region.value = int(region == 0)
    assert bench.pin.value == -1 and bench.pins == {region: "lake"}
    bench.unpin.click()
    assert bench.parse.labels == model.parse(image, weight=2).labels


def test_class_names_stay_text(model, new_farms):
    odd = replace(model, classes=tuple(f"_<i>$\\oops{i}$" for i in range(6)))
    bench = ag.explore_picture(odd, new_farms.images[0])
    assert "<i>" not in bench.detail.value and "&lt;i&gt;" in bench.detail.value
    for plot in (patchwork.plot_overlay, patchwork.plot_graph):
        ax = plot(bench.parse)
        ax.figure.canvas.draw()
        assert len(ax.get_legend().get_texts()) == 6
    plt.close("all")
    with pytest.raises(ag.InputError, match="monte-carlo"):
        patchwork.plot_convergence(bench.parse)
