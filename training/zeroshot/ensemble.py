"""The default recipe: SJE, started from an ensemble of ridge regressions.

The constants were set on the validation classes of the public studies. See docs/zero-shot.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazeshot.inference.model.tally import Tally
from gazeshot.inference.model.view_space import ViewSpace, view_kernels
from gazeshot.inference.model.weights import Weights
from gazeshot.stream.arrays import Floats
from gazeshot.stream.embeddings.views import VIEW_SIZES
from gazeshot.training.zeroshot.seen import Prototypes, SeenImages
from gazeshot.training.zeroshot.sources import Source

_GAZE_RIDGE, _OTHER_RIDGE = 1.0, 0.5
_VIEW_SHARPNESS, _SOURCE_SHARPNESS = 3.0, 1.0
# Few seen classes cannot tell the views apart, so the two that are the paper's GFS start ahead.
_FAVOUR_CLASSES, _FAVOURS = (12, 18), (4.0, 1.0)
_IS_FAVOURED = np.isin(list(VIEW_SIZES), ("sequence", "route"))
# The Gaussian kernel needs many seen classes: its share grows from none to most between these counts.
_CURVED_CLASSES, _CURVED_SHARES = (16, 34), (0.0, 0.9)
# A covariance is trusted more as its sample grows: of images within classes, and of the classes.
_WITHIN_IMAGES, _WITHIN_WHITENING = (300, 1200), (10.0, 40.0)
_BETWEEN_CLASSES, _BETWEEN_WHITENING = (12, 30), (0.3, 2.0)
_WHITENING_BEYOND_GAZE = (40.0, 1.0)
_ENOUGH_OF_USUAL_TRIALS = 0.6
_EPOCHS, _RATE_AN_EPOCH, _MARGINS_IN_LEAD = 3, 3.0, 3.0


@dataclass(frozen=True, eq=False)
class EnsembleFit:
    spaces: list[ViewSpace]
    shares: Floats
    weights: Weights

    def embed(self, tallies: Sequence[Tally]) -> Floats:
        return _embed(self.spaces, self.shares, tallies)


def fit_ensemble(seen: SeenImages, sources: Sequence[Source], seed: int) -> EnsembleFit:
    tallies = [source.tally.classes(seen.classes) for source in sources]
    prototypes = _prototypes(seen, sources)
    fitted = [
        _fit_space(tally, source, prototypes.gram) for tally, source in zip(tallies, sources, strict=True)
    ]
    spaces = [space for space, _ in fitted]
    shares = _shares(np.array([error for _, error in fitted]), _SOURCE_SHARPNESS, len(seen.classes))
    factor = _refined(seen, prototypes, _embed(spaces, shares, tallies), seed) / seen.scale
    identity = np.eye(spaces[0].size)
    weights = Weights(seen.mean, np.column_stack([factor, np.zeros(len(factor))]), identity[-1], identity)
    return EnsembleFit(spaces, shares, weights)


def _embed(spaces: Sequence[ViewSpace], shares: Floats, tallies: Sequence[Tally]) -> Floats:
    mixes = np.array(
        [share * space.mixes(tally) for share, space, tally in zip(shares, spaces, tallies, strict=True)]
    )
    return spaces[0].completed(mixes.sum(axis=0))


def _prototypes(seen: SeenImages, sources: Sequence[Source]) -> Prototypes:
    if not all(source.is_gaze for source in sources):
        return seen.prototypes(*_WHITENING_BEYOND_GAZE)
    return seen.prototypes(
        float(np.interp(len(seen.images), _WITHIN_IMAGES, _WITHIN_WHITENING)),
        float(np.interp(len(seen.classes), _BETWEEN_CLASSES, _BETWEEN_WHITENING)),
    )


def _refined(seen: SeenImages, prototypes: Prototypes, embeddings: Floats, seed: int) -> Floats:
    """W after a few epochs on the ranking loss, whose margin is set against the right class's usual lead."""
    mixes = embeddings[:, :-1]
    scores = prototypes.scores @ mixes.T + embeddings[:, -1]
    margin = (scores[np.arange(len(scores)), seen.labels].mean() - scores.mean()) / _MARGINS_IN_LEAD
    if margin < 1e-9:
        return prototypes.columns
    kernel = mixes @ mixes.T
    length = kernel.trace() / len(kernel)
    steps = seen.descent.fit(
        kernel / length,
        rate=_RATE_AN_EPOCH / len(scores),
        epochs=_EPOCHS,
        seed=seed,
        start_scores=scores / margin,
        averaged=True,
    )
    refined: Floats = prototypes.columns + steps @ (mixes * (margin / length))
    return refined


def _fit_space(tally: Tally, source: Source, prototype_gram: Floats) -> tuple[ViewSpace, float]:
    """The space, and its error in predicting each seen class's image prototype from the other classes."""
    profiles, classes = tally.profiles(), len(prototype_gram)
    kernels = view_kernels(profiles - profiles.mean(axis=0), source.view_sizes)
    variances = kernels.trace(axis1=1, axis2=2) / classes
    varies = variances > 1e-18
    scales = varies / np.sqrt(np.where(varies, variances, 1.0))
    ridge = _GAZE_RIDGE if source.is_gaze else _OTHER_RIDGE

    # Ridge regression's leave-one-out residuals follow from one inverse.
    residuals = (
        ridge * np.linalg.inv(kernels * scales[:, None, None] ** 2 + ridge * np.eye(classes)) - 1 / classes
    )
    residuals /= residuals.diagonal(axis1=1, axis2=2)[:, None]
    errors = (residuals * (prototype_gram @ residuals)).sum(axis=(1, 2))
    weights = _shares(np.where(varies | ~varies.any(), errors, np.inf), _VIEW_SHARPNESS, classes)
    if len(weights) == len(_IS_FAVOURED):
        weights[_IS_FAVOURED] *= np.interp(classes, _FAVOUR_CLASSES, _FAVOURS)
        weights /= weights.sum()
    joint = (weights[:, None, None] * residuals).sum(axis=0)

    counts = np.sort(tally.counts[tally.counts > 0])
    space = ViewSpace(
        profiles=profiles,
        view_sizes=source.view_sizes,
        view_scales=scales,
        view_weights=weights,
        prototype_gram=prototype_gram,
        ridge=ridge,
        curved_share=float(np.interp(classes, _CURVED_CLASSES, _CURVED_SHARES)) if source.is_gaze else 0.0,
        enough_trials=float(max(1, round(_ENOUGH_OF_USUAL_TRIALS * counts[len(counts) // 2])))
        if len(counts)
        else 1.0,
    )
    return space, float((joint * (prototype_gram @ joint)).sum())


def _shares(errors: Floats, sharpness: float, classes: int) -> Floats:
    """Near-equal shares, unless the errors differ by more than so few classes would explain."""
    errors = np.maximum(errors, 1e-12)
    odds: Floats = (errors / errors.min()) ** (-sharpness * np.sqrt(classes))
    odds /= odds.sum()
    return odds
