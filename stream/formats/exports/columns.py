"""Finds the columns of a gaze table that matter, and loads them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.cells import looks_numeric
from gazeshot.stream.formats.header import Header, NoHeaderError, find_header
from gazeshot.stream.formats.table import Column, check_unique, read_columns
from gazeshot.stream.formats.units import Clock
from gazeshot.stream.layouts.choices import Choices
from gazeshot.stream.layouts.description import Channel
from gazeshot.stream.layouts.roles import Roles, assign_roles, listing, ranked, seeing_eyes
from gazeshot.stream.layouts.vocabulary import SECONDS_IN, meaning_of

BARE_NAMES = ["time", "x", "y"]
_TEXT_ROLES = ("sensor", "recording", "participant", "event", "event_value", "image", "class", "resolution")
_GOOD, _BAD = ("valid", "true", "yes"), ("invalid", "false", "no")
_FLAG_WORDS = {**dict.fromkeys(_GOOD, 1.0), **dict.fromkeys(_BAD, 0.0)}
_CODE_WORDS = {**dict.fromkeys(_GOOD, 0.0), **dict.fromkeys(_BAD, 4.0)}
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d")
_MOST_CLOCKS = 3


@dataclass(frozen=True, eq=False)
class Export:
    """The rows of one recording. `frame` has a column for each of `roles`, named by `key`."""

    header: Header
    roles: Roles
    frame: pl.DataFrame
    clocks: list[Clock]
    notes: list[str]

    def column(self, role: str, eye: str = "both") -> pl.Series | None:
        return self.frame.get_column(key(role, eye), default=None)

    def numbers(self, role: str, eye: str = "both") -> Floats:
        """All NaN if the table has no such column."""
        column = self.column(role, eye)
        return np.broadcast_to(np.nan, len(self.frame)) if column is None else column.to_numpy()

    def text(self, role: str, row: int) -> str:
        column = self.column(role)
        return "" if column is None else (column[row] or "").strip()


def key(role: str, eye: str) -> str:
    return f"{role}.{eye}"


def find_gaze_header(path: Path, choices: Choices) -> Header:
    def is_header(names: list[str]) -> bool:
        parts = [Channel(f"{name}_{part}") for name in names for part in range(2) if name]
        try:
            return bool(seeing_eyes(assign_roles([*map(Channel, names), *parts], choices)))
        except GazeshotError:
            return False

    try:
        return find_header(path, is_header, [] if choices.channels else BARE_NAMES)
    except NoHeaderError as error:
        raise _no_gaze(path, error.labels, choices) from None


def load_export(header: Header, choices: Choices) -> Export:
    channels = [Channel(label, unit=unit) for label, unit in zip(header.labels, header.units, strict=True)]
    places: list[tuple[int, int | None]] = [(index, None) for index in range(len(channels))]
    for index, example in enumerate(header.examples):
        if example.startswith(("(", "[")):
            channels += [Channel(f"{header.labels[index]}_{part}") for part in range(3)]
            places += [(index, part) for part in range(3)]
    roles = assign_roles(channels, choices)
    if not seeing_eyes(roles):
        raise _no_gaze(header.path, header.labels, choices)
    clocks = _clock_units(header, channels, roles, choices)
    roles = _needed(roles)
    columns = {
        str(index): Column(index, is_date=bool(_DATE.match(header.examples[index]))) for index in clocks
    }
    for (role, eye), source in roles.items():
        index, part = places[source.column]
        words = _CODE_WORDS if role == "code" else _FLAG_WORDS if role.endswith("valid") else None
        columns[key(role, eye)] = Column(index, is_text=role in _TEXT_ROLES, part=part, words=words)
    if not choices.channels:
        for column in columns.values():
            check_unique(header, column.index)
    frame, notes = read_columns(header, columns)
    frame = _one_recording(frame, choices, header.path)
    loaded = [
        Clock(header.labels[index], frame[str(index)].to_numpy(), unit, by_hand=bool(choices.time_unit))
        for index, unit in clocks.items()
    ]
    return Export(header, roles, frame, loaded, notes)


def _clock_units(
    header: Header, channels: list[Channel], roles: Roles, choices: Choices
) -> dict[int, str | None]:
    """The columns of times, best first, with their stated units."""
    if choices.rate_hz:
        return {}
    if ("time", "both") not in roles or roles["time", "both"].column >= len(header.labels):
        raise GazeshotError(
            f"{header.path} has no column of times among {listing(header.labels)}. Name it with "
            "--channels time=NAME, or give the sampling rate with --channels rate=HZ."
        )
    found = dict([roles["time", "both"]])
    if ("time", "both") not in choices.channels and not choices.time_unit:
        meanings = ranked([meaning_of(one.label, unit=one.unit) for one in channels])
        found |= {index: meaning.unit for index, meaning in meanings if meaning.role == "time"}
    numeric = [index for index in found if looks_numeric(header.examples[index] or "0")]
    return {
        index: "us"
        if _DATE.match(header.examples[index])
        else choices.time_unit or (found[index] if found[index] in SECONDS_IN else None)
        for index in (numeric or list(found))[:_MOST_CLOCKS]
    }


def _needed(roles: Roles) -> Roles:
    """Leaves out what would be parsed for nothing, such as the combined point beside both eyes."""
    eyes = seeing_eyes(roles)
    wanted_eyes = {
        "x": eyes,
        "y": eyes,
        "x_mm": eyes[:1],
        "y_mm": eyes[:1],
        "z_mm": eyes[:1],
        "z": [],
        "time": [],
    }
    return {
        (role, eye): source for (role, eye), source in roles.items() if eye in wanted_eyes.get(role, [eye])
    }


def _one_recording(frame: pl.DataFrame, choices: Choices, path: Path) -> pl.DataFrame:
    names = {role: key(role, "both") for role in ("recording", "participant")}
    for role, wanted in choices.only.items():
        if role not in names or names[role] not in frame.columns:
            raise GazeshotError(f"{path} has no {role} to choose from. Leave {role}= out of --channels.")
        present = _distinct(frame[names[role]])
        if wanted not in present:
            raise GazeshotError(f"{path} has no {role} {wanted!r}. Choose one of {listing(present)}.")
        # A name may be written only on a recording's first row.
        texts = frame[names[role]].cast(pl.String).str.strip_chars().replace("", None).forward_fill()
        frame = frame.filter(texts == wanted)
    for role, name in names.items():
        if name in frame.columns and len(present := _distinct(frame[name])) > 1:
            raise GazeshotError(
                f"{path} holds {len(present)} {role}s: {listing(present)}. "
                f'Choose one, as in --channels "{role}={present[0][:60]}".'
            )
    return frame


def _distinct(column: pl.Series) -> list[str]:
    return sorted({text.strip() for text in column.unique().drop_nulls()} - {""})


def _no_gaze(path: Path, labels: list[str], choices: Choices) -> GazeshotError:
    roles = assign_roles([Channel(label) for label in labels], choices) if labels else {}
    missing = " and ".join(axis for axis in "xy" if not any(role == axis for role, _ in roles)) or "x and y"
    found = f"among {listing(labels)}" if labels else "and no header"
    return GazeshotError(
        f"{path} has no columns for gaze {missing} {found}. Export the gaze point in screen coordinates, or "
        "name the columns by name or index, as in --channels time=0,x=1,y=2."
    )
