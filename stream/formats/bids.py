"""BIDS eye tracking: a table without a header, and the JSON files that describe it."""

import dataclasses
import math
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.delimited.header import find_header
from gazeshot.stream.formats.exports.read import recording_of
from gazeshot.stream.formats.table import read_table
from gazeshot.stream.layouts.choices import Choices
from gazeshot.stream.layouts.dialects import Dialect
from gazeshot.stream.layouts.vocabulary import normalise, unit_named
from gazeshot.stream.recording import Recording
from gazeshot.stream.screen import Geometry
from gazeshot.stream.trials.markers import Marker, TrialEnd, TrialStart, format_marker

MAX_SIDECAR_BYTES = 16 * 2**20
_LEVELS = 4  # data type, session, subject and data set
_ORIGINS = {("top", "left"): "top-left", ("bottom", "left"): "bottom-left"}


class _Column(Struct, rename="pascal"):
    units: str = ""


class _Physio(Struct, rename="pascal"):
    columns: list[str]
    sampling_frequency: float | None = None
    start_time: float = 0.0
    recorded_eye: str = ""
    sample_coordinate_system: str = "gaze-on-screen"


class _Presentation(Struct, rename="pascal"):
    screen_distance: float | list[float] | str = "n/a"
    screen_size: tuple[float, float] | str = "n/a"
    screen_resolution: tuple[int, int] | str = "n/a"
    screen_origin: tuple[str, str] | None = None


def read_bids(path: Path, geometry: Geometry, choices: Choices) -> Recording:
    described = _inherited(path, "physio")
    if not described:
        raise GazeshotError(
            f"{path} needs the _physio.json file that names its columns. Put it in the same folder."
        )
    try:
        physio = msgspec.convert(described, _Physio)
        units = {name: msgspec.convert(described.get(name, {}), _Column).units for name in physio.columns}
        shown = msgspec.convert(_inherited(path, "events").get("StimulusPresentation", {}), _Presentation)
    except msgspec.ValidationError as error:
        raise GazeshotError(f"The JSON files that describe {path} are not valid BIDS: {error}.") from None
    if physio.sample_coordinate_system != "gaze-on-screen" and not choices.units:
        raise GazeshotError(
            f"{path} holds {physio.sample_coordinate_system} coordinates, not gaze on a screen. "
            "To read them as such, pass --channels with units= and origin=."
        )
    origin = _ORIGINS.get(shown.screen_origin or ("", ""))
    if shown.screen_origin and not origin and not choices.origin:
        raise GazeshotError(
            f"{path} counts from {' '.join(shown.screen_origin)}, which leaves the direction of y open. "
            "Pass --channels origin=centre-up (y up) or origin=centre (y down)."
        )
    if "timestamp" not in physio.columns and not choices.rate_hz and (physio.sampling_frequency or 0) >= 1:
        choices = dataclasses.replace(choices, rate_hz=physio.sampling_frequency)
    names = [_label(name, units[name], physio.recorded_eye) for name in physio.columns]
    header = find_header(path, lambda found: found == [normalise(name) for name in physio.columns], names)
    if len(header.labels) != len(names):
        raise GazeshotError(
            f"{path} has more columns than the {len(names)} that its JSON file names. Name them all."
        )
    header = dataclasses.replace(header, labels=names, units=[units[name] for name in physio.columns])
    recording = recording_of(header, Dialect("BIDS", origin=origin), geometry, _geometry(shown), choices)
    markers = _markers(path, float(recording.samples.time_s[0]) - physio.start_time)
    return dataclasses.replace(recording, markers=markers or recording.markers)


def _label(name: str, units: str, eye: str) -> str:
    """The column's name in gazeshot's vocabulary."""
    prefix = f"{eye}_" if eye in ("left", "right") else ""
    pupil = f"{prefix}pupil" if unit_named(units) == "mm" else "pupil_in_other_units"
    return {"x_coordinate": f"{prefix}x", "y_coordinate": f"{prefix}y", "pupil_size": pupil}.get(name, name)


def _geometry(shown: _Presentation) -> Geometry:
    size_m, distance_m = shown.screen_size, shown.screen_distance
    distance_m = math.hypot(*distance_m) if isinstance(distance_m, list) else distance_m
    return Geometry(
        None if isinstance(shown.screen_resolution, str) else shown.screen_resolution,
        None if isinstance(size_m, str) else (round(1000 * size_m[0], 3), round(1000 * size_m[1], 3)),
        None if isinstance(distance_m, str) else round(1000 * distance_m, 3),
    )


def _applicable(path: Path, suffix: str) -> list[Path]:
    """BIDS's inheritance: the files at or above `path` whose entities it shares, the most specific last."""
    entities = set(path.name.split("_")[:-1])
    found: list[Path] = []
    for folder in islice(path.absolute().parents, _LEVELS):
        matches = [one for one in folder.glob(f"*{suffix}") if set(one.name.split("_")[:-1]) <= entities]
        named = [one for one in matches if one.name.split("_")[-1] == suffix and one.is_file()]
        found = [*sorted(named, key=lambda one: len(one.name)), *found]
        if (folder / "dataset_description.json").exists():
            return found
    # Outside a data set, the folders above belong to something else.
    return [one for one in found if one.parent == path.absolute().parent]


def _inherited(path: Path, suffix: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for sidecar in _applicable(path, f"{suffix}.json"):
        if sidecar.stat().st_size > MAX_SIDECAR_BYTES:
            raise GazeshotError(
                f"{sidecar} is over the limit of {MAX_SIDECAR_BYTES >> 20} MB. Check the file."
            )
        try:
            merged |= msgspec.json.decode(sidecar.read_text("utf-8-sig", "replace"), type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            raise GazeshotError(f"{sidecar} cannot be read: {error}. Correct its JSON.") from None
    return merged


def _markers(path: Path, zero_s: float) -> tuple[Marker, ...]:
    """Events with a `stim_file` become trials, and others plain markers of their `trial_type`."""
    markers = []
    for events in _applicable(path, "events.tsv")[-1:]:
        table = read_table(events, lambda names: "onset" in names)
        images, kinds = (
            [text if text != "n/a" else "" for text in table.texts(name)]
            if name in table.columns
            else [""] * len(table)
            for name in ("stim_file", "trial_type")
        )
        onsets_s, durations_s = (zero_s + table.numbers("onset")).tolist(), table.numbers("duration").tolist()
        for onset_s, duration_s, image, kind in zip(onsets_s, durations_s, images, kinds, strict=True):
            if image and duration_s > 0:
                markers.append(Marker(onset_s, format_marker(TrialStart(image))))
                markers.append(Marker(onset_s + duration_s, format_marker(TrialEnd())))
            elif kind or image:
                markers.append(Marker(onset_s, kind or image))
    # Rounding keeps an end before the next start that it coincides with.
    return tuple(sorted(markers, key=lambda marker: round(marker.time_s, 6)))
