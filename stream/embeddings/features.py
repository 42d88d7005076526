"""The paper's six gaze features."""

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.trials.trial import DURATION, PUPIL, X, Y

FEATURE_NAMES = ("x", "y", "duration_s", "angle_in_rad", "angle_out_rad", "pupil_mm")


def gaze_features(fixations: Floats) -> Floats:
    """One row of `FEATURE_NAMES` for each row of a trial's fixations.

    The angles point to the previous and to the next fixation, clockwise from the right as y runs down.
    They are 0 where there is no such fixation, as is an unknown pupil.
    """
    features = np.zeros((len(fixations), len(FEATURE_NAMES)))
    features[:, :3] = fixations[:, [X, Y, DURATION]]
    x, y = features[:, 0], features[:, 1]
    features[1:, 3] = np.arctan2(y[:-1] - y[1:], x[:-1] - x[1:])
    features[:-1, 4] = np.arctan2(y[1:] - y[:-1], x[1:] - x[:-1])
    features[:, 5] = np.where(np.isnan(fixations[:, PUPIL]), 0.0, fixations[:, PUPIL])
    return features
