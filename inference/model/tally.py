"""Trials summed by class and observer: all that a class embedding needs of them."""

from dataclasses import dataclass

import numpy as np

from gazeshot.stream.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Tally:
    """`sums` is (classes, observers, size) and `counts` is (classes, observers)."""

    sums: Floats
    counts: Floats

    @classmethod
    def of(cls, vectors: Floats, classes: Ints, observers: Ints, shape: tuple[int, int]) -> "Tally":
        cells = np.ravel_multi_index((classes, observers), shape)
        sums = np.zeros((shape[0] * shape[1], vectors.shape[1]))
        for cell, vector in zip(cells.tolist(), vectors, strict=True):
            sums[cell] += vector
        counts = np.bincount(cells, minlength=len(sums)).astype(np.float64)
        return cls(sums.reshape(*shape, -1), counts.reshape(shape))

    def classes(self, rows: Ints) -> "Tally":
        return Tally(self.sums[rows], self.counts[rows])

    def observers(self, columns: Ints) -> "Tally":
        return Tally(self.sums[:, columns], self.counts[:, columns])

    def means(self) -> Floats:
        """Zeros where there is no trial."""
        return self.sums / np.maximum(self.counts, 1.0)[:, :, None]

    def profiles(self) -> Floats:
        """Each observer's mean gaze on each class, with gaps filled from the other observers."""
        if self.counts.all():
            return self.means()
        typical = (self.sums.sum(axis=1) / np.maximum(self.counts.sum(axis=1), 1.0)[:, None])[:, None]
        return np.where(self.counts[:, :, None] > 0, self.means(), self.drawn_to(typical))

    def drawn_to(self, typical: Floats, prior_trials: Floats | float = 1.0) -> Floats:
        """Means shrunk towards `typical`, which broadcasts to their shape, shifted by each observer's habit.

        `prior_trials` is how many trials the typical gaze counts for.
        """
        counts = self.counts[:, :, None]
        habits = (self.sums - counts * typical).sum(axis=0) / (counts.sum(axis=0) + 1)
        drawn: Floats = (self.sums + prior_trials * (typical + habits)) / (counts + prior_trials)
        return drawn
