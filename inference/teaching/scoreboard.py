"""Every image's score for every taught class, kept up to date at the cost of the classes that changed."""

from collections.abc import Sequence

import numpy as np

from gazeshot.stream.arrays import Floats, Floats32, Ints

# A class's row; and for every image, the best of the other classes and its score.
_Rivals = tuple[int, Ints, Floats32]


class Scoreboard:
    def __init__(self, image_codes: Floats32, image_labels: Sequence[str | None]) -> None:
        self.classes = sorted({label for label in image_labels if label is not None})
        self.taught: list[str] = []
        self._numbers = {label: number for number, label in enumerate(self.classes)}
        # Unlabelled images share one extra class, which is never scored.
        self._truth = np.array(
            [self._numbers.get(label or "", len(self.classes)) for label in image_labels], int
        )
        self._sizes = np.bincount(self._truth, minlength=len(self.classes) + 1)[:-1]
        self._image_codes = image_codes
        self._class_codes = image_codes[:0]
        self._scores = np.empty((0, len(image_codes)), np.float32)
        self._taught_numbers: Ints = np.empty(0, np.int64)
        self._best = np.zeros(len(image_codes), np.int64)
        self._best_score = np.zeros(len(image_codes), np.float32)
        self._rivals: _Rivals | None = None

    def update(self, taught: list[str], class_codes: Floats32) -> list[str]:
        """Returns the classes whose scores may have changed."""
        same = taught == self.taught
        changed = np.flatnonzero((class_codes != self._class_codes).any(axis=1)) if same else None
        if changed is not None and len(changed) <= 2:
            for row in changed.tolist():
                self._rescore(row, class_codes[row])
            stale = [taught[row] for row in changed]
        else:
            stale = [*self.taught, *taught]
            self._taught_numbers = np.array([self._numbers.get(label, -1) for label in taught], np.int64)
            self._scores, self._rivals = class_codes @ self._image_codes.T, None
            if taught:
                self._best, self._best_score = self._scores.argmax(axis=0), self._scores.max(axis=0)
        self.taught, self._class_codes = taught, class_codes
        return stale

    def expect(self, label: str | None) -> None:
        """Get ready for a run of changes to one class."""
        if label in self.taught:
            self._rivals_of(self.taught.index(label))

    def _rescore(self, row: int, code: Floats32) -> None:
        _, rival, rival_score = self._rivals_of(row)
        scores = self._scores[row] = self._image_codes @ code
        # A tie goes to the class that was taught first, as in argmax.
        wins = (scores > rival_score) | ((scores == rival_score) & (row < rival))
        self._best, self._best_score = np.where(wins, row, rival), np.maximum(scores, rival_score)

    def _rivals_of(self, row: int) -> _Rivals:
        if self._rivals is None or self._rivals[0] != row:
            held = np.flatnonzero(self._best == row)
            others = self._scores[:, held]
            others[row] = -np.inf
            self._rivals = row, self._best.copy(), self._best_score.copy()
            self._rivals[1][held], self._rivals[2][held] = others.argmax(axis=0), others.max(axis=0)
        return self._rivals

    def class_accuracies(self) -> Floats:
        """Top-1 accuracy for each of `classes`. With nothing taught, it is that of a guess."""
        if not self.taught:
            return np.full(len(self.classes), 100 / max(len(self.classes), 1))
        right = self._truth[self._taught_numbers[self._best] == self._truth]
        accuracies: Floats = 100 * np.bincount(right, minlength=len(self.classes)) / self._sizes
        return accuracies

    def accuracy(self) -> float | None:
        return float(self.class_accuracies().mean()) if self.classes else None

    def best_images(self, label: str, count: int) -> list[int]:
        if label not in self.taught:
            return []
        scores = self._scores[self.taught.index(label)]
        top = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
        return [int(image) for image in top[np.argsort(-scores[top])]]

    def class_means(self) -> Floats32:
        """The mean image code of each of `classes`."""
        means = [self._image_codes[self._truth == number].mean(axis=0) for number in range(len(self.classes))]
        return np.array(means, np.float32).reshape(len(means), self._image_codes.shape[1])
