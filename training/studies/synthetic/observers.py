"""Simulated observers, who look mostly at what marks a species, each in a way of their own."""

from dataclasses import dataclass

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.training.studies.synthetic.birds import EYE_PLACE, PARTS, Bird

_PLACES = np.array([*(part.place for part in PARTS), EYE_PLACE])
_EYE = len(PARTS)
_START = (0.5, 0.5)
_VIEWING_S = 1.35
_SACCADE_S = 0.04
_GLANCE_S, _STUDY_S = 0.2, 0.3
_AIM_ERROR = 0.025


@dataclass(frozen=True)
class Observer:
    name: str
    offset: tuple[float, float]  # calibration error, in shares of the image
    tempo: float  # scales durations
    focus: float  # the chance that a look goes to a marked part
    pupil_mm: float

    def look_at(self, bird: Bird, rng: np.random.Generator) -> Floats:
        """A scanpath of about 1.5 s, from the fixation dot, in the columns of a trial."""
        marks = bird.species.marks
        targets: list[int] = []
        durations_s = [self._duration_s(_GLANCE_S, rng)]
        while sum(durations_s) + _SACCADE_S * len(targets) < _VIEWING_S:
            target = marks[len(targets) % 2] if rng.random() < self.focus else _stray(rng)
            if target not in targets[-1:]:
                targets.append(target)
                durations_s.append(self._duration_s(_STUDY_S if target in marks else _GLANCE_S, rng))
        count = len(durations_s)
        places = np.vstack([_START, bird.posed(_PLACES[targets])]) + self.offset
        onsets_s = np.cumsum(durations_s) - durations_s + _SACCADE_S * np.arange(count)
        pupils_mm = self.pupil_mm + rng.normal(0, 0.12) + rng.normal(0, 0.03, count)
        return np.column_stack([onsets_s, durations_s, rng.normal(places, _AIM_ERROR), pupils_mm])

    def _duration_s(self, median_s: float, rng: np.random.Generator) -> float:
        return max(0.1, self.tempo * median_s * rng.lognormal(0, 0.3))


def _stray(rng: np.random.Generator) -> int:
    """Any part, or the eye, which draws everyone."""
    return min(int(rng.integers(len(PARTS) + 3)), _EYE)


OBSERVERS = (
    Observer("simulated 1", (0.010, -0.015), 1.0, 0.60, 3.1),
    Observer("simulated 2", (-0.025, 0.010), 0.85, 0.50, 3.9),
    Observer("simulated 3", (0.020, 0.025), 1.2, 0.55, 2.7),
    Observer("simulated 4", (-0.010, -0.030), 0.95, 0.45, 3.5),
)
