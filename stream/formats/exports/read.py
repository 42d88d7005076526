"""A recording from a table of gaze samples."""

from pathlib import Path

import numpy as np

from gazeshot.stream.arrays import Bools, Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.delimited.header import Header
from gazeshot.stream.formats.exports.columns import BARE_NAMES, Export, find_gaze_header, load_export
from gazeshot.stream.formats.exports.events import markers_of
from gazeshot.stream.formats.exports.geometry import measured_geometry, stated_resolution
from gazeshot.stream.formats.units import check_origin, choose_clock, position_units
from gazeshot.stream.layouts.choices import Choices
from gazeshot.stream.layouts.decoder import DECODED_ROLES, LARGEST_PUPIL_MM, Decoder
from gazeshot.stream.layouts.dialects import TABLE_DIALECTS, Dialect, dialect_of
from gazeshot.stream.layouts.geometry import settle_screen
from gazeshot.stream.layouts.roles import Roles, Source, seeing_eyes
from gazeshot.stream.layouts.vocabulary import SECONDS_IN, squash
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import COLUMNS, Samples
from gazeshot.stream.screen import Geometry, Screen

_PLAIN = Dialect("plain table")
_BATCH_ROWS = 2**13


def read_export(path: Path, geometry: Geometry, choices: Choices) -> Recording:
    header = find_gaze_header(path, choices)
    dialect = dialect_of(header.labels, TABLE_DIALECTS) or _PLAIN
    if not header.is_written and not choices.channels:
        if header.labels != BARE_NAMES:
            raise GazeshotError(
                f"{path} has {len(header.labels)} columns and no header. "
                "Name them by index, as in --channels time=0,x=1,y=2."
            )
        dialect = dialect._replace(note="The table has no header. Its columns are read as time, x and y.")
    return recording_of(header, dialect, geometry, Geometry(), choices)


def recording_of(
    header: Header, dialect: Dialect, stated: Geometry, source: Geometry, choices: Choices
) -> Recording:
    export = load_export(header, choices)
    notes = [*filter(None, [dialect.note]), *export.columns.notes]
    is_sample, time_s = _timed_rows(export, dialect, choices, notes)
    source = source.over(stated_resolution(export, dialect))
    screen = stated.over(source).screen()
    samples = _decode(export, is_sample, time_s, screen, dialect, choices, notes)
    source = source.over(measured_geometry(export, is_sample, samples, screen))
    screen, assumed = settle_screen(stated, source)
    return Recording(samples, screen, markers_of(export, is_sample, time_s), dialect.name, (*notes, *assumed))


def _timed_rows(export: Export, dialect: Dialect, choices: Choices, notes: list[str]) -> tuple[Bools, Floats]:
    """Which rows are samples, rather than events or mouse moves, and their times."""
    has_gaze = _filled(export, "x", "y")
    sensors = export.texts("sensor")
    trackers = [name for name in sensors.distinct if squash(name) == "eyetracker"]
    if trackers:
        is_sample = np.logical_or.reduce([sensors.equals(name) for name in trackers])
    elif dialect.is_tobii:
        has_validity = _filled(export, "code", "valid")
        is_sample = has_gaze | (has_validity if has_validity.any() else export.texts("event").codes == 0)
    else:
        is_sample = np.ones(len(export.columns), bool)
    if not (is_sample & has_gaze if choices.rate_hz else is_sample).any():
        raise GazeshotError(
            f"{export.header.path} has no samples below its header. Export the raw gaze data."
        )
    if choices.rate_hz:
        # Empty rows are lost samples and take their time, unless they merely part every two rows.
        numbers = np.flatnonzero(has_gaze[is_sample])
        stride = np.diff(numbers).min(initial=len(is_sample))
        return is_sample & has_gaze, (numbers - numbers[:1]) // stride / choices.rate_hz
    rows = [is_sample & (has_gaze | np.isfinite(clock.values)) for clock in export.clocks]
    clocks = [
        clock._replace(values=clock.values[kept]) for clock, kept in zip(export.clocks, rows, strict=True)
    ]
    index, unit = choose_clock(clocks, export.header.path)
    time_s = clocks[index].values / round(1 / SECONDS_IN[unit])
    if clocks[index].unit is None:
        notes.append(f"The column {clocks[index].label!r} has no unit. By its steps, it is in {unit}.")
    with np.errstate(invalid="ignore", over="ignore"):
        back = np.count_nonzero(np.diff(time_s) < 0)
    if back:
        notes.append(f"Time goes back {back:,} times. The samples are kept in the file's order.")
    return rows[index], time_s


def _filled(export: Export, *roles: str) -> Bools:
    filled = np.zeros(len(export.columns), bool)
    for slot in export.roles:
        if slot[0] in roles:
            filled |= ~np.isnan(export.numbers(*slot))
    return filled


def _decode(
    export: Export,
    is_sample: Bools,
    time_s: Floats,
    screen: Screen,
    dialect: Dialect,
    choices: Choices,
    notes: list[str],
) -> Samples:
    path, eyes = export.header.path, seeing_eyes(export.roles)
    stride = max(len(export.columns) // _BATCH_ROWS, 1)
    x, y = (np.concatenate([export.numbers(axis, eye)[::stride] for eye in eyes]) for axis in "xy")
    units = choices.units or position_units(x, y, export.roles["x", eyes[0]].unit, dialect.units, path)
    columns, roles = _decoded_columns(export, dialect, notes)
    origin = choices.origin or dialect.origin
    decode = Decoder(roles, screen, units, origin)
    values, filled = np.empty((len(time_s), len(COLUMNS))), 0
    for start in range(0, len(is_sample), _BATCH_ROWS):
        span = slice(start, start + _BATCH_ROWS)
        batch = np.stack([column[span][is_sample[span]] for column in columns], axis=1)
        rows = slice(filled, filled := filled + len(batch))
        values[rows] = decode(batch, time_s[rows]).values
    if origin is None and not dialect.is_tobii:
        check_origin(Samples(values), screen, path)
    return Samples(values)


def _decoded_columns(export: Export, dialect: Dialect, notes: list[str]) -> tuple[list[Floats], Roles]:
    """The columns that the decoder takes, and their roles."""
    columns: list[Floats] = []
    roles: Roles = {}
    for (role, eye), source in export.roles.items():
        if role not in DECODED_ROLES:
            continue
        column, played = export.numbers(role, eye), role
        if role == "pupil" and not _is_in_mm(column):
            notes.append(
                f"The column {export.header.labels[source.column]!r} is not in mm, and was left out."
            )
            continue
        if role == "code" and not dialect.is_tobii and _is_flag(column):
            played = "valid"
        roles[played, eye] = Source(len(columns), source.unit)
        columns.append(column)
    return columns, roles


def _is_in_mm(pupil: Floats) -> bool:
    return bool(np.count_nonzero(pupil > LARGEST_PUPIL_MM) <= np.count_nonzero(pupil > 0) / 2)


def _is_flag(validity: Floats) -> bool:
    """Users' own "validity" is 1 for good. Tobii's code is mostly 0, and 4 for lost."""
    return bool(not (validity > 1).any() and (validity == 1).any())
