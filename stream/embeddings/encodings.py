"""A trial, finished or not, as a vector."""

import numpy as np
from msgspec import Struct

from gazeshot.stream.arrays import Floats
from gazeshot.stream.embeddings.features import gaze_features


class EmbeddingSettings(Struct, frozen=True):
    points: int = 12


def embed_trial(fixations: Floats, settings: EmbeddingSettings) -> Floats:
    vector = np.zeros((settings.points, 5))
    first = gaze_features(fixations)[: settings.points, :5]
    vector[: len(first)] = first
    return vector.ravel()
