"""The mouse as a stand-in for a tracker. Its stream is marked as simulated."""

import threading
import uuid

import numpy as np

from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.lsl.outlets import GazeOutlet
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen

SOURCE_PREFIX = "gazeshot-mouse-"
_RATE_HZ = 300.0
_NOISE_DEG = 0.03  # detectors are built for trackers, which are never perfectly still


class PointerStream:
    """Sends gaze within `with`. Only the main thread may ask SDL for the mouse, so it calls `move_to`."""

    def __init__(self, name: str, screen: Screen) -> None:
        self.screen = screen
        self._position_px: tuple[float, float] = (screen.width_px / 2, screen.height_px / 2)
        self.source_id = f"{SOURCE_PREFIX}{uuid.uuid4().hex}"
        self.outlet = GazeOutlet(
            name, screen, _RATE_HZ, source_id=self.source_id, simulated=True, acquisition={"model": "mouse"}
        )
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._send, name="mouse to LSL", daemon=True)

    def __enter__(self) -> "PointerStream":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        self.outlet.close()

    def move_to(self, position_px: tuple[float, float]) -> None:
        self._position_px = position_px

    def _send(self) -> None:
        rng = np.random.default_rng()
        noise_px = _NOISE_DEG * self.screen.px_per_deg[0]
        sent = int(clock_s() * _RATE_HZ)
        while not self._stopping.wait(1 / _RATE_HZ):
            due = int(clock_s() * _RATE_HZ)
            # After a sleep of the computer, leave a gap.
            ticks = np.arange(max(sent, due - int(_RATE_HZ)), due) + 1
            if len(ticks):
                x_px, y_px = rng.normal(self._position_px, noise_px, (len(ticks), 2)).T
                self.outlet.push(Samples.from_points(ticks / _RATE_HZ, x_px, y_px))
            sent = due
