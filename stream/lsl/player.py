"""Sends a recording over real LSL outlets, paced against a target clock so that delay never builds up."""

import math
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from gazeshot.stream.clock import retimed
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.lsl.outlets import GazeOutlet, MarkerOutlet
from gazeshot.stream.lsl.replay_tags import END_MARKER, REPLAY_PREFIX, SAMPLE_COUNT_TAG, markers_source_id
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import TIME, Samples

# LSL cannot slow a sender down, so "as fast as possible" is what a reader's transport can take.
MAX_SAMPLES_A_SECOND = 400_000
# Markers travel on their own connection. Sent this much wall time early, they never lose the race.
_MARKER_LEAD_S = 0.25
_LARGEST_CHUNK = 8192
_STEP_S = 0.25
_LINGER_S = 5.0
DEFAULT_NAME = "gazeshot replay"


class Player:
    """`play` blocks; the other methods steer it from any thread. A speed of None is as fast as possible."""

    def __init__(self, recording: Recording, name: str = DEFAULT_NAME, speed: float | None = 1.0) -> None:
        if not len(recording.samples):
            raise GazeshotError("The recording holds no gaze samples, so there is nothing to replay.")
        self.recording = retimed(recording)
        self.name = name
        self.set_speed(speed)
        self.held = False  # by a pause, or by a reader that is behind
        self.paused = False
        self.sent = 0
        self.source_id = f"{REPLAY_PREFIX}{uuid.uuid4().hex}"
        self._due_s = np.maximum.accumulate(self.recording.samples.time_s)
        self._rate_hz = _nominal_rate_hz(self._due_s[:10_000].tolist())
        self._steps: deque[float] = deque()
        self._stopping = threading.Event()

    @property
    def progress(self) -> float:
        return self.sent / len(self._due_s)

    def set_speed(self, speed: float | None) -> None:
        if speed is not None and not speed > 0:
            raise GazeshotError(f"The speed is {speed}. Give a number above 0, or max.")
        self.speed = speed

    def step(self) -> None:
        self._steps.append(_STEP_S)

    def stop(self) -> None:
        self._stopping.set()

    @contextmanager
    def playing(self, reader_is_behind: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """Play in the background for as long as the block lasts."""
        thread = threading.Thread(target=lambda: self.play(reader_is_behind=reader_is_behind), daemon=True)
        thread.start()
        try:
            yield
        finally:
            self.stop()
            thread.join()

    def play(self, *, wait: bool = True, reader_is_behind: Callable[[], bool] = lambda: False) -> None:
        """Open the outlets, wait for a reader so that it misses nothing, and send everything."""
        markers = MarkerOutlet(f"{self.name} markers", source_id=markers_source_id(self.source_id))
        gaze = GazeOutlet(
            self.name,
            self.recording.screen,
            self._rate_hz,
            source_id=self.source_id,
            simulated=self.recording.simulated,
            acquisition={SAMPLE_COUNT_TAG: str(len(self._due_s))},
        )
        try:
            while wait and not self._stopping.is_set() and not gaze.wait_for_consumer(0.1):
                pass
            if wait and self.recording.markers and not self._stopping.is_set():
                markers.wait_for_consumer(1.0)
            self._send(gaze, markers, reader_is_behind)
            # Closing an outlet drops what it has not yet delivered.
            deadline_s = time.monotonic() + _LINGER_S
            while gaze.has_consumer() and time.monotonic() < deadline_s and not self._stopping.wait(0.01):
                pass
        finally:
            gaze.close()
            markers.close()

    def _send(self, gaze: GazeOutlet, markers: MarkerOutlet, reader_is_behind: Callable[[], bool]) -> None:
        unsent = deque(sorted(self.recording.markers, key=lambda marker: marker.time_s))
        head_start_s = (
            _MARKER_LEAD_S - max(unsent[0].time_s, 0.0) / (self.speed or math.inf) if unsent else 0.0
        )
        previous_s = origin_s = clock_s() + max(head_start_s, 0.0)
        position_s = -1e-9
        while self.sent < len(self._due_s) and not self._stopping.is_set():
            speed = min(self.speed or math.inf, MAX_SAMPLES_A_SECOND / self._rate_hz)
            now_s = max(clock_s(), previous_s)
            held = self.held = self.paused or reader_is_behind()
            position_s += 0.0 if held else (now_s - previous_s) * speed
            position_s += self._steps.popleft() if self._steps else 0.0
            previous_s = now_s
            # After a hiccup, catch up in steps that the markers' lead covers.
            position_s = min(position_s, self._due_s[min(self.sent + _LARGEST_CHUNK, len(self._due_s) - 1)])
            while unsent and unsent[0].time_s <= position_s + _MARKER_LEAD_S * max(speed, 2.0):
                marker = unsent.popleft()
                markers.push(marker.text, origin_s + marker.time_s)
            due = int(np.searchsorted(self._due_s, position_s, side="right"))
            if due > self.sent:
                chunk = self.recording.samples.values[self.sent : due].copy()
                chunk[:, TIME] += origin_s
                gaze.push(Samples(chunk))
                self.sent = due
            if self.sent < len(self._due_s):
                wait_s = (
                    0.005 if held else (self._due_s[self.sent] - position_s) / speed - (clock_s() - now_s)
                )
                time.sleep(min(max(wait_s, 0.0005 if speed <= 1 else 0.002), 0.05))
        if self.sent == len(self._due_s):
            for marker in unsent:
                markers.push(marker.text, origin_s + marker.time_s)
            markers.push(END_MARKER, origin_s + float(self._due_s[-1]))


def _nominal_rate_hz(time_s: list[float]) -> float:
    steps_s = np.diff(time_s)
    steps_s = steps_s[(steps_s >= 0) & (steps_s < 0.1)]
    return max(1.0, float(round(1 / steps_s.mean()))) if steps_s.sum() > 0 else 1.0
