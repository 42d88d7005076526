"""Tobii's I-VT, online: a median of three, velocity over a window, then merging and a shortest duration."""

import math

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.fixations.compiled import CompiledDetector, States, new_state, state_type
from gazeshot.stream.fixations.gaze import (
    CLOCK_JUMPED,
    SEEN,
    SKIPPED,
    median_of_three,
    read_sample,
)
from gazeshot.stream.fixations.jit import Record, floats, kernel, part
from gazeshot.stream.fixations.log import (
    FULL,
    SPAN,
    absorb,
    extend,
    report_end,
    report_lost,
    report_start,
)
from gazeshot.stream.fixations.settings import IvtSettings
from gazeshot.stream.samples import DISTANCE
from gazeshot.stream.screen import Screen

# Holds the longest allowed window, 0.1 s, at 2000 Hz.
_RING = 256
_LONGEST_STEP_S = 0.04
# Tobii compares whole fixations. Live, the later one's first 60 ms stand for it.
_MERGE_EVIDENCE_S = 0.06
_SLACK_S = 1e-5

_POINT = np.dtype(floats("time_s x y pupil_mm steady_x steady_y smooth_x smooth_y"), align=True)
# A stretch is the samples since the last gap: from `first` to `end`, judged up to `next`. `slow` gathers
# slow samples until it is known whether they join `held`, the fixation before them.
_STATE = state_type(
    *floats("threshold_rad_per_s window_s merge_gap_s merge_deg min_duration_s"),
    *floats("depth_deg_per_mm distance_mm step_s steps"),
    ("first", "i8"),
    ("next", "i8"),
    ("end", "i8"),
    ("slow", SPAN),
    ("held", SPAN),
    ("points", _POINT, (_RING,)),
    ("joined", "?"),
)


def ivt_detector(settings: IvtSettings, screen: Screen) -> CompiledDetector:
    state = new_state(
        _STATE,
        screen,
        threshold_rad_per_s=math.radians(settings.threshold_deg_per_s),
        window_s=settings.window_s,
        merge_gap_s=settings.merge_gap_s,
        merge_deg=settings.merge_deg,
        min_duration_s=settings.min_duration_s - _SLACK_S,
        depth_deg_per_mm=math.degrees(1) / screen.distance_mm,
        distance_mm=screen.distance_mm,
    )
    return CompiledDetector(_run, state)


@kernel
def _run(states: States, values: Floats, row: int) -> tuple[int, int, bool]:
    state: Record = states[0]
    gaze, log = state.gaze, state.log
    log.count = 0
    if len(values) == 0:
        _end_stretch(state)
        report_end(log, state.held, gaze.time_s)
    while row < len(values) and log.count < FULL:
        before_s = gaze.time_s
        found = read_sample(gaze, values, row)
        if found == CLOCK_JUMPED:
            return row, log.count, True
        row += 1
        if found == SKIPPED:
            continue
        step_s, unseen_s = gaze.time_s - before_s, gaze.time_s - gaze.unseen_since_s
        if step_s < _LONGEST_STEP_S:
            state.steps += 1
            state.step_s += (step_s - state.step_s) * (1 / state.steps if state.steps < 100 else 0.01)
        if found != SEEN or step_s > min(2.5 * state.step_s, _LONGEST_STEP_S):
            _end_stretch(state)
            if unseen_s > max(state.merge_gap_s, _LONGEST_STEP_S):
                report_end(log, state.held, gaze.time_s)
                report_lost(log, gaze.unseen_since_s, gaze.time_s)
        if found == SEEN:
            log.lost = False
            if 100 < values[row - 1, DISTANCE] < 5000:
                state.distance_mm = values[row - 1, DISTANCE]
            _take(state)
            # The newest sample's median is not known yet.
            _judge(state, state.end - _window_steps(state) // 2 - 1)
    return row, log.count, False


@part
def _take(state: Record) -> None:
    gaze, points, end = state.gaze, state.points, state.end
    new = points[end % _RING]
    new.time_s, new.x, new.y, new.pupil_mm = gaze.time_s, gaze.x, gaze.y, gaze.pupil_mm
    new.steady_x = new.smooth_x = gaze.steady_x
    new.steady_y = new.smooth_y = gaze.steady_y
    if end - state.first >= 2:
        old, middle = points[(end - 2) % _RING], points[(end - 1) % _RING]
        middle.smooth_x = median_of_three(old.steady_x, middle.steady_x, new.steady_x)
        middle.smooth_y = median_of_three(old.steady_y, middle.steady_y, new.steady_y)
    state.end += 1


@part
def _end_stretch(state: Record) -> None:
    _judge(state, state.end)
    _settle(state)
    state.first, state.joined = state.end, False


@part
def _window_steps(state: Record) -> int:
    return int(min(max(state.window_s / max(state.step_s, 1e-6) + 0.25, 1.0), _RING - 8.0))


@part
def _judge(state: Record, until: int) -> None:
    """Classify the samples before `until`. Windows shrink at the ends of a stretch."""
    points, log, now_s = state.points, state.log, state.gaze.time_s
    steps = _window_steps(state)
    ahead = steps // 2
    while state.next < until:
        at, first, last = state.next, state.first, state.end - 1
        state.next += 1
        point = points[at % _RING]
        start = max(at + ahead - steps, first)
        stop = min(max(at + ahead, start + 1), last)
        if not _is_slow(state, points[start % _RING], points[stop % _RING]):
            _settle(state)
            state.joined = False
            if point.time_s - state.held.offset_s > state.merge_gap_s:
                report_end(log, state.held, now_s)
            continue
        # As in Pro Lab, a fixation reaches halfway to the samples on either side.
        span = state.held if state.joined else state.slow
        extend(span, (points[max(at - 1, first) % _RING].time_s + point.time_s) / 2, point)
        span.offset_s = (points[min(at + 1, last) % _RING].time_s + point.time_s) / 2
        if state.joined or state.held.count == 0 or span.offset_s - span.onset_s >= _MERGE_EVIDENCE_S:
            if not (state.joined and log.fixating):
                _settle(state)
            state.joined = True


@part
def _is_slow(state: Record, a: Record, b: Record) -> bool:
    """Whether the eye, in front of the screen's centre, turned slowly from one point to the other."""
    depth = state.distance_mm * state.depth_deg_per_mm
    dot = a.smooth_x * b.smooth_x + a.smooth_y * b.smooth_y + depth**2
    cross_squared = depth**2 * ((a.smooth_x - b.smooth_x) ** 2 + (a.smooth_y - b.smooth_y) ** 2)
    cross_squared += (a.smooth_x * b.smooth_y - a.smooth_y * b.smooth_x) ** 2
    # Samples with one stamp were still taken a step apart.
    elapsed_s = max(b.time_s - a.time_s, state.step_s)
    return bool(dot > 0 and cross_squared < (state.threshold_rad_per_s * elapsed_s * dot) ** 2)


@part
def _settle(state: Record) -> None:
    """Join the slow samples to the held fixation, or end that one and hold these."""
    slow, held, log, now_s = state.slow, state.held, state.log, state.gaze.time_s
    if slow.count > 0:
        if held.count > 0:
            apart_deg = math.hypot(
                slow.x / slow.count - held.x / held.count, slow.y / slow.count - held.y / held.count
            )
            if apart_deg > state.merge_deg or slow.onset_s - held.offset_s > state.merge_gap_s:
                report_end(log, held, now_s)
        absorb(held, slow)
    if held.count > 0 and not log.fixating and held.offset_s - held.onset_s >= state.min_duration_s:
        report_start(log, held, now_s)
