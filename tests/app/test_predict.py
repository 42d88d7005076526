import csv
import json
import shutil
from dataclasses import replace

import pytest

from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.inference.predict import ImagePrediction, Predictions, find_images, predict_images, sort_copies
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.fixations.methods import detector_settings
from gazeshot.training.studies.catalog import load_study
from gazeshot.training.zeroshot.train import train_model
from support.cli import run_cli
from support.studies import save_encoder, save_image


@pytest.fixture(scope="module")
def study():
    return load_study("synthetic")


@pytest.fixture(scope="module")
def untaught(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "untaught.onnx"
    split = study.splits[0]
    train_model(
        study, study.features, path, seen=split.train + split.validation, detector=detector_settings(None)
    )
    return path


@pytest.fixture(scope="module")
def taught(study, untaught):
    """Taught the unseen classes from gaze alone, under names that a spreadsheet would run."""
    book = ClassBook(Model.load(untaught))
    unseen = {study.classes[index] for index in study.splits[0].test}
    for trial in study.trials:
        if trial.label in unseen:
            book.add(replace(trial, label=f"={trial.label}"))
    book.save(untaught.with_name("taught.onnx"))
    return untaught.with_name("taught.onnx"), [image for image in study.images if image.label in unseen]


def test_new_images_are_classified_far_above_chance(taught):
    model, images = taught
    result = json.loads(run_cli("predict", model, *{image.path.parent for image in images}, "--json").stdout)
    guesses = {one["image"]: one["class"] for one in result["predictions"]}
    assert len(guesses) == len(images) == 100
    assert sum(guesses[str(image.path)] == f"={image.label}" for image in images) > 50  # chance is 20
    assert all(sum(one["ranked"].values()) == pytest.approx(1) for one in result["predictions"])


def test_a_pipe_gets_safe_csv_and_a_damaged_image_stops_nothing(taught, tmp_path):
    model, images = taught
    shutil.copy(images[0].path, tmp_path / "@bird.jpg")
    (tmp_path / "damaged.jpg").write_text("no image")
    done = run_cli("predict", model, ".", "--sort-into", "sorted", cwd=tmp_path, expect=1)
    (row,) = csv.DictReader(done.stdout.splitlines())
    assert (row["image"], row["class"][:2]) == ("'@bird.jpg", "'=")
    assert "Skipped: damaged.jpg" in done.stderr
    assert (tmp_path / "sorted" / row["class"][1:] / "@bird.jpg").read_bytes() == images[0].path.read_bytes()
    assert len(find_images([tmp_path], leave_out=tmp_path / "sorted")) == 2


def test_a_model_with_no_taught_class_says_how_to_teach_one(untaught, study):
    with pytest.raises(GazeshotError, match=r"taught no class.*gazeshot live"):
        predict_images(Model.load(untaught), [study.images[0].path])


def test_a_place_without_images_is_refused(tmp_path):
    with pytest.raises(GazeshotError, match="holds no images"):
        find_images([tmp_path])
    with pytest.raises(GazeshotError, match="no file or folder"):
        find_images([tmp_path / "absent"])


def test_sorting_stays_in_its_folder_and_replaces_nothing(tmp_path):
    red, blue = save_image(tmp_path / "a" / "1.png"), save_image(tmp_path / "b" / "1.png", "blue")
    labels = ["../up", "..", "NUL", "Wren", "wren"]
    pairs = [*((red, label) for label in labels), (blue, "Wren")]
    result = Predictions(labels, [ImagePrediction(str(path), label, 1.0, {}) for path, label in pairs], [])
    for _ in range(2):
        sort_copies(result, tmp_path / "out")
    copies = {path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.glob("out/**/*.png")}
    assert copies == {"_up/1.png", "_/1.png", "_NUL/1.png", "Wren/1.png", "Wren/1 (2).png", "wren (2)/1.png"}


def test_a_models_encoder_is_carried_to_another_computer(study, tmp_path):
    here, there = ({"GAZESHOT_CACHE": str(tmp_path / name)} for name in ("here", "there"))
    features = replace(study.features, encoder="test/mean-colour", values=study.features.values[:, :3])
    train_model(study, features, tmp_path / "m.onnx", seen=range(6), detector=detector_settings(None))
    export = ("encoder", "export", tmp_path / "m.onnx", "-o", tmp_path / "carried.onnx")
    assert "not on this computer" in run_cli(*export, env=there, expect=1).stderr
    original = save_encoder(tmp_path / "original.onnx")
    assert "test/mean-colour" in run_cli("encoder", "add", original, env=here).stderr
    run_cli(*export, env=here)
    assert (tmp_path / "carried.onnx").read_bytes() == original.read_bytes()
