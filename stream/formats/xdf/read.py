"""The gaze and the markers of an XDF recording."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.source import MAX_MARKERS, MAX_SAMPLES, check_count
from gazeshot.stream.formats.units import check_origin
from gazeshot.stream.formats.xdf.file import Stream, XdfFile
from gazeshot.stream.layouts.choices import Choices
from gazeshot.stream.layouts.description import NUMBER_FORMATS
from gazeshot.stream.layouts.layout import Layout, recognise
from gazeshot.stream.layouts.roles import listing
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import COLUMNS, Samples
from gazeshot.stream.screen import Geometry
from gazeshot.stream.trials.markers import Marker

_OVERLAP_S = 1.0  # streams that share more time ran side by side


def read_xdf(path: Path, geometry: Geometry, channels: str | None) -> Recording:
    file = XdfFile(path)
    layouts = _gaze_layouts(file, path, geometry, channels)
    streams = [file.stream(number, MAX_SAMPLES) for number in layouts]
    streams = [stream for stream in streams if len(stream.places)]
    if not streams:
        raise GazeshotError(
            f"The gaze stream in {path} has no samples. Record again, with the tracker running."
        )
    check_count(sum(len(stream.places) for stream in streams), MAX_SAMPLES, "samples", path)
    stamps_s = [stream.stamps_s() for stream in streams]
    if not _is_one_sender(streams, stamps_s, layouts, is_own=file.is_own):
        names = listing([f"{stream.number} ({stream.description.name})" for stream in streams])
        raise GazeshotError(
            f"{path} holds several gaze streams: {names}. Choose one by number or name, "
            f"as in --channels stream={streams[0].number}."
        )
    values = np.empty((sum(map(len, stamps_s)), len(COLUMNS)))
    filled = 0
    for stream, times_s in zip(streams, stamps_s, strict=True):
        for rows, batch in stream.batches():
            values[filled : filled + len(batch)] = layouts[stream.number].decode(batch, times_s[rows]).values
            filled += len(batch)
    layout, samples = layouts[streams[0].number], Samples(values)
    if layout.decode.guesses_units and not file.is_own:
        check_origin(samples, layout.screen, path)
    markers = _markers(file, path)
    joined = [f"The sender started {len(streams)} times. Its streams were joined."] * (len(streams) > 1)
    notes = (*layout.notes, *joined, *file.notes())
    simulated = any(stream.description.simulated for stream in streams)
    return Recording(samples, layout.screen, markers, f"XDF, {layout.name}", notes, simulated)


def _gaze_layouts(file: XdfFile, path: Path, geometry: Geometry, channels: str | None) -> dict[int, Layout]:
    """By stream number. Streams that call themselves gaze come before others with an x and a y."""
    if not file.descriptions:
        raise GazeshotError(
            f"{path} ends before its first stream, or is damaged there. Record or copy it again."
        )
    wanted = Choices.parse(channels).only.get("stream")
    named = {key: one for key, one in file.descriptions.items() if wanted in (None, str(key), one.name)}
    numeric = {key: one for key, one in named.items() if one.channel_format in NUMBER_FORMATS}
    layouts, reasons = {}, []
    for number, description in numeric.items():
        try:
            layouts[number] = recognise(description, geometry, channels)
        except GazeshotError as error:
            reasons += [str(error)] * (description.claims_gaze or len(numeric) == 1)
    if not layouts:
        names = listing([f"{one.name} ({one.type})" for one in file.descriptions.values()])
        remedy = reasons[0] if reasons else "If one is gaze, pass --channels stream=NAME,x=0,y=1."
        which = f" named {wanted!r}" if wanted and not named else ""
        raise GazeshotError(f"{path} has no gaze stream{which}. It holds {names}. {remedy}")
    return {key: layout for key, layout in layouts.items() if numeric[key].claims_gaze} or layouts


def _is_one_sender(
    streams: list[Stream], stamps_s: list[Floats], layouts: dict[int, Layout], *, is_own: bool
) -> bool:
    """gazeshot records one sender. Elsewhere, a restarted one has streams of one name that take turns."""
    if is_own:
        return True
    kinds = {(stream.description.name, layouts[stream.number].screen) for stream in streams}
    return len(kinds) == 1 and all(
        later[0] > earlier[-1] - _OVERLAP_S for earlier, later in pairwise(stamps_s)
    )


def _markers(file: XdfFile, path: Path) -> tuple[Marker, ...]:
    """From every stream of text or of type Markers. Several streams are merged by time."""
    markers: list[Marker] = []
    sources = 0
    for number, description in file.descriptions.items():
        is_text = description.channel_format == "string"
        is_coded = description.type.casefold() == "markers" and description.channel_format in NUMBER_FORMATS
        # A stream at a regular rate is a signal, whatever it holds.
        if (is_text and description.type.casefold() == "markers") or (
            (is_text or is_coded) and not description.rate_hz
        ):
            stream = file.stream(number, MAX_MARKERS)
            check_count(len(markers) + len(stream.places), MAX_MARKERS, "markers", path)
            markers += map(Marker, stream.stamps_s().tolist(), stream.texts())
            sources += bool(len(stream.places))
    return tuple(sorted(markers, key=lambda marker: marker.time_s) if sources > 1 else markers)
