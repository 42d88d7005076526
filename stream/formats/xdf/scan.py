"""Compiled walks over an XDF file's bytes. Every length in the file is checked before it is followed."""

import numpy as np
from numba import njit

from gazeshot.stream.arrays import Bytes, Ints
from gazeshot.stream.formats.xdf.chunks import BOUNDARY_SIGNATURE, MAGIC, STREAM_FOOTER

TAG, STREAM, START, STOP = range(4)
_SIGNATURE = np.frombuffer(BOUNDARY_SIGNATURE, np.uint8)
_FIRST = len(MAGIC)
_LAST_KNOWN_TAG = STREAM_FOOTER


@njit(cache=True)
def _unsigned(data: Bytes, at: int, size: int) -> int:
    value = 0
    for index in range(size):
        value |= np.int64(data[at + index]) << (8 * index)  # type: ignore[assignment]
    return value


@njit(cache=True)
def _count(data: Bytes, at: int, stop: int) -> tuple[int, int]:
    """A number of 1, 4 or 8 bytes behind its size, and where it ends. Negative if there is none."""
    size = int(np.int64(data[at])) if at < stop else 0
    if size not in (1, 4, 8) or at + 1 + size > stop:
        return -1, at
    return _unsigned(data, at + 1, size), at + 1 + size


@njit(cache=True)
def _after_boundary(data: Bytes, at: int) -> int:
    for start in range(at, len(data) - len(_SIGNATURE) + 1):
        matched = 0
        while matched < len(_SIGNATURE) and data[start + matched] == _SIGNATURE[matched]:
            matched += 1
        if matched == len(_SIGNATURE):
            return start + matched
    return -1


@njit(cache=True)
def find_chunks(data: Bytes, limit: int) -> tuple[Ints, int, bool]:
    """Up to `limit` + 1 rows of tag, stream, start and stop; the count of damage; whether the end is cut."""
    found = np.empty((1024, 4), np.int64)
    rows, damaged, at, is_cut = 0, 0, _FIRST, False
    while at < len(data) and rows <= limit:
        length, start = _count(data, at, len(data))
        tag = _unsigned(data, start, 2) if length >= 2 and start + 2 <= len(data) else 0
        # XDF asks readers to pass over chunks of later versions, whose tags will be small too.
        is_sound = 0 < tag <= 10 * _LAST_KNOWN_TAG
        if not is_sound or length > len(data) - start:
            resume = _after_boundary(data, at + 1)
            if resume >= 0:
                at, damaged = resume, damaged + 1
                continue
            is_cut = True
            if not is_sound:
                break
        at = start + min(length, len(data) - start)
        if rows == len(found):
            found = np.concatenate((found, found))
        has_stream = tag != 1 and start + 6 <= at
        found[rows, TAG], found[rows, STOP] = tag, at
        found[rows, STREAM] = _unsigned(data, start + 2, 4) if has_stream else -1
        found[rows, START] = start + (6 if has_stream else 2)
        rows += 1
    return found[:rows], damaged, is_cut


@njit(cache=True)
def find_samples(data: Bytes, chunks: Ints, width: int, texts: int, found: Ints) -> tuple[int, int]:
    """Walk samples of `width` bytes, or of `texts` strings. Returns their count, and that of broken chunks.

    As many as fit go into `found`: where the stamp starts (or -1), and where the value starts and stops.
    """
    rows, broken = 0, 0
    for chunk in range(len(chunks)):
        stop = chunks[chunk, STOP]
        left, at = _count(data, chunks[chunk, START], stop)
        while left > 0 and at < stop and data[at] in (0, 8):
            stamp_at = at + 1 if data[at] else -1
            first = at + (9 if data[at] else 1)
            at = first_stop = first + width
            for channel in range(texts):
                length, start = _count(data, at, stop)
                at = start + length if 0 <= length <= stop - start else stop + 1
                if channel == 0:
                    first, first_stop = start, at
                if at > stop:
                    break
            if at > stop:
                break
            if rows < len(found):
                found[rows, 0], found[rows, 1], found[rows, 2] = stamp_at, first, first_stop
            rows, left = rows + 1, left - 1
        broken += left != 0
    return rows, broken
