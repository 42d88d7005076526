"""Turns rows of channels into samples. Live streams and every kind of file go through it."""

import math

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.layouts.roles import Roles, seeing_eyes
from gazeshot.stream.samples import COLUMNS, DISTANCE, TIME, Samples
from gazeshot.stream.screen import Screen

# With no unit stated, a point this close to zero on both axes is a fraction of the screen, not pixels.
LARGEST_FRACTION = 4.0
LARGEST_PUPIL_MM = 12.0
_DISTANCES_MM = (150.0, 5000.0)
_LARGEST_POSITION = 30_000.0  # beyond lie codes for "lost", such as -32768 and 1e8

DECODED_ROLES = ("x", "y", "valid", "code", "pupil", "pupil_valid", "distance", "distance_valid")
_X, _Y, _VALID, _CODE, _PUPIL, _PUPIL_VALID, _DISTANCE, _DISTANCE_VALID = range(len(DECODED_ROLES))
_MM_IN = {None: 1.0, "mm": 1.0, "cm": 10.0}


class Decoder:
    """`units=None` tells fractions from pixels sample by sample, so chunking cannot change a result.

    `exact` passes every finite value as it is; otherwise the usual codes for "lost" become NaN.
    """

    def __init__(
        self, roles: Roles, screen: Screen, units: str | None, origin: str | None, *, exact: bool = False
    ) -> None:
        eyes = seeing_eyes(roles)
        self._columns = np.full((2, len(DECODED_ROLES)), -1, np.int64)
        self._to_mm = np.ones((2, len(DECODED_ROLES)))
        for side, eye in enumerate(("left", "right")):
            for index, role in enumerate(DECODED_ROLES):
                owners = [one for one in eyes if one in (eye, "both")] if role in "xy" else [eye, "both"]
                names = {role: 1.0, "pupil_radius": 2.0} if role == "pupil" else {role: 1.0}
                found = [
                    (roles[name, one], names[name])
                    for name in names
                    for one in owners
                    if (name, one) in roles
                ]
                if found:
                    source, factor = found[0]
                    self._columns[side, index] = source.column
                    self._to_mm[side, index] = factor * _MM_IN.get(source.unit, math.nan)
        self._width = int(self._columns.max()) + 1
        self._transform = _transform(screen, units or "norm", origin)
        self._pixels = _transform(screen, "px", origin) if units is None else self._transform
        self._zero_is_lost = not (origin or "").startswith("centre")
        self._exact = exact
        self.guesses_units = units is None and origin is None

    def __call__(self, values: ArrayLike, stamps_s: ArrayLike) -> Samples:
        rows, times_s = np.ascontiguousarray(values, np.float64), np.ascontiguousarray(stamps_s, np.float64)
        decoded = np.empty((len(times_s), len(COLUMNS)))
        if len(times_s):
            # The compiled loop checks no bounds.
            if rows.ndim != 2 or len(rows) != len(times_s) or rows.shape[1] < self._width:
                raise ValueError(f"{len(times_s)} stamps do not go with values of shape {rows.shape}.")
            _decode(
                rows,
                times_s,
                self._columns,
                self._to_mm,
                self._transform,
                self._pixels,
                self._zero_is_lost,
                self._exact,
                decoded,
            )
        return Samples(decoded)


def _transform(screen: Screen, units: str, origin: str | None) -> Floats:
    """Scale and shift, for x and then for y, that lead to pixels from the top left."""
    if origin is None and units in ("deg", "height", "mm", "cm"):
        raise GazeshotError(
            f"Gaze is in {units}, and where it counts from is not stated. "
            "Pass --channels origin=centre-up (y up), origin=centre (y down) or origin=top-left."
        )
    size = np.array([screen.width_px, screen.height_px], np.float64)
    centred = origin in ("centre", "centre-up")
    scale = {
        "px": np.ones(2),
        "norm": size / 2 if centred else size,
        "height": size[[1, 1]],
        "mm": size / (screen.width_mm, screen.height_mm),
        "cm": 10 * size / (screen.width_mm, screen.height_mm),
        "deg": np.array(screen.px_per_deg),
    }.get(units)
    if scale is None:
        raise GazeshotError(f"Gaze cannot be in {units}. Check --channels, or state units=px or units=norm.")
    shift = size / 2 if centred else size * (0, origin == "bottom-left")
    y_sign = -1 if origin in ("centre-up", "bottom-left") else 1
    return np.array([scale[0], shift[0], y_sign * scale[1], shift[1]])


@njit(cache=True, nogil=True)
def _decode(
    rows: Floats,
    times_s: Floats,
    columns: Ints,
    to_mm: Floats,
    near_zero: Floats,
    elsewhere: Floats,
    zero_is_lost: bool,
    exact: bool,
    decoded: Floats,
) -> None:
    for row in range(len(rows)):
        distance_sum_mm, distances = 0.0, 0
        for eye in range(2):
            x = y = pupil_mm = math.nan
            if columns[eye, _X] >= 0:
                x, y = rows[row, columns[eye, _X]], rows[row, columns[eye, _Y]]
            seen = math.isfinite(x) and math.isfinite(y)
            if columns[eye, _VALID] >= 0:
                seen = seen and rows[row, columns[eye, _VALID]] > 0
            if columns[eye, _CODE] >= 0:
                seen = seen and 0 <= rows[row, columns[eye, _CODE]] <= 1
            if seen and not exact:
                is_code = x == y and (x <= -999 or (zero_is_lost and (x == 0 or x == -1)))
                seen = not is_code and max(abs(x), abs(y)) < _LARGEST_POSITION
            if not seen:
                x = y = math.nan
            elif max(abs(x), abs(y)) < LARGEST_FRACTION:
                x, y = x * near_zero[0] + near_zero[1], y * near_zero[2] + near_zero[3]
            else:
                x, y = x * elsewhere[0] + elsewhere[1], y * elsewhere[2] + elsewhere[3]

            flag = columns[eye, _PUPIL_VALID]
            if columns[eye, _PUPIL] >= 0 and (flag < 0 or rows[row, flag] > 0):
                size_mm = rows[row, columns[eye, _PUPIL]] * to_mm[eye, _PUPIL]
                if 0 < size_mm <= LARGEST_PUPIL_MM or (exact and math.isfinite(size_mm)):
                    pupil_mm = size_mm
            flag = columns[eye, _DISTANCE_VALID]
            if columns[eye, _DISTANCE] >= 0 and (flag < 0 or rows[row, flag] > 0):
                distance_mm = rows[row, columns[eye, _DISTANCE]] * to_mm[eye, _DISTANCE]
                if _DISTANCES_MM[0] <= distance_mm <= _DISTANCES_MM[1] or (
                    exact and math.isfinite(distance_mm)
                ):
                    distance_sum_mm += distance_mm
                    distances += 1
            decoded[row, 1 + 3 * eye], decoded[row, 2 + 3 * eye], decoded[row, 3 + 3 * eye] = x, y, pupil_mm
        decoded[row, TIME] = times_s[row]
        decoded[row, DISTANCE] = distance_sum_mm / distances if distances else math.nan
