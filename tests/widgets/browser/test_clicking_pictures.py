"""Clicks on a picture, in Chromium. Run with `pytest -m browser`."""

import nbformat
import pytest
from widgets.browser import lab

import activitygrammar as ag

pytestmark = pytest.mark.browser
CELLS = [
    "import activitygrammar as ag\n"
    "land = ag.patchwork.landscapes(1, seed=1)\n"
    "image = land.images[0][:96]\n"
    "teacher = ag.teach_picture(image, land.classes)\n"
    "import time\n"
    "teacher.brush.observe(lambda _: time.sleep(1.5), 'value')\n"  # The kernel is kept busy.
    "teacher",
    "model = ag.patchwork.learn_from_points(image, {(20, 20): 'a', (70, 100): 'b'})\n"
    "ag.explore_picture(model, image)",
]


def test_teach_save_and_pick(tmp_path):
    from playwright.sync_api import expect

    land = ag.patchwork.landscapes(1, seed=1)
    image, truth = land.images[0][:96], land.masks[0]
    points = {p: land.classes[truth[p]] for p in [(12, 14), (80, 60), (40, 115), (50, 40)]}
    expected = ag.patchwork.learn_from_points(image, points, land.classes).parse(image)

    def click(picture, row, column):
        expect(picture).to_have_js_property("naturalWidth", 384)
        box = picture.bounding_box()
        x, y = (column + 0.5) / 128 * box["width"], (row + 0.5) / 96 * box["height"]
        picture.click(position={"x": x, "y": y})

    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    with lab.chromium() as browser, lab.server(tmp_path) as address:
        cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=kernel)
        nbformat.write(notebook, tmp_path / "notebooks" / "clicks.ipynb")
        page = lab.run_all(browser, address("clicks.ipynb"))
        expect(page.locator(".patchwork-detail")).to_contain_text("Region")

        status = page.locator(".teaching-status")
        for point, label in points.items():
            page.locator(".teaching-brush").get_by_role("button", name=label).click()
            click(page.locator(".teaching-picture img"), *point)
        expect(status).to_contain_text(f"Regions labelled: {len(points)}.")
        page.screenshot(path=tmp_path / "teaching.png")
        page.locator(".teaching-brush").get_by_role("button", name="lake").click()
        page.locator(".teaching-file input").fill("")
        page.locator(".teaching-file input").press_sequentially("mine.agm")
        page.get_by_role("button", name="Save", exact=True).click()
        expect(status).to_contain_text("Saved")
        saved = ag.load(tmp_path / "notebooks" / "mine.agm")
        assert (saved.parse(image).label_map == expected.label_map).all()

        for point in points:
            click(page.locator(".patchwork-picture img"), *point)
            region = expected.region_map[point]
            expect(page.locator(".patchwork-detail")).to_contain_text(f"Region {region} looks")


PINNING = """import time
import activitygrammar as ag
image = ag.patchwork.landscapes(1, seed=1).images[0]
model = ag.patchwork.learn_from_points(image, {(20, 20): 'a', (110, 100): 'b'})
bench = ag.explore_picture(model, image)
bench.region.value = int(bench.parse.region_map[0, 0])
bench.pin.observe(lambda _: time.sleep(2), 'value')  # The kernel is kept busy.
bench"""


def test_a_click_does_not_overtake_the_pin_menu(tmp_path):
    from playwright.sync_api import expect

    with lab.chromium() as browser, lab.server(tmp_path) as address:
        lab.write_notebook(tmp_path, "pins.ipynb", PINNING)
        page = lab.run_all(browser, address("pins.ipynb"))
        menu, picture = (
            page.locator(".patchwork-pin select"),
            page.locator(".patchwork-picture img"),
        )
        expect(picture).to_have_js_property("naturalWidth", 384)
        expect(page.locator(".ag-stale")).to_be_attached()
        region = page.locator(".patchwork-region select")
        first = region.input_value()
        menu.select_option(label="a")
        menu.select_option(label="b")
        box = picture.bounding_box()
        picture.click(position={"x": box["width"] - 5, "y": box["height"] - 5})
        expect(region).not_to_have_value(first)
        page.wait_for_timeout(5000)  # a choice that was held back would come now
        expect(page.locator(".patchwork-summary")).to_contain_text(" 1 pinned")
        expect(menu).to_have_value("(not pinned)")
        region.select_option(value=first)
        expect(menu).to_have_value("b")
