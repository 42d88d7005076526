"""The images that a run trains and tests on."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from gazeshot.stream.arrays import Ints
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.attention.gaze import cub
from gazeshot.training.attention.gaze.viewed import ViewedImage, no_viewed_images, viewed_images
from gazeshot.training.attention.runs.settings import Settings, digest
from gazeshot.training.studies.study import Study

VALIDATION_SHARE = 0.1
LEAST_CLASS_IMAGES = 3  # to train, to validate and to test


class TooFewImages(GazeshotError):
    """A study that nothing can be trained on."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The first `known` images are for training and validation, and the rest for the test."""

    classes: tuple[str, ...]
    images: tuple[ViewedImage, ...]
    known: int

    @property
    def labels(self) -> Ints:
        index = {label: number for number, label in enumerate(self.classes)}
        return np.array([index[image.label] for image in self.images], np.int64)

    @property
    def test(self) -> Ints:
        return np.arange(self.known, len(self.images))

    def split(self, seed: int) -> tuple[Ints, Ints]:
        """Training and validation images: the seed sets a tenth of each class aside."""
        rng, labels = np.random.default_rng(seed), self.labels[: self.known]
        members = (np.flatnonzero(labels == label) for label in range(len(self.classes)))
        aside = [
            rng.choice(rows, max(1, round(len(rows) * VALIDATION_SHARE)), replace=False) for rows in members
        ]
        validation = np.sort(np.concatenate(aside))
        return np.setdiff1d(np.arange(self.known), validation), validation

    def fingerprint(self) -> str:
        """Changes with any image's file, gaze, class or role."""
        files = [(image, image.path.stat()) for image in self.images]
        return digest(
            self.known,
            [
                digest(
                    str(image.path.absolute()),
                    image.label,
                    file.st_size,
                    file.st_mtime_ns,
                    image.spots.tobytes(),
                )
                for image, file in files
            ],
        )


def dataset_of(study: Study, settings: Settings) -> tuple[Dataset, list[str]]:
    """CUB's published split, or else half of each class for the test. Also says what was left out."""
    viewed = viewed_images(study, settings.sigma_deg)
    if not viewed:
        raise TooFewImages(str(no_viewed_images(study)))
    by_class = defaultdict(list)
    for image in viewed:
        by_class[image.label].append(image)
    published = cub.published_test_images() if cub.is_cub(study) else None
    halves = {
        label: _halves(images, published, settings.max_class_images) for label, images in by_class.items()
    }
    usable = [label for label, (known, test) in halves.items() if len(known) >= 2 and test]
    if len(usable) < 2:
        raise TooFewImages(
            f"Training needs two classes with at least {LEAST_CLASS_IMAGES} viewed images each, and "
            f"{study.name} has {len(usable)}. Record gaze on more images."
        )
    classes = tuple(usable[: settings.max_classes])
    known, test = ([image for label in classes for image in halves[label][half]] for half in (0, 1))
    notes = []
    if unviewed := sum(image.path is not None for image in study.images) - len(viewed):
        notes.append(f"Left out: {unviewed:,} images without fixations.")
    if small := len(halves) - len(usable):
        notes.append(f"Left out: {small:,} classes with too few viewed images to train, validate and test.")
    if len(classes) < len(usable):
        notes.append(f"Using the first {len(classes)} of {len(usable)} classes; --classes changes that.")
    return Dataset(classes, (*known, *test), len(known)), notes


def _halves(
    images: list[ViewedImage], published: set[str] | None, limit: int | None
) -> tuple[list[ViewedImage], list[ViewedImage]]:
    # By a hash of the name, since the order of names often follows how the photos were taken.
    drawn = sorted(images, key=lambda image: digest(image.name))[:limit]
    test = {image.name for image in drawn[1::2]} if published is None else published
    return [image for image in drawn if image.name not in test], [
        image for image in drawn if image.name in test
    ]
