"""Opens any gaze file, by its content rather than its extension."""

import dataclasses
import re
from pathlib import Path

import numpy as np

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.source import head_bytes
from gazeshot.stream.formats.xdf.chunks import MAGIC
from gazeshot.stream.layouts.choices import Choices
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Geometry

_UNREADABLE = {
    b"PK\x03\x04": "a spreadsheet or a zip file. Save the table as CSV or TSV",
    b"\xd0\xcf\x11\xe0": "a spreadsheet. Save the table as CSV or TSV",
    b"\x89HDF": "an HDF5 file. Save its gaze table as CSV, as with pandas.read_hdf(path, 'gaze').to_csv(...)",
    b"SR_RESEARCH": "an EyeLink EDF file. Convert it with SR Research's edf2asc",
    b"MATLAB": "a MATLAB file. Save the samples as CSV",
}
_UNSTATED = Geometry()
_EYELINK = re.compile(rb"\*\* CONVERTED FROM|[\r\n](MSG\s+\d+\s|START\s+\d+\s+(LEFT|RIGHT))")
_BIDS = re.compile(r"(.+_)?physio\.tsv(\.gz)?", re.IGNORECASE)


def read_recording(
    path: Path | str, geometry: Geometry = _UNSTATED, channels: str | None = None
) -> Recording:
    """Read gaze and markers. `geometry` and `channels` add to or overrule what the file says."""
    recording = _read(Path(path), geometry, channels)
    timed = np.isfinite(recording.samples.time_s)
    if not timed.any():
        raise GazeshotError(f"{path} holds no gaze samples. Export or record it again, with the raw samples.")
    samples, notes = recording.samples, recording.notes
    if not timed.all():
        samples = Samples(samples.values[timed])
        notes += (f"{np.count_nonzero(~timed):,} samples have no time and were left out.",)
    markers = tuple(marker for marker in recording.markers if np.isfinite(marker.time_s))
    return dataclasses.replace(recording, samples=samples, markers=markers, notes=notes)


def _read(path: Path, geometry: Geometry, channels: str | None) -> Recording:
    # Each reader is imported when needed: XDF does without Polars.
    head, choices = head_bytes(path), Choices.parse(channels)
    for start, advice in _UNREADABLE.items():
        if head.startswith(start):
            raise GazeshotError(f"{path} is {advice}.")
    if head.startswith(MAGIC):
        from gazeshot.stream.formats.xdf.read import read_xdf

        return read_xdf(path, geometry, channels)
    if _EYELINK.search(b"\n" + head.replace(b"\0", b"")):
        from gazeshot.stream.formats.eyelink import read_eyelink

        if choices != Choices():
            raise GazeshotError(f"{path} is EyeLink ASC, whose channels are fixed. Leave --channels out.")
        return read_eyelink(path, geometry)
    if _BIDS.fullmatch(path.name):
        from gazeshot.stream.formats.bids import read_bids

        return read_bids(path, geometry, choices)
    from gazeshot.stream.formats.exports.read import read_export

    return read_export(path, geometry, choices)
