"""Many scanpaths in one array, so that one trial and a whole study take the same code."""

from collections.abc import Sequence

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.trials.trial import DURATION, PUPIL, X, Y


class Scanpaths:
    """The fixations of several trials, back to back. Every trial has at least one."""

    def __init__(self, trials: Sequence[Floats]) -> None:
        self.fixations = np.concatenate(trials)
        self.lengths = np.array([len(trial) for trial in trials])
        ends = self.lengths.cumsum()
        self.first, self.last = ends - self.lengths, ends - 1
        self.trial = np.arange(len(trials)).repeat(self.lengths)
        self.position = np.arange(len(self.fixations)) - self.first[self.trial]

    def total(self, values: Floats) -> Floats:
        """Sum a row a fixation to a row a trial."""
        return np.add.reduceat(values, self.first)

    def steps(self, places: Floats) -> Floats:
        """The move from each fixation to the next of its trial: none after the last."""
        steps = np.empty_like(places)
        steps[:-1] = places[1:] - places[:-1]
        steps[self.last] = 0.0
        return steps

    def opening(self, values: Floats, points: int) -> Floats:
        """Each trial's first rows, padded with zeros: (trials, points, columns)."""
        padded = np.zeros((len(self.lengths), points + 1, values.shape[1]))
        padded[self.trial, np.minimum(self.position, points)] = values
        return padded[:, :points]

    def features(self) -> Floats:
        """The six gaze features of every fixation."""
        features = self.fixations[:, [X, Y, DURATION, X, X, PUPIL]]
        steps = self.steps(features[:, :2])
        features[:, 4] = np.arctan2(steps[:, 1], steps[:, 0])
        back = 0.0 - steps[:-1]  # not a negation, whose minus zero would have an angle of -pi
        features[1:, 3] = np.arctan2(back[:, 1], back[:, 0])
        features[0, 3] = 0.0
        features[np.isnan(features)] = 0.0
        return features
