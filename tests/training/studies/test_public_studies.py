import json
import pickle
import shutil

import msgspec
import numpy as np
import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.studies.catalog import load_study
from gazeshot.training.studies.subset import with_image_files
from support.studies import save_image


@pytest.fixture
def own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("GAZESHOT_DATA", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    ("name", "classes", "trials", "families"),
    [("cub-vw", 14, 2305, 2), ("cub-vwsw", 60, 9371, 4), ("pets", 24, 3596, 2)],
)
def test_the_studies_of_the_first_paper(data_dir, name, classes, trials, families):
    study = load_study(name)
    assert (len(study.classes), len(study.trials), len(study.observers)) == (classes, trials, 5)
    assert (
        {image.label for image in study.images}
        == {trial.label for trial in study.trials}
        == set(study.classes)
    )
    assert len(set(study.families.values())) == families
    assert "500 x 500" in study.notes[0]


def test_cub_vw_follows_the_authors_files(data_dir):
    study = load_study("cub-vw")
    assert (study.classes[0], study.classes[7]) == ("Black capped Vireo", "Northern Flicker")
    assert study.features.values.shape == (464, 1024)
    assert study.attributes.shape == (14, 312)
    assert all(image.path.parent.name.endswith(image.label.replace(" ", "_")) for image in study.images)
    published = json.loads((data_dir / "karessli" / "cub-vw-splits.json").read_text())
    assert json.loads(msgspec.json.encode(study.splits)) == published
    rows = np.loadtxt(data_dir / "karessli/Gaze_Datasets/CUB-VW/CUB-VW-processedGaze.csv", delimiter=",")
    ours = np.concatenate([trial.fixations for trial in study.trials])
    np.testing.assert_allclose(ours[:, 1:] * (1, 500, 500, 1), rows[:, 3:])
    assert all(trial.fixations[0, 0] == 0 for trial in study.trials)


def test_cub_gha_lists_every_image_and_run(data_dir):
    study = load_study("cub-gha")
    assert (len(study.classes), len(study.images), len(study.trials)) == (200, 11_788, 58_489)
    last_line = (data_dir / "cub-gha" / "Fixation_run5.txt").read_text().split()[-1]
    number, width, height, *points = map(int, last_line.split(","))
    trial = study.trials[-1]
    assert trial.image == study.images[number - 1].name
    np.testing.assert_allclose((trial.fixations[:, [2, 3, 1]] * (width, height, 1000)).ravel(), points)
    assert max(trial.shown_px[0] / 1920, trial.shown_px[1] / 1080) == pytest.approx(1)
    part = with_image_files(study)
    assert all(image.path.is_file() for image in part.images)
    assert {trial.label for trial in part.trials} == set(part.classes) == set(part.families)
    assert len(part.attributes) == len(part.classes)


def test_the_full_downloads_work_when_dropped_in(data_dir, own_data):
    shutil.copytree(data_dir / "karessli" / "Gaze_Datasets", own_data / "karessli" / "Gaze_Datasets")
    picture = save_image(own_data / "picture.jpg").read_bytes()
    gaze = (own_data / "karessli/Gaze_Datasets/PETS/PETS-processedGaze.csv").read_text()
    (own_data / "pets" / "images").mkdir(parents=True)
    for name in {line.split(",")[2] for line in gaze.split()} | {"shiba_inu_1", "pug_9999"}:
        (own_data / "pets" / "images" / f"{name}.jpg").write_bytes(picture)
    for folder in (data_dir / "CUB_200_2011" / "classes.txt").read_text().split()[1::2]:
        save_image(own_data / "CUB_200_2011" / "images" / folder / "1.jpg")
    assert len(load_study("pets").images) == 720
    birds = load_study("cub-vwsw")
    assert len(birds.images) == 60
    assert "CUB-200-2011" in birds.notes[1]


@pytest.mark.parametrize("name", ["cub-vw", "cub-vwsw", "pets", "cub-gha"])
def test_missing_data_says_what_to_do(own_data, name):
    with pytest.raises(GazeshotError, match=f"gazeshot data fetch {name}.*GAZESHOT_DATA"):
        load_study(name)


class _MakesAFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_other_features_than_the_published_ones_are_never_unpickled(own_data):
    features = own_data / "karessli/Image_features/CUB-VW.npy"
    features.parent.mkdir(parents=True)
    features.write_bytes(pickle.dumps(_MakesAFile(own_data / "ran")))
    with pytest.raises(GazeshotError, match="SHA-256 differs"):
        load_study("cub-vw")
    assert not (own_data / "ran").exists()


def test_a_damaged_gaze_file_is_named(own_data):
    gaze = own_data / "karessli/Gaze_Datasets/PETS/PETS-processedGaze.csv"
    gaze.parent.mkdir(parents=True)
    gaze.write_text("<html>Not found</html>")
    with pytest.raises(GazeshotError, match=r"PETS-processedGaze\.csv is not the published file"):
        load_study("pets")


def test_a_mistyped_name_gets_a_hint():
    with pytest.raises(GazeshotError, match="Did you mean 'cub-gha'"):
        load_study("cubgha")
