"""Follows the pipeline during a session, and informs the operator. The observer sees only the badge."""

import time
from collections.abc import Callable, Iterable

from gazeshot.inference.events import Event, Health, Prediction, Setup, TrialEnded
from gazeshot.inference.process import PipelineProcess
from gazeshot.lab.window import Window
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status

_FATAL = ("pipeline_failed", "recording_failed")
_WORTH_SAYING = ("connected", "rec", "mqtt", "taught")


class Overseer:
    def __init__(self, pipeline: PipelineProcess, say: Callable[[str], object]) -> None:
        self.badge = ""
        self.trials_kept = 0
        self.codes: set[str] = set()
        self._pipeline = pipeline
        self._say = say
        self._predictions: dict[int, dict[str, Prediction]] = {}

    def poll(self) -> None:
        """Raises if gaze is no longer being stored: an observer's time must not be spent for nothing."""
        self.take(self._pipeline.poll())
        if self.codes.intersection(_FATAL):
            raise GazeshotError(
                "The session was stopped, as its gaze is not being stored. Fix that, then resume."
            )

    def poll_for(self, window: Window) -> None:
        self.poll()
        window.badge = self.badge

    def wait_until(self, is_done: Callable[[], object], timeout_s: float) -> bool:
        deadline_s = time.monotonic() + timeout_s
        while not is_done() and time.monotonic() < deadline_s:
            time.sleep(0.01)
            self.poll()
        return bool(is_done())

    def take(self, events: Iterable[Event]) -> None:
        for event in events:
            match event:
                case Health():
                    self.badge = _badge(event)
                case Setup():
                    for note in event.notes:
                        self._say(note)
                case Status():
                    self.codes.add(event.code)
                    if event.code != "no_markers" and (
                        event.level != "info" or event.code.startswith(_WORTH_SAYING)
                    ):
                        self._say(event.message)
                case Prediction():
                    self._predictions.setdefault(event.trial, {})[event.mode] = event
                case TrialEnded():
                    self.trials_kept += not event.discarded
                    predictions = self._predictions.pop(event.trial, {})
                    for prediction in () if event.discarded else predictions.values():
                        self._say(_in_words(prediction))


def _badge(health: Health) -> str:
    doing = ["stored on this computer"] * bool(health.recording)
    doing += [f"sent to {health.publishing}"] * bool(health.publishing)
    return f"Gaze is being {' and '.join(doing)}" if doing else ""


def _in_words(prediction: Prediction) -> str:
    source = "the image" if prediction.mode == "image" else "gaze alone"
    verdict = "correct" if prediction.predicted == prediction.label else "wrong"
    tally = "" if prediction.accuracy is None else f"{prediction.accuracy:.0f}% so far, "
    return f"    From {source}: {prediction.predicted} ({verdict}; {tally}chance {prediction.chance:.0f}%)"
