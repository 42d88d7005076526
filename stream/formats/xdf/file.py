"""An XDF file's streams, as far as they can be read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gazeshot.stream.arrays import Bytes, Floats, Ints
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.source import MAX_SAMPLES, all_bytes, check_count
from gazeshot.stream.formats.xdf import chunks
from gazeshot.stream.formats.xdf.clock import synchronise
from gazeshot.stream.formats.xdf.scan import START, STOP, STREAM, TAG, find_chunks, find_samples
from gazeshot.stream.layouts.description import (
    MAX_XML_CHARACTERS,
    NUMBER_FORMATS,
    StreamDescription,
    parse_xml,
)
from gazeshot.stream.trials.markers import MAX_MARKER_CHARACTERS

MAX_STREAMS = 10_000
_BATCH_BYTES = 2**20


@dataclass(frozen=True, eq=False)
class Stream:
    """`places` has a row a sample: where its stamp is, and where its value starts and stops."""

    number: int
    description: StreamDescription
    data: Bytes
    places: Ints
    offset_places: Ints

    def stamps_s(self) -> Floats:
        """On the recording computer's clock. A sample without a stamp follows the last by one period."""
        stamped = self.places[:, 0] >= 0
        stamps_s = _gather(self.data, self.places[stamped, 0], "<f8", 1)[:, 0].astype(np.float64, copy=False)
        offsets = _gather(self.data, self.offset_places, "<f8", 2).astype(np.float64, copy=False)
        with np.errstate(all="ignore"):
            if not stamped.all():
                period_s = 1 / self.description.rate_hz if self.description.rate_hz else 0.0
                latest = np.cumsum(stamped)
                since = np.arange(len(stamped)) - np.append(-1, np.flatnonzero(stamped))[latest]
                stamps_s = np.append(0.0, stamps_s)[latest] + since * period_s
            return synchronise(stamps_s, self.places[:, 1], offsets, self.offset_places)

    def batches(self) -> Iterator[tuple[slice, NDArray[np.generic]]]:
        count, dtype = self.description.channel_count, NUMBER_FORMATS[self.description.channel_format]
        size = max(_BATCH_BYTES // (8 * count), 1)
        for start in range(0, len(self.places), size):
            rows = slice(start, start + size)
            yield rows, _gather(self.data, self.places[rows, 1], dtype, count)

    def texts(self) -> list[str]:
        """The first channel. An oversized text is cut past the limit, so that the parser refuses it."""
        if self.description.channel_format in NUMBER_FORMATS:
            return [f"{value:.15g}" for _, values in self.batches() for value in values[:, 0].tolist()]
        view, longest = self.data.data, 4 * MAX_MARKER_CHARACTERS + 4
        return [
            str(view[start:stop][:longest], "utf-8", "replace") for _, start, stop in self.places.tolist()
        ]


class XdfFile:
    def __init__(self, path: Path) -> None:
        self._path, self._data = path, all_bytes(path)
        found, self._damaged, self._is_cut = find_chunks(self._data, MAX_SAMPLES)
        check_count(len(found), MAX_SAMPLES, "chunks", path)
        whole = found[:-1] if self._is_cut and len(found) and found[-1, STOP] == len(self._data) else found
        self.is_own = self._read_version(whole[whole[:, TAG] == chunks.FILE_HEADER][:1])
        headers = whole[whole[:, TAG] == chunks.STREAM_HEADER]
        check_count(len(headers), MAX_STREAMS, "streams", path)
        self.descriptions: dict[int, StreamDescription] = {}
        for header in headers:
            try:
                self.descriptions[int(header[STREAM])] = StreamDescription.from_xml(self._text(header))
            except GazeshotError:
                self._damaged += 1
        footers = whole[whole[:, TAG] == chunks.STREAM_FOOTER, STREAM]
        self._is_closed = not self._is_cut and set(self.descriptions) <= set(footers.tolist())
        self._chunks = found[np.argsort(found[:, STREAM], kind="stable")]
        self._chunk_streams = self._chunks[:, STREAM].copy()

    def stream(self, number: int, limit: int) -> Stream:
        description = self.descriptions[number]
        own = self._chunks[slice(*np.searchsorted(self._chunk_streams, [number, number + 1]))]
        dtype, count = NUMBER_FORMATS.get(description.channel_format), description.channel_count
        width, texts = (np.dtype(dtype).itemsize * count, 0) if dtype else (0, count)
        samples = own[own[:, TAG] == chunks.SAMPLES]
        rows, broken = find_samples(self._data, samples, width, texts, np.empty((0, 3), np.int64))
        check_count(rows, limit, "samples in one stream", self._path)
        places = np.empty((rows, 3), np.int64)
        find_samples(self._data, samples, width, texts, places)
        self._damaged += max(broken - self._is_cut, 0)
        offsets = own[(own[:, TAG] == chunks.CLOCK_OFFSET) & (own[:, STOP] - own[:, START] == 16)]
        return Stream(number, description, self._data, places, offsets[:, START])

    def notes(self) -> list[str]:
        """What was wrong with the parts read so far."""
        notes = [f"The file is damaged in {self._damaged} places, which were left out."] * bool(self._damaged)
        return notes + ["The file was cut off or never closed. It was read up to its end."] * (
            not self._is_closed
        )

    def _text(self, chunk: Ints) -> str:
        return (
            self._data[chunk[START] : chunk[STOP]][: MAX_XML_CHARACTERS + 1]
            .tobytes()
            .decode(errors="replace")
        )

    def _read_version(self, headers: Ints) -> bool:
        """Whether gazeshot wrote the file. Those of a later release are refused."""
        for header in headers:
            if chunks.VERSION_TAG in self._text(header):
                version = parse_xml(self._text(header)).findtext(chunks.VERSION_TAG) or ""
                if version not in map(str, range(1, chunks.FORMAT_VERSION + 1)):
                    raise GazeshotError(
                        f"{self._path} has format version {version[:20]!r}, and this gazeshot reads up to "
                        f"{chunks.FORMAT_VERSION}. Install a newer gazeshot."
                    )
                return True
        return False


def _gather(data: Bytes, starts: Ints, dtype: str, count: int) -> NDArray[np.generic]:
    if not len(starts):
        return np.empty((0, count), dtype)
    return sliding_window_view(data, np.dtype(dtype).itemsize * count)[starts].view(dtype)
