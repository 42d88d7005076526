"""The default embedding: eleven short descriptions of a scanpath, side by side.

A model file depends on every number here. Changing one needs a new kind of embedding.
"""

import math
from itertools import accumulate

import numpy as np
from numba import njit

from gazeshot.stream.arrays import Floats
from gazeshot.stream.embeddings.features import gaze_features
from gazeshot.stream.trials.trial import PUPIL

_POINTS, _OPENING_POINTS, _CELLS, _HEADINGS = 24, 8, 8, 8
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
    "dwell": _CELLS**2,
    "excursion": _CELLS**2,
    "landing": 2,
    "spread": 2,
    "directions": _HEADINGS,
    "amplitudes": len(_LOG_AMPLITUDES),
    "effort": 2,
    "pupil change": 1,
}
(
    _SEQUENCE,
    _ROUTE,
    _OPENING,
    _DWELL,
    _EXCURSION,
    _LANDING,
    _SPREAD,
    _DIRECTIONS,
    _AMPLITUDES,
    _EFFORT,
    _PUPIL_CHANGE,
    _SIZE,
) = accumulate(VIEW_SIZES.values(), initial=0)


def gaze_views(fixations: Floats) -> Floats:
    """The views of one or more fixations, in the order of `VIEW_SIZES`."""
    views, pupil_change_mm = np.zeros(_SIZE), fixations[-1, PUPIL] - fixations[0, PUPIL]
    _describe(gaze_features(fixations), views)
    views[_PUPIL_CHANGE] = 0.0 if math.isnan(pupil_change_mm) else pupil_change_mm
    return views


def unit_rows(rows: Floats) -> Floats:
    """Rows scaled to unit length. A row of zeros stays as it is."""
    lengths: Floats = np.sqrt((rows * rows).sum(axis=-1, keepdims=True))
    return rows / np.maximum(lengths, 1e-12)


# Compiled, as a live prediction waits for it: NumPy's many small calls are slow on cold caches.
@njit(cache=True, error_model="numpy")
def _describe(features: Floats, views: Floats) -> None:
    for row in range(len(features)):
        for column in range(5):
            features[row, column] = min(max(features[row, column], _LOWEST[column]), _HIGHEST[column])
    _add_order(features, views)
    _add_places(features, views)
    _add_steps(features, views)


@njit(error_model="numpy")
def _add_order(features: Floats, views: Floats) -> None:
    for row in range(min(len(features), _POINTS)):
        for column in range(5):
            views[_SEQUENCE + 5 * row + column] = features[row, column] * _SEQUENCE_SCALE[column]
            if column < 2:
                views[_ROUTE + 2 * row + column] = features[row, column]
            if row < _OPENING_POINTS:
                views[_OPENING + 5 * row + column] = features[row, column] * _OPENING_SCALE[column]
    for start, stop in ((_SEQUENCE, _ROUTE), (_ROUTE, _OPENING)):
        square = 0.0
        for at in range(start, stop):
            square += views[at] * views[at]
        for at in range(start, stop):
            views[at] /= max(math.sqrt(square), 1e-12)


@njit(error_model="numpy")
def _add_places(features: Floats, views: Floats) -> None:
    total_s = sum_x = sum_y = 0.0
    for row in range(len(features)):
        dwell_s = features[row, 2] + 0.01
        total_s += dwell_s
        sum_x += dwell_s * features[row, 0]
        sum_y += dwell_s * features[row, 1]
    variance_x = variance_y = 0.0
    for row in range(len(features)):
        x, y, share = features[row, 0], features[row, 1], (features[row, 2] + 0.01) / total_s
        variance_x += share * (x - sum_x / total_s) * (x - sum_x / total_s)
        variance_y += share * (y - sum_y / total_s) * (y - sum_y / total_s)
        from_landing = x - features[0, 0] + 0.5, y - features[0, 1] + 0.5
        for start, place, width in ((_DWELL, (x, y), 0.08), (_EXCURSION, from_landing, 0.07)):
            for down in range(_CELLS):
                height = share * _bump(place[1] - (down + 0.5) / _CELLS, width)
                for across in range(_CELLS):
                    cell = start + _CELLS * down + across
                    views[cell] += height * _bump(place[0] - (across + 0.5) / _CELLS, width)
    views[_LANDING], views[_LANDING + 1] = features[0, 0], features[0, 1]
    views[_SPREAD], views[_SPREAD + 1] = variance_x**0.25, variance_y**0.25
    views[_EFFORT], views[_EFFORT + 1] = math.log(len(features)), math.log(total_s + 0.1)


@njit(error_model="numpy")
def _add_steps(features: Floats, views: Floats) -> None:
    for row in range(1, len(features)):
        across, down = features[row, 0] - features[row - 1, 0], features[row, 1] - features[row - 1, 1]
        for heading in range(_HEADINGS):
            angle = 2 * math.pi * heading / _HEADINGS
            views[_DIRECTIONS + heading] += max(across * math.cos(angle) + down * math.sin(angle), 0.0)
        log_amplitude = math.log(math.hypot(across, down) + 0.003)
        for band in range(len(_LOG_AMPLITUDES)):
            views[_AMPLITUDES + band] += _bump(log_amplitude - _LOG_AMPLITUDES[band], 0.5)
    for at in range(_DIRECTIONS, _EFFORT):
        views[at] = math.sqrt(views[at])


@njit(error_model="numpy")
def _bump(distance: float, width: float) -> float:
    return math.exp(-0.5 * distance * distance / (width * width))
