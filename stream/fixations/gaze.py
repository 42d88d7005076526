"""The first step of every detector: one orderly time and one gaze point from a raw binocular sample."""

import math

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.fixations.jit import Record, floats, part
from gazeshot.stream.samples import LEFT_PUPIL, LEFT_X, LEFT_Y, RIGHT_PUPIL, RIGHT_X, RIGHT_Y, TIME
from gazeshot.stream.screen import Screen

SKIPPED, LOST, SEEN, CLOCK_JUMPED = range(4)
MAX_STEP_BACK_S = 0.25
_MAX_TIME_S = 1e12
_MAX_PUPIL = 1e6
_OFFSET_MEMORY_S = 0.1
_OFFSET_LEARNING_S = 0.05


# x and y are in degrees from the screen's centre. `half` is half the way from the left eye to the right.
# `steady` is the point plus `shift`, which absorbs every change in the eyes' offset: detectors watch it move.
# `unseen_since_s` is when an eye was last seen before this sample.
GAZE = np.dtype(
    floats("centre_x_px centre_y_px deg_per_px_x deg_per_px_y")
    + floats("time_s seen_s unseen_since_s x y steady_x steady_y pupil_mm")
    + floats("half_x half_y shift_x shift_y pair_s pairs learn_until_s lone_side"),
    align=True,
)


def prepare_gaze(gaze: Record, screen: Screen) -> None:
    gaze.centre_x_px, gaze.centre_y_px = screen.width_px / 2, screen.height_px / 2
    gaze.deg_per_px_x, gaze.deg_per_px_y = (1 / px for px in screen.px_per_deg)
    gaze.time_s = gaze.pair_s = -math.inf


@part
def read_sample(gaze: Record, values: Floats, row: int) -> int:
    """Take a row into `gaze`, and say what it held. Time never runs backwards: a late stamp is held."""
    stamp_s = values[row, TIME]
    if not abs(stamp_s) < _MAX_TIME_S:
        return SKIPPED
    if stamp_s < gaze.time_s - MAX_STEP_BACK_S:
        return CLOCK_JUMPED
    if gaze.time_s == -math.inf:
        gaze.seen_s = stamp_s
    gaze.time_s = max(stamp_s, gaze.time_s)
    gaze.unseen_since_s = gaze.seen_s

    left_x, left_y = values[row, LEFT_X] - gaze.centre_x_px, values[row, LEFT_Y] - gaze.centre_y_px
    right_x, right_y = values[row, RIGHT_X] - gaze.centre_x_px, values[row, RIGHT_Y] - gaze.centre_y_px
    # Gaze may leave the screen, but no tracker measures it a whole screen away.
    has_left = abs(left_x) < 3 * gaze.centre_x_px and abs(left_y) < 3 * gaze.centre_y_px
    has_right = abs(right_x) < 3 * gaze.centre_x_px and abs(right_y) < 3 * gaze.centre_y_px
    left_x, left_y = left_x * gaze.deg_per_px_x, left_y * gaze.deg_per_px_y
    right_x, right_y = right_x * gaze.deg_per_px_x, right_y * gaze.deg_per_px_y
    if has_left and has_right:
        _learn_offset(gaze, (right_x - left_x) / 2, (right_y - left_y) / 2)
        gaze.x, gaze.y = (left_x + right_x) / 2, (left_y + right_y) / 2
    elif has_left:
        _follow_one_eye(gaze, left_x, left_y, 1.0)
    elif has_right:
        _follow_one_eye(gaze, right_x, right_y, -1.0)
    else:
        return LOST
    gaze.seen_s = gaze.time_s
    gaze.steady_x, gaze.steady_y = gaze.x + gaze.shift_x, gaze.y + gaze.shift_y

    left_mm, right_mm = values[row, LEFT_PUPIL], values[row, RIGHT_PUPIL]
    if not 0 < left_mm < _MAX_PUPIL:
        left_mm = right_mm if 0 < right_mm < _MAX_PUPIL else math.nan
    gaze.pupil_mm = (left_mm + right_mm) / 2 if 0 < right_mm < _MAX_PUPIL else left_mm
    return SEEN


@part
def _learn_offset(gaze: Record, half_x: float, half_y: float) -> None:
    elapsed_s = gaze.time_s - gaze.pair_s
    if elapsed_s > _OFFSET_MEMORY_S:
        gaze.pairs = 0
        gaze.learn_until_s = gaze.time_s + _OFFSET_LEARNING_S
    gaze.pair_s = gaze.time_s
    learning = gaze.time_s <= gaze.learn_until_s
    gaze.pairs += 1
    weight = 1 / gaze.pairs if learning else elapsed_s * (1 / _OFFSET_MEMORY_S)
    step_x, step_y = weight * (half_x - gaze.half_x), weight * (half_y - gaze.half_y)
    gaze.half_x += step_x
    gaze.half_y += step_y
    if learning:
        # An eye is back after a while: stay in line with the one that was there all along.
        gaze.shift_x -= gaze.lone_side * step_x
        gaze.shift_y -= gaze.lone_side * step_y
    else:
        gaze.lone_side = 0


@part
def _follow_one_eye(gaze: Record, x: float, y: float, side: float) -> None:
    """`side` is 1 for the left eye and -1 for the right."""
    swapped = side == -gaze.lone_side and gaze.time_s - gaze.seen_s < _OFFSET_LEARNING_S
    if swapped and gaze.time_s - gaze.pair_s > _OFFSET_MEMORY_S:
        # One eye takes over from the other, whose last point stands in for a pair.
        other_x, other_y = gaze.x + side * gaze.half_x, gaze.y + side * gaze.half_y
        _learn_offset(gaze, side * (other_x - x) / 2, side * (other_y - y) / 2)
    gaze.lone_side = side
    gaze.x, gaze.y = x + side * gaze.half_x, y + side * gaze.half_y


@part
def median_of_three(a: float, b: float, c: float) -> float:
    return max(min(a, b), min(max(a, b), c))
