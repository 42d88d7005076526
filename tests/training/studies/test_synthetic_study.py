import numpy as np

from gazeshot.inference.encoder import load_encoder
from gazeshot.training.features.extract import image_features
from gazeshot.training.studies.catalog import load_study


def test_it_is_simulated_and_the_same_every_time():
    study = load_study("synthetic")
    drawn = study.images[7].path.read_bytes()
    study.images[7].path.unlink()
    again = load_study("synthetic")
    assert study.simulated and "simulated" in study.notes[0]
    assert again.images[7].path.read_bytes() == drawn
    assert again.splits == study.splits
    assert all(
        np.array_equal(a.fixations, b.fixations) for a, b in zip(study.trials, again.trials, strict=True)
    )
    assert 1.3 < np.mean([trial.fixations[-1, :2].sum() for trial in study.trials]) < 1.7


def test_its_features_come_from_its_pixels():
    study = load_study("synthetic")
    features = image_features(study)
    paths = [image.path for image in study.images[::50]]
    np.testing.assert_array_equal(load_encoder(features.encoder).encode(paths), features.values[::50])
