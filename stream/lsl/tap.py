"""Copies what the inlets receive into a recording that can start and stop at any time."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status
from gazeshot.stream.formats.recorder import Recorder
from gazeshot.stream.lsl.inlet import Inlet
from gazeshot.stream.lsl.library import clock_s


class Tap:
    def __init__(self, on_status: Callable[[Status], None]) -> None:
        self._report = on_status
        self._recorder: Recorder | None = None
        self._streams: dict[str, int] = {}
        self._lock = threading.Lock()

    @property
    def path(self) -> Path | None:
        """The file that gaze is going into now."""
        recorder = self._recorder
        return recorder.path if recorder is not None and not recorder.failed else None

    def start(self, path: Path, *, overwrite: bool = False) -> None:
        if self.path is not None:
            raise GazeshotError(f"Gaze is already being recorded to {self.path}. Stop that first.")
        self.stop()
        recorder = Recorder(path, self._report, overwrite=overwrite)
        with self._lock:
            self._recorder, self._streams = recorder, {}
        self._report(Status("recording_started", "info", f"Recording gaze to {path}."))

    def stop(self) -> None:
        with self._lock:
            recorder, self._recorder = self._recorder, None
        if recorder is None:
            return
        recorder.close()
        if not self._streams and recorder.path.is_file():
            recorder.path.unlink(missing_ok=True)  # nothing came, and an empty file would block the next try
        elif not recorder.failed:
            self._report(Status("recording_stopped", "info", f"The recording is saved in {recorder.path}."))

    def samples(self, inlet: Inlet, values: NDArray[Any], stamps_s: Floats) -> None:
        with self._lock:
            if self._recorder is not None:
                self._recorder.samples(self._stream(self._recorder, inlet), values, stamps_s)

    def marker(self, inlet: Inlet, text: str, stamp_s: float) -> None:
        with self._lock:
            if self._recorder is not None:
                self._recorder.markers(self._stream(self._recorder, inlet), [text], [stamp_s])

    def keep_clock(self, inlet: Inlet) -> None:
        """Refresh an inlet's clock offset when that is due, and record it."""
        if inlet.measure_clock():
            with self._lock:
                if self._recorder is not None and inlet.uid in self._streams:
                    self._write_offset(self._recorder, inlet)

    def _stream(self, recorder: Recorder, inlet: Inlet) -> int:
        if inlet.uid not in self._streams:
            self._streams[inlet.uid] = recorder.add_stream(inlet.xml)
            self._write_offset(recorder, inlet)
        return self._streams[inlet.uid]

    def _write_offset(self, recorder: Recorder, inlet: Inlet) -> None:
        # XDF dates an offset on the sender's clock.
        recorder.clock_offset(self._streams[inlet.uid], clock_s() - inlet.offset_s, inlet.offset_s)
