"""A small made-up study in which where people look follows what the images hold."""

import numpy as np

from gazeshot.inference.model.model import Model
from gazeshot.stream.fixations.methods import detector_settings
from gazeshot.stream.trials.trial import Trial
from gazeshot.training.studies.study import ImageFeatures, Split, Study, StudyImage
from gazeshot.training.zeroshot.opening import OpenStudy
from gazeshot.training.zeroshot.recipe import DEFAULT_RECIPE
from gazeshot.training.zeroshot.train import fit_model

DETECTOR = detector_settings(None)
SEEN, UNSEEN = tuple(index for index in range(12) if index % 4), (0, 4, 8)


def ring_study(classes=12, images=8, observers=("ann", "bo", "cy"), mirrored=(), seed=0):
    """Classes lie on a ring, both in their features and in the place that is looked at.

    `mirrored` observers look at the opposite side of the ring.
    """
    random = np.random.default_rng(seed)
    angles = 2 * np.pi * np.arange(classes) / classes
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    names = tuple(f"class {index}" for index in range(classes))
    features = np.repeat(ring, images, axis=0) @ random.normal(size=(2, 16))
    features += random.normal(3, 0.5, features.shape)
    pictures = tuple(StudyImage(f"{name}/{number}.png", name) for name in names for number in range(images))

    def trial(observer, image):
        count, side = random.integers(2, 7), -1 if observer in mirrored else 1
        places = 0.5 + 0.25 * side * ring[names.index(image.label)] + random.normal(0, 0.06, (count, 2))
        durations_s = random.uniform(0.15, 0.35, count)
        onsets_s = np.cumsum(durations_s) - durations_s
        fixations = np.column_stack([onsets_s, durations_s, places, random.normal(3, 0.1, count)])
        return Trial(observer, image.name, image.label, fixations, (500.0, 500.0))

    return Study(
        name="ring",
        classes=names,
        images=pictures,
        trials=tuple(trial(observer, image) for observer in observers for image in pictures),
        features=ImageFeatures("made-up", features.astype(np.float32)),
        splits=ring_splits() if classes == 12 else (),
        families={name: "upper" if index < classes / 2 else "lower" for index, name in enumerate(names)},
        attributes=(ring + 1) / 2,
        simulated=True,
    )


def ring_splits():
    def thirds(first):
        return tuple(range(first % 4, 12, 4))

    return tuple(Split(thirds(n + 2) + thirds(n + 3), thirds(n + 1), thirds(n)) for n in range(3))


def opened(study):
    return OpenStudy(study, DETECTOR)


def ring_model(study, recipe=DEFAULT_RECIPE, seen=SEEN):
    return Model(fit_model(study, study.features, seen=seen, detector=DETECTOR, recipe=recipe))


def trials_on(study, classes, observer=None):
    labels = {study.classes[index] for index in classes}
    return [trial for trial in study.trials if trial.label in labels and observer in (None, trial.observer)]


def book_accuracy(model, book, study):
    """The share of the unseen classes' images that the book puts in the right one of those classes."""
    labels, embeddings = book.embeddings()
    unseen = [row for row, label in enumerate(labels) if label not in model.card.seen_classes]
    rows = [row for row, image in enumerate(study.images) if image.label not in model.card.seen_classes]
    best = model.scores(study.features.values[rows], embeddings[unseen]).argmax(axis=1)
    return np.mean(
        [labels[unseen[at]] == study.images[row].label for row, at in zip(rows, best, strict=True)]
    )
