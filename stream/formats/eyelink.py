"""EyeLink ASC, as edf2asc writes it."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.delimited.blocks import spaces_to_tabs
from gazeshot.stream.formats.delimited.numbers import CellError, parse_numbers
from gazeshot.stream.formats.source import MAX_MARKERS, MAX_SAMPLES, check_count, line_blocks, open_text
from gazeshot.stream.layouts.decoder import Decoder
from gazeshot.stream.layouts.geometry import settle_screen
from gazeshot.stream.layouts.roles import Source
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import TIME, Samples
from gazeshot.stream.screen import Geometry, Screen
from gazeshot.stream.trials.markers import Marker

_BLOCK_LINE = re.compile(r"\n(START|SAMPLES|END)[ \t]([^\n]*)")
_MESSAGE = re.compile(r"\nMSG[ \t]+(\d{1,15}(?:\.\d+)?)[ \t]+([^\n]*)")
_AREA = re.compile(r"(GAZE_COORDS|DISPLAY_COORDS)[\s=]*" + r"\s+".join([r"(-?\d{1,5}(?:\.\d*)?)"] * 4))
_TRACKER_MESSAGES = (
    *("!CAL", "!MODE", "VALIDATE", "DRIFTCORRECT", "RECCFG", "ELCL", "THRESHOLDS", "CAMERA_LENS"),
    *("GAZE_COORDS", "DISPLAY_COORDS", "RETRACE_INTERVAL", "PUPIL_DATA_TYPE"),
)
_CHANNELS_AN_EYE = 3  # x, y and pupil


def read_eyelink(path: Path, geometry: Geometry) -> Recording:
    chunks: list[Samples] = []
    markers: list[Marker] = []
    areas: dict[str, list[float]] = {}
    notes = ["EyeLink's pupil sizes are not in mm, and were left out."]
    eyes: list[str] = []
    count = 0
    with open_text(path) as text:
        for lines in line_blocks(text, path):
            block = f"\n{lines}"
            for time_ms, message in _MESSAGE.findall(block):
                if area := _AREA.search(message):
                    areas.setdefault(area[1], [float(edge) for edge in area.groups()[1:]])
                elif not message.startswith(_TRACKER_MESSAGES):
                    markers.append(Marker(float(time_ms) / 1000, message.strip()))
            whole, _, last = block.rpartition("\n")
            if _is_cut(last, whole.rpartition("\n")[2]):
                block = whole
                notes.append("The last line is cut off and was left out.")
            first, *rest = _BLOCK_LINE.split(block)
            for keyword, words, section in [("", "", first), *zip(*[iter(rest)] * 3, strict=True)]:
                eyes = _eyes(keyword, words.split(), path) if keyword else eyes
                if eyes and re.search(r"\n\d", section):
                    chunks.append(_samples(section, eyes, path))
                    count += len(chunks[-1])
            check_count(count, MAX_SAMPLES, "samples", path)
            check_count(len(markers), MAX_MARKERS, "messages", path)
    samples = Samples.join(chunks)
    _spread_repeats(samples.values[:, TIME])
    source = Geometry()
    if area_px := areas.get("GAZE_COORDS") or areas.get("DISPLAY_COORDS"):
        left, top, right, bottom = area_px
        samples.values[:, 1:] -= (left, top, 0, left, top, 0, 0)
        # The far edge is written as 1919 by some programs and as 1920 by others.
        source = Geometry(screen_px=(round(right - left + 1) // 2 * 2, round(bottom - top + 1) // 2 * 2))
    screen, assumed = settle_screen(geometry, source)
    return Recording(samples, screen, tuple(markers), "EyeLink ASC", (*notes, *assumed))


def _is_cut(last: str, before: str) -> bool:
    return last[:1].isdigit() and (len(last.split()) < len(before.split()) or not before[:1].isdigit())


def _eyes(keyword: str, words: list[str], path: Path) -> list[str]:
    """The eyes that the following samples hold. There are none between blocks."""
    if keyword == "SAMPLES" and words[:1] in (["HREF"], ["PUPIL"]):
        raise GazeshotError(
            f"{path} holds {words[0]} samples, not gaze on the screen. Convert it with edf2asc -sg."
        )
    return [eye for eye in ("left", "right") if eye.upper() in words and keyword != "END"]


def _samples(section: str, eyes: list[str], path: Path) -> Samples:
    if not re.search(r"\n\d+(\.\d+)?\t", section):
        section = spaces_to_tabs(re.sub(r"\n[ \t].*", "", section))
    wanted = [0, *(1 + _CHANNELS_AN_EYE * eye + axis for eye in range(len(eyes)) for axis in range(2))]
    names = "\t".join(map(str, range(wanted[-1] + 1)))
    cells = pl.read_csv(
        f"{names}{section}".encode(),
        separator="\t",
        quote_char=None,
        columns=wanted,
        infer_schema=False,
        truncate_ragged_lines=True,
    ).filter(pl.first().is_between(pl.lit("0"), pl.lit(":"), closed="left"))
    if (short := cells.filter(pl.last().is_null())).height:
        raise GazeshotError(
            f"{path}: the sample at {short[0, 0][:40]!r} lacks values. Convert the EDF file again."
        )
    try:
        rows = pl.DataFrame([parse_numbers(column.str.strip_chars(), ".") for column in cells]).to_numpy(
            order="c"
        )
    except CellError as error:
        raise GazeshotError(
            f"{path}: a value of the sample at {cells[error.row, 0][:40]!r} {error.problem}. "
            "Convert the EDF file again."
        ) from None
    roles = {
        (axis, eye): Source(1 + 2 * side + index, "px")
        for side, eye in enumerate(eyes)
        for index, axis in enumerate("xy")
    }
    return Decoder(roles, Screen(), "px", None)(rows, rows[:, 0] / 1000)


def _spread_repeats(time_s: Floats) -> None:
    """At 2,000 Hz, each whole millisecond is written twice."""
    time_s[np.flatnonzero(time_s[1:] == time_s[:-1]) + 1] += 0.0005
