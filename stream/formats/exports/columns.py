"""Finds the columns of a gaze table that matter, and loads them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.delimited.bulk import Columns, Texts, read_columns
from gazeshot.stream.formats.delimited.header import Column, Header, NoHeaderError, find_header
from gazeshot.stream.formats.delimited.spelling import looks_numeric
from gazeshot.stream.formats.units import Clock
from gazeshot.stream.layouts.choices import Choices
from gazeshot.stream.layouts.description import Channel
from gazeshot.stream.layouts.roles import Roles, assign_roles, listing, ranked, seeing_eyes
from gazeshot.stream.layouts.vocabulary import SECONDS_IN, meaning_of

MM_ROLES = ("x_mm", "y_mm", "z_mm")
BARE_NAMES = ["time", "x", "y"]
_TEXT_ROLES = ("sensor", "recording", "participant", "event", "event_value", "image", "class", "resolution")
_GOOD, _BAD = ("valid", "true", "yes"), ("invalid", "false", "no")
_FLAG_WORDS = {**dict.fromkeys(_GOOD, 1.0), **dict.fromkeys(_BAD, 0.0)}
_CODE_WORDS = {**dict.fromkeys(_GOOD, 0.0), **dict.fromkeys(_BAD, 4.0)}
_DATE = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d")
_MOST_CLOCKS = 3


@dataclass(frozen=True, eq=False)
class Export:
    """The rows of one recording. `columns` has one for each of `roles`, named by `key`."""

    header: Header
    roles: Roles
    columns: Columns
    clocks: list[Clock]

    def numbers(self, role: str, eye: str = "both") -> Floats:
        """All NaN if the table has no such column."""
        return self.columns.numbers.get(key(role, eye), np.broadcast_to(np.nan, len(self.columns)))

    def texts(self, role: str) -> Texts:
        """All empty if the table has no such column."""
        blank = Texts(np.broadcast_to(np.int32(0), len(self.columns)), [""])
        return self.columns.texts.get(key(role, "both"), blank)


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
        words = _CODE_WORDS if role == "code" else _FLAG_WORDS if role.endswith("valid") else {}
        columns[key(role, eye)] = Column(index, is_text=role in _TEXT_ROLES, part=part, words=words)
    if not choices.channels:
        for column in columns.values():
            header.check_unique(column.index)
    loaded = _one_recording(read_columns(header, columns), choices, header.path)
    times = [
        Clock(header.labels[index], loaded.numbers[str(index)], unit, by_hand=bool(choices.time_unit))
        for index, unit in clocks.items()
    ]
    return Export(header, roles, loaded, times)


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
    return {
        (role, eye): source
        for (role, eye), source in roles.items()
        if role not in ("z", "time") and (eye in eyes or role not in ("x", "y", *MM_ROLES))
    }


def _one_recording(columns: Columns, choices: Choices, path: Path) -> Columns:
    roles = [role for role in ("recording", "participant") if key(role, "both") in columns.texts]
    for role, wanted in choices.only.items():
        if role not in roles:
            raise GazeshotError(f"{path} has no {role} to choose from. Leave {role}= out of --channels.")
        names = columns.texts[key(role, "both")]
        if wanted not in names.present():
            raise GazeshotError(f"{path} has no {role} {wanted!r}. Choose one of {listing(names.present())}.")
        # A name may be written only on a recording's first row.
        last_named = np.maximum.accumulate(np.arange(len(columns)) * (names.codes > 0))
        columns = columns.only(names.equals(wanted)[last_named])
    for role in roles:
        if len(present := columns.texts[key(role, "both")].present()) > 1:
            raise GazeshotError(
                f"{path} holds {len(present)} {role}s: {listing(present)}. "
                f'Choose one, as in --channels "{role}={present[0][:60]}".'
            )
    return columns


def _no_gaze(path: Path, labels: list[str], choices: Choices) -> GazeshotError:
    roles = assign_roles([Channel(label) for label in labels], choices) if labels else {}
    missing = " and ".join(axis for axis in "xy" if not any(role == axis for role, _ in roles)) or "x and y"
    found = f"among {listing(labels)}" if labels else "and no header"
    return GazeshotError(
        f"{path} has no columns for gaze {missing} {found}. Export the gaze point in screen coordinates, or "
        "name the columns by name or index, as in --channels time=0,x=1,y=2."
    )
