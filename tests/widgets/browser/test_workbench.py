"""The workbench that `make lab` opens, clicked in Chromium. Run with `pytest -m browser`."""

import re
import shutil
from pathlib import Path

import pytest
from widgets.browser import lab

import activitygrammar as ag

pytestmark = pytest.mark.browser
WORKBENCH = Path(__file__).parents[3] / "nbs" / "tutorials" / "00_workbench.ipynb"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    with lab.chromium() as browser, lab.server(home) as address:
        shutil.copytree(WORKBENCH.parent, home / "notebooks" / "tutorials")
        yield lab.run_all(browser, address(f"tutorials/{WORKBENCH.name}"))


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect


def test_a_toggle_changes_the_scores_to_the_librarys(page, expect):
    cases, explorer = ag.datasets.c2(), page.locator(".ag-explorer")
    best = ag.learn(cases).informative

    def check(informative, method):
        table = ag.score_subsets(cases, method=method)
        (row,) = table[table["informative"] == informative].itertuples()
        expect(explorer.locator(".ag-total")).to_have_text(f"{row.total_bits:.2f}")
        expect(explorer.locator(".ag-grammar-bits")).to_have_text(f"{row.grammar_bits:.2f}")
        expect(explorer.locator(".ag-data-bits")).to_have_text(f"{row.data_bits:.2f}")
        above = row.total_bits - table["total_bits"].min()
        expect(explorer.locator(".ag-standing")).to_contain_text(f"{above:.2f} bits above")
        expect(explorer.locator(".ag-pending")).to_have_count(0)
        on = explorer.locator(".ag-symbols .mod-active").all_inner_texts()
        assert {text.strip() for text in on} == informative
        expect(explorer.locator(".ag-stale:visible")).to_have_count(0)

    check(best, "channel")
    expect(explorer.locator(".ag-grammar")).not_to_contain_text("table")
    explorer.get_by_role("button", name="table").click()
    check(best | {"table"}, "channel")
    expect(explorer.locator(".ag-grammar")).to_contain_text("table")
    explorer.get_by_role("button", name="The paper's", exact=True).click()
    check(best | {"table"}, "paper")
    explorer.get_by_role("button", name="Find best").click()
    check(ag.learn(cases, method="paper").informative, "paper")


def test_compressive_takes_a_step(page, expect):
    expect(page.locator(".ag-steps")).to_contain_text("Step 1 of 9")
    page.locator(".jp-OutputArea").get_by_role("button", name="Next").click()
    expect(page.locator(".ag-steps")).to_contain_text("Step 2 of 9")


def test_a_chart_cell_shows_its_derivations(page, expect):
    derivations = page.locator(".ag-derivations")
    expect(derivations).to_contain_text("door")
    page.locator(".ag-cell-1-3").click()
    expect(derivations).not_to_contain_text("door")
    expect(derivations).to_contain_text("printer")


def test_no_cell_fails(page, expect):
    # Until the last cell has run, the absence of an error says nothing.
    expect(page.locator(".jp-CodeCell .jp-InputPrompt").last).to_have_text(re.compile(r"\d"))
    expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)
    expect(page.locator(".jp-OutputArea-output", has_text="Traceback")).to_have_count(0)
    expect(page.locator(".jp-OutputArea-output > .jupyter-widgets")).to_have_count(4)


def test_the_still_pictures_load(page, expect):
    stills = page.locator(".jp-MarkdownOutput img")
    expect(stills).to_have_count(2)
    for still in stills.all():
        expect(still).not_to_have_js_property("naturalWidth", 0)
