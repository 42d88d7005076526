"""What one pipeline has reported. Every history is bounded, as the screen stays open all day."""

import time
from collections import Counter, deque

import numpy as np

from gazeshot.inference import events
from gazeshot.inference.events import Event, Health, Prediction, Setup, Summary, TaughtClass, Teaching
from gazeshot.stream.arrays import Floats
from gazeshot.stream.events import Fixation, FixationStart, Status, TrackingLost

TRACE_S = 10.0
MAX_TRACE_POINTS = 4000
MAX_FIXATIONS = 200
MAX_CURVE_POINTS = 600
MAX_MESSAGES = 500
SILENT_AFTER_S = 10.0
_TRIAL_LINGERS_S = 4.0
_REMEDIED_BY = {
    ("no_stream", "connected"),
    ("no_stream", "reconnected"),
    ("overflow", "recovered"),
    ("recording_failed", "recording_started"),
}


class LiveState:
    def __init__(self) -> None:
        self.counts: Counter[type] = Counter()
        self.heard_at = time.monotonic()
        self.time_s = 0.0
        self.setup: Setup | None = None
        self.healths: deque[Health] = deque(maxlen=120)
        self.trace: Floats = np.empty((0, 4))  # time_s, x_px, y_px, pupil_mm
        self.fixations: deque[Fixation] = deque(maxlen=MAX_FIXATIONS)
        self.fixating: FixationStart | None = None
        self.trial: events.TrialStarted | None = None
        self.trial_end: events.TrialEnded | None = None
        self.predictions: dict[str, Prediction] = {}
        self.teaching: Teaching | None = None
        self.scanpath: list[list[float]] = []
        self.curve: list[tuple[float, float]] = []  # trials taught, accuracy
        self.classes: list[TaughtClass] = []
        self.messages: deque[tuple[float, Status]] = deque(maxlen=MAX_MESSAGES)  # with time.time()
        self.error: Status | None = None  # stays until it is dismissed or remedied
        self.summary: Summary | None = None
        self.closed = False  # no more events can come
        self.presence: Status | None = None  # of a station that is followed over MQTT

    @property
    def health(self) -> Health | None:
        """The latest report, unless it no longer holds: a dead pipeline must not seem to be recording."""
        is_current = not (self.closed or self.summary or self.presence or self.is_silent)
        return self.healths[-1] if self.healths and is_current else None

    @property
    def is_silent(self) -> bool:
        return bool(self.healths or self.presence) and time.monotonic() - self.heard_at > SILENT_AFTER_S

    @property
    def has_model(self) -> bool:
        return bool(self.classes or self.predictions or (self.setup and self.setup.model))

    def apply(self, event: Event) -> None:
        self.counts[type(event)] += 1
        match event:
            case events.Trace():
                self._extend_trace(event)
            case Health():
                self.heard_at, self.summary, self.presence = time.monotonic(), None, None
                self.healths.append(event)
                self._advance(event.time_s)
            case FixationStart():
                self.fixating = event
            case TrackingLost():
                self.fixating = None
            case Fixation():
                self.fixating = None
                self.fixations.append(event)
                self._advance(event.detected_s)
            case events.TrialStarted():
                self.trial, self.trial_end, self.scanpath = event, None, []
            case events.TrialEnded():
                self.trial_end = event
            case Prediction():
                self.predictions[event.mode] = event
            case Teaching():
                self._teach(event)
            case events.Classes():
                self.classes = event.classes
            case Status():
                self._note(event)
            case Setup():
                self._join(event)
            case Summary():
                self.summary = event

    def _note(self, status: Status) -> None:
        self.messages.append((time.time(), status))
        if status.code in ("station_online", "station_offline", "station_lost"):
            self.presence, self.heard_at = status, time.monotonic()
        elif status.level == "error":
            self.error = status
        elif self.error and (self.error.code, status.code) in _REMEDIED_BY:
            self.error = None

    def _join(self, setup: Setup) -> None:
        if setup != self.setup:
            for note in setup.notes:
                self.apply(Status("note", "info", note))
        self.setup = setup

    def _advance(self, time_s: float) -> None:
        if time_s < self.time_s - TRACE_S:  # the pipeline began again, with a new clock
            self.time_s, self.trace, self.trial, self.fixating = time_s, self.trace[:0], None, None
            self.fixations.clear()
            self.predictions.clear()
            self.error = None
        self.time_s = max(self.time_s, time_s)
        if self.trial_end and self.time_s > self.trial_end.time_s + _TRIAL_LINGERS_S:
            self.trial = self.trial_end = None

    def _extend_trace(self, trace: events.Trace) -> None:
        if not trace.time_s:
            return
        self._advance(trace.time_s[-1])
        new = np.array([trace.time_s, trace.x_px, trace.y_px, trace.pupil_mm], dtype=float).T
        joined = np.concatenate([self.trace, new])[-MAX_TRACE_POINTS:]
        self.trace = joined[joined[:, 0] >= self.time_s - TRACE_S]

    def _teach(self, teaching: Teaching) -> None:
        self.teaching = teaching
        self.scanpath = teaching.scanpath or self.scanpath
        # A trial keeps its last figure, and an undone trial loses its point.
        while self.curve and self.curve[-1][0] >= teaching.trials:
            self.curve.pop()
        if teaching.accuracy is not None:
            self.curve.append((teaching.trials, teaching.accuracy))
        if len(self.curve) > MAX_CURVE_POINTS:
            spacing = 2 * teaching.trials / MAX_CURVE_POINTS
            self.curve = list({trials // spacing: (trials, value) for trials, value in self.curve}.values())
