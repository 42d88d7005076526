"""The paper's six gaze features."""

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.embeddings.scanpaths import Scanpaths

FEATURE_NAMES = ("x", "y", "duration_s", "angle_in_rad", "angle_out_rad", "pupil_mm")


def gaze_features(fixations: Floats) -> Floats:
    """One row of `FEATURE_NAMES` for each row of a trial's fixations.

    The angles point to the previous and to the next fixation, clockwise from the right as y runs down.
    They are 0 where there is no such fixation, as is an unknown pupil.
    """
    return Scanpaths([fixations]).features() if len(fixations) else np.zeros((0, len(FEATURE_NAMES)))
