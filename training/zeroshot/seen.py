"""The image side of a fit: what is learnt from the seen classes' images alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazeshot.stream.arrays import Floats, Floats32, Ints
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.zeroshot.sgd import Descent


@dataclass(frozen=True, eq=False)
class Prototypes:
    """The class means as whitened columns; their products with the means; and with the images."""

    columns: Floats
    gram: Floats
    scores: Floats


class SeenImages:
    """The images of `classes`, centred and scaled to a mean squared length of 1. Labels count within them."""

    def __init__(self, features: Floats32, labels: Ints, classes: Ints) -> None:
        self.classes = classes
        rows, self.labels = rows_of(labels, classes)
        chosen = features[rows]
        class_means = means_by_class(chosen, self.labels)
        self.mean: Floats = class_means.mean(axis=0)
        centred = chosen - self.mean.astype(np.float32)
        self.scale = float(np.sqrt(np.square(centred, dtype=np.float64).sum(axis=1).mean()))
        self.class_means = class_means - self.mean
        if not np.abs(self.class_means).max() > 1e-6 * np.abs(self.mean).max():
            raise GazeshotError(
                "The seen classes' images all look the same to the encoder. Check the images."
            )
        self.images: Floats32 = centred / np.float32(self.scale)
        self.class_means /= self.scale
        self._prototypes: dict[tuple[float, float], Prototypes] = {}

    @cached_property
    def descent(self) -> Descent:
        return Descent(self.images, self.labels)

    @cached_property
    def residuals(self) -> Floats32:
        residuals: Floats32 = self.images - self.class_means.astype(np.float32)[self.labels]
        return residuals

    def prototypes(self, within: float, between: float) -> Prototypes:
        """Under a metric that plays down the directions of most variance, within and between classes."""
        if (within, between) not in self._prototypes:
            columns = self.whitened(self.class_means.T, within)
            gram = self.class_means @ columns
            columns = columns @ np.linalg.inv(np.eye(len(gram)) + between * gram / gram.diagonal().mean())
            columns /= (self.class_means * columns.T).sum(axis=1).mean()
            self._prototypes[within, between] = Prototypes(
                columns, self.class_means @ columns, self.images @ columns
            )
        return self._prototypes[within, between]

    def whitened(self, columns: Floats, strength: float) -> Floats:
        """Feature vectors, with the directions that vary most within a class played down."""
        residuals = self.residuals
        strength /= max(float(np.square(residuals).sum()), 1e-6)
        # Both branches give the same; each solves the smaller system.
        if len(residuals) < residuals.shape[1]:
            inner = np.eye(len(residuals)) / strength + residuals @ residuals.T
            whitened: Floats = columns - residuals.T @ np.linalg.solve(inner, residuals @ columns)
        else:
            outer = np.eye(len(columns)) + strength * (residuals.T @ residuals)
            whitened = np.asarray(np.linalg.solve(outer, columns), np.float64)
        return whitened


def rows_of(labels: Ints, classes: Ints) -> tuple[Ints, Ints]:
    """The rows whose label is among `classes`, and each one's place in `classes`."""
    places = np.full(max(labels.max(), classes.max()) + 1, -1)
    places[classes] = np.arange(len(classes))
    rows = np.flatnonzero(places[labels] >= 0)
    return rows, places[labels[rows]]


def means_by_class(values: Floats | Floats32, labels: Ints) -> Floats:
    return np.array(
        [values[labels == label].mean(axis=0, dtype=np.float64) for label in range(labels.max() + 1)]
    )
