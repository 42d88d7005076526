"""The trials in a study's recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gazeshot.stream.fixations.methods import DetectorSettings
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.screen import Geometry, Screen
from gazeshot.stream.trials.offline import trials_of
from gazeshot.stream.trials.trial import UNNAMED_OBSERVER, Trial
from gazeshot.training.studies.own.names import ImageIndex


@dataclass
class Recorded:
    trials: list[Trial] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    screen: Screen | None = None
    simulated: bool = False


def read_recordings(
    paths: Sequence[Path],
    images: ImageIndex,
    detector: DetectorSettings,
    geometry: Geometry,
    channels: str | None,
) -> Recorded:
    """Where markers name no observer, the recording's file name does. An image's folder is its class."""
    recorded = Recorded()
    notes: list[str] = []
    for path in paths:
        recording = read_recording(path, geometry, channels)
        recorded.screen = recorded.screen or recording.screen
        recorded.simulated |= recording.simulated
        notes += recording.notes
        if recording.simulated:
            notes.append("Some or all of this study's gaze is simulated.")
        trials = trials_of(recording, detector)
        strangers, blank = [], 0
        for trial in trials:
            matches = images.candidates(trial.image, trial.label)
            if len(matches) != 1:
                strangers.append(trial.image)
            elif not len(trial.fixations):
                blank += 1
            else:
                observer = path.stem if trial.observer == UNNAMED_OBSERVER else trial.observer
                recorded.trials.append(
                    replace(trial, observer=observer, image=matches[0].name, label=matches[0].label)
                )
        if not trials:
            notes.append(f"{path.name} has no finished trial. docs/markers.md has the markers that make one.")
        if strangers:
            notes.append(
                f"{path.name}: {len(strangers)} of {len(trials)} trials are left out, as they name no one "
                f"image of the study, such as {strangers[0]!r}."
            )
        if blank:
            notes.append(
                f"{path.name}: {blank} of {len(trials)} trials are left out, as they have no fixation."
            )
    recorded.notes = list(dict.fromkeys(notes))
    return recorded
