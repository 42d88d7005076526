"""The image side of a fit: what is learnt from the seen classes' images alone."""

from functools import cached_property

import numpy as np

from gazeshot.stream.arrays import Floats, Floats32, Ints
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.zeroshot.sgd import Descent

# A covariance is trusted more as its sample grows: of images within classes, and of the classes.
_WITHIN_IMAGES, _WITHIN_WHITENING = (300, 1200), (10.0, 40.0)
_BETWEEN_CLASSES, _BETWEEN_WHITENING = (12, 30), (0.3, 2.0)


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

    @cached_property
    def descent(self) -> Descent:
        return Descent(self.images, self.labels)

    @cached_property
    def residuals(self) -> Floats32:
        return self.images - self.class_means.astype(np.float32)[self.labels]

    @cached_property
    def prototypes(self) -> Floats:
        """The class means as columns, under a metric that plays down the directions of most variance."""
        residuals, means = self.residuals, self.class_means.T
        strength = np.interp(len(residuals), _WITHIN_IMAGES, _WITHIN_WHITENING)
        strength /= max(float(np.square(residuals).sum()), 1e-6)
        if len(residuals) < residuals.shape[1]:
            inner = np.eye(len(residuals)) / strength + residuals @ residuals.T
            within = means - residuals.T @ np.linalg.solve(inner, residuals @ means)
        else:
            within = np.linalg.solve(np.eye(len(means)) + strength * (residuals.T @ residuals), means)
        gram = self.class_means @ within
        strength = np.interp(len(gram), _BETWEEN_CLASSES, _BETWEEN_WHITENING) / gram.diagonal().mean()
        between = within @ np.linalg.inv(np.eye(len(gram)) + strength * gram)
        prototypes: Floats = between / (self.class_means * between.T).sum(axis=1).mean()
        return prototypes

    @cached_property
    def prototype_gram(self) -> Floats:
        return self.class_means @ self.prototypes

    @cached_property
    def prototype_scores(self) -> Floats:
        return self.images @ self.prototypes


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
