"""XES, plain text, JSON, frame-wise labels and the limits."""

import gzip

import pytest

import activitygrammar as ag
from activitygrammar.base.errors import Limit
from activitygrammar.base.store import open_bytes
from activitygrammar.files.frames import read_mapping

XES = """<?xml version="1.0" encoding="UTF-8"?>
<log xmlns="http://www.xes-standard.org/">
<global scope="event"><string key="concept:name" value="UNKNOWN"/></global>
<trace><string key="concept:name" value="NA"/>
  <event><string key="concept:name" value="&lt;b&gt;"/><string key="org:resource" value="r2"/>
    <date key="time:timestamp" value="2024-03-01T08:30:00Z"/>
    <list key="parts"><string key="concept:name" value="nested"/></list></event>
  <event><string key="concept:name" value="007"/><string key="org:resource" value="r1"/>
    <date key="time:timestamp" value="2024-03-01T09:00:00+01:00"/></event>
</trace>
<trace><string key="concept:name" value="empty"/></trace>
<trace>
  <event><string key="concept:name" value="é"/><string key="org:resource" value="r1"/>
    <date key="time:timestamp" value="2024-03-01T09:00:00Z"/></event>
  <string key="concept:name" value="NA"/>
</trace>
</log>
"""


def test_xes(read):
    expected = {"NA": ("007", "<b>"), "empty": (), "NA (2)": ("é",)}
    assert read(XES, "log.xes") == expected
    assert read(gzip.compress(XES.encode()), "log.XES.gz") == expected
    assert read(XES.replace("UTF-8", "UTF-16").encode("utf-16"), "log.xes") == expected
    assert read(XES, "log.xes", activity="org:resource")["NA"] == ("r1", "r2")
    with pytest.raises(ag.InputError, match=r"no column 'role'.*org:resource"):
        read(XES, "log.xes", activity="role")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (XES[:-20], "line 15.*truncated"),
        (XES.replace('<string key="concept:name" value="007"/>', ""), "line 8.*empty"),
        (XES.replace("<log", '<!DOCTYPE log [<!ENTITY e "text">]><log'), "entities"),
        ("<log>" + "<list>" * 200, "nesting"),
        ("<html/>", "<log>"),
        ("<log><trace/></log>", "no events"),
        ("<log><trace><event/></trace></log>", "concept:name"),
    ],
)
def test_bad_xes(read, text, message):
    with pytest.raises(ag.InputError, match=message):
        read(text, "log.xes")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a b\n\n \nNA  007 \na\n", [["a", "b"], ["NA", "007"], ["a"]]),
        ("* S -> <b> #\n", [["*", "S", "->", "<b>", "#"]]),
        ("1 2 3\n1 2 4\n", [["1", "2", "3"], ["1", "2", "4"]]),
        ("start action end\nstart end\n", [["start", "action", "end"], ["start", "end"]]),
        ('ER in, "Lab, fast"\nER in,,\n', [["ER in", "Lab, fast"], ["ER in"]]),
        ("ER in\tLab\nER in\n", [["ER in", "Lab"], ["ER in"]]),
        ("a b c\n" * 30 + "a c\n" * 30, [list("abc")] * 30 + [list("ac")] * 30),
        ("door\ndoor\n", [["door"], ["door"]]),
        ("abcab\nabab\nacb\n", [list("abcab"), list("abab"), list("acb")]),
        ("YabbaYabYabbY", [list("abba"), list("ab"), list("abb")]),
        ("take\n" * 9 + "pour\n" * 9 + "take\n", [["take", "pour", "take"]]),
        ("### Frame level recognition: ###\na a b a", [["a", "b", "a"]]),
        ("10 19 cut it \r\n0 9 G1 \r\n20 29 cut it\r\n", [["G1", "cut it", "cut it"]]),
        ('[["a", 1.0, 7], []]', [["a", "1.0", "7"], []]),
    ],
)
def test_text_files(read, text, expected):
    assert list(map(list, read(text, "sequences.txt").values())) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("door\ndesk\nprinter\n", "format="),
        ("a,b\na,,b\n", "line 2.*empty"),
        ("0 9 a\n10 19 b\n20 2", "line 3"),
        ("who,what\n1,a\n1,b\n2,a\n", "'who', 'what'"),
        ("case activity\n1 a\n1 b\n", "CSV"),
        (" ".join(map(str, range(10_001))), "limit is 10,000"),
    ],
)
def test_text_that_is_not_guessed_at(read, text, message):
    with pytest.raises(ag.InputError, match=message):
        read(text, "sequences.txt")


def test_options_overrule_the_content(read):
    assert read("do\nre\n", "a.txt", format="characters") == {"1": ("d", "o"), "2": ("r", "e")}
    assert read("do\ndo\n", "a.txt", format="frames", collapse=False) == {"a": ("do", "do")}
    assert read("a,b\nb\n", "a.csv", format="lines") == {"1": ("a", "b"), "2": ("b",)}
    assert read("YabbaYabYabb", "a", marker="") == {"1": tuple("YabbaYabYabb")}
    with pytest.raises(ag.InputError, match="do not apply"):
        read("a b\n", "a.txt", gap="1h")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": ["x"],\n"b": ["y"', "line 2.*truncated"),
        ('{"a": ["x"], "a": ["y"]}', "twice"),
        ('[["x", null]]', "None"),
        ('[["x", ""]]', "not a symbol"),
        ('["a b", "a c"]', "not a list"),
        ("[" * 100_000, "nested"),
        ("[[], []]", "no events"),
        ("3", "list"),
    ],
    ids=range(8),
)
def test_bad_json(read, text, message):
    with pytest.raises(ag.InputError, match=message):
        read(text, "cases.json")


def test_a_folder_of_frames(tmp_path):
    folder = tmp_path / "groundTruth"
    folder.mkdir()
    recordings = {"day.1": ("cut it", "cut it", "NA"), "day.2": ("0", "0", "1", "0")}
    ag.write_frames(folder / "day.1.txt", recordings["day.1"])
    ag.write_frames(folder / "day.2", recordings["day.2"], prediction=True)
    (folder / ".DS_Store").write_bytes(b"\0")
    (folder / "README.md").write_text("About these")
    (tmp_path / "test.bundle").write_text("day.2.txt\n")
    assert ag.read_recordings(folder) == ag.read_sequences(folder, collapse=False) == recordings
    assert ag.read_sequences(tmp_path) == {"day.1": ("cut it", "NA"), "day.2": ("0", "1", "0")}
    assert list(ag.read_recordings(folder, split=tmp_path / "test.bundle")) == ["day.2"]
    (folder / "day.3.txt").touch()
    with pytest.raises(ag.InputError, match=r"day\.3\.txt"):
        ag.read_sequences(folder)


@pytest.mark.parametrize(("label", "prediction"), [("a b", True), ("a\nb", False), ("", False)])
def test_labels_that_a_file_cannot_hold(tmp_path, label, prediction):
    with pytest.raises(ag.InputError, match="read back"):
        ag.write_frames(tmp_path / "out", [label], prediction)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", ["0 a\n0 b\n", "0 a\n2 b\n", "a\n", ""])
def test_bad_mappings(tmp_path, text):
    (tmp_path / "mapping.txt").write_text(text)
    with pytest.raises(ag.InputError, match="number"):
        read_mapping(tmp_path / "mapping.txt")


def test_what_is_not_a_file(tmp_path):
    for path in (tmp_path / "missing.csv", tmp_path, tmp_path / ("x" * 300), [["a"]], None):
        with pytest.raises(ag.InputError):
            ag.read_sequences(path)


def test_the_size_limit_counts_unpacked_bytes(tmp_path):
    path, limit = tmp_path / "big.gz", Limit(1000, "bytes", "Take a sample.")
    path.write_bytes(gzip.compress(b"a" * 1000))
    with open_bytes(path, limit) as stream:
        assert stream.read() == b"a" * 1000
    path.write_bytes(gzip.compress(b"a" * 100_000))
    with pytest.raises(ag.InputError, match=r"unpacked.*Take a sample"), open_bytes(path, limit):
        pass


def test_the_length_limit(read):
    with pytest.raises(ag.InputError, match="Cut it"):
        read("ab" * 1_000_001, "song")
