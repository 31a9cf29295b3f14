"""Take the explorer's still pictures again: `python tests/widgets/browser/stills.py`."""

import tempfile
from pathlib import Path

import lab
from playwright.sync_api import expect

NBS = Path(__file__).parents[3] / "nbs"
STILLS = {  # the arguments of `explore`, and the symbol to click
    NBS / "tutorials/explorer.png": ("ag.datasets.c2()", "table"),
    NBS / "paper/description_length.png": ("ag.datasets.s2(), method='paper'", "computer"),
    NBS / "learner/finding_noise.png": ("ag.datasets.visits()", "desk"),
}


def take(stills):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        with lab.chromium() as browser, lab.server(home) as address:
            cells = [f"ag.explore({arguments})" for arguments, _ in stills.values()]
            lab.write_notebook(home, "stills.ipynb", "import activitygrammar as ag", *cells)
            page = lab.run_all(browser, address("stills.ipynb"), width=1150, height=2600)
            expect(page.locator(".ag-explorer")).to_have_count(len(stills))
            for number, (path, (_, symbol)) in enumerate(stills.items()):
                explorer = page.locator(".ag-explorer").nth(number)
                if symbol:
                    explorer.get_by_role("button", name=symbol).click()
                    expect(explorer.locator(".ag-standing")).not_to_contain_text("(0.00")
                expect(explorer.locator(".ag-pending, .ag-stale:visible")).to_have_count(0)
                page.mouse.move(0, 0)
                explorer.screenshot(path=path)


if __name__ == "__main__":
    take(STILLS)
