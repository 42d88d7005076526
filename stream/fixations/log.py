"""The last step of every detector: events, written as rows by compiled code and then read as objects."""

import math

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.events import Fixation, FixationStart, GazeEvent, Saccade, TrackingLost
from gazeshot.stream.fixations.jit import Record, floats, part
from gazeshot.stream.screen import Screen

_START, _FIXATION, _SACCADE, _LOST = 0.0, 1.0, 2.0, 3.0
_ROWS = 512
# A detector hands over its events at this many, which leaves room for all that one sample can release.
FULL = 192

# A run of samples that may be a fixation. x, y and pupil_mm are sums, over `count` and `pupils` samples.
SPAN = np.dtype(floats("onset_s offset_s count x y pupils pupil_mm"), align=True)
LOG = np.dtype(
    [
        *floats("centre_x_px centre_y_px px_per_deg_x px_per_deg_y last_offset_s last_x last_y"),
        ("count", "i8"),
        ("rows", "f8", (_ROWS, 7)),
        ("fixating", "?"),
        ("after_fixation", "?"),
        ("lost", "?"),
    ],
    align=True,
)


def prepare_log(log: Record, screen: Screen) -> None:
    log.centre_x_px, log.centre_y_px = screen.width_px / 2, screen.height_px / 2
    log.px_per_deg_x, log.px_per_deg_y = screen.px_per_deg


def read_events(rows: Floats) -> list[GazeEvent]:
    events: list[GazeEvent] = []
    for kind, onset_s, offset_s, x, y, size, now_s in rows.tolist():
        if kind == _START:
            events.append(FixationStart(onset_s, x, y, now_s))
        elif kind == _FIXATION:
            events.append(Fixation(onset_s, offset_s, offset_s - onset_s, x, y, size or None, now_s))
        elif kind == _SACCADE:
            events.append(Saccade(onset_s, offset_s, size, now_s))
        else:
            events.append(TrackingLost(onset_s, now_s))
    return events


@part
def clear(span: Record) -> None:
    span.count = span.x = span.y = span.pupils = span.pupil_mm = 0.0


@part
def extend(span: Record, onset_s: float, point: Record) -> None:
    """Add a point. `onset_s` counts only for a span's first."""
    if span.count == 0:
        span.onset_s = onset_s
    span.offset_s = point.time_s
    span.count += 1
    span.x += point.x
    span.y += point.y
    if point.pupil_mm > 0:
        span.pupils += 1
        span.pupil_mm += point.pupil_mm


@part
def absorb(span: Record, later: Record) -> None:
    """Move a later span's samples into this one."""
    if span.count == 0:
        span.onset_s = later.onset_s
    span.offset_s = later.offset_s
    span.count += later.count
    span.x += later.x
    span.y += later.y
    span.pupils += later.pupils
    span.pupil_mm += later.pupil_mm
    clear(later)


@part
def _write(log: Record, kind: float, onset_s: float, offset_s: float, size: float, now_s: float) -> None:
    rows, row = log.rows, log.count
    rows[row, 0], rows[row, 1], rows[row, 2] = kind, onset_s, offset_s
    rows[row, 3] = log.centre_x_px + log.last_x * log.px_per_deg_x
    rows[row, 4] = log.centre_y_px + log.last_y * log.px_per_deg_y
    rows[row, 5], rows[row, 6] = size, now_s
    log.count += 1


@part
def report_start(log: Record, span: Record, now_s: float) -> None:
    """The span is now certain to be a fixation."""
    x, y = span.x / span.count, span.y / span.count
    if log.after_fixation:
        amplitude_deg = math.hypot(x - log.last_x, y - log.last_y)
        _write(log, _SACCADE, log.last_offset_s, span.onset_s, amplitude_deg, now_s)
    log.last_x, log.last_y = x, y
    log.fixating = True
    _write(log, _START, span.onset_s, span.offset_s, 0.0, now_s)


@part
def report_end(log: Record, span: Record, now_s: float) -> None:
    """The span is over. It is dropped unless its start was reported."""
    if log.fixating:
        log.last_x, log.last_y = span.x / span.count, span.y / span.count
        log.last_offset_s = span.offset_s
        log.fixating, log.after_fixation = False, True
        pupil_mm = span.pupil_mm / max(span.pupils, 1.0)
        _write(log, _FIXATION, span.onset_s, span.offset_s, pupil_mm, now_s)
    clear(span)


@part
def report_lost(log: Record, since_s: float, now_s: float) -> None:
    """Say so once for each loss. Detectors clear `log.lost` when they see an eye."""
    if not log.lost:
        log.lost, log.after_fixation = True, False
        _write(log, _LOST, since_s, since_s, 0.0, now_s)
