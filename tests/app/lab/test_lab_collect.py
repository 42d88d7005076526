"""`collect` as an operator runs it, with a scripted observer in front of SDL's dummy screen."""

import json
import shutil
import time

import pytest
from PIL import Image
from typer.testing import CliRunner

from gazeshot.cli.main import app
from gazeshot.training.studies.catalog import load_study
from support.cli import run_cli
from support.observer import sit_through

BRISK = ("--consent", "--no-validation", "--exemplars-s", 0.01, "--dot-s", 0.15, "--json")


def log_of(folder, session):
    return [json.loads(line) for line in (folder / "sessions" / f"{session}.jsonl").read_bytes().splitlines()]


@pytest.fixture
def study(tmp_path):
    for label in ("Bläuling [b]", "=wren"):
        (tmp_path / "images" / label).mkdir(parents=True)
        for number in range(2):
            Image.new("RGB", (40, 30), "green").save(tmp_path / "images" / label / f"{number}.png")
    return tmp_path


def test_collect_then_train_then_predict_new_classes(tmp_path):
    birds = load_study("synthetic")
    new_classes = ("Crested billed Pipling", "Throated bellied Wrenlet", "Winged tailed Finchet")
    seen_classes = [label for label in birds.classes if label not in new_classes][::-1][:12]
    for image in birds.images:
        if image.label in (*new_classes, *seen_classes):
            path = tmp_path / ("new" if image.label in new_classes else "seen") / "images" / image.name
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(image.path, path)
    model, taught = tmp_path / "model.onnx", tmp_path / "taught.onnx"

    first = json.loads(sit_through("collect", tmp_path / "seen", *BRISK, "--per-class", 1).stdout)
    assert (first["trials"], first["left"], first["correct_percent"]) == (12, 0, 100)
    run_cli("train", tmp_path / "seen", "-o", model, "--encoder", "hues")
    second = sit_through(
        "collect", tmp_path / "new", *BRISK, "--per-class", 2, "--model", model, "--save-taught", taught
    )

    live = json.loads(second.stdout)["live"]
    assert (live["trials"], live["simulated"], round(live["chance"])) == (6, True, 33)
    assert live["accuracy"] > 60  # over 60 images, which chance all but never gives
    assert "From the image" in second.stderr
    assert taught.is_file()


def test_a_session_resumes_after_a_crash_without_losing_or_repeating_a_trial(study):
    answers = {"How old are you?": ["2"]}
    options = (*BRISK, "--questionnaire", "--break-every", 1)
    sit_through(
        "collect", study, *options, answers=answers, lapses={2: "shuts the eyes", 4: "crash"}, expect=9
    )
    while b"last_timestamp" not in (study / "recordings" / "p01-001.xdf").read_bytes():
        time.sleep(0.05)  # the recorder outlives the window just long enough to close its file
    assert "--observer p01 to resume" in run_cli("collect", study, "--consent", expect=1).stderr

    resumed = sit_through("collect", study, *options, "--observer", "p01", lapses={1: "shuts the eyes"})

    assert "2 of 4 trials to do" in resumed.stderr
    assert "Recording gaze to" in resumed.stderr
    trials = load_study(study).trials
    assert len({trial.image for trial in trials}) == len(trials) == 4
    assert {trial.observer for trial in trials} == {"p01"}
    header, questionnaire, *shown = log_of(study, "p01-001")
    assert (header["format_version"], header["consent_confirmed"]) == (1, True)
    assert (questionnaire["age"], questionnaire["gender"]) == ("18 to 29", None)
    assert [trial["discarded"] for trial in shown] == [False, True, False]
    assert [line.get("discarded") for line in log_of(study, "p01-002")] == [None, True, False, False]


def test_nothing_is_stored_without_consent_or_with_a_broken_image(study, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for answer in ("n\n", ""):
        refused = CliRunner().invoke(
            app, ["collect", str(study), "--mqtt", "mqtt://127.0.0.1:1"], input=answer
        )
        assert "being sent to mqtt://127.0.0.1:1" in refused.output
        assert "consent was not confirmed" in str(refused.exception)
    (study / "images" / "=wren" / "1.png").write_text("not a picture")
    assert "1.png cannot be read" in run_cli("collect", study, "--consent", expect=1).stderr
    assert [path.name for path in study.iterdir()] == ["images"]
