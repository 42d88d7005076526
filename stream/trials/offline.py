"""A recording's trials, cut by the same objects that cut them live."""

from gazeshot.stream.clock import retimed
from gazeshot.stream.events import Status
from gazeshot.stream.fixations.methods import DetectorSettings
from gazeshot.stream.recording import Recording
from gazeshot.stream.timeline import gaze_events_of
from gazeshot.stream.trials.tracker import Closed, TrialTracker, TrialUpdate
from gazeshot.stream.trials.trial import Trial


def trials_of(recording: Recording, settings: DetectorSettings) -> list[Trial]:
    """The trials in order, without those that were discarded or never ended."""
    recording = retimed(recording)
    tracker = TrialTracker(recording.screen)
    trials: list[Trial] = []

    def keep(updates: list[TrialUpdate]) -> None:
        trials.extend(u.trial for u in updates if isinstance(u, Closed) and not u.open.discard)

    for marker in recording.markers:
        tracker.mark(marker)
    for event in gaze_events_of(recording, settings):
        if not isinstance(event, Status):
            keep(tracker.advance(event.detected_s))
            keep(tracker.observe(event))
    keep(tracker.finish(float(recording.samples.time_s.max(initial=0.0))))
    return trials
