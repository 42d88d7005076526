"""Follows the marker streams that belong with a gaze stream, whenever they appear."""

import socket
import threading
from collections.abc import Callable

import pylsl

from gazeshot.stream.events import Status
from gazeshot.stream.lsl.discovery import Directory, holds_markers, is_called
from gazeshot.stream.lsl.inlet import UNREACHABLE, Inlet, full_xml
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.lsl.replay_tags import END_MARKER, REPLAY_PREFIX, markers_source_id
from gazeshot.stream.lsl.tap import Tap
from gazeshot.stream.trials.markers import Marker

_POLL_S = 0.1
_WRONG_CLOCK_S = 600.0


class MarkerReader:
    """A thread looks for streams, and one more reads each. Markers are posted on the local clock."""

    def __init__(
        self, directory: Directory, name: str | None, tap: Tap, post: Callable[[Marker | Status], object]
    ) -> None:
        self.replay_ended = threading.Event()
        self._directory = directory
        self._name = name
        self._tap = tap
        self._post = post
        self._gaze: pylsl.StreamInfo | None = None
        self._readers: dict[str, threading.Thread] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._seeker = threading.Thread(target=self._seek, name="marker search", daemon=True)
        self._seeker.start()

    def follow(self, gaze: pylsl.StreamInfo) -> int:
        """Connect the marker streams of `gaze` that are there now, and say how many are open."""
        with self._lock:
            self._gaze = gaze
            self._readers = {uid: reader for uid, reader in self._readers.items() if reader.is_alive()}
            wanted = [info for info in self._directory.infos() if self._belongs(info)]
            for info in wanted:
                if info.uid() not in self._readers:
                    self._connect(info)
            return sum(info.uid() in self._readers for info in wanted)

    def close(self) -> None:
        self._stopping.set()
        self._seeker.join()
        for reader in self._readers.values():
            reader.join()

    def _belongs(self, info: pylsl.StreamInfo) -> bool:
        if self._gaze is None:
            return False
        if self._name is not None:
            return bool(info.channel_format() == pylsl.cf_string) and is_called(info, self._name)
        if any(stream.source_id().startswith(REPLAY_PREFIX) for stream in (info, self._gaze)):
            return bool(info.source_id() == markers_source_id(self._gaze.source_id()))
        # Markers from a third computer are most likely another station's.
        return holds_markers(info) and info.hostname() in (self._gaze.hostname(), socket.gethostname())

    def _seek(self) -> None:
        while not self._stopping.wait(0.25):
            if self._gaze is not None:
                self.follow(self._gaze)

    def _connect(self, info: pylsl.StreamInfo) -> None:
        try:
            inlet = Inlet(info, full_xml(info))
            inlet.open()
        except UNREACHABLE:
            return
        self._post(Status("markers_joined", "info", f"Reading markers from {inlet.name!r}."))
        reader = threading.Thread(target=self._read, args=(info, inlet), name="markers", daemon=True)
        self._readers[inlet.uid] = reader
        reader.start()

    def _read(self, info: pylsl.StreamInfo, inlet: Inlet) -> None:
        check_clock = not info.source_id().startswith(REPLAY_PREFIX)
        try:
            while self._belongs(info) and (inlet.backlog or not self._stopping.is_set()):
                self._tap.keep_clock(inlet)
                values, stamps_s = inlet.pull(_POLL_S) or ((), ())
                for row, stamp_s in zip(values, stamps_s, strict=True):
                    self._take(inlet, row[0].decode("utf-8", "replace"), float(stamp_s))
                    if check_clock and abs(stamp_s + inlet.offset_s - clock_s()) > _WRONG_CLOCK_S:
                        check_clock = False
                        message = f"{inlet.name!r} is not on LSL's clock. Stamp markers with local_clock()."
                        self._post(Status("bad_marker", "warning", message))
        except UNREACHABLE:
            if not self.replay_ended.is_set():
                self._post(Status("markers_lost", "info", f"The marker stream {inlet.name!r} has closed."))

    def _take(self, inlet: Inlet, text: str, stamp_s: float) -> None:
        if text == END_MARKER:
            self.replay_ended.set()
            return
        self._tap.marker(inlet, text, stamp_s)
        self._post(Marker(stamp_s + inlet.offset_s, text))
