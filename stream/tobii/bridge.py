"""Puts a Tobii's gaze on LSL, and keeps it there when the tracker is unplugged and plugged in again."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable
from types import ModuleType

from msgspec import Struct

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.lsl.outlets import GazeOutlet
from gazeshot.stream.screen import Geometry
from gazeshot.stream.tobii.sdk import call
from gazeshot.stream.tobii.tracker import Device, Display, GazeData, choose_rate_hz, find_device, to_samples

_WAITING_SAMPLES = 100_000
_CHECK_EVERY_S = 1.0
_SILENCE_S = 2.0


class BridgeSettings(Struct, frozen=True):
    name: str = "Tobii"
    address: str | None = None
    rate_hz: float | None = None  # None takes 300 Hz, or the nearest that the tracker has
    geometry: Geometry = Geometry()


class TobiiBridge:
    """Gaze flows within `with`. `on_status` is called from other threads."""

    def __init__(
        self, sdk: ModuleType, settings: BridgeSettings, on_status: Callable[[Status], object]
    ) -> None:
        self.sdk = sdk
        self.settings = settings
        self.device = find_device(sdk, settings.address)
        offered_hz = call("read the tracker's rates", self.device.get_all_gaze_output_frequencies)
        self.rate_hz, notes = choose_rate_hz(offered_hz, settings.rate_hz)
        self._display = Display.of(self.device)
        geometry = settings.geometry.over(Geometry(screen_mm=self._display.size_mm))
        self.screen = geometry.screen()
        self.notes = notes + geometry.assumptions()
        self.source_id = f"gazeshot-tobii-{self.device.serial_number}"
        self.sent = self.dropped = 0
        self._on_status = on_status
        self._waiting: deque[GazeData] = deque()
        self._arrived, self._stopping, self._lost = threading.Event(), threading.Event(), threading.Event()
        self._latest_s = clock_s()
        self._clock_offset_s = self._measure_clock_offset_s()
        self._callbacks: dict[str, Callable[[GazeData], None]] = {
            sdk.EYETRACKER_GAZE_DATA: self._take,
            sdk.EYETRACKER_NOTIFICATION_CONNECTION_LOST: lambda _: self._lost.set(),
            sdk.EYETRACKER_NOTIFICATION_DISPLAY_AREA_CHANGED: self._notice(
                "has a new display area, so restart the bridge"
            ),
            sdk.EYETRACKER_NOTIFICATION_DEVICE_FAULTS: self._notice("reports a fault"),
            sdk.EYETRACKER_NOTIFICATION_DEVICE_WARNINGS: self._notice("reports a warning"),
        }
        self._notices: deque[str] = deque(maxlen=16)

    def __enter__(self) -> "TobiiBridge":
        self.outlet = GazeOutlet(
            self.settings.name,
            self.screen,
            self.rate_hz,
            source_id=self.source_id,
            acquisition={
                "manufacturer": "Tobii",
                "model": self.device.model,
                "serial_number": self.device.serial_number,
                "firmware_version": self.device.firmware_version,
                "sdk_version": self.sdk.__version__,
            },
        )
        self._attach(self.device)
        self._sender = threading.Thread(target=self._send, name="tobii to LSL", daemon=True)
        self._sender.start()
        threading.Thread(target=self._supervise, name="tobii watchdog", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._detach()
        self._arrived.set()
        self._sender.join()
        self.outlet.close()

    # The SDK calls back while holding its own lock, so callbacks only put things in queues.
    def _take(self, sample: GazeData) -> None:
        if len(self._waiting) < _WAITING_SAMPLES:
            self._waiting.append(sample)
        else:
            self.dropped += 1
        self._arrived.set()

    def _notice(self, what: str) -> Callable[[GazeData], None]:
        return lambda _: self._notices.append(what)

    def _send(self) -> None:
        while not self._stopping.is_set():
            self._arrived.wait()
            self._arrived.clear()
            if gaze := [self._waiting.popleft() for _ in range(len(self._waiting))]:
                self.outlet.push(to_samples(gaze, self.screen, self._display, self._clock_offset_s))
                self.sent += len(gaze)
                self._latest_s = clock_s()

    def _supervise(self) -> None:
        while not self._stopping.wait(_CHECK_EVERY_S):
            while self._notices:
                message = f"The tracker {self._notices.popleft()}. See Tobii Pro Eye Tracker Manager."
                self._on_status(Status("tracker_notice", "warning", message))
            # The two clocks can part when the computer sleeps. Smaller changes are measuring noise.
            if abs((offset_s := self._measure_clock_offset_s()) - self._clock_offset_s) > 0.002:
                self._clock_offset_s = offset_s
            if self._lost.is_set() or (clock_s() - self._latest_s > _SILENCE_S and not self._answers()):
                self._reconnect()

    def _answers(self) -> bool:
        """Some models send nothing while they see no eyes. Subscribing afresh tells that from a loss."""
        self._detach()
        try:
            self._attach(self.device)
        except GazeshotError:
            return False
        return True

    def _reconnect(self) -> None:
        message = "The tracker is gone. Check its cable and power; the stream resumes when it is back."
        self._on_status(Status("tracker_lost", "warning", message))
        self._detach()
        while not self._stopping.is_set():
            self._lost.clear()
            try:
                self.device = find_device(self.sdk, self.settings.address, self.device.serial_number)
                self._attach(self.device)
            except GazeshotError:
                self._detach()
                self._stopping.wait(_CHECK_EVERY_S)
            else:
                message = (
                    "The tracker is back. It may have lost its calibration, so validate before going on."
                )
                self._on_status(Status("tracker_restored", "info", message))
                return

    def _attach(self, device: Device) -> None:
        def attach() -> None:
            if device.get_gaze_output_frequency() != self.rate_hz:
                device.set_gaze_output_frequency(self.rate_hz)
            for kind, callback in self._callbacks.items():
                if not self._stopping.is_set():
                    device.subscribe_to(kind, callback, as_dictionary=True)

        call(f"start the tracker at {self.rate_hz:g} Hz", attach)
        self._latest_s = clock_s()

    def _detach(self) -> None:
        def detach() -> None:
            for kind, callback in self._callbacks.items():
                # An unplugged tracker may refuse one and still have to forget the others.
                with contextlib.suppress(Exception):
                    device.unsubscribe_from(kind, callback)

        device = self.device
        with contextlib.suppress(GazeshotError):
            call("stop the tracker", detach)

    def _measure_clock_offset_s(self) -> float:
        """LSL's clock minus the SDK's, from the least interrupted of a few readings."""
        readings = [(clock_s(), self.sdk.get_system_time_stamp() / 1e6, clock_s()) for _ in range(5)]
        before_s, sdk_s, after_s = min(readings, key=lambda reading: reading[2] - reading[0])
        return float((before_s + after_s) / 2 - sdk_s)
