"""Settings, splits, jobs and the `attention` command: all that works without torch."""

import json
import time
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.attention.runs.dataset import dataset_of
from gazeshot.training.attention.runs.jobs import Job, run_jobs, stop_if_cancelled
from gazeshot.training.attention.runs.own_maps import store_own_maps
from gazeshot.training.attention.runs.settings import preset
from gazeshot.training.attention.runs.views import Crops, Kept, Scene, TimesGaze, Whole
from gazeshot.training.attention.runs.workspace import Workspace
from gazeshot.training.results.store import load_result, result_ids
from support.attention import HEIGHT, WIDTH
from support.cli import run_cli


@pytest.fixture
def workspace(marked):
    settings = preset(image_px=40)
    return Workspace.create(dataset_of(marked, settings)[0], settings)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "fast"}, "quick, cpu, paper"),
        ({"percents": (5, float("nan"))}, "percentage"),
        ({"maps": ("lime",)}, "no built-in map 'lime'"),
        ({"crop_counts": (0, 0, 0)}, "number of crops"),
        ({"epochs": 0}, "epochs"),
        ({"windows": "pets"}, "cub or cxr-eye"),
    ],
)
def test_bad_settings_are_named(changes, cause):
    with pytest.raises(GazeshotError, match=cause):
        preset(**changes)


def test_training_validation_and_test_images_are_apart(marked):
    dataset, notes = dataset_of(marked, preset())
    parts = (*dataset.split(0), dataset.test)
    assert sorted(np.concatenate(parts)) == list(range(42))
    assert [np.bincount(dataset.labels[part]).tolist() for part in parts] == [[6] * 3, [1] * 3, [7] * 3]
    assert dataset.split(1)[1].tolist() != parts[1].tolist()
    assert not notes


def test_images_and_classes_without_enough_gaze_are_left_out_and_counted(marked):
    trials = [trial for trial in marked.trials if trial.label != "red" or trial.image == "red/0.png"]
    dataset, notes = dataset_of(replace(marked, trials=tuple(trials)), preset())
    assert "red" not in dataset.classes
    assert "13 images" in notes[0]
    with pytest.raises(GazeshotError, match="Record gaze on more images"):
        dataset_of(replace(marked, trials=marked.trials[:16]), preset())


def test_other_gaze_never_reuses_a_runs_files(marked, workspace):
    wider = preset(image_px=40, sigma_deg=3.0)
    assert Workspace.create(dataset_of(marked, wider)[0], wider).folder != workspace.folder


def test_views(workspace):
    scene = Scene(workspace, 0)
    whole, kept = scene.render(Whole()), scene.render(Kept("gaze", 2))
    shown = kept.any(axis=3)
    assert shown.sum() == 32
    assert (kept[shown] == whole[shown]).all()
    assert (kept[shown].max(axis=1) > 240).all()  # the mark
    assert scene.render(TimesGaze())[0, 20, 20].tolist() == [0, 0, 0]
    crops = scene.render(Crops("cub", (2, 3, 4)))
    assert crops.shape == (9, 20, 20, 3)
    assert (crops[[0, 2, 5]].max(axis=(1, 2, 3)) == 255).all()


def test_own_maps_are_read_as_arrays_or_grey_pictures(workspace, tmp_path):
    ramp = np.tile(np.arange(0, 250, 10, dtype=np.uint8), (10, 1))
    for number, image in enumerate(workspace.dataset.images):
        (tmp_path / image.label).mkdir(exist_ok=True)
        if number % 2:
            np.save(tmp_path / f"{image.name}.npy", ramp[None])
        else:
            Image.fromarray(ramp).save(tmp_path / image.name)
    key = store_own_maps(workspace, "ramp", tmp_path)
    assert key == store_own_maps(workspace, "ramp", lambda path: ramp)
    assert key != store_own_maps(workspace, "ramp", lambda path: ramp.T)
    shown = Scene(workspace, 41).render(Kept(key, 25))[0].any(axis=2)
    assert shown[:, 30:].all()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (None, "has no map of"),
        (np.full((4, 4), np.nan), "NaN"),
        (np.ones((4, 4, 3)), "shape"),
        (np.array([[{}]]), "not an array of numbers"),
    ],
)
def test_bad_own_maps_are_named(workspace, tmp_path, values, cause):
    first = workspace.dataset.images[0]
    (tmp_path / first.label).mkdir()
    if values is not None:
        np.save(tmp_path / f"{first.name}.npy", values)
    with pytest.raises(GazeshotError, match=cause):
        store_own_maps(workspace, "mine", tmp_path)


def test_jobs_wait_for_what_they_need_and_finished_ones_are_skipped(tmp_path):
    first, second, third = (tmp_path / name for name in "abc")
    first.write_text("kept")

    def slow_copy():
        time.sleep(0.2)
        second.write_text(first.read_text())

    a = Job("a", lambda: first.write_text("again"), (first,), 2)
    b = Job("b", slow_copy, (second,), 1, (a,))
    c = Job("c", lambda: third.write_text(second.read_text()), (third,), 1, (b,))
    reports = []
    run_jobs([a, b, c], reports.append, workers=3, cluster=None)
    assert third.read_text() == "kept"
    assert (reports[0].title, reports[0].share) == ("b", 0.5)


def test_a_failure_stops_the_other_jobs(tmp_path):
    def endless():
        while True:
            stop_if_cancelled()
            time.sleep(0.01)

    def failing():
        raise GazeshotError("a broken image")

    jobs = [Job("", call, (tmp_path / "never",), 1) for call in (endless, failing)]
    with pytest.raises(GazeshotError, match="a broken image"):
        run_jobs(jobs, lambda progress: None, workers=2, cluster=None)


def test_the_command_writes_arrays_and_overlays_and_never_overwrites(marked_folder, marked, tmp_path):
    command = ("attention", marked_folder, "--no-explanations", "--json", "-o", tmp_path)
    assert json.loads(run_cli(*command).stdout)["maps"] == 42
    trial = marked.trials[0]
    values = np.load(tmp_path / "arrays" / f"{trial.image}.npy")
    peak_px = np.unravel_index(values.argmax(), (HEIGHT, WIDTH))
    assert peak_px == pytest.approx(trial.fixations[0, [3, 2]] * (HEIGHT, WIDTH), abs=1)
    with Image.open(tmp_path / "overlays" / f"{trial.image}.jpg") as overlay:
        assert overlay.size == (WIDTH, HEIGHT)
    assert len(load_result(result_ids()[0]).pictures) == 6
    assert "--overwrite" in run_cli(*command, expect=1).stderr
