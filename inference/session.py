"""From gaze events and markers to trials and predictions. It knows nothing of LSL or asyncio."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from gazeshot.inference.events import Event, Prediction, Summary, TrialEnded, TrialStarted
from gazeshot.inference.teaching.teacher import Teacher
from gazeshot.stream.clock import retimed
from gazeshot.stream.events import Fixation, GazeEvent, Status
from gazeshot.stream.fixations.methods import DetectorSettings
from gazeshot.stream.recording import Recording
from gazeshot.stream.screen import Screen
from gazeshot.stream.timeline import gaze_events_of
from gazeshot.stream.trials.markers import Marker
from gazeshot.stream.trials.tracker import Closed, Grew, Opened, TrialTracker, TrialUpdate


class Session:
    def __init__(self, teacher: Teacher | None) -> None:
        self.teacher = teacher
        self.tracker = TrialTracker(Screen())
        self.time_s = 0.0
        self.simulated = False
        self.samples = self.fixations = self.predictions = self.trials = 0

    def mark(self, marker: Marker) -> list[Event]:
        return list(self._apply(self.tracker.mark(marker)))

    def push(
        self, gaze_events: Sequence[GazeEvent | Status], samples: int, latest_s: float
    ) -> Iterator[Event]:
        """Take the events found in some more samples, the latest of which is at `latest_s`.

        The work is done as the events are drawn, so that each can be sent before the next is computed.
        """
        for event in gaze_events:
            if isinstance(event, Status):
                yield event
                continue
            yield from self._apply(self.tracker.advance(event.detected_s))
            yield event
            yield from self._apply(self.tracker.observe(event))
            self.fixations += isinstance(event, Fixation)
        self.samples += samples
        self.time_s = latest_s
        yield from self._apply(self.tracker.advance(latest_s))

    def finish(self) -> list[Event]:
        return list(self._apply(self.tracker.finish(self.time_s)))

    def summary(self, samples_lost: int = 0, events_dropped: int = 0) -> Summary:
        counts = (self.samples, samples_lost, self.fixations, self.predictions, self.trials)
        summary, teacher = Summary(*counts, self.simulated, events_dropped), self.teacher
        if teacher is None:
            return summary
        accuracy, chance = teacher.image_tally.accuracy, teacher.chance
        if teacher.board.classes and teacher.board.taught:
            accuracy = teacher.board.accuracy()
        elif not teacher.gallery.names:
            accuracy, chance = teacher.gaze_alone.tally.accuracy, teacher.gaze_alone.chance
        return structs.replace(
            summary,
            accuracy=accuracy,
            chance=None if accuracy is None else chance,
            image_accuracy=teacher.image_tally.accuracy,
            gaze_accuracy=teacher.gaze_alone.tally.accuracy,
            few_shot_accuracy=teacher.few_shot.tally.accuracy if teacher.few_shot else None,
        )

    def _apply(self, updates: list[TrialUpdate]) -> Iterator[Event]:
        for update in updates:
            for event in self._events_of(update):
                self.predictions += isinstance(event, Prediction)
                yield event

    def _events_of(self, update: TrialUpdate) -> Iterator[Event]:
        teacher = self.teacher
        match update:
            case Opened():
                yield self._started(update)
                yield from teacher.open(update) if teacher else ()
            case Grew() if teacher:
                yield from teacher.gaze_alone.predict(update)
                yield from teacher.grow(update)
            case Closed(opened, trial):
                self.trials += not opened.discard
                yield TrialEnded(opened.number, opened.end_s, len(trial.fixations), opened.discard)
                yield from teacher.close(update) if teacher else ()
            case Status():
                yield update

    def _started(self, update: Opened) -> TrialStarted:
        opened, trial = update.open, update.open.trial()
        row = self.teacher.gallery.row_of(trial.image) if self.teacher else None
        path = self.teacher.gallery.paths[row] if self.teacher and row is not None else None
        shown = (trial.image, trial.label, trial.observer, opened.rect_px, str(path) if path else None)
        return TrialStarted(opened.number, opened.start_s, *shown)


def run_offline(recording: Recording, detector: DetectorSettings, teacher: Teacher | None) -> list[Event]:
    """The events that a recording gives live, without LSL, ending with the summary."""
    recording = retimed(recording)
    session = Session(teacher)
    session.tracker.screen, session.simulated = recording.screen, recording.simulated
    events = [event for marker in recording.markers for event in session.mark(marker)]
    latest_s = float(recording.samples.time_s.max(initial=0.0))
    events += session.push(gaze_events_of(recording, detector), len(recording.samples), latest_s)
    return [*events, *session.finish(), session.summary()]
