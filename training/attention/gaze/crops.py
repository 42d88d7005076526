"""GAT's crops: the windows of three scales that hold the most attention, without much overlap."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numba import njit

from gazeshot.stream.arrays import Floats, Floats32, Ints

MAX_IOU = 0.25
STRIDE_PX = 8

CropCounts = tuple[int, int, int]  # large, medium, small


@dataclass(frozen=True)
class WindowSet:
    """(width, height) of the large, medium and small windows, on an image resized to `side_px` square."""

    side_px: int
    scales: tuple[tuple[tuple[int, int], ...], ...]


WINDOW_SETS = {
    "cub": WindowSet(
        448,
        (
            ((246, 264), (269, 246)),
            ((174, 190), (190, 174), (174, 174), (190, 190)),
            ((123, 134), (134, 123), (123, 123), (134, 134)),
        ),
    ),
    "cxr-eye": WindowSet(
        224,
        (
            ((180, 190), (190, 180)),
            ((123, 135), (135, 123), (123, 123), (135, 135)),
            ((87, 95), (95, 87), (95, 95), (87, 87)),
        ),
    ),
}


def attended_crops(attention: Floats32, windows: WindowSet, counts: CropCounts) -> Floats:
    """Rows of left, top, right, bottom in shares of the image: large crops first, the best of a scale first.

    `attention` is `windows.side_px` square. A window's score is its mean attention.
    """
    if attention.shape != (windows.side_px, windows.side_px):
        raise ValueError(f"The map is {attention.shape}, but these windows need {windows.side_px} px square.")
    table = _summed_area_table(attention)
    return _select([_window_means(table, boxes) for boxes in _candidates(windows)], windows, counts)


def random_crops(rng: np.random.Generator, windows: WindowSet, counts: CropCounts) -> Floats:
    """The control: the same windows and suppression, with scores drawn by lot."""
    return _select([rng.random(len(boxes)) for boxes in _candidates(windows)], windows, counts)


def fewer_crops(counts: CropCounts, of: CropCounts) -> list[int]:
    """The rows of a selection `of` more crops that a selection of `counts` would have given."""
    return [sum(of[:scale]) + rank for scale, count in enumerate(counts) for rank in range(count)]


def _select(scores: list[Floats], windows: WindowSet, counts: CropCounts) -> Floats:
    scales = zip(_candidates(windows), scores, counts, strict=True)
    chosen = [boxes[_suppress(boxes, score, count)] for boxes, score, count in scales]
    return np.concatenate(chosen) / windows.side_px


@cache
def _candidates(windows: WindowSet) -> list[Ints]:
    return [
        np.array(
            [
                (left, top, left + width, top + height)
                for width, height in sizes
                for top in range(0, windows.side_px - height + 1, STRIDE_PX)
                for left in range(0, windows.side_px - width + 1, STRIDE_PX)
            ],
            dtype=np.int64,
        )
        for sizes in windows.scales
    ]


@njit(cache=True)
def _summed_area_table(values: Floats32) -> Floats:
    height, width = values.shape
    table = np.empty((height + 1, width + 1))
    table[0] = 0.0
    for row in range(height):
        table[row + 1, 0] = along_row = 0.0
        for column in range(width):
            along_row += values[row, column]
            table[row + 1, column + 1] = table[row, column + 1] + along_row
    return table


@njit(cache=True)
def _window_means(table: Floats, boxes: Ints) -> Floats:
    means = np.empty(len(boxes))
    for i in range(len(boxes)):
        left, top, right, bottom = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]
        total = table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]
        means[i] = total / ((right - left) * (bottom - top))
    return means


@njit(cache=True)
def _suppress(boxes: Ints, scores: Floats, count: int) -> Ints:
    """Greedy non-maximum suppression. When no window is left, the least overlapping one is taken."""
    chosen = np.empty(count, np.int64)
    overlaps = np.full(len(boxes), MAX_IOU)  # lesser overlaps all count as equal
    for rank in range(count):
        best = 0
        for i in range(len(boxes)):
            if overlaps[i] < overlaps[best] or (overlaps[i] == overlaps[best] and scores[i] > scores[best]):
                best = i
        chosen[rank] = best
        left, top, right, bottom = boxes[best, 0], boxes[best, 1], boxes[best, 2], boxes[best, 3]
        for i in range(len(boxes)):
            across = min(right, boxes[i, 2]) - max(left, boxes[i, 0])
            down = min(bottom, boxes[i, 3]) - max(top, boxes[i, 1])
            if across > 0 and down > 0:
                area = (boxes[i, 2] - boxes[i, 0]) * (boxes[i, 3] - boxes[i, 1])
                union = area + (right - left) * (bottom - top) - across * down
                overlaps[i] = max(overlaps[i], across * down / union)
    return chosen
