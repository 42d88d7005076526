"""Cutting a table of fixations into trials' scanpaths."""

from itertools import pairwise

import numpy as np

from gazeshot.stream.arrays import Floats, Ints


def back_to_back(durations_s: Floats, starts: Ints) -> Floats:
    """Onsets for a source that has none: in each trial, a fixation begins as the last one ends."""
    elapsed_s = np.cumsum(durations_s) - durations_s
    return elapsed_s - np.repeat(elapsed_s[starts], np.diff(starts, append=len(durations_s)))


def split_scanpaths(rows: Floats, starts: Ints) -> list[Floats]:
    return [rows[start:stop] for start, stop in pairwise([*starts.tolist(), len(rows)])]
