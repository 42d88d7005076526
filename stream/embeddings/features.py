"""The paper's six gaze features."""

import math

import numpy as np
from numba import njit

from gazeshot.stream.arrays import Floats
from gazeshot.stream.trials.trial import DURATION, PUPIL, X, Y

FEATURE_NAMES = ("x", "y", "duration_s", "angle_in_rad", "angle_out_rad", "pupil_mm")


def gaze_features(fixations: Floats) -> Floats:
    """One row of `FEATURE_NAMES` for each row of a trial's fixations.

    The angles point to the previous and to the next fixation, clockwise from the right as y runs down.
    They are 0 where there is no such fixation, as is an unknown pupil.
    """
    features = fixations.take((X, Y, DURATION, X, X, PUPIL), axis=1).astype(np.float64, copy=False)
    _add_angles(features)
    return features


@njit(cache=True)
def _add_angles(features: Floats) -> None:
    count = len(features)
    for row in range(count):
        for column, other in ((3, max(row - 1, 0)), (4, min(row + 1, count - 1))):
            across, down = features[other, 0] - features[row, 0], features[other, 1] - features[row, 1]
            features[row, column] = math.atan2(down, across)
    for row in range(count):
        for column in range(len(FEATURE_NAMES)):
            if math.isnan(features[row, column]):
                features[row, column] = 0.0
