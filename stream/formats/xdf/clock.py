"""Moves a stream's stamps onto the recording computer's clock. Stamps are never smoothed."""

import numpy as np

from gazeshot.stream.arrays import Floats, Ints

_RESET_S = 1.0  # no clock drifts this far between two measurements


def synchronise(stamps_s: Floats, stamps_at: Ints, offsets: Floats, offsets_at: Ints) -> Floats:
    """`offsets` has rows of time and offset. `_at` means places in the file, which tell resets apart."""
    sound = (np.abs(offsets) < 1e15).all(axis=1)
    collected_s, offsets_s, offsets_at = offsets[sound, 0], offsets[sound, 1], offsets_at[sound]
    if not offsets_s.any():
        return stamps_s
    starts = np.flatnonzero((np.abs(np.diff(offsets_s)) > _RESET_S) | (np.diff(collected_s) < 0)) + 1
    run_of = np.searchsorted(starts, np.arange(len(offsets_s)), "right")
    lines = np.array(
        [_line(*run) for run in zip(np.split(collected_s, starts), np.split(offsets_s, starts), strict=True)]
    )
    runs = np.zeros(1, np.int64)
    if len(starts):
        after = np.minimum(np.searchsorted(offsets_at, stamps_at), len(offsets_at) - 1)
        before = np.maximum(after - 1, 0)
        is_later = np.abs(stamps_s - collected_s[after]) < np.abs(stamps_s - collected_s[before])
        runs = run_of[np.where(is_later, after, before)]
    first_s, last_s, offset_s, drift = lines[runs].T
    corrected: Floats = stamps_s + (offset_s + drift * (np.clip(stamps_s, first_s, last_s) - first_s))
    return corrected


def _line(collected_s: Floats, offsets_s: Floats) -> tuple[float, float, float, float]:
    """A run's span, first offset and drift. Medians are used, as one measurement can be far off."""
    half, first_s = len(offsets_s) // 2, float(collected_s[0])
    spans_s = collected_s[len(offsets_s) - half :] - collected_s[:half]
    rises_s = offsets_s[len(offsets_s) - half :] - offsets_s[:half]
    apart = spans_s > 1e-3
    drift = float(np.median(rises_s[apart] / spans_s[apart])) if apart.any() else 0.0
    return (
        first_s,
        float(collected_s[-1]),
        float(np.median(offsets_s - drift * (collected_s - first_s))),
        drift,
    )
