"""Fit the factors that make confidences honest, by teaching held-out classes as a user would."""

from collections.abc import Sequence

import numpy as np

from gazeshot.inference.model.card import Calibration
from gazeshot.inference.model.odds import shown_image_scores, softmax
from gazeshot.inference.model.tally import Tally
from gazeshot.stream.arrays import Floats, Ints
from gazeshot.training.zeroshot.dataset import Dataset, HeldOut, class_weights, draw
from gazeshot.training.zeroshot.recipe import Fit
from gazeshot.training.zeroshot.seen import SeenImages, means_by_class, rows_of

# Scores from one or more kinds of evidence, (kinds, cases, classes), and each case's class.
Episode = tuple[Floats, Ints]

_TRIALS_A_CLASS = (1, 3, 10, 30, 10**9)
_SHOWN_IMAGES = (1, 1, 3, 5, 10)
_MOST_SCANPATHS = 400
_LEAST_FACTOR = 1e-3


def calibrate(
    dataset: Dataset, vectors: Floats, fits: Sequence[tuple[Fit, HeldOut]], seed: int
) -> Calibration:
    """`vectors` has a row for each of the dataset's trials; no fit has seen its `HeldOut`'s classes."""
    random = np.random.default_rng(seed)
    prior_images = float(np.mean([_prior_images(held.seen) for _, held in fits]))
    teaching: list[Episode] = []
    with_images: list[Episode] = []
    accuracies = []
    for fit, held in fits:
        trials, classes = rows_of(dataset.trial_classes, held.classes)
        for count, images in zip(_TRIALS_A_CLASS, _SHOWN_IMAGES, strict=True):
            scores = taught_scores(dataset, vectors, trials[draw(random, classes, count)], fit, held)
            teaching.append((scores[None], held.labels))
            shown = Shown(held, images, random)
            both = np.array([scores[shown.others], shown.scores(prior_images)])
            with_images.append((both, shown.labels))
        accuracies.append(held.accuracy(scores))
    gaze_beside_images, images_beside_gaze = _fit_factors(with_images)
    return Calibration(
        teaching=_fit_factors(teaching)[0],
        scanpath=_fit_factors([scanpath_episode(dataset, vectors, *pair, random) for pair in fits])[0],
        gaze_beside_images=gaze_beside_images,
        images_beside_gaze=images_beside_gaze,
        prior_images=prior_images,
        accuracy=float(np.mean(accuracies)),
        chance=float(np.mean([100 / len(held.classes) for _, held in fits])),
    )


def taught_scores(dataset: Dataset, vectors: Floats, trials: Ints, fit: Fit, held: HeldOut) -> Floats:
    """The held-out images' scores, when their classes are taught with these trials alone."""
    return fit.weights.scores(
        held.features, fit.embed([dataset.tally(vectors, trials).classes(held.classes)])
    )


class Shown:
    """Some images of each held-out class as labelled examples, and the `others` to test on.

    A class always keeps one image to test on.
    """

    def __init__(self, held: HeldOut, images: int, random: np.random.Generator) -> None:
        spare = np.setdiff1d(np.arange(len(held.labels)), draw(random, held.labels, 1))
        rows = spare[draw(random, held.labels[spare], images)]
        self.others: Ints = np.setdiff1d(np.arange(len(held.labels)), rows)
        self.labels = held.labels[self.others]
        self._held = held
        members = (held.labels[rows] == np.arange(len(held.classes))[:, None]).astype(np.float64)
        self._sums, self._counts = members @ held.features[rows], members.sum(axis=1)

    def scores(self, prior_images: float = 1e-9) -> Floats:
        """By default, plain nearest mean."""
        features, mean = self._held.features[self.others], self._held.seen.mean
        return shown_image_scores(features, mean, self._sums, self._counts, prior_images)


def scanpath_episode(
    dataset: Dataset, vectors: Floats, fit: Fit, held: HeldOut, random: np.random.Generator
) -> Episode:
    """Single trials, scored against each held-out class's mean image features."""
    trials, classes = rows_of(dataset.trial_classes, held.classes)
    chosen = draw(random, classes, -(-_MOST_SCANPATHS // len(held.classes)))
    trials, shape = trials[chosen], (len(chosen), len(dataset.observers))
    alone = Tally.of(vectors[trials], np.arange(len(trials)), dataset.trial_observers[trials], shape)
    scores = fit.weights.scores(
        means_by_class(held.features, held.labels), fit.spaces[0].embed_scanpath(alone)
    )
    return scores.T[None], classes[chosen]


def _prior_images(seen: SeenImages) -> float:
    """The variance within classes, as a multiple of that between them."""
    within = np.square(seen.residuals).sum(axis=1).mean()
    return float(np.clip(within / np.square(seen.class_means).sum(axis=1).mean(), 0.01, 100))


def _fit_factors(episodes: Sequence[Episode]) -> list[float]:
    """A positive factor for each kind of evidence, by Newton's method on the log loss."""
    spreads = np.mean([scores.var(axis=2).mean(axis=1) for scores, _ in episodes], axis=0) ** 0.5
    spreads = np.where(spreads > 1e-12, spreads, 1.0)
    scaled = [(scores / spreads[:, None, None], labels, class_weights(labels)) for scores, labels in episodes]
    # A faint pull towards zero keeps the factors finite where no held-out case is wrong.
    pull = 1e-3 * len(episodes)
    factors = np.zeros(len(spreads))
    for _ in range(30):
        slope, curvature = pull * factors, pull * np.eye(len(factors))
        for scores, labels, weights in scaled:
            chances = softmax(np.einsum("k,knc->nc", factors, scores))
            surprises = scores - (scores * chances).sum(axis=2, keepdims=True)
            slope -= surprises[:, np.arange(len(labels)), labels] @ weights
            flat = surprises.reshape(len(factors), -1)
            curvature += (flat * (chances * weights[:, None]).ravel()) @ flat.T
        step = np.linalg.solve(curvature, slope)
        factors -= step / max(1.0, float(np.abs(step).max()))
        if np.abs(step).max() < 1e-3:
            break
    return [float(factor) for factor in np.maximum(factors, _LEAST_FACTOR) / spreads]
