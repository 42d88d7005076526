"""The thread that finds a gaze stream, keeps reading it, and notices when it stalls, dies or comes back."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Level, Status
from gazeshot.stream.fixations.methods import DetectorSettings, detector_settings, make_detector
from gazeshot.stream.layouts.layout import Layout
from gazeshot.stream.lsl.acquisition import Acquisition
from gazeshot.stream.lsl.discovery import SETTLING_S, Directory, Offer, no_gaze_message, only_gaze
from gazeshot.stream.lsl.inlet import UNREACHABLE, Inlet
from gazeshot.stream.lsl.marker_reader import MarkerReader
from gazeshot.stream.lsl.messages import Joined, Message
from gazeshot.stream.lsl.replay_tags import REPLAY_PREFIX, declared_samples
from gazeshot.stream.lsl.tap import Tap
from gazeshot.stream.mailbox import Mailbox
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Geometry, Screen
from gazeshot.stream.timeline import Timeline
from gazeshot.stream.trials.markers import Marker

State = Literal["searching", "streaming", "stalled", "lost", "finished"]
STALL_S = 1.0


@dataclass(frozen=True)
class SourceSettings:
    """Without `stream`, the only gaze stream is read. `patient` reports a missing one and keeps looking."""

    stream: str | None = None
    markers: str | None = None
    geometry: Geometry = field(default_factory=Geometry)
    channels: str | None = None
    detector: DetectorSettings = field(default_factory=detector_settings)
    wait_s: float = 5.0
    patient: bool = False
    with_markers: bool = True


class Watchdog:
    def __init__(
        self, settings: SourceSettings, tap: Tap, mailbox: Mailbox[Message], is_paused: Callable[[], bool]
    ) -> None:
        self.state: State = "searching"
        self.acquisition: Acquisition | None = None
        self._lost_before = 0
        self.missing_s = 0.0  # gaps in the stamps of streams that declare no count
        self.directory = Directory(settings.geometry, settings.channels)
        self._settings = settings
        self._wanted = settings.stream
        self._tap = tap
        self._mailbox = mailbox
        self._is_paused = is_paused
        self._timeline = Timeline(make_detector(settings.detector, Screen()))
        self._markers = MarkerReader(self.directory, settings.markers, tap, self._post_marker)
        self._finished_uid: str | None = None
        self._stopping = threading.Event()
        self._leaving = threading.Event()

    @property
    def lost(self) -> int:
        """The losses that are known exactly: dropped here, or declared by a replay and never received."""
        return self._lost_before + (self.acquisition.dropped if self.acquisition else 0)

    @property
    def latency_ms(self) -> float | None:
        return self.acquisition.latency_ms if self.acquisition and self.state == "streaming" else None

    def stop(self) -> None:
        self._stopping.set()
        self._leaving.set()

    def pick(self, name: str) -> None:
        self._wanted = name
        self._leaving.set()

    def run(self) -> None:
        try:
            # Compiled code loads on first use, which must not happen while samples wait.
            Timeline(self._timeline.detector).push(Samples.from_points([0.0], 0.0, 0.0))
            while (offer := self._search()) is not None:
                if offer.layout is not None:
                    self._follow(offer, offer.layout)
        finally:
            self._markers.close()

    def _search(self) -> Offer | None:
        started_s, complaint = time.monotonic(), None
        while not self._stopping.is_set():
            if self._leaving.is_set():
                self._leaving.clear()
                self.state, started_s = "searching", time.monotonic()
            is_unique = (self._wanted or "").startswith(REPLAY_PREFIX)
            try:
                if is_unique or self.directory.age_s >= SETTLING_S:
                    offers = self.directory.offers(self._wanted)
                    if offer := only_gaze([o for o in offers if o.info.uid() != self._finished_uid]):
                        return offer
                    if self.state == "searching" and time.monotonic() - started_s > self._settings.wait_s:
                        raise GazeshotError(no_gaze_message(self._wanted, self.directory.offers()))
            except GazeshotError as error:
                if self.acquisition is None and not self._settings.patient:
                    raise
                if complaint != (complaint := str(error)):
                    self._tell("no_stream", "error", complaint)
            self._stopping.wait(0.02 if self.directory.age_s < SETTLING_S or is_unique else 0.1)
        return None

    def _follow(self, offer: Offer, layout: Layout) -> None:
        inlet = Inlet(offer.info, layout.xml)
        declared = declared_samples(layout.xml)
        simulated = offer.description is not None and offer.description.simulated
        joined = Joined(inlet.name, layout.name, layout.screen, layout.notes, simulated, declared is not None)
        self._mailbox.put(joined, 0)
        self._timeline.detector = make_detector(self._settings.detector, layout.screen)
        self._markers.replay_ended.clear()
        # A replay starts when its gaze is opened, so its markers must be open by then.
        deadline_s = time.monotonic() + (3.0 if joined.is_replay else 0.0)
        while (
            self._settings.with_markers
            and not self._markers.follow(offer.info)
            and time.monotonic() < deadline_s
        ):
            time.sleep(0.02)
        acquisition = Acquisition(
            inlet, layout, self._timeline, self._tap, self._mailbox, not joined.is_replay
        )
        try:
            inlet.open()
            self._wanted = self._wanted or inlet.name
            code = "reconnected" if self.state == "lost" else "connected"
            self.state, self.acquisition = "streaming", acquisition
            self._tell(code, "info", f"Reading gaze from {inlet.name!r} ({layout.name}).")
            sender_left = not self._read(acquisition, declared)
            inlet.close()
        except UNREACHABLE:
            sender_left = True
        acquisition.end_fixation()
        self._lost_before, acquisition.dropped = self._lost_before + acquisition.dropped, 0
        self._leave(acquisition, declared, sender_left)

    def _read(self, acquisition: Acquisition, declared: int | None) -> bool:
        """Read until asked to leave or a replay is complete. False if the sender has been replaced."""
        acquisition.heard_s = time.monotonic()
        while not self._leaving.is_set():
            is_first, missing_s = not acquisition.received, self._timeline.missing_s
            if acquisition.pull():
                # The time that a sender was down for is no loss of samples.
                if declared is None and not is_first:
                    self.missing_s += self._timeline.missing_s - missing_s
                if self.state == "stalled":
                    self.state = "streaming"
                    self._tell("recovered", "info", f"{acquisition.inlet.name!r} is sending again.")
                if acquisition.received == declared:
                    self._markers.replay_ended.wait(2.0)
                    return True
            elif self._is_paused():
                acquisition.heard_s = time.monotonic()
            elif self.state == "streaming" and time.monotonic() - acquisition.heard_s > STALL_S:
                self.state = "stalled"
                if declared is None:
                    acquisition.end_fixation()
                message = f"{acquisition.inlet.name!r} has stopped sending. Check the tracker and its sender."
                self._tell("stalled", "warning", message)
            elif self.state == "stalled" and self._is_replaced(acquisition.inlet):
                return False
        acquisition.pull(0.0)
        deadline_s = time.monotonic() + 1.0
        while acquisition.inlet.backlog and time.monotonic() < deadline_s:
            acquisition.pull(0.0)
        return True

    def _is_replaced(self, inlet: Inlet) -> bool:
        """A computer that crashes closes no connection, so only its successor shows that it is gone."""
        namesakes = [info.uid() for info in self.directory.infos() if info.name() == inlet.name]
        return bool(namesakes) and inlet.uid not in namesakes

    def _leave(self, acquisition: Acquisition, declared: int | None, sender_left: bool) -> None:
        name = acquisition.inlet.name
        ended = sender_left and self._markers.replay_ended.is_set()
        if declared is not None and (acquisition.received == declared or ended):
            self._lost_before += declared - acquisition.received
            self.state, self._finished_uid = "finished", acquisition.inlet.uid
            self._tell("finished", "info", f"The replay {name!r} has ended.")
        elif sender_left:
            self.state = "lost"
            self._tell(
                "lost", "warning", f"{name!r} is gone. Restart its sender; it is joined again by itself."
            )

    def _tell(self, code: str, level: Level, message: str) -> None:
        self._mailbox.put(Status(code, level, message), 0)

    def _post_marker(self, message: Marker | Status) -> None:
        self._mailbox.put(message, 1 + len(message.text) // 64 if isinstance(message, Marker) else 0)
