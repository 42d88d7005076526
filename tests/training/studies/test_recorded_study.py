from dataclasses import replace

import numpy as np
import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.screen import Screen
from gazeshot.stream.simulator.session import simulate_recording
from gazeshot.stream.trials.trial import UNNAMED_OBSERVER, Trial
from gazeshot.training.studies.catalog import load_study
from support.studies import save_image, save_xdf

SCREEN = Screen(1280, 1024, 376.0, 301.0, 600.0)
SCANPATH = np.array([[0, 0.4, 0.2, 0.2, 3], [0.45, 0.4, 0.8, 0.3, 3], [0.9, 0.4, 0.5, 0.8, 3]])
LOOK = Trial("Ada", "robin/1.png", "robin", SCANPATH, (800, 800))


@pytest.fixture
def folder(tmp_path):
    for name in ("robin/1.png", "wren/2.png"):
        save_image(tmp_path / "images" / name)
    (tmp_path / "recordings").mkdir()
    return tmp_path


def record(path, *trials):
    save_xdf(path, simulate_recording(trials, SCREEN))


def test_recordings_and_a_table_make_one_study(folder):
    record(folder / "recordings" / "a.xdf", LOOK, replace(LOOK, image="practice.png"))
    record(
        folder / "recordings" / "Bo.xdf", replace(LOOK, observer=UNNAMED_OBSERVER, image="2.png", label=None)
    )
    (folder / "recordings" / "README.txt").write_text("Two people.")
    (folder / "fixations.csv").write_text("observer,image,x,y,duration_s\nCy,2.png,0.5,0.5,0.2\n")
    study = load_study(folder)
    assert sorted((trial.observer, trial.image, trial.label) for trial in study.trials) == [
        ("Ada", "robin/1.png", "robin"),
        ("Bo", "wren/2.png", "wren"),
        ("Cy", "wren/2.png", "wren"),
    ]
    places = study.trials[0].fixations[:, 2:4]
    assert all(np.linalg.norm(places - place, axis=1).min() < 0.06 for place in SCANPATH[:, 2:4])
    assert study.screen == SCREEN
    assert study.simulated
    assert any("a.xdf: 1 of 2 trials are left out" in note and "practice.png" in note for note in study.notes)


def test_an_unreadable_recording_is_named(folder):
    (folder / "recordings" / "empty.xdf").touch()
    with pytest.raises(GazeshotError, match=r"empty\.xdf"):
        load_study(folder)
