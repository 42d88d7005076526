"""Cuts trials out of a stream of fixations, going by the markers' stamps and not by when they arrive."""

import heapq
import itertools
import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Fixation, FixationStart, GazeEvent, Status
from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.markers import Marker, TrialEnd, TrialStart, parse_marker
from gazeshot.stream.trials.trial import FIXATION_COLUMNS, UNNAMED_OBSERVER, Trial

MAX_TRIAL_FIXATIONS = 2000
MAX_WAITING_MARKERS = 1_000_000
# Every detector has reported a fixation's start within this long.
_SETTLING_S = 0.5
_REPEAT_S = 0.05


@dataclass(eq=False, slots=True)
class OpenTrial:
    number: int
    marker: TrialStart
    rect_px: tuple[float, float, float, float]
    start_s: float
    end_s: float = math.inf
    discard: bool = False
    fixations: list[Fixation] = field(default_factory=list)

    def trial(self) -> Trial:
        """The scanpath so far: fixations cut to the trial's span, and mapped onto the image."""
        left, top, width, height = self.rect_px
        rows = [
            (
                onset_s - self.start_s,
                offset_s - onset_s,
                (fixation.x_px - left) / width,
                (fixation.y_px - top) / height,
                math.nan if fixation.pupil_mm is None else fixation.pupil_mm,
            )
            for fixation in self.fixations
            if (onset_s := max(fixation.onset_s, self.start_s))
            < (offset_s := min(fixation.offset_s, self.end_s))
        ]
        fixations = np.array(rows, dtype=np.float64).reshape(-1, len(FIXATION_COLUMNS))
        observer = self.marker.observer or UNNAMED_OBSERVER
        return Trial(observer, self.marker.image, self.marker.label, fixations, (width, height))


@dataclass(frozen=True, slots=True)
class Opened:
    open: OpenTrial


@dataclass(frozen=True, slots=True)
class Grew:
    open: OpenTrial
    trial: Trial
    time_s: float


@dataclass(frozen=True, slots=True)
class Closed:
    open: OpenTrial
    trial: Trial


TrialUpdate = Opened | Grew | Closed | Status


class TrialTracker:
    """A trial closes once the fixation that spans its end is known, so two can be open for a moment."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self._waiting: list[tuple[float, int, TrialStart | TrialEnd]] = []
        self._arrivals = itertools.count()
        self._numbers = itertools.count(1)
        self._open: list[OpenTrial] = []
        self._recent: deque[Fixation] = deque(maxlen=256)  # for a start marker that comes late
        self._fixating = False
        self._settled_s = -math.inf

    def mark(self, marker: Marker) -> list[TrialUpdate]:
        """Take a marker. It acts when the samples reach its time."""
        try:
            event = parse_marker(marker.text)
        except GazeshotError as error:
            return [_bad_marker(str(error))]
        if event is None:
            return []
        if not math.isfinite(marker.time_s):
            return [_bad_marker("A trial marker has no valid time stamp. Stamp it with LSL's clock.")]
        if len(self._waiting) >= MAX_WAITING_MARKERS:
            return [_bad_marker("A marker was dropped: too many lie ahead of the gaze. Check their clock.")]
        heapq.heappush(self._waiting, (marker.time_s, next(self._arrivals), event))
        return []

    def advance(self, now_s: float) -> list[TrialUpdate]:
        """Act on all that is due once the samples have reached `now_s`."""
        updates: list[TrialUpdate] = []
        while self._waiting and self._waiting[0][0] <= now_s:
            time_s, _, event = heapq.heappop(self._waiting)
            updates += self._close_settled(time_s)
            updates += (
                self._start(event, time_s) if isinstance(event, TrialStart) else self._end(event, time_s)
            )
        return updates + self._close_settled(now_s) if self._open else updates

    def observe(self, event: GazeEvent) -> list[TrialUpdate]:
        """Take a detector's event, after advancing to its `detected_s`."""
        updates: list[TrialUpdate] = []
        if isinstance(event, FixationStart):
            self._fixating, self._settled_s = True, event.onset_s
        elif isinstance(event, Fixation):
            self._fixating, self._settled_s = False, event.offset_s
            self._recent.append(event)
            for opened in self._open:
                updates += self._grow(opened, event)
        return updates + self._close_settled(event.detected_s)

    def finish(self, now_s: float) -> list[TrialUpdate]:
        """Close what is open at the end of the samples. A trial that never ended is discarded."""
        updates = self.advance(now_s)
        if self._waiting and isinstance(last := self._waiting[0][2], TrialEnd) and self._running():
            updates += self._end(last, self._waiting[0][0])
        if running := self._running():
            running.end_s, running.discard = now_s, True
        self._waiting.clear()
        self._fixating = False
        return updates + self._close_settled(math.inf)

    def _running(self) -> OpenTrial | None:
        return self._open[-1] if self._open and self._open[-1].end_s == math.inf else None

    def _start(self, marker: TrialStart, time_s: float) -> list[TrialUpdate]:
        updates: list[TrialUpdate] = []
        if running := self._running():
            if running.marker == marker and abs(time_s - running.start_s) < _REPEAT_S:
                return [
                    _bad_marker(f"The start of {marker.image!r} was marked twice. The repeat is ignored.")
                ]
            running.end_s = max(time_s, running.start_s)
            updates.append(_bad_marker(f"{running.marker.image!r} had no trial_end. The next start ends it."))
        rect_px = marker.rect_px or (0.0, 0.0, float(self.screen.width_px), float(self.screen.height_px))
        opened = OpenTrial(next(self._numbers), marker, rect_px, time_s)
        self._open.append(opened)
        updates.append(Opened(opened))
        if self._settled_s > time_s:
            for fixation in self._recent:
                updates += self._grow(opened, fixation)
        return updates

    def _end(self, marker: TrialEnd, time_s: float) -> list[TrialUpdate]:
        running = self._running()
        if running is None or time_s < running.start_s:
            return [_bad_marker("A trial_end came with no trial under way. Send trial_start first.")]
        running.end_s, running.discard = time_s, marker.discard
        return []

    def _grow(self, opened: OpenTrial, fixation: Fixation) -> list[TrialUpdate]:
        if fixation.offset_s <= opened.start_s or fixation.onset_s >= opened.end_s:
            return []
        if len(opened.fixations) == MAX_TRIAL_FIXATIONS:
            opened.end_s, opened.discard = fixation.onset_s, True
            message = f"A trial passed {MAX_TRIAL_FIXATIONS} fixations and was discarded. Send trial_end."
            return [_bad_marker(message)]
        opened.fixations.append(fixation)
        return [Grew(opened, opened.trial(), fixation.detected_s)]

    def _close_settled(self, now_s: float) -> list[TrialUpdate]:
        settled_s = self._settled_s if self._fixating else max(self._settled_s, now_s - _SETTLING_S)
        updates: list[TrialUpdate] = []
        while self._open and self._open[0].end_s <= settled_s:
            closed = self._open.pop(0)
            updates.append(Closed(closed, closed.trial()))
        return updates


def _bad_marker(message: str) -> Status:
    return Status("bad_marker", "warning", message)
