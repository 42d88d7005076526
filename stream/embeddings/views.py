"""The default embedding: eleven short descriptions of a scanpath, side by side.

A model file depends on every number here. Changing one needs a new kind of embedding.
"""

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.embeddings.scanpaths import Scanpaths
from gazeshot.stream.trials.trial import PUPIL

_POINTS, _OPENING_POINTS = 24, 8
_GRID = (np.arange(8) + 0.5) / 8
_ANGLES = np.arange(8) * np.pi / 4
_COMPASS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
_LOG_AMPLITUDES = np.log([0.005, 0.015, 0.04, 0.1, 0.25])
# Glances far off the image and very long stares would swamp a class's mean.
_LOWEST = np.array([-0.25, -0.25, 0.0, -np.pi, -np.pi])
_HIGHEST = np.array([1.25, 1.25, 3.0, np.pi, np.pi])
_SEQUENCE_SCALE = np.array([10.0, 10.0, 1.0, 1.0, 1.0])
_OPENING_SCALE = np.array([5.0, 5.0, 1.0, 1.0, 1.0])

VIEW_SIZES = {
    "sequence": 5 * _POINTS,
    "route": 2 * _POINTS,
    "opening": 5 * _OPENING_POINTS,
    "dwell": len(_GRID) ** 2,
    "excursion": len(_GRID) ** 2,
    "landing": 2,
    "spread": 2,
    "directions": len(_ANGLES),
    "amplitudes": len(_LOG_AMPLITUDES),
    "effort": 2,
    "pupil change": 1,
}


def gaze_views(paths: Scanpaths) -> Floats:
    """A row a trial, holding the views in the order of `VIEW_SIZES`."""
    count = len(paths.lengths)
    features = np.minimum(np.maximum(paths.features()[:, :5], _LOWEST), _HIGHEST)
    places, dwell_s = features[:, :2], features[:, 2:3] + 0.01
    total_s = paths.total(dwell_s)
    shares = dwell_s / total_s[paths.trial]
    sequence = paths.opening(features, _POINTS)
    landing = places[paths.first]
    offsets = places - paths.total(shares * places)[paths.trial]
    steps = paths.steps(places)
    amplitudes = _bumps(np.log(np.hypot(steps[:, :1], steps[:, 1:]) + 0.003) - _LOG_AMPLITUDES, 0.5)
    amplitudes[paths.last] = 0.0
    pupil_change_mm = paths.fixations[paths.last, PUPIL] - paths.fixations[paths.first, PUPIL]
    pupil_change_mm[np.isnan(pupil_change_mm)] = 0.0
    return np.concatenate(
        [
            unit_rows((sequence * _SEQUENCE_SCALE).reshape(count, -1)),
            unit_rows(sequence[:, :, :2].reshape(count, -1)),
            (sequence[:, :_OPENING_POINTS] * _OPENING_SCALE).reshape(count, -1),
            _heat_map(paths, places, shares, 0.08),
            _heat_map(paths, places - landing[paths.trial] + 0.5, shares, 0.07),
            landing,
            paths.total(shares * offsets**2) ** 0.25,
            np.sqrt(paths.total(np.maximum(steps @ _COMPASS, 0.0))),
            np.sqrt(paths.total(amplitudes)),
            np.log(paths.lengths[:, None]),
            np.log(total_s + 0.1),
            pupil_change_mm[:, None],
        ],
        axis=1,
    )


def unit_rows(rows: Floats) -> Floats:
    """Rows scaled to unit length. A row of zeros stays as it is."""
    lengths: Floats = np.sqrt((rows * rows).sum(axis=-1, keepdims=True))
    return rows / np.maximum(lengths, 1e-12)


def _bumps(distances: Floats, width: float) -> Floats:
    return np.exp(distances * distances * (-0.5 / width**2))


def _heat_map(paths: Scanpaths, places: Floats, shares: Floats, width: float) -> Floats:
    bumps = _bumps(places[:, :, None] - _GRID, width)
    cells = (bumps[:, 1] * shares)[:, :, None] * bumps[:, :1]
    return paths.total(cells.reshape(len(places), -1))
