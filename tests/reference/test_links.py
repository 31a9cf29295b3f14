"""Every relative link in the book leads to a file, and to a heading if it names one."""

import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

BOOK = Path(__file__).parents[2] / "nbs"
NOTEBOOKS = sorted(path for path in BOOK.rglob("*.ipynb") if path.parent.name[0] != ".")


def markdown(notebook):
    "The prose of `notebook` and its Markdown outputs, without fenced code."
    parts = []
    for cell in json.loads(notebook.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "markdown":
            parts.append(cell["source"])
        parts += [out.get("data", {}).get("text/markdown", "") for out in cell.get("outputs", [])]
    return re.sub(r"```.*?```", "", "\n\n".join(map("".join, parts)), flags=re.DOTALL)


def anchors(notebook):
    "The identifiers that the site gives to the headings of `notebook`."
    headings = re.findall(r"^#+ (.*)", markdown(notebook), flags=re.MULTILINE)
    return {"-".join(re.sub(r"[^\w\s.-]", "", text).lower().split()) for text in headings}


def broken_links(notebook):
    prose = re.sub(r"`[^`]*`", "", markdown(notebook))
    for link in re.findall(r"""(?:\]\(|\b(?:src|href)=["'])([^\s)"']+)""", prose):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = notebook.parent / unquote(url.path) if url.path else notebook
        wants_heading = url.fragment and target.suffix == ".ipynb"
        if not target.is_file() or (wants_heading and url.fragment.lower() not in anchors(target)):
            yield link


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.relative_to(BOOK).as_posix())
def test_links_lead_somewhere(notebook):
    assert list(broken_links(notebook)) == []


def test_a_broken_link_is_noticed(tmp_path):
    text = (
        "# It's here\n[a](page.ipynb#its-here) [b](gone.ipynb) ![c](gone.png) [d](#gone) `[e](f)`"
    )
    page = tmp_path / "page.ipynb"
    page.write_text(json.dumps({"cells": [{"cell_type": "markdown", "source": [text]}]}))
    assert list(broken_links(page)) == ["gone.ipynb", "gone.png", "#gone"]
