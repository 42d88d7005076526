"""Writes an XDF recording from its own thread, so that acquisition never waits for the disk."""

import contextlib
import math
import os
import stat
import struct
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gazeshot.stream.arrays import Floats
from gazeshot.stream.events import Status
from gazeshot.stream.formats.xdf import chunks
from gazeshot.stream.layouts.description import NUMBER_FORMATS, StreamDescription
from gazeshot.stream.storage import check_output

MAX_QUEUED_BYTES = 128 * 2**20
WRITE_INTERVAL_S = 0.25
_BOUNDARY_INTERVAL_S = 10.0  # readers resume at the next boundary after damage
_WAKE_BYTES = 2**20
_ITEM_BYTES = 300  # what Python spends on a queued item, beside its data
_OWNER_ONLY = 0o600


@dataclass
class _Stream:
    description: StreamDescription
    values: list[NDArray[np.generic]] = field(default_factory=list)
    stamps_s: list[Floats] = field(default_factory=list)
    count: int = 0
    first_s: float = 0.0
    last_s: float = 0.0

    def tally(self, stamps_s: Sequence[float] | Floats) -> None:
        self.first_s = self.first_s if self.count else float(stamps_s[0])
        self.last_s = float(stamps_s[-1])
        self.count += len(stamps_s)


class Recorder:
    """Thread-safe, and only `close` waits. `on_status` may be called from any thread.

    `dropped` counts the samples and markers that are not in the file.
    """

    def __init__(
        self, path: Path | str, on_status: Callable[[Status], None], *, overwrite: bool = False
    ) -> None:
        self.path = Path(path)
        self.failed = False
        self.dropped = 0
        check_output(self.path, overwrite=overwrite)
        self._file = open(  # noqa: SIM115
            self.path,
            "wb" if overwrite else "xb",
            0,
            opener=lambda name, flags: os.open(name, flags, _OWNER_ONLY),
        )
        if stat.S_ISREG(os.fstat(self._file.fileno()).st_mode):
            # A replaced file keeps its old permissions, and some file systems have none.
            with contextlib.suppress(OSError):
                self.path.chmod(_OWNER_ONLY)
        self._on_status = on_status
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._streams: dict[int, _Stream] = {}
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        header = chunks.info_xml(version="1.0", datetime=now, **{chunks.VERSION_TAG: chunks.FORMAT_VERSION})
        self._ready = [chunks.MAGIC + chunks.chunk(chunks.FILE_HEADER, header)]
        self._queued_bytes = self._queued_count = self._written_bytes = 0
        self._closed = self._overflowing = False
        self._thread = threading.Thread(target=self._run, name="gazeshot-recorder", daemon=True)
        self._thread.start()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_stream(self, xml: str) -> int:
        description = StreamDescription.from_xml(xml)
        with self._lock:
            stream = len(self._streams) + 1
            self._streams[stream] = _Stream(description)
            self._ready.append(chunks.stream_chunk(chunks.STREAM_HEADER, stream, xml.encode()))
        self._wake.set()
        return stream

    def samples(self, stream: int, values: NDArray[np.generic], stamps_s: Floats) -> None:
        """Queue rows of numbers. The caller must not change the arrays afterwards."""
        target = self._streams[stream]
        if target.description.channel_format not in NUMBER_FORMATS:
            raise ValueError(f"Stream {stream} holds text. Use `markers`.")
        if values.shape != (len(stamps_s), target.description.channel_count):
            raise ValueError(f"{len(stamps_s)} stamps do not go with values of shape {values.shape}.")
        # A view would keep its whole buffer alive, past the queue's bound.
        values = values if values.base is None else values.copy()
        with self._lock:
            if len(values) and self._admit(len(values), values.nbytes + 8 * len(values)):
                target.values.append(values)
                target.stamps_s.append(np.array(stamps_s, np.float64))
                target.tally(stamps_s)

    def markers(self, stream: int, texts: Sequence[str | bytes], stamps_s: Sequence[float] | Floats) -> None:
        """Queue texts for a string stream. They go into its first channel."""
        target = self._streams[stream]
        padding = [b""] * (target.description.channel_count - 1)
        rows = [
            [text.encode(errors="replace") if isinstance(text, str) else text, *padding] for text in texts
        ]
        chunk = chunks.texts_chunk(stream, rows, list(stamps_s))
        with self._lock:
            if rows and self._admit(len(rows), len(chunk)):
                self._ready.append(chunk)
                target.tally(stamps_s)

    def clock_offset(self, stream: int, collected_s: float, offset_s: float) -> None:
        """The sender's stamps plus `offset_s` are local time. `collected_s` is on the sender's clock."""
        chunk = chunks.stream_chunk(chunks.CLOCK_OFFSET, stream, struct.pack("<dd", collected_s, offset_s))
        with self._lock:
            if self._admit(0, len(chunk)):
                self._ready.append(chunk)

    def close(self) -> None:
        """Write what is queued, and the footers."""
        with self._lock:
            self._closed = True
        self._wake.set()
        self._thread.join()

    def _admit(self, count: int, size: int) -> bool:
        if self.failed or self._closed or self._queued_bytes > MAX_QUEUED_BYTES:
            self.dropped += count
            self._overflowing = not (self.failed or self._closed)
            return False
        self._queued_count += count
        self._queued_bytes += size + _ITEM_BYTES
        if self._queued_bytes > _WAKE_BYTES:
            self._wake.set()
        return True

    def _run(self) -> None:
        boundary_due_s = -math.inf
        try:
            with self._file:
                closing = False
                while not closing:
                    closing = self._closed
                    data, count = self._take()
                    if time.monotonic() > boundary_due_s:
                        data += chunks.chunk(chunks.BOUNDARY, chunks.BOUNDARY_SIGNATURE)
                        boundary_due_s = time.monotonic() + _BOUNDARY_INTERVAL_S
                    self._write(data, count)
                    self._report_overflow()
                    if not self._closed:
                        self._wake.wait(WRITE_INTERVAL_S)
                        self._wake.clear()
                self._write(self._footers(), 0)
                if stat.S_ISREG(os.fstat(self._file.fileno()).st_mode):
                    os.fsync(self._file.fileno())
        except OSError as error:
            self._fail(error)

    def _take(self) -> tuple[bytes, int]:
        """Everything queued, as whole chunks, and the number of samples in it."""
        with self._lock:
            parts, count, self._ready = self._ready, self._queued_count, []
            self._queued_bytes = self._queued_count = 0
            waiting = [(key, one.values, one.stamps_s) for key, one in self._streams.items() if one.values]
            for key, _, _ in waiting:
                self._streams[key].values, self._streams[key].stamps_s = [], []
        for key, values, stamps_s in waiting:
            dtype = NUMBER_FORMATS[self._streams[key].description.channel_format]
            parts.append(chunks.numbers_chunk(key, np.concatenate(values), np.concatenate(stamps_s), dtype))
        return b"".join(parts), count

    def _write(self, data: bytes, count: int) -> None:
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:
            with self._lock:
                self.dropped += count
            # Half a chunk would trouble other programs' readers.
            with contextlib.suppress(OSError):
                self._file.truncate(self._written_bytes)
            raise
        self._written_bytes += len(data)

    def _footers(self) -> bytes:
        return b"".join(
            chunks.stream_chunk(
                chunks.STREAM_FOOTER,
                key,
                chunks.info_xml(
                    first_timestamp=one.first_s, last_timestamp=one.last_s, sample_count=one.count
                ),
            )
            for key, one in list(self._streams.items())
        )

    def _report_overflow(self) -> None:
        with self._lock:
            overflowed, self._overflowing = self._overflowing, False
        if overflowed:
            message = (
                f"The disk is too slow: {self.path} lacks {self.dropped:,} samples. Record to a local disk."
            )
            self._on_status(Status("recording_overflow", "warning", message))

    def _fail(self, error: OSError) -> None:
        with self._lock:
            self.failed = True
        _, count = self._take()
        with self._lock:
            self.dropped += count
        message = (
            f"Recording to {self.path} has stopped: {error.strerror or error}. What was written is kept. "
            "Free some disk space or choose another disk, then record again."
        )
        self._on_status(Status("recording_failed", "error", message))
