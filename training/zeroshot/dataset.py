"""A study as arrays, and classes held out of a fit."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gazeshot.inference.model.tally import Tally
from gazeshot.stream.arrays import Floats, Floats32, Ints
from gazeshot.stream.embeddings.encodings import EmbeddingSettings, embed_trials
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.studies.study import ImageFeatures, Study
from gazeshot.training.zeroshot.seen import SeenImages, rows_of
from gazeshot.training.zeroshot.sources import Source

MAX_CLASSES = 2000
MAX_CLASS_OBSERVER_PAIRS = 100_000


class Dataset:
    """The classes that have both image features and gaze, of all or of `only` some of a study's.

    Classes keep their indices in the study.
    """

    def __init__(self, study: Study, features: ImageFeatures, only: Sequence[int] | None = None) -> None:
        if features.values.ndim != 2 or len(features.values) != len(study.images):
            raise GazeshotError(
                f"{study.name} has {len(study.images)} images. Give one row of features for each."
            )
        if only is not None and not set(only) <= set(range(len(study.classes))):
            raise GazeshotError(
                f"{study.name} has the classes 0 to {len(study.classes) - 1}. Choose among those."
            )
        self.study, self.encoder = study, features.encoder
        finite = np.isfinite(features.values.sum(axis=1, dtype=np.float64)).tolist()
        usable = {image.label for image, known in zip(study.images, finite, strict=True) if known}
        usable &= {trial.label for trial in study.trials if len(trial.fixations)}
        index = {
            label: at
            for at, label in enumerate(study.classes)
            if label in usable and (only is None or at in only)
        }
        self.classes = np.array(list(index.values()), np.int64)

        rows = [row for row, image in enumerate(study.images) if finite[row] and image.label in index]
        self.images = [study.images[row] for row in rows]
        self.features: Floats32 = features.values[rows].astype(np.float32, copy=False)
        self.labels = np.array([index[image.label] for image in self.images], np.int64)

        self.trials = [trial for trial in study.trials if trial.label in index and len(trial.fixations)]
        self.observers = tuple(sorted({trial.observer for trial in self.trials}))
        slots = {observer: slot for slot, observer in enumerate(self.observers)}
        self.trial_classes = np.array([index[str(trial.label)] for trial in self.trials], np.int64)
        self.trial_observers = np.array([slots[trial.observer] for trial in self.trials], np.int64)
        if len(index) > MAX_CLASSES or len(study.classes) * len(slots) > MAX_CLASS_OBSERVER_PAIRS:
            raise GazeshotError(
                f"{study.name} is too large: the limits are {MAX_CLASSES:,} classes, and "
                f"{MAX_CLASS_OBSERVER_PAIRS:,} for classes times observers. Use a part of it."
            )
        self._vectors: dict[EmbeddingSettings, Floats] = {}

    def require_classes(self, least: int, purpose: str) -> None:
        if len(self.classes) < least:
            raise GazeshotError(
                f"{purpose} needs at least {least} classes with both images and gaze, and {self.study.name} "
                f"has {len(self.classes)}. Add classes, or record gaze on those that lack it."
            )

    def names(self, classes: Ints) -> list[str]:
        return [self.study.classes[index] for index in classes.tolist()]

    def vectors(self, settings: EmbeddingSettings) -> Floats:
        """A row for each trial."""
        if settings not in self._vectors:
            self._vectors = {settings: embed_trials([trial.fixations for trial in self.trials], settings)}
        return self._vectors[settings]

    def tally(self, vectors: Floats, trials: Ints | slice = slice(None)) -> Tally:
        shape = len(self.study.classes), len(self.observers)
        return Tally.of(vectors[trials], self.trial_classes[trials], self.trial_observers[trials], shape)

    def gaze(self, settings: EmbeddingSettings) -> Source:
        return Source(self.tally(self.vectors(settings)), settings.view_sizes, is_gaze=True)


class HeldOut:
    """Classes to fit on, and other classes to score. `labels` count within `classes`."""

    def __init__(self, dataset: Dataset, fitted: Sequence[int] | Ints, held: Sequence[int] | Ints) -> None:
        self._dataset, self._fitted = dataset, np.sort(np.asarray(fitted, np.int64))
        self.classes = np.sort(np.asarray(held, np.int64))
        self.rows, self.labels = rows_of(dataset.labels, self.classes)
        self.features: Floats32 = dataset.features[self.rows]

    @cached_property
    def seen(self) -> SeenImages:
        return SeenImages(self._dataset.features, self._dataset.labels, self._fitted)

    def accuracy(self, scores: Floats) -> float:
        return class_accuracy(scores, self.labels)


def class_accuracy(scores: Floats, labels: Ints) -> float:
    """Mean per-class top-1, in percent."""
    return 100 * float((scores.argmax(axis=1) == labels) @ class_weights(labels))


def class_weights(labels: Ints) -> Floats:
    """Weights that sum to 1, with the same total for every class."""
    counts = np.bincount(labels)
    weights: Floats = 1 / (counts[labels] * np.count_nonzero(counts))
    return weights


def draw(random: np.random.Generator, groups: Ints, count: int) -> Ints:
    """Up to `count` random rows of each group."""
    order = np.lexsort((random.random(len(groups)), groups))
    ranks = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return order[ranks < count]
