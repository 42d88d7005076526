"""I-DT (Salvucci and Goldberg, 2000), online, with its window measured in time."""

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.fixations.compiled import CompiledDetector, States, new_state, state_type
from gazeshot.stream.fixations.gaze import CLOCK_JUMPED, SEEN, SKIPPED, read_sample
from gazeshot.stream.fixations.jit import Record, floats, kernel, part
from gazeshot.stream.fixations.log import FULL, SPAN, extend, report_end, report_lost, report_start
from gazeshot.stream.fixations.settings import IdtSettings
from gazeshot.stream.screen import Screen

# Holds the longest allowed window, one second, at 2000 Hz.
_RING = 2048
# Stamps are rounded, so three steps at 300 Hz may fall just short of 10 ms.
_SLACK_S = 1e-5

_POINT = np.dtype(floats("time_s x y steady_x steady_y pupil_mm"), align=True)
# The window is the points from `first` up to `end`; left, right, top and bottom are the box around it.
_STATE = state_type(
    *floats("dispersion_deg min_duration_s max_gap_s left right top bottom"),
    ("first", "i8"),
    ("end", "i8"),
    ("span", SPAN),
    ("points", _POINT, (_RING,)),
)


def idt_detector(settings: IdtSettings, screen: Screen) -> CompiledDetector:
    state = new_state(
        _STATE,
        screen,
        dispersion_deg=settings.dispersion_deg,
        min_duration_s=settings.min_duration_s - _SLACK_S,
        max_gap_s=settings.max_gap_s,
    )
    return CompiledDetector(_run, state)


@kernel
def _run(states: States, values: Floats, row: int) -> tuple[int, int, bool]:
    state: Record = states[0]
    gaze, log = state.gaze, state.log
    log.count = 0
    if len(values) == 0:
        report_end(log, state.span, gaze.time_s)
    while row < len(values) and log.count < FULL:
        found = read_sample(gaze, values, row)
        if found == CLOCK_JUMPED:
            return row, log.count, True
        row += 1
        if found != SKIPPED and gaze.time_s - gaze.unseen_since_s > state.max_gap_s:
            report_end(log, state.span, gaze.time_s)
            report_lost(log, gaze.unseen_since_s, gaze.time_s)
            state.first = state.end
        if found == SEEN:
            log.lost = False
            _take(state)
    return row, log.count, False


@part
def _take(state: Record) -> None:
    gaze, log, points = state.gaze, state.log, state.points
    fits = state.first < state.end and _widen(state, gaze.steady_x, gaze.steady_y)
    if log.fixating:
        if fits:
            extend(state.span, gaze.time_s, gaze)
            return
        report_end(log, state.span, gaze.time_s)
        state.first = state.end
    if not fits:
        # Slide the window: keep the longest run of points that fits with this one.
        state.left = state.right = gaze.steady_x
        state.top = state.bottom = gaze.steady_y
        first = state.end
        while first > state.first:
            point = points[(first - 1) % _RING]
            if not _widen(state, point.steady_x, point.steady_y):
                break
            first -= 1
        state.first = first

    point = points[state.end % _RING]
    point.time_s, point.x, point.y, point.pupil_mm = gaze.time_s, gaze.x, gaze.y, gaze.pupil_mm
    point.steady_x, point.steady_y = gaze.steady_x, gaze.steady_y
    state.end += 1
    state.first = max(state.first, state.end - _RING)
    lasted_s = gaze.time_s - points[state.first % _RING].time_s
    if lasted_s > 0 and lasted_s >= state.min_duration_s:
        for index in range(state.first, state.end):
            point = points[index % _RING]
            extend(state.span, point.time_s, point)
        report_start(log, state.span, gaze.time_s)


@part
def _widen(state: Record, x: float, y: float) -> bool:
    """Grow the box to hold a point, unless that makes it too large."""
    left, right, top, bottom = (
        min(state.left, x),
        max(state.right, x),
        min(state.top, y),
        max(state.bottom, y),
    )
    if right - left + bottom - top > state.dispersion_deg:
        return False
    state.left, state.right, state.top, state.bottom = left, right, top, bottom
    return True
