"""Which class is this person looking at? The scanpath is scored against each class's mean image."""

from collections.abc import Sequence

from gazeshot.inference.events import Prediction
from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.inference.teaching.ranking import Tally, ranking_of
from gazeshot.stream.arrays import Floats32
from gazeshot.stream.trials.tracker import Closed, Grew


class GazeAlone:
    def __init__(self, model: Model, book: ClassBook, classes: Sequence[str], mean_codes: Floats32) -> None:
        self.tally = Tally()
        self.chance = 100 / max(len(classes), 1)
        self._model = model
        self._book = book
        self._classes = list(classes)
        self._known = {None, *classes}
        self._mean_codes = mean_codes
        self._guesses: dict[int, str] = {}

    def predict(self, update: Grew) -> list[Prediction]:
        """Nothing for a trial whose class is not among the candidates, as no guess could be right."""
        trial, number = update.trial, update.open.number
        if len(self._classes) < 2 or trial.label not in self._known:
            return []
        code = self._model.class_codes(self._book.scanpath_embedding(trial)[None])[0]
        ranking = ranking_of(self._classes, self._model.confidences(self._mean_codes @ code))
        guess = self._guesses[number] = ranking[0].label
        scored = (guess, ranking, self.tally.accuracy, self.chance)
        return [Prediction("gaze", number, update.time_s, trial.image, trial.label, *scored)]

    def close(self, update: Closed) -> None:
        """A trial's last guess is the one that counts."""
        guess = self._guesses.pop(update.open.number, None)
        if guess is not None and update.trial.label is not None and not update.open.discard:
            self.tally.count(guess == update.trial.label)
