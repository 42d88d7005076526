"""A detector on a clock: what live and offline work both run their samples through."""

import math

from gazeshot.stream.clock import Break, Clock
from gazeshot.stream.events import Fixation, GazeEvent, Status
from gazeshot.stream.fixations.detector import Detector
from gazeshot.stream.fixations.methods import DetectorSettings, make_detector
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import Samples

# How far stamps may run ahead of the wall clock before a gap must be a jump.
_TRANSPORT_SLACK_S = 2.0


class Timeline:
    """Counts time from the first sample, and ends the open fixation at a gap or a clock jump."""

    def __init__(self, detector: Detector) -> None:
        self.detector = detector
        self.clock = Clock()
        self.missing_s = 0.0

    def push(self, samples: Samples, waited_s: float = math.inf) -> tuple[Samples, list[GazeEvent | Status]]:
        """`waited_s` is the wall time since the last chunk. It only tells a gap from a forward jump."""
        samples, breaks = self.clock.retime(samples)
        if not breaks:
            return samples, [*self.detector.push(samples)]
        events: list[GazeEvent | Status] = []
        start = 0
        for pause in breaks:
            events += self.detector.push(samples[start : pause.row])
            events += self.detector.flush()
            events.append(self._report(pause, waited_s))
            start = pause.row
        events += self.detector.push(samples[start:])
        return samples, events

    def flush(self) -> list[GazeEvent | Status]:
        return [*self.detector.flush()]

    def _report(self, pause: Break, waited_s: float) -> Status:
        if pause.jumped or pause.step_s > waited_s + _TRANSPORT_SLACK_S:
            message = f"The stream's clock jumped by {pause.step_s:+.3g} s. Check the sender's clock."
            return Status("clock_jump", "warning", message)
        self.missing_s += pause.step_s
        return Status("gap", "info", f"No samples were stamped for {pause.step_s:.2f} s.")


def gaze_events_of(recording: Recording, settings: DetectorSettings) -> list[GazeEvent | Status]:
    timeline = Timeline(make_detector(settings, recording.screen))
    events = []
    # Blocks stay in the processor's cache, and spare a copy of the whole recording.
    for start in range(0, len(recording.samples), 16_384):
        events += timeline.push(recording.samples[start : start + 16_384])[1]
    return events + timeline.flush()


def fixations_of(recording: Recording, settings: DetectorSettings) -> list[Fixation]:
    return [event for event in gaze_events_of(recording, settings) if isinstance(event, Fixation)]
