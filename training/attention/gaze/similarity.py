"""How like human attention a map is, by the six measures of Bylinskii et al. 2018 that the paper uses."""

import numpy as np
from scipy.stats import rankdata

from gazeshot.stream.arrays import Floats, Floats32, Ints

_EPSILON = float(np.finfo(np.float64).eps)


def density(values: Floats | Floats32) -> Floats:
    """A map shifted to have no negative value, and scaled to sum to one. A map of zeros is uniform."""
    shifted = values.astype(np.float64) - min(float(values.min()), 0.0)
    total = shifted.sum()
    return shifted / total if total > 0 else np.full(values.shape, 1 / values.size)


def kl_divergence(model: Floats, gaze: Floats) -> float:
    """In nats, of two densities. It is large where the model misses what people looked at."""
    return float(np.sum(gaze * np.log(_EPSILON + gaze / (model + _EPSILON))))


def correlation(model: Floats, gaze: Floats) -> float:
    """Pearson's CC. A flat map scores 0."""
    if not (np.ptp(model) and np.ptp(gaze)):
        return 0.0
    return float(np.corrcoef(model.ravel(), gaze.ravel())[0, 1])


def intersection(model: Floats, gaze: Floats) -> float:
    """SIM: the mass that two densities share."""
    return float(np.minimum(model, gaze).sum())


def rank_correlation(model: Floats, gaze: Floats) -> float:
    """Spearman's, with tied pixels sharing their mean rank."""
    return correlation(rankdata(model), rankdata(gaze))


def shuffled_auc(model: Floats, fixated: Ints, other_fixations: Ints) -> float:
    """The chance that a fixation outscores one made on another image. Both are counts for each pixel."""
    levels, level_of = np.unique(model.ravel(), return_inverse=True)
    own, others = (
        np.bincount(level_of, counts.ravel(), len(levels)) for counts in (fixated, other_fixations)
    )
    return float(own @ (np.cumsum(others) - others / 2) / (own.sum() * others.sum()))


def information_gain(model: Floats, baseline: Floats, fixated: Ints) -> float:
    """Bits a fixation that the model's density saves over the baseline's."""
    return float(np.average(np.log2((model + _EPSILON) / (baseline + _EPSILON)), weights=fixated))


def fixation_counts(spots: Floats, side_px: int) -> Ints:
    """How many fixations fall on each pixel of a square map. Those outside the image are left out."""
    counts, _, _ = np.histogram2d(spots[:, 1], spots[:, 0], side_px, [(0, 1), (0, 1)])
    return counts.astype(np.int64)
