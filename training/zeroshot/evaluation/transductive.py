"""Zero-shot scores, improved by how the unlabelled test images cluster. This is always reported apart."""

import numpy as np

from gazeshot.inference.model.odds import softmax
from gazeshot.stream.arrays import Floats
from gazeshot.training.zeroshot.dataset import HeldOut

_ROUNDS, _SHARPNESS, _LIKENESS_WEIGHT, _WHITENING = 10, 2.0, 2.0, 10.0


def transductive_scores(held: HeldOut, scores: Floats) -> Floats:
    """Each image also counts its likeness to the others that a class holds. No label is read."""
    images = held.features - held.features.mean(axis=0, dtype=np.float64)
    whitened = held.seen.whitened(images.T, _WHITENING)
    own_likeness = (images * whitened.T).sum(axis=1, keepdims=True)
    refined = start = _standardised(scores)
    for _ in range(_ROUNDS):
        members = softmax(_SHARPNESS * refined)
        members /= members.sum(axis=0)
        likeness = images @ (whitened @ members) - own_likeness * members
        refined = _standardised(start + _LIKENESS_WEIGHT * _standardised(likeness))
    return refined


def _standardised(scores: Floats) -> Floats:
    centred: Floats = scores - scores.mean(axis=1, keepdims=True)
    return centred / (float(centred.std()) or 1.0)
