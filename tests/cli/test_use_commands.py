"""The commands that explain, check, predict, classify and decode."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import activitygrammar as ag
from activitygrammar.cli.main import program

VISIT = ["door"] * 10 + ["computer"] * 30 + ["printer"] * 10
FLICKER = [*VISIT[:20], "printer", *VISIT[21:]]


def run(line, status=0, typed=None):
    result = CliRunner().invoke(program, line, input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def data_of(line):
    return json.loads(run(f"{line} --json"))


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("log.csv").write_text(
        "case,activity,why\n=1,door,in\n=1,printer,in\nb,door,up\nb,computer,up\nb,printer,up\n"
    )
    model = ag.learn(ag.datasets.s2())
    model.save("model.agm")
    return model


@pytest.fixture
def videos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("set/groundTruth").mkdir(parents=True)
    Path("seen").mkdir()
    for name in "abc":
        ag.write_frames(f"set/groundTruth/{name}.txt", VISIT)
    table = pd.get_dummies(FLICKER, dtype=float)
    ag.write_frames("seen/a", FLICKER, prediction=True)
    table.to_csv("seen/b.csv", index=False)
    np.save("seen/c.npy", table.to_numpy().T)
    Path("mapping.txt").write_text("0 computer\n1 door\n2 printer\n")
    run("learn-decoder set -o decoder.agm")
    return table


def test_explain(model):
    missing = {"kind": "missing", "position": 1, "symbol": "computer", "expected": ["computer"]}
    unused = {"due": None, "remaining": [], "steps": [], "part": None, "again": None}
    for source in ("log.csv --only =1", "-s 'door printer'", "-s 'door, printer'"):
        (case,) = data_of(f"explain model.agm {source}")
        assert case["deviations"] == [missing | unused | {"elsewhere": False}]
        assert case["tree"][0] == {"label": "Activity", "start": 0, "end": 2, "depth": 0}
    assert "'computer' is missing" in run("explain model.agm log.csv")
    assert "no case 'z'" in run("explain model.agm log.csv --only z", status=1)
    run("explain model.agm", status=2)


def test_check_in_three_forms(model):
    expected = ag.check(model, ag.read_sequences("log.csv")).to_dict("records")
    assert data_of("check model.agm log.csv -o out.json") == expected
    assert json.loads(Path("out.json").read_text()) == expected
    assert "With deviations: 1" in run("check model.agm log.csv -o out.csv")
    assert list(pd.read_csv("out.csv")["case"]) == ["'=1", "b"]
    assert "would change the input" in run("check model.agm log.csv -o log.csv", status=1)
    assert ".json or .csv" in run("check model.agm log.csv -o out.html", status=2)
    assert not Path("out.html").exists()


def test_predict(model):
    expected = model.predict_next(["door"])
    once = data_of("predict model.agm door")
    assert once["next"]["computer"] == expected["computer"]
    assert once["end"] == expected[ag.END]
    lines = run("predict model.agm --follow --json", typed="door\ncomputer\n\ndoor\n").splitlines()
    assert json.loads(lines[0])["next"] == json.loads(lines[3])["next"] == once["next"]
    assert "b: <end>" in run("predict model.agm --log log.csv")


def test_classify(model):
    run("learn-classifier log.csv --label why -o classes.agm")
    found = data_of("classify classes.agm log.csv --label why -o out.csv")
    assert ([case["class"] for case in found["cases"]], found["accuracy"]) == (["in", "up"], 1)
    Path("labels.csv").write_text("case,label\nb,in\n=1,in\n")
    assert "Accuracy: 50.0%" in run("classify classes.agm log.csv --labels labels.csv")
    assert "--activity" in run("learn-classifier log.csv --label activity", status=1)
    assert "`learn-classifier`" in run("classify model.agm log.csv", status=1)


@pytest.mark.parametrize("form", ["", "--prediction"])
def test_decode_a_folder_of_every_kind(videos, form):
    found = data_of(f"decode decoder.agm seen --mapping mapping.txt --truth set -o out {form}")
    assert [scores["accuracy"] for scores in found["scores"].values()] == [98, 100]
    assert ag.read_recordings("out") == dict.fromkeys("abc", tuple(VISIT))
    assert set(data_of("evaluate out set").values()) == {100}


def test_decode_one_table_of_many_recordings(videos):
    table = (5 * videos - 2).add_prefix("s_").assign(truth=VISIT)
    pd.concat([table.assign(case="NA"), table.assign(case="x")]).to_csv("all.csv", index=False)
    assert "--column" in run("learn-decoder all.csv", status=1)
    run("learn-decoder all.csv --column truth -o decoder.agm")
    line = "decode decoder.agm all.csv --prefix s_ --truth all.csv --column truth"
    assert "--scores" in run(line, status=1)
    found = data_of(f"{line} --scores")
    assert (list(found["segments"]), found["scores"]["decoded"]["edit"]) == (["NA", "x"], 100)


@pytest.mark.parametrize("output", ["seen", "set/groundTruth --truth set"])
def test_decode_leaves_its_inputs_alone(videos, output):
    refusal = run(f"decode decoder.agm seen --mapping mapping.txt -o {output}", status=1)
    assert "would change the input" in refusal


def test_a_table_of_steps_is_not_taken_for_frames(model):
    assert "one a frame" in run("learn-decoder log.csv --column activity", status=1)


def test_a_recording_name_is_not_a_path(videos):
    videos.assign(case="../escaped").to_csv("odd.csv", index=False)
    assert "name of a file" in run("decode decoder.agm odd.csv -o out", status=1)
    assert not Path("escaped.txt").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv", "", "is empty"),
        ("x.csv", "door,computer,printer\n", "no frames"),
        ("x.csv", "door,computer,printer\n1,0,0\n1,0\n", "line 3"),
        ("x.csv", "door,computer,printer\n1,0,0,0\n", "line 2"),
        ("x.npy", "door", "not a NumPy array"),
    ],
)
def test_bad_detector_files_are_refused(videos, name, content, message):
    Path(name).write_text(content)
    assert message in run(f"decode decoder.agm {name} --mapping mapping.txt", status=1)


def test_real_label_and_prediction_files(data):
    gtea = data / "originals" / "gtea"
    scores = data_of(f"evaluate '{gtea / 'results'}' '{gtea}'")
    predicted = ag.read_frames(gtea / "results" / "S1_Cheese_C1")
    truth = ag.read_frames(gtea / "groundTruth" / "S1_Cheese_C1.txt")
    assert scores["accuracy"] == pytest.approx(100 * np.mean(np.array(predicted) == truth))
