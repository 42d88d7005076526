"""Attention maps and crop selection beside the usual way to compute them, on seeded random fixations."""

import time
from collections.abc import Callable, Sequence

import numpy as np
from report import Row, show
from scipy.ndimage import gaussian_filter, uniform_filter
from threadpoolctl import threadpool_limits

from gazeshot.training.attention.gaze.crops import MAX_IOU, STRIDE_PX, WINDOW_SETS, attended_crops
from gazeshot.training.attention.gaze.maps import gaze_map

# A typical image of CUB-GHA.
WIDTH, HEIGHT, FIXATIONS, SIGMA_PX = 500, 375, 37, 26.0
WINDOWS, COUNTS = WINDOW_SETS["cub"], (2, 3, 4)


def filtered_map(spots: np.ndarray) -> np.ndarray:
    impulses = np.zeros((HEIGHT, WIDTH), np.float32)
    np.add.at(impulses, ((spots[:, 1] * HEIGHT).astype(int), (spots[:, 0] * WIDTH).astype(int)), spots[:, 2])
    values = gaussian_filter(impulses, SIGMA_PX, mode="constant")
    return values / values.max()


def filtered_crops(attention: np.ndarray) -> np.ndarray:
    side, chosen = WINDOWS.side_px, []
    for sizes, count in zip(WINDOWS.scales, COUNTS, strict=True):
        of_sizes = []
        for width, height in sizes:
            top, left = np.mgrid[: side - height + 1 : STRIDE_PX, : side - width + 1 : STRIDE_PX].reshape(
                2, -1
            )
            means = uniform_filter(attention, (height, width))[top + height // 2, left + width // 2]
            of_sizes.append(np.column_stack([left, top, left + width, top + height, means]))
        boxes = np.concatenate(of_sizes)
        areas = (boxes[:, 2:4] - boxes[:, :2]).prod(axis=1)
        for _ in range(count):
            best = boxes[:, 4].argmax()
            chosen.append(boxes[best, :4] / side)
            sides = np.minimum(boxes[:, 2:4], boxes[best, 2:4]) - np.maximum(boxes[:, :2], boxes[best, :2])
            shared = sides.clip(0).prod(axis=1)
            boxes[shared / (areas + areas[best] - shared) > MAX_IOU, 4] = -1
    return np.array(chosen)


def rate(work: Callable[[np.ndarray], object], inputs: Sequence[np.ndarray]) -> float:
    work(inputs[0])
    started_s = time.process_time()
    for values in inputs:
        work(values)
    return len(inputs) / (time.process_time() - started_s)


def measure() -> list[Row]:
    rng, side = np.random.default_rng(0), WINDOWS.side_px
    sigmas = np.tile((SIGMA_PX / WIDTH, SIGMA_PX / HEIGHT), (FIXATIONS, 1))
    images = [np.hstack([rng.uniform(0.1, 0.9, (FIXATIONS, 3)), sigmas]) for _ in range(2000)]
    maps = [gaze_map(spots, side, side) for spots in images[:50]]
    with threadpool_limits(1):
        return [
            Row(
                f"Attention maps, {WIDTH} x {HEIGHT}",
                "maps/s",
                rate(lambda spots: gaze_map(spots, WIDTH, HEIGHT), images),
                "SciPy Gaussian filter",
                rate(filtered_map, images[:50]),
                "1,000",
            ),
            Row(
                f"Choosing 9 crops, {side} x {side}",
                "images/s",
                rate(lambda attention: attended_crops(attention, WINDOWS, COUNTS), maps * 40),
                "SciPy box filters",
                rate(filtered_crops, maps),
                "1,000",
            ),
        ]


if __name__ == "__main__":
    show(measure())
