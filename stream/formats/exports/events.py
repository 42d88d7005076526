"""A gaze table's events and stimuli, as markers."""

import numpy as np

from gazeshot.stream.arrays import Bools, Floats, Ints
from gazeshot.stream.formats.exports.columns import Export
from gazeshot.stream.formats.exports.geometry import NO_MEDIA
from gazeshot.stream.formats.source import MAX_MARKERS, check_count
from gazeshot.stream.trials.markers import Marker, TrialEnd, TrialStart, format_marker

_STARTS = ("ImageStimulusStart", "ImageStart")
_ENDS = ("ImageStimulusEnd", "ImageEnd")
_ENOUGH_STEPS = 1000
_RECT_ROLES = ("image_x", "image_y", "image_width", "image_height")


def markers_of(export: Export, is_sample: Bools, sample_times_s: Floats) -> tuple[Marker, ...]:
    if not export.columns.texts:
        return ()
    events = _events(export, is_sample)
    sample_rows = np.flatnonzero(is_sample)
    texts = []
    bounds = [row for row, name, _ in events if name in _STARTS + _ENDS]
    next_bound = dict(zip(bounds, [*bounds[1:], len(is_sample)], strict=False))
    for row, name, value in events:
        if name in _STARTS:
            # The stimulus columns can lag behind the event, so they are read in mid-trial.
            inside = sample_rows[slice(*np.searchsorted(sample_rows, [row, next_bound[row]]))]
            texts.append(
                (row, _start(export, int(inside[len(inside) // 2]) if len(inside) else row, value or name))
            )
        else:
            texts.append(
                (row, format_marker(TrialEnd()) if name in _ENDS else f"{name}: {value}" if value else name)
            )
    if not bounds and not any('"trial_start"' in name for _, name, _ in events):
        texts = sorted([*texts, *_stimulus_runs(export, is_sample)], key=lambda entry: entry[0])
    if not texts:
        return ()
    times_s = _row_times_s(export, np.array([row for row, _ in texts]), is_sample, sample_times_s)
    return tuple(Marker(time_s, text) for time_s, (_, text) in zip(times_s.tolist(), texts, strict=True))


def _events(export: Export, is_sample: Bools) -> list[tuple[int, str, str]]:
    """Row, name and value. A label that is repeated on sample after sample counts once."""
    names, values = export.texts("event"), export.texts("event_value")
    rows = np.flatnonzero((names.codes > 0) & ((np.diff(names.codes, prepend=0) != 0) | ~is_sample))
    check_count(len(rows), MAX_MARKERS, "events", export.header.path)
    return [(row, names[row], values[row]) for row in rows.tolist()]


def _stimulus_runs(export: Export, is_sample: Bools) -> list[tuple[int, str]]:
    """Without stimulus events, a trial is a run of samples with one stimulus name."""
    images, sample_rows = export.texts("image"), np.flatnonzero(is_sample)
    changes = sample_rows[np.diff(images.codes[is_sample], prepend=0) != 0]
    check_count(len(changes), MAX_MARKERS, "stimuli", export.header.path)
    texts, is_open = [], False
    for row in changes.tolist():
        texts += [(row, format_marker(TrialEnd()))] * is_open
        if is_open := images[row] not in ("", NO_MEDIA):
            texts.append((row, _start(export, row, "")))
    return texts + [(int(sample_rows[-1]), format_marker(TrialEnd()))] * is_open


def _start(export: Export, row: int, fallback: str) -> str:
    left, top, width, height = (float(export.numbers(role)[row]) for role in _RECT_ROLES)
    image = export.texts("image")[row]
    is_shown = image != NO_MEDIA
    has_rect = is_shown and abs(left) + abs(top) + width + height < 1e6 and min(width, height) >= 1
    start = TrialStart(
        image if image and is_shown else fallback,
        label=export.texts("class")[row] or None,
        observer=export.texts("participant")[row] or None,
        rect_px=(left, top, width, height) if has_rect else None,
    )
    return format_marker(start)


def _row_times_s(export: Export, rows: Ints, is_sample: Bools, sample_times_s: Floats) -> Floats:
    """Event rows often lack the tracker's stamp. They are placed from the sample before, by another clock."""
    timed = np.isfinite(sample_times_s)
    sample_rows, sample_times_s = np.flatnonzero(is_sample)[timed], sample_times_s[timed]
    before = np.maximum(np.searchsorted(sample_rows, rows, "right") - 1, 0)
    later_s = np.full(len(rows), np.nan)
    with np.errstate(all="ignore"):
        for clock in export.clocks:
            scale = np.abs(np.diff(sample_times_s[:_ENOUGH_STEPS])) / np.abs(
                np.diff(clock.values[sample_rows[:_ENOUGH_STEPS]])
            )
            scale = scale[(scale > 0) & np.isfinite(scale)]
            if len(scale):
                unit_s = 1000.0 ** np.round(np.log10(np.median(scale)) / 3)
                steps = clock.values[rows] - clock.values[sample_rows[before]]
                later_s = np.where(np.isfinite(later_s), later_s, steps * unit_s)
    times_s: Floats = sample_times_s[before] + np.where(np.isfinite(later_s), later_s, 0)
    return times_s
