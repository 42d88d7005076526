"""Units that a file leaves unstated: worked out where the values allow one reading only, else asked for."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.layouts.vocabulary import SECONDS_IN
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen

# Narrower than the factor of 1,000 between units, so that only one unit can fit.
_RATES_HZ = (8.0, 5000.0)
_STATED_RATES_HZ = (4.0, 10_000.0)
_STEADIER = 0.03  # by which a later clock's jitter must be smaller to be chosen
_ENOUGH_POINTS = 20_000
_HALF = 0.55  # of the screen, with a margin for inaccuracy
_ASK = "State the units, as in --channels units=px,origin=top-left; docs/formats.md lists the choices."


class Clock(NamedTuple):
    """A column of times. `unit` is None where nothing states it."""

    label: str
    values: Floats
    unit: str | None
    by_hand: bool = False


def choose_clock(clocks: Sequence[Clock], path: Path) -> tuple[int, str]:
    """The index and the unit of the first usable clock, unless a later one is clearly steadier or fuller."""
    usable, reasons = [], []
    for index, clock in enumerate(clocks):
        try:
            usable.append((index, *_examine(clock, is_alone=len(clocks) == 1)))
        except GazeshotError as error:
            reasons.append(f"{path}: the column {clock.label!r} {error}")
    if not usable:
        raise GazeshotError(reasons[0])
    least = min(flaws for _, _, flaws in usable)
    return next((index, unit) for index, unit, flaws in usable if flaws <= least + _STEADIER)


def _examine(clock: Clock, *, is_alone: bool) -> tuple[str, float]:
    """The unit, and the jitter plus the share of empty cells."""
    is_time = np.abs(clock.values) < 1e30
    times = clock.values[is_time][:_ENOUGH_POINTS]
    if len(times) < 2:
        raise GazeshotError("has fewer than two times. Export the samples again, with their times.")
    steps = np.diff(times)
    if (steps < 0).mean() > 0.2:
        raise GazeshotError("often goes back. Sort the rows by time, with one recording in a file.")
    if (steps <= 0).mean() > 0.6:
        raise GazeshotError(
            "mostly repeats itself, as when a spreadsheet rounds it. Use the original file, or time the rows "
            "by their number with --channels rate=HZ."
        )
    step = float(np.median(steps[steps > 0]))
    flaws = float(np.minimum(np.abs(steps / step - 1), 1).mean()) + 1 - float(is_time.mean())
    if clock.unit:
        rate_hz = 1 / max(step * SECONDS_IN[clock.unit], 1e-300)
        if not clock.by_hand and not _STATED_RATES_HZ[0] <= rate_hz <= _STATED_RATES_HZ[1]:
            raise GazeshotError(
                f"would mean {rate_hz:.3g} samples a second if it is in {clock.unit}. "
                "State its unit with --channels time_unit=s, ms, us or ns."
            )
        return clock.unit, flaws
    if (steps == 1).all() and (times[0] == 1 or not is_alone):
        raise GazeshotError(
            "counts 1, 2, 3, which may be row numbers or milliseconds. "
            "Pass --channels rate=HZ for the first, or --channels time_unit=ms for the second."
        )
    for unit, seconds in SECONDS_IN.items():
        if 1 / _RATES_HZ[1] <= step * seconds <= 1 / _RATES_HZ[0]:
            return unit, flaws
    raise GazeshotError(
        f"steps by {step:.3g}, which fits no tracker in any unit. "
        "State it with --channels time_unit=s, ms, us or ns."
    )


def position_units(x: Floats, y: Floats, stated: str | None, usual: str | None, path: Path) -> str:
    """Pixels or fractions of the screen, by their size. Degrees lie between, and must be stated."""
    sizes = _thinned(np.maximum(np.abs(x), np.abs(y))[x != y])
    if not len(sizes):
        return stated or usual or "px"
    size = float(np.quantile(sizes, 0.75))
    evident = "norm" if size <= 1.5 else "px" if size > 50 else None
    if {stated, evident} == {"px", "norm"}:
        raise GazeshotError(
            f"{path}: the gaze columns are in {stated}, but their values are about {size:.3g}. {_ASK}"
        )
    if units := stated or evident or usual:
        return units
    raise GazeshotError(
        f"{path}: gaze values are about {size:.3g}, too large for fractions of the screen and too small for "
        f"pixels, and the file states no units. {_ASK}"
    )


def check_origin(samples: Samples, screen: Screen, path: Path) -> None:
    """Gaze that counts from the centre is often negative, and does not show whether y points up or down."""
    thinned = samples[:: max(len(samples) // _ENOUGH_POINTS, 1)]
    x, y = thinned.x_px / screen.width_px, thinned.y_px / screen.height_px
    seen = np.isfinite(x)
    least, most = np.minimum(x, y)[seen], np.maximum(x, y)[seen]
    # Count the points that are on the screen by only one of the two readings.
    centred = np.count_nonzero((least < 0) & (least >= -_HALF) & (most <= _HALF))
    cornered = np.count_nonzero((least >= 0) & (most > _HALF) & (most <= 1))
    share = np.count_nonzero(least < 0) / max(len(least), 1)
    if share > 0.25 and (centred > 4 * cornered or share > 0.6):
        raise GazeshotError(
            f"{path}: {share:.0%} of the gaze is negative, so it may count from the screen's centre. Pass "
            "--channels origin=centre-up (y up, as in PsychoPy), origin=centre (y down) or origin=top-left."
        )


def _thinned(values: Floats) -> Floats:
    finite = values[np.isfinite(values)]
    return finite[:: max(len(finite) // _ENOUGH_POINTS, 1)]
