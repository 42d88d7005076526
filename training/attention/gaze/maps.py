"""Attention maps: a Gaussian at every fixation, weighted by its duration."""

import math
from collections.abc import Iterable

import numpy as np
from PIL import Image

from gazeshot.stream.arrays import Bools, Floats, Floats32
from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.trial import DURATION, Trial, X, Y

SPOT_COLUMNS = ("x", "y", "duration_s", "sigma_x", "sigma_y")
SIGMA_DEG = 2.0
# Products of smaller tails would be subnormal, and processors are very slow at those.
_LEAST_EXPONENT = -38.0


def sigma_px(screen: Screen, sigma_deg: float = SIGMA_DEG) -> tuple[float, float]:
    """A visual angle in screen pixels, across and down."""
    sigma_mm = math.tan(math.radians(sigma_deg)) * screen.distance_mm
    return sigma_mm * screen.width_px / screen.width_mm, sigma_mm * screen.height_px / screen.height_mm


def spots_of(
    trials: Iterable[Trial], screen: Screen, size_px: tuple[float, float], sigma_deg: float = SIGMA_DEG
) -> Floats:
    """All fixations on one image as rows of `SPOT_COLUMNS`, in shares of its width and height.

    Where a trial does not say how large the image was shown, it is taken to have fitted the screen.
    """
    fit = min(screen.width_px / size_px[0], screen.height_px / size_px[1])
    sigma = np.array(sigma_px(screen, sigma_deg))
    rows = [np.empty((0, len(SPOT_COLUMNS)))]
    for trial in trials:
        share = sigma / (trial.shown_px or (size_px[0] * fit, size_px[1] * fit))
        fixations = trial.fixations[:, [X, Y, DURATION]]
        rows.append(np.hstack([fixations, np.broadcast_to(share, (len(fixations), 2))]))
    spots = np.concatenate(rows)
    return spots[np.isfinite(spots).all(axis=1) & (spots[:, 2] > 0)]


def gaze_map(spots: Floats, width: int, height: int) -> Floats32:
    """The map as (height, width) with a peak of 1. Without fixations it is flat."""
    if not len(spots):
        return np.ones((height, width), np.float32)
    x, y, duration_s, sigma_x, sigma_y = spots.astype(np.float32).T
    # A larger view of the image makes a narrower, and so taller, Gaussian of the same mass.
    weights = duration_s / (sigma_x * sigma_y)
    down = _bells(y, sigma_y, height) * (weights / weights.max())[:, None]
    values: Floats32 = down.T @ _bells(x, sigma_x, width)
    values *= 1 / values.max()
    return values


def centre_map(width: int, height: int) -> Floats32:
    """One wide Gaussian in the middle: what is known of attention without looking at the image."""
    return gaze_map(np.array([[0.5, 0.5, 1.0, 0.25, 0.25]]), width, height)


def resized(values: Floats32, width: int, height: int) -> Floats32:
    image = Image.fromarray(values.astype(np.float32, copy=False))
    return np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))


def top_mask(values: Floats32, percent: float, rng: np.random.Generator) -> Bools:
    """Exactly the highest `percent` of the pixels. Those tied at the threshold are drawn by lot."""
    flat = values.ravel()
    count = round(flat.size * percent / 100)
    if count == 0:
        return np.zeros(values.shape, np.bool_)
    threshold = np.partition(flat, -count)[-count]
    mask: Bools = flat > threshold
    tied = np.flatnonzero(flat == threshold)
    mask[rng.choice(tied, count - np.count_nonzero(mask), replace=False)] = True
    return mask.reshape(values.shape)


def _bells(means: Floats32, sigmas: Floats32, length: int) -> Floats32:
    centres = (np.arange(length, dtype=np.float32) + 0.5) / length
    exponents = -0.5 * np.square((centres - means[:, None]) / sigmas[:, None])
    bells: Floats32 = np.exp(np.maximum(exponents, _LEAST_EXPONENT))
    return bells
