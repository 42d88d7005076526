"""From scores to probabilities, and the evidence of the images that were shown while teaching."""

import numpy as np

from gazeshot.stream.arrays import Floats, Floats32


def softmax(log_odds: Floats) -> Floats:
    odds: Floats = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True, initial=-np.inf))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def shown_image_scores(
    features: Floats | Floats32, feature_mean: Floats, sums: Floats, counts: Floats, prior_images: float
) -> Floats:
    """Nearest-mean scores, (images, classes). A mean of few shown images is drawn towards `feature_mean`."""
    means = (sums - counts[:, None] * feature_mean) / (counts[:, None] + prior_images)
    scores: Floats = (features - feature_mean) @ means.T - 0.5 * (means * means).sum(axis=1)
    return scores
