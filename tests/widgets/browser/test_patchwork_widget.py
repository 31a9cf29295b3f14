"""The patchwork widget, worked in Chromium. Run with `pytest -m browser`."""

import re
from pathlib import Path

import nbformat
import pytest
from widgets.browser import lab

import activitygrammar as ag

pytestmark = pytest.mark.browser
STORED = Path(__file__).parents[2] / "stored" / "v1" / "picture.agm"


def test_weight_pin_and_sampler(tmp_path):
    from playwright.sync_api import expect

    model, picture = ag.load(STORED), STORED.with_suffix(".png")
    parse = model.parse(ag.read_image(picture))
    cell = nbformat.v4.new_code_cell(
        "import activitygrammar as ag\n"
        f"ag.explore_picture(ag.load({str(STORED)!r}), ag.read_image({str(picture)!r}))"
    )
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    with lab.chromium() as browser, lab.server(tmp_path) as address:
        notebook = nbformat.v4.new_notebook(cells=[cell], metadata=kernel)
        nbformat.write(notebook, tmp_path / "notebooks" / "picture.ipynb")
        page = lab.run_all(browser, address("picture.ipynb"), height=1000)
        summary = page.locator(".patchwork-summary")
        expect(summary).to_contain_text(f"; {len(parse.overruled)} of {len(parse.labels)} regions")

        page.locator(".patchwork-pin select").select_option("town")
        expect(page.locator(".patchwork-detail")).to_contain_text("Parsed as town (100%): pinned")

        page.get_by_role("button", name="Run the sampler").click()
        expect(page.locator(".patchwork-sweep .widget-readout")).to_have_text("40")
        expect(page.locator(".patchwork-film")).to_be_visible()
        page.screenshot(path=tmp_path / "widget.png")

        page.locator(".patchwork-weight .widget-readout").fill("0")
        page.keyboard.press("Enter")
        expect(summary).to_contain_text(re.compile("; 0 of .* 1 pinned"))
        expect(page.locator(".patchwork-film")).to_be_hidden()
