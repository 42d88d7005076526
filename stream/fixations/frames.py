"""Gaze at any rate, as frames at about 300 Hz, and the numbers that describe the movement around a frame.

Faster samples are averaged. Slower ones, and short gaps, are joined by straight lines.
"""

import math

import numpy as np

from gazeshot.stream.fixations.gaze import median_of_three
from gazeshot.stream.fixations.jit import Record, floats, part

FRAME_S = 1 / 300
MAX_GAP_S = 0.075
# A frame is judged once this many more have come.
AHEAD = 12
RING = 128
_SHORTEST_FRAME_S = 0.0026
_NOISE_MEMORY_S = 0.3
# Movement is measured in units of noise, and quieter trackers all count as this noisy.
_NOISE_FLOOR_DEG = 0.06

# Floats, as Numba would compile a function once for each whole-number constant passed to it.
MEASURED, JOINED, PADDING = 0.0, 1.0, 2.0
# Running sums, so that a mean over any window costs one subtraction. The median is of five frames.
_RAW, _MEDIAN, _ROUGHNESS, _JOINED, _PADDING = 0, 2, 4, 5, 6
_MEDIAN_LAG = 2


def _steps() -> list[tuple[int, ...]]:
    """Pairs of windows to compare: the sum to use, then each window's start and end from the judged frame."""
    last = AHEAD + 1 - _MEDIAN_LAG
    raw = [(at - 1, at, at, at + 1) for at in (-1, 0, 1, 2)]
    raw += [(at - 2, at, at, at + 2) for at in (-4, -2, 0, 1, 3, 5)]
    raw += [(at - 4, at, at, at + 4) for at in (-7, -3, 0, 3, 7, AHEAD - 3)]
    raw += [(-12, -2, 0, 1), (0, 1, 3, AHEAD + 1), (-16, -1, 5, AHEAD + 1)]
    median = [(at - 3, at, at + 1, at + 4) for at in (-13, -9, -6, -3, 0, 3, 6)]
    median += [(-8, -1, start, end) for start, end in ((0, 1), (1, 3), (3, 6), (6, 9), (9, last))]
    median += [(start, end, 3, last) for start, end in ((0, 2), (-2, 0), (-5, -2), (-10, -5), (-20, -10))]
    median += [(-40, -20, 3, last), (-28, -2, 6, last), (-40, -20, -12, -2), (-20, -10, -8, -1)]
    median += [(-12, -4, 0, 2), (-24, -2, 0, 3), (-14, -3, 2, 8), (2, 7, 7, last), (-28, -8, 0, last)]
    return [(_RAW, *pair) for pair in raw] + [
        (_MEDIAN, *(at + _MEDIAN_LAG for at in pair)) for pair in median
    ]


def _levels() -> list[tuple[int, int, int]]:
    """Windows whose plain mean is an input."""
    windows = {
        _ROUGHNESS: ((-40, -16), (-16, -6), (-6, 0), (1, 7), (7, AHEAD + 1)),
        _JOINED: ((-40, -8), (-8, -1), (-1, 0), (0, 1), (1, 2), (2, 7), (7, AHEAD + 1)),
        _PADDING: ((-40, -12), (-12, 0), (1, AHEAD + 1)),
    }
    return [(column, start, end) for column, spans in windows.items() for start, end in spans]


_STEPS, _LEVELS = np.array(_steps()), np.array(_levels())
_STEP_WEIGHTS = 1 / (_STEPS[:, 2::2] - _STEPS[:, 1::2])
_LEVEL_WEIGHTS = 1 / (_LEVELS[:, 2] - _LEVELS[:, 1])
_STEP_COUNT, _LEVEL_COUNT = len(_STEPS), len(_LEVELS)
INPUTS = _STEP_COUNT + _LEVEL_COUNT + 4
_BEHIND = -int(_STEPS.min())

_POINT_FIELDS = floats("time_s x y steady_x steady_y pupil_mm")
_FRAME = np.dtype(_POINT_FIELDS + floats("kind"), align=True)
# `pending` sums the samples of the frame being filled. Frames from `next` to `end` wait to be judged.
FRAMES = np.dtype(
    [
        ("pending", np.dtype(_POINT_FIELDS + floats("count pupils last_s"), align=True)),
        *floats("closed_s noise_x noise_y noise_count"),
        ("next", "i8"),
        ("end", "i8"),
        ("ring", _FRAME, (RING,)),
        ("sums", "f8", (RING, 8)),
        ("inputs", "f4", (INPUTS,)),
        ("running", "?"),
    ],
    align=True,
)


@part
def add_sample(frames: Record, gaze: Record) -> None:
    pending = frames.pending
    if gaze.time_s - pending.last_s >= _SHORTEST_FRAME_S:
        _close_frame(frames)
    pending.count += 1
    pending.last_s = gaze.time_s
    # A running mean keeps a lone sample's values exact.
    weight = 1 / pending.count
    pending.time_s += weight * (gaze.time_s - pending.time_s)
    pending.x += weight * (gaze.x - pending.x)
    pending.y += weight * (gaze.y - pending.y)
    pending.steady_x += weight * (gaze.steady_x - pending.steady_x)
    pending.steady_y += weight * (gaze.steady_y - pending.steady_y)
    if gaze.pupil_mm > 0:
        pending.pupils += 1
        pending.pupil_mm += (gaze.pupil_mm - pending.pupil_mm) / pending.pupils
    if not frames.running or gaze.time_s - frames.closed_s >= _SHORTEST_FRAME_S:
        _close_frame(frames)


@part
def end_run(frames: Record) -> None:
    """No samples follow: pad, so that the last frames can be judged."""
    if frames.running:
        _close_frame(frames)
        last = frames.ring[(frames.end - 1) % RING]
        for _ in range(AHEAD):
            _append(frames, last.time_s, last.steady_x, last.steady_y, PADDING)
        frames.running = False


@part
def _close_frame(frames: Record) -> None:
    pending = frames.pending
    if pending.count == 0:
        return
    time_s, x, y = pending.time_s, pending.steady_x, pending.steady_y
    if frames.running:
        last = frames.ring[(frames.end - 1) % RING]
        step_s, step_x, step_y = time_s - last.time_s, x - last.steady_x, y - last.steady_y
        _learn_noise(frames, abs(step_x), abs(step_y), step_s)
        # Rounding mostly up keeps the wait for `AHEAD` frames short.
        pieces = int(step_s * (1 / FRAME_S) + 0.7)
        for piece in range(1, pieces):
            rest = 1 - piece / pieces
            _append(frames, time_s - rest * step_s, x - rest * step_x, y - rest * step_y, JOINED)
    else:
        for _ in range(_BEHIND + 4):
            _append(frames, time_s, x, y, PADDING)
        frames.next = frames.end
        frames.running = True
    frame = frames.ring[frames.end % RING]
    frame.x, frame.y, frame.pupil_mm = pending.x, pending.y, pending.pupil_mm
    _append(frames, time_s, x, y, MEASURED)
    frames.closed_s = pending.last_s
    pending.count = pending.pupils = pending.pupil_mm = pending.time_s = 0.0
    pending.x = pending.y = pending.steady_x = pending.steady_y = 0.0


@part
def _learn_noise(frames: Record, step_x: float, step_y: float, step_s: float) -> None:
    """Follow the mean size of a step, with saccades and spikes cut down to a few times that."""
    frames.noise_count += 1
    weight = max(1 / frames.noise_count, min(step_s * (1 / _NOISE_MEMORY_S), 0.04))
    frames.noise_x += weight * (min(step_x, 2 * frames.noise_x + 2 * _NOISE_FLOOR_DEG) - frames.noise_x)
    frames.noise_y += weight * (min(step_y, 2 * frames.noise_y + 2 * _NOISE_FLOOR_DEG) - frames.noise_y)


@part
def _append(frames: Record, time_s: float, x: float, y: float, kind: float) -> None:
    ring, sums, end = frames.ring, frames.sums, frames.end
    frame = ring[end % RING]
    frame.time_s, frame.steady_x, frame.steady_y, frame.kind = time_s, x, y, kind
    a, b, c, d = (
        ring[(end - 1) % RING],
        ring[(end - 2) % RING],
        ring[(end - 3) % RING],
        ring[(end - 4) % RING],
    )
    before, after = end % RING, (end + 1) % RING
    sums[after, _RAW] = sums[before, _RAW] + x
    sums[after, _RAW + 1] = sums[before, _RAW + 1] + y
    sums[after, _MEDIAN] = sums[before, _MEDIAN] + _median(x, a.steady_x, b.steady_x, c.steady_x, d.steady_x)
    sums[after, _MEDIAN + 1] = sums[before, _MEDIAN + 1] + _median(
        y, a.steady_y, b.steady_y, c.steady_y, d.steady_y
    )
    bend = abs(x - 2 * a.steady_x + b.steady_x) / (frames.noise_x + _NOISE_FLOOR_DEG)
    bend += abs(y - 2 * a.steady_y + b.steady_y) / (frames.noise_y + _NOISE_FLOOR_DEG)
    sums[after, _ROUGHNESS] = sums[before, _ROUGHNESS] + bend / (bend + 4)
    sums[after, _JOINED] = sums[before, _JOINED] + (kind == JOINED)
    sums[after, _PADDING] = sums[before, _PADDING] + (kind == PADDING)
    frames.end += 1


@part
def _median(a: float, b: float, c: float, d: float, e: float) -> float:
    low, high = max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
    return median_of_three(low, high, e)


@part
def describe_next(frames: Record) -> Record:
    """Fill `frames.inputs` for the next frame to judge, and return that frame."""
    sums, inputs, at = frames.sums, frames.inputs, frames.next
    per_x, per_y = 1 / (frames.noise_x + _NOISE_FLOOR_DEG), 1 / (frames.noise_y + _NOISE_FLOOR_DEG)
    for index in range(_STEP_COUNT):
        column = np.uint64(_STEPS[index, 0])
        a, b = (at + _STEPS[index, 1]) & (RING - 1), (at + _STEPS[index, 2]) & (RING - 1)
        c, d = (at + _STEPS[index, 3]) & (RING - 1), (at + _STEPS[index, 4]) & (RING - 1)
        early, late = _STEP_WEIGHTS[index, 0], _STEP_WEIGHTS[index, 1]
        x = late * (sums[d, column] - sums[c, column]) - early * (sums[b, column] - sums[a, column])
        column += np.uint64(1)
        y = late * (sums[d, column] - sums[c, column]) - early * (sums[b, column] - sums[a, column])
        inputs[index] = (x * per_x) ** 2 + (y * per_y) ** 2
    for index in range(_STEP_COUNT):
        distance = math.sqrt(inputs[index])
        inputs[index] = distance / (distance + np.float32(4))
    for index in range(_LEVEL_COUNT):
        level = np.uint64(_LEVELS[index, 0])
        a, b = (at + _LEVELS[index, 1]) & (RING - 1), (at + _LEVELS[index, 2]) & (RING - 1)
        inputs[_STEP_COUNT + index] = _LEVEL_WEIGHTS[index] * (sums[b, level] - sums[a, level])
    inputs[-4] = _NOISE_FLOOR_DEG * min(per_x, per_y)
    inputs[-3] = _NOISE_FLOOR_DEG * max(per_x, per_y)
    inputs[-2] = min(frames.noise_x + frames.noise_y, 2.0)
    inputs[-1] = 10 / (frames.noise_count + 10)
    frames.next += 1
    return frames.ring[at % RING]


@part
def stays_away(frames: Record, x: float, y: float, limit_deg: float) -> bool:
    """Whether the frame last described, and the frames after it, lie further than this from a point."""
    frame, sums = frames.ring[(frames.next - 1) % RING], frames.sums
    limit_squared = (limit_deg + 2 * (frames.noise_x + frames.noise_y)) ** 2
    if (frame.steady_x - x) ** 2 + (frame.steady_y - y) ** 2 < limit_squared:
        return False
    start, end = frames.next % RING, (frames.next + AHEAD) % RING
    later_x = (sums[end, _MEDIAN] - sums[start, _MEDIAN]) / AHEAD
    later_y = (sums[end, _MEDIAN + 1] - sums[start, _MEDIAN + 1]) / AHEAD
    return bool((later_x - x) ** 2 + (later_y - y) ** 2 > limit_squared)
