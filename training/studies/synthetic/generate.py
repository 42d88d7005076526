"""The `synthetic` study. It is the same on every run; its images are drawn once, into the cache."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock

from gazeshot.inference.encoders.hues import HueEncoder
from gazeshot.stream.arrays import Floats32
from gazeshot.stream.storage import cache_folder, replacing
from gazeshot.stream.trials.trial import Trial
from gazeshot.training.studies.study import ImageFeatures, Split, Study, StudyImage
from gazeshot.training.studies.synthetic.birds import SPECIES, Bird, hatch
from gazeshot.training.studies.synthetic.drawing import draw_bird
from gazeshot.training.studies.synthetic.observers import OBSERVERS

IMAGES_PER_CLASS = 20
_CACHE_NAME = "synthetic-1"  # a change to the birds or their drawing needs a new number
_SHOWN_PX = (640.0, 640.0)
_SPLITS, _TEST_CLASSES, _VALIDATION_CLASSES = 10, 5, 4


def load_synthetic() -> Study:
    rng = np.random.default_rng(2017)
    folder = cache_folder() / _CACHE_NAME
    birds = {
        f"{species.name}/{number:02}.jpg": hatch(species, rng)
        for species in SPECIES
        for number in range(1, IMAGES_PER_CLASS + 1)
    }
    splits = tuple(_split(rng) for _ in range(_SPLITS))
    names = list(birds)
    trials = tuple(
        Trial(observer.name, name, birds[name].species.name, observer.look_at(birds[name], rng), _SHOWN_PX)
        for observer in OBSERVERS
        for name in (names[at] for at in rng.permutation(len(names)))
    )
    paths = [folder / "images" / name for name in names]
    return Study(
        name="synthetic",
        classes=tuple(species.name for species in SPECIES),
        images=tuple(
            StudyImage(name, birds[name].species.name, path) for name, path in zip(names, paths, strict=True)
        ),
        trials=trials,
        features=ImageFeatures(HueEncoder.name, _drawn_features(list(birds.values()), paths, folder)),
        splits=splits,
        families={species.name: species.family for species in SPECIES},
        attributes=np.reshape(
            [bird.brightness for bird in birds.values()], (len(SPECIES), IMAGES_PER_CLASS, -1)
        ).mean(axis=1),
        simulated=True,
        notes=("The synthetic study is simulated: its birds are drawn, and its observers are a program.",),
    )


def _split(rng: np.random.Generator) -> Split:
    order = rng.permutation(len(SPECIES)).tolist()
    held_out = _TEST_CLASSES + _VALIDATION_CLASSES
    return Split(tuple(order[held_out:]), tuple(order[_TEST_CLASSES:held_out]), tuple(order[:_TEST_CLASSES]))


def _drawn_features(birds: Sequence[Bird], paths: Sequence[Path], folder: Path) -> Floats32:
    """Draw and encode whatever the cache lacks."""
    stored = folder / "features.npy"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for seed, (bird, path) in enumerate(zip(birds, paths, strict=True)):
            if not path.is_file():
                with replacing(path) as scratch:
                    draw_bird(bird, np.random.default_rng(seed)).save(scratch, quality=90, subsampling=0)
        if not stored.is_file():
            with replacing(stored) as scratch:
                np.save(scratch, HueEncoder().encode(paths))
    features: Floats32 = np.load(stored)
    return features
