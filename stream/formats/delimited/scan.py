"""A compiled pass over tidy rows. It reads only the wanted cells, and gives up at anything unusual."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gazeshot.stream.arrays import Bytes, Floats, Ints

NUMBER, TEXT = -1, -2
_NEWLINE, _SPACE, _MINUS, _ZERO, _POINT, _COMMA, _QUOTE, _OPEN, _CLOSE = b'\n -0.,"()'
_POWERS = np.array([float(10**power) for power in range(23)])  # all exact
_WORDS_REMEMBERED = 8
_ONE = np.uint64(1)


@njit(cache=True, nogil=True)
def scan_rows(
    data: Bytes,
    separator: int,
    decimal: int,
    width: int,
    wanted: Ints,
    values: Floats,
    words: NDArray[np.int16],
    spans: Ints,
) -> int:
    """Fill `values[slot, row]` from the cells that are plain numbers, and `words` from the others.

    `data` ends with a line end. `wanted[slot]` is a column, and a tuple's part, `NUMBER` or `TEXT`.
    A word is an index into `spans`, whose rows are a slot, a start and a stop. Returns how many of those
    there are, or -1 if they do not fit or a row is not tidy.
    """
    recent = np.full((len(wanted), _WORDS_REMEMBERED), -1)
    ends = np.empty(width + 2, np.int64)
    ends[0], count = -1, 0
    for row in range(values.shape[1]):
        cells = _split_line(data, separator, ends)
        # One empty cell too many is only a trailing separator.
        if cells < 0 or (cells > width and ends[cells] - ends[cells - 1] > 1):
            return -1
        for slot in range(len(wanted)):
            column, kind = wanted[slot, 0], wanted[slot, 1]
            if column >= cells:
                continue
            start, stop = ends[column] + 1, ends[column + 1]
            if data[start] == _QUOTE and data[stop - 1] == _QUOTE:
                start, stop = start + 1, stop - 1
            if kind >= 0:
                start, stop = _tuple_part(data, start, stop, kind)
            if start == stop:
                continue
            if kind != TEXT:
                values[slot, row] = _number(data, start, stop, decimal if kind == NUMBER else _POINT)
                if not math.isnan(values[slot, row]):
                    continue
            word = -1
            for index in range(_WORDS_REMEMBERED):
                known = recent[slot, index]
                if known >= 0 and _is_same(data, start, stop, spans[known, 1], spans[known, 2]):
                    word = known
                    break
            if word < 0:
                if count == len(spans):
                    return -1
                word, count = count, count + 1
                spans[word, 0], spans[word, 1], spans[word, 2] = slot, start, stop
                for index in range(_WORDS_REMEMBERED - 1, 0, -1):
                    recent[slot, index] = recent[slot, index - 1]
                recent[slot, 0] = word
            words[slot, row] = word
        ends[0] = ends[cells]
    return count


@njit(cache=True)
def _split_line(data: Bytes, separator: int, ends: Ints) -> int:
    """Note where each cell of the line after `ends[0]` ends. Returns their count, or -1 if too many."""
    # Unsigned indices spare a check for each byte.
    at, cells, most = np.uint64(ends[0] + 1), _ONE, np.uint64(len(ends) - 1)
    while data[at] != _NEWLINE and cells <= most:
        if data[at] == _QUOTE:
            # Only a quote that opens a cell, or is doubled within one, and closes on its line is tidy.
            if np.int64(at) - 1 != ends[cells - _ONE] and data[at - _ONE] != _QUOTE:
                return -1
            at += _ONE
            while data[at] != _QUOTE:
                if data[at] == _NEWLINE:
                    return -1
                at += _ONE
        ends[cells] = at
        cells += np.uint64(data[at] == separator)
        at += _ONE
    if cells > most:
        return -1
    ends[cells] = at
    return int(np.int64(cells))


@njit(cache=True)
def _tuple_part(data: Bytes, start: int, stop: int, part: int) -> tuple[int, int]:
    """Where a member of "(a, b)" is, or the whole cell if it has no such member."""
    if stop - start > 2 and data[start] == _OPEN and data[stop - 1] == _CLOSE:
        first = start + 1
        for at in range(start + 1, stop):
            if data[np.uint64(at)] == _COMMA or at == stop - 1:
                if part == 0:
                    return first, at
                first, part = at + 1, part - 1
    return start, stop


@njit(cache=True)
def _is_same(data: Bytes, start: int, stop: int, other: int, other_stop: int) -> bool:
    left = stop - start
    if left != other_stop - other:
        return False
    while left and data[start + left - 1] == data[other + left - 1]:
        left -= 1
    return left == 0


@njit(cache=True)
def _number(data: Bytes, start: int, stop: int, decimal: int) -> float:
    """Digits with a sign and a decimal mark, or NaN."""
    while start < stop - 1 and data[start] == _SPACE:
        start += 1
    is_negative = data[start] == _MINUS
    whole, digits, mark = 0, 0, -1
    for at in range(start + is_negative, stop):
        digit = np.int64(data[np.uint64(at)]) - _ZERO
        if 0 <= digit <= 9 and whole < 4 * 10**17:
            whole, digits = 10 * whole + digit, digits + 1  # type: ignore[assignment]
        elif digit + _ZERO == decimal and mark < 0:
            mark = at
        else:
            return math.nan
    places = stop - 1 - mark if mark >= 0 else 0
    if not digits or places >= len(_POWERS):
        return math.nan
    value = whole / _POWERS[places] if whole < 2**53 else _long_quotient(whole, _POWERS[places])
    return -value if is_negative else value


@njit(cache=True)
def _long_quotient(whole: int, power: float) -> float:
    """Too many digits for one float: correct the quotient by its exact remainder (Dekker's product)."""
    rounded = float(whole)
    quotient = rounded / power
    (a, b), (c, d), product = _halves(quotient), _halves(power), quotient * power
    error = ((a * c - product) + a * d + b * c) + b * d
    return quotient + ((rounded - product) - error + (whole - int(rounded))) / power


@njit(cache=True)
def _halves(value: float) -> tuple[float, float]:
    scaled = value * (2**27 + 1)
    high = scaled - (scaled - value)
    return high, value - high
