"""A study's table of fixations, one a row."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazeshot.inference.images import image_size_px
from gazeshot.stream.arrays import Bools, Floats, Ints
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.table import Table, read_table
from gazeshot.stream.trials.trial import UNNAMED_OBSERVER, Trial
from gazeshot.training.studies.own.names import ImageIndex, closest, folded
from gazeshot.training.studies.scanpaths import back_to_back, split_scanpaths
from gazeshot.training.studies.study import StudyImage

MAX_FIXATION_S = 60.0
_LONGEST_AT_LEAST_S = 0.01
_IMAGE = ("image", "image_name", "image_file", "stimulus", "picture")
_OBSERVER = ("observer", "participant", "subject", "observer_id", "participant_id", "subject_id")
_TRIAL = ("trial", "trial_id", "trial_index", "trial_number")
_RECT = ("left_px", "top_px", "width_px", "height_px")
_SEE = "See docs/studies.md."


def read_fixations(path: Path, index: ImageIndex) -> list[Trial]:
    table = read_table(path, lambda names: len(names) > 3 and any(name in names for name in _IMAGE))
    if not len(table):
        return []
    images = _images(table, index)
    observers = _observers(table)
    durations_s = _seconds(table, "duration")
    if durations_s is None:
        raise GazeshotError(f"{path} has no column duration_s or duration_ms. Add one. {_SEE}")
    plausible = (durations_s >= 0) & (durations_s <= MAX_FIXATION_S)
    _check(table, plausible, f"the duration is outside 0 to {MAX_FIXATION_S:g} s. Check the column's unit.")
    if durations_s.max() < _LONGEST_AT_LEAST_S:
        raise GazeshotError(f"{path}: no fixation lasts even 10 ms. If they are in seconds, use duration_s.")
    places, shown_px = _places(table, images)
    pupils_mm = table.numbers("pupil_mm") if "pupil_mm" in table.columns else np.full(len(table), np.nan)
    pupils_mm[pupils_mm <= 0] = np.nan  # how trackers mark an unknown pupil
    _check(table, ~(pupils_mm > 15), "the pupil is over 15 mm. Convert the column to mm, or remove it.")
    onsets_s = _seconds(table, "onset")

    order, starts = _trial_order(table, observers, images, onsets_s)
    if onsets_s is None:
        onsets_s = back_to_back(durations_s[order], starts)
    else:
        onsets_s = onsets_s[order] - np.repeat(onsets_s[order][starts], np.diff(starts, append=len(order)))
    rows = np.column_stack([onsets_s, durations_s[order], places[order], pupils_mm[order]])
    return [
        Trial(
            observers[row],
            images[row].name,
            images[row].label,
            scanpath,
            None if shown_px is None else (float(shown_px[row, 0]), float(shown_px[row, 1])),
        )
        for row, scanpath in zip(order[starts].tolist(), split_scanpaths(rows, starts), strict=True)
    ]


def _fault(table: Table, row: int, message: str) -> GazeshotError:
    return GazeshotError(f"{table.path}, line {table.line(row):,}: {message}")


def _check(table: Table, is_good: Bools, message: str) -> None:
    if not is_good.all():
        raise _fault(table, int(is_good.argmin()), message)


def _texts(table: Table, names: Sequence[str]) -> list[str] | None:
    """The first of these columns that the table has, with no cell empty."""
    name = next((name for name in names if name in table.columns), None)
    if name is None:
        return None
    texts = table.texts(name)
    if "" in texts:
        raise _fault(table, texts.index(""), f"{name} is empty. Fill it in on every row.")
    return texts


def _numbers(table: Table, name: str) -> Floats:
    values = table.numbers(name)
    _check(table, np.isfinite(values), f"{name} has no number. Fill it in, or remove the row.")
    return values


def _seconds(table: Table, name: str) -> Floats | None:
    for unit, per_s in (("s", 1), ("ms", 1000)):
        if f"{name}_{unit}" in table.columns:
            return _numbers(table, f"{name}_{unit}") / per_s
    if name in table.columns:
        raise GazeshotError(f"{table.path} does not give the unit of {name}. Call it {name}_s or {name}_ms.")
    return None


def _observers(table: Table) -> list[str]:
    """Names that differ only in letter case are one person's."""
    typed = _texts(table, _OBSERVER) or [UNNAMED_OBSERVER] * len(table)
    first: dict[str, str] = {}
    spelling = {name: first.setdefault(folded(name), name) for name in dict.fromkeys(typed)}
    return [spelling[name] for name in typed]


def _images(table: Table, index: ImageIndex) -> list[StudyImage]:
    labels = table.texts("class") if "class" in table.columns else [""] * len(table)
    keys = list(zip(_texts(table, _IMAGE) or [], labels, strict=True))
    found = {}
    for name, label in dict.fromkeys(keys):
        matches = index.candidates(name, label)
        if len(matches) == 1 and folded(label) in ("", folded(matches[0].label)):
            found[name, label] = matches[0]
            continue
        if len(matches) == 1:
            problem = (
                f"{name!r} is in the folder {matches[0].label!r}, but its class is {label!r}. Correct one."
            )
        elif matches:
            problem = f"{name!r} may be {matches[0].name!r} or {matches[1].name!r}. Write it in full."
        else:
            problem = f"the study has no image {name!r}.{closest(name, index.by_name)} Write <class>/<file>."
        raise _fault(table, keys.index((name, label)), problem)
    return [found[key] for key in keys]


def _places(table: Table, images: Sequence[StudyImage]) -> tuple[Floats, Floats | None]:
    """Each fixation in shares of its image, and the image's size on the screen if the table gives it."""
    shown_px = None
    if "x_px" in table.columns:
        places = np.column_stack([_numbers(table, "x_px"), _numbers(table, "y_px")])
        if np.percentile(np.abs(places), 90) <= 1:
            raise GazeshotError(
                f"{table.path}: x_px and y_px look like shares, not pixels. Call them x and y."
            )
        if any(name in table.columns for name in _RECT):
            corner_px, shown_px = np.hsplit(np.column_stack([_numbers(table, name) for name in _RECT]), 2)
            _check(table, np.all(shown_px >= 1, axis=1), "width_px and height_px must be 1 or more.")
            places = (places - corner_px) / shown_px
        else:
            sizes_px = {image.name: image_size_px(image.path) for image in set(images) if image.path}
            places /= [sizes_px[image.name] for image in images]
    elif "x" in table.columns:
        places = np.column_stack([_numbers(table, "x"), _numbers(table, "y")])
    else:
        raise GazeshotError(f"{table.path} has neither x_px and y_px, nor x and y. Add a pair. {_SEE}")
    off_image = np.any((places < 0) | (places > 1), axis=1).mean()
    if off_image > 0.5:
        raise GazeshotError(
            f"{table.path}: {off_image:.0%} of the fixations miss their image. x and y are shares of the "
            "image, from 0 to 1. x_px and y_px are pixels of the image file; for screen pixels, add the "
            f"image's place on the screen as {', '.join(_RECT)}."
        )
    return places, shown_px


def _trial_order(
    table: Table, observers: Sequence[str], images: Sequence[StudyImage], onsets_s: Floats | None
) -> tuple[Ints, Ints]:
    """The rows by trial and then by time, and where in that order each trial starts."""
    numbers = _texts(table, _TRIAL)
    keys = zip(observers, (image.name for image in images), numbers or observers, strict=True)
    ids: dict[tuple[str, str, str], int] = {}
    trials = np.array([ids.setdefault(key, len(ids)) for key in keys])
    order = np.argsort(trials, kind="stable")
    continues = np.diff(trials[order]) == 0
    if numbers is None:
        # Two looks at one image must not be joined into one scanpath.
        turn = np.argsort(np.argsort(observers, kind="stable"))
        is_broken = np.diff(turn[order]) != 1
        if onsets_s is not None:
            is_broken |= np.diff(onsets_s[order]) < 0
        if (is_broken & continues).any():
            raise _fault(
                table,
                int(order[1:][is_broken & continues].min()),
                "this observer comes back to an image, or the rows are out of order. Add a trial column.",
            )
    elif onsets_s is not None:
        order = np.lexsort((onsets_s, trials))
    return order, np.flatnonzero(np.append(True, ~continues))
