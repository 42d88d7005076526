"""Turns a source's stamps into seconds from its first sample, across clock jumps."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from gazeshot.stream.arrays import Floats
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import TIME, Samples
from gazeshot.stream.trials.markers import Marker

GAP_S = 0.5
_BACKWARD_JUMP_S = 0.1
_FORWARD_JUMP_S = 86_400.0
# Longer than a gap, so that a re-timed recording still breaks where its clock jumped.
_PAUSE_AT_JUMP_S = 1.0


@dataclass(frozen=True, slots=True)
class Break:
    """The stamps moved by `step_s` just before `row`. After a jump, time carries on from `origin_s`."""

    row: int
    step_s: float
    jumped: bool
    origin_s: float


class Clock:
    """Times are whole microseconds, so that they do not depend on where the source's clock began."""

    def __init__(self) -> None:
        self.origin_s = math.nan
        self.latest_s = 0.0

    def retime(self, samples: Samples) -> tuple[Samples, list[Break]]:
        values = samples.values.copy()
        breaks: list[Break] = []
        row = 0
        while True:
            row, self.origin_s, self.latest_s = _retime_until_break(values, row, self.origin_s, self.latest_s)
            if row == len(values):
                return Samples(values), breaks
            stamp_s = float(values[row, TIME])
            step_s = stamp_s - self.origin_s - self.latest_s
            jumped = not 0 < step_s < _FORWARD_JUMP_S
            if jumped:
                self.origin_s = stamp_s - self.latest_s - _PAUSE_AT_JUMP_S
                self.latest_s += _PAUSE_AT_JUMP_S
            else:
                self.latest_s = since(stamp_s, self.origin_s)
            values[row, TIME] = self.latest_s
            breaks.append(Break(row, step_s, jumped, self.origin_s))
            row += 1


def since(stamp_s: float, origin_s: float) -> float:
    return float(np.rint((stamp_s - origin_s) * 1e6) / 1e6)


@njit(cache=True, nogil=True)
def _retime_until_break(
    values: Floats, start: int, origin_s: float, latest_s: float
) -> tuple[int, float, float]:
    for row in range(start, len(values)):
        stamp_s = values[row, TIME]
        if not math.isfinite(stamp_s):
            # A sample with no time says nothing about where the eyes were.
            values[row, :] = np.nan
            values[row, TIME] = latest_s
            continue
        if math.isnan(origin_s):
            origin_s = stamp_s
        time_s = np.rint((stamp_s - origin_s) * 1e6) / 1e6
        if not -_BACKWARD_JUMP_S <= time_s - latest_s <= GAP_S:
            return row, origin_s, latest_s
        values[row, TIME] = time_s
        latest_s = max(latest_s, time_s)
    return len(values), origin_s, latest_s


def retimed(recording: Recording) -> Recording:
    """The recording with its samples and markers in seconds from the first sample."""
    stamps_s = recording.samples.time_s
    samples, breaks = Clock().retime(recording.samples)
    first_s = next((float(stamp_s) for stamp_s in stamps_s if math.isfinite(stamp_s)), 0.0)
    jumps = [jump for jump in breaks if jump.jumped]
    origin_s, previous_s, markers = first_s, -math.inf, []
    for marker in recording.markers:
        # Markers cross a jump where their own stamps step back, or pass the last stamp before it.
        if jumps and not previous_s - _BACKWARD_JUMP_S <= marker.time_s <= stamps_s[jumps[0].row - 1] + GAP_S:
            origin_s = jumps.pop(0).origin_s
        previous_s = marker.time_s
        markers.append(Marker(since(marker.time_s, origin_s), marker.text))
    return replace(recording, samples=samples, markers=tuple(markers))
