"""The tables that are saved in the reference pages are those that the code gives today."""

import json
from pathlib import Path

import pytest

REFERENCE = Path(__file__).parents[2] / "nbs" / "reference"


@pytest.mark.parametrize("name", ["01_api", "02_command_line", "04_limits"])
def test_saved_tables_are_current(name, monkeypatch):
    monkeypatch.syspath_prepend(REFERENCE)
    cells = json.loads((REFERENCE / f"{name}.ipynb").read_text(encoding="utf-8"))["cells"]
    advice = f"Run: nbdev-test --save nbs/reference/{name}.ipynb"
    scope, compared = {}, 0
    for cell in cells:
        source = "".join(cell["source"])
        if cell.get("outputs"):
            saved = "".join(cell["outputs"][0]["data"]["text/markdown"])
            assert eval(source, scope).data == saved, advice
            compared += 1
        elif cell["cell_type"] == "code":
            exec(source, scope)
    assert compared, advice
