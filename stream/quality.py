"""Data quality: rate, gaps, loss and precision. docs/quality.md defines each measure."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.stream.samples import LEFT_X, RIGHT_X, Samples
from gazeshot.stream.screen import Screen

PRECISION_WINDOW_S = 0.2
_SACCADE_FACTOR = 4  # a window that spreads this much more than the calmest tenth holds a saccade
_NEIGHBOURS = 16  # stamps that are late or come in bursts catch up within this many samples


class Quality(Struct, frozen=True):
    """Data quality over a span of samples. Losses are the percentage of its time without gaze."""

    rate_hz: float | None
    loss_percent: float
    left_loss_percent: float
    right_loss_percent: float
    gaps: int
    rms_deg: float | None
    sd_deg: float | None


@dataclass(frozen=True, eq=False)
class Timing:
    """`gaps` holds the index of the sample before each gap, and `missing_s` the time that each lacks."""

    period_s: float | None
    gaps: Ints
    missing_s: Floats


def measure_quality(samples: Samples, screen: Screen) -> Quality:
    timing = measure_timing(samples.time_s)
    missing = float(timing.missing_s.sum()) / timing.period_s if timing.period_s else 0.0
    left, right = np.isfinite(samples.values[:, LEFT_X]), np.isfinite(samples.values[:, RIGHT_X])
    either_percent, left_percent, right_percent = (
        100 * (1 - int(np.count_nonzero(seen)) / max(len(samples) + missing, 1))
        for seen in (left | right, left, right)
    )
    rms_deg, sd_deg = _precision_deg(samples, screen, timing.period_s) if timing.period_s else (None, None)
    rate_hz = 1 / timing.period_s if timing.period_s else None
    return Quality(rate_hz, either_percent, left_percent, right_percent, len(timing.gaps), rms_deg, sd_deg)


def measure_timing(time_s: Floats) -> Timing:
    """The sampling period and the gaps. Steps back in time count as neither."""
    with np.errstate(invalid="ignore", over="ignore"):
        steps_s = np.diff(time_s)
    forward = (steps_s >= 0) & (steps_s < 1e12)
    period_s = _usual_step_s(steps_s[forward])
    if period_s < 1e-9:
        return Timing(None, np.empty(0, np.int64), np.empty(0))
    steps_s[~forward] = period_s
    # A late stamp is made up for by its neighbours. After a gap, every stamp stays late.
    lateness_s = np.concatenate(([0.0], np.cumsum(steps_s - period_s)))
    long = np.flatnonzero(steps_s > 1.5 * period_s)
    before_s, after_s = lateness_s[long], lateness_s[long + 1]
    for reach in range(1, _NEIGHBOURS if len(long) else 0):
        before_s = np.minimum(before_s, lateness_s[np.maximum(long - reach, 0)])
        after_s = np.minimum(after_s, lateness_s[np.minimum(long + 1 + reach, len(steps_s))])
    # At either end there are too few neighbours, so the stamps' usual roughness is allowed for.
    at_end = (long < _NEIGHBOURS) | (long >= len(steps_s) - _NEIGHBOURS)
    rough_s = max(float(np.quantile(steps_s, 0.99, method="lower")) - period_s, 0) if at_end.any() else 0.0
    gaps = long[after_s - before_s > 0.6 * period_s + at_end * rough_s]
    forward[gaps] = False
    if steps_s[forward].any():
        period_s = max(float(steps_s[forward].mean()), 1e-9)
    return Timing(period_s, gaps, np.maximum(steps_s[gaps] - period_s, 0))


def _usual_step_s(steps_s: Floats) -> float:
    if not len(steps_s):
        return 0.0
    span = min(_NEIGHBOURS * 3, len(steps_s))
    elapsed_s = np.concatenate(([0.0], np.cumsum(steps_s)))
    average_s = float(np.median(elapsed_s[span:] - elapsed_s[:-span])) / span
    median_s = float(np.median(steps_s))
    # Stamps rounded to milliseconds step by 3 or 4 at 300 Hz, so the median alone would be off.
    regular = np.abs(steps_s - median_s) <= 0.51 * median_s
    comes_in_bursts = median_s <= 0.05 * average_s or (steps_s < 0.49 * median_s).mean() > 0.05
    return average_s if comes_in_bursts or regular.mean() < 0.7 else float(steps_s[regular].mean())


def _precision_deg(samples: Samples, screen: Screen, period_s: float) -> tuple[float | None, float | None]:
    """Medians over the short windows that hold no saccade."""
    size = max(round(PRECISION_WINDOW_S / period_s), 3)
    count = len(samples) // size
    if not count:
        return None, None
    windows_deg = np.stack([samples.x_px, samples.y_px])[:, : count * size].reshape(2, count, size)
    windows_deg /= np.reshape(screen.px_per_deg, (2, 1, 1))
    windows_deg[~(np.abs(windows_deg) < 1e6)] = np.nan
    squares = np.square(np.diff(windows_deg)).sum(axis=0)
    usable = np.isfinite(squares).mean(axis=1) >= 0.5
    if not usable.any():
        return None, None
    rms_deg = np.sqrt(np.nanmean(squares[usable], axis=1))
    sd_deg = np.sqrt(np.nanvar(windows_deg[:, usable], axis=2).sum(axis=0))
    still = sd_deg <= _SACCADE_FACTOR * np.partition(sd_deg, len(sd_deg) // 10)[len(sd_deg) // 10]
    return float(np.median(rms_deg[still])), float(np.median(sd_deg[still]))
