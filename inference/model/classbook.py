"""The classes that have been taught, and their embeddings."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from gazeshot.inference.model.contents import Contents
from gazeshot.inference.model.file import write_model
from gazeshot.inference.model.model import Model
from gazeshot.inference.model.odds import shown_image_scores, softmax
from gazeshot.inference.model.tally import Tally
from gazeshot.stream.arrays import Floats, Floats32
from gazeshot.stream.embeddings.encodings import embed_trial
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.trials.trial import Trial

MAX_WARMED_UP_OBSERVERS = 100

# Each observer's trials of one class: the sum of their vectors, then their count.
_Page = dict[str, Floats]


class ClassBook:
    """Turns trials into class embeddings with the code and the settings that training used.

    A trial changes its own class's embedding and no other, with one exception. A trial of a seen class by
    an observer whom training never saw is that observer's warm-up: once added, it changes how all of their
    gaze is read.
    """

    def __init__(self, model: Model) -> None:
        self._model, contents, card = model, model.contents, model.card
        self._seen = {label: row for row, label in enumerate(card.seen_classes)}
        self._pages: dict[str, _Page] = {}
        for (label, observer), total in zip(card.taught_by, contents.taught, strict=False):
            self._pages.setdefault(label, {})[observer] = total
        self._shown = dict(zip(card.shown_classes, contents.shown, strict=False))
        self._rows = {label: row for row, label in enumerate(dict.fromkeys(card.taught_classes))}
        self._last_vector = b"", np.zeros(0)
        self._embeddings: Floats32
        self._read_warm_ups()

    @property
    def labels(self) -> list[str]:
        """The taught classes, in the order of their first trials."""
        return list(self._rows)

    def trial_count(self, label: str) -> int:
        return round(sum(total[-1] for total in self._pages.get(label, {}).values()))

    def add(self, *trials: Trial) -> None:
        """Teach with finished trials. One without a label or without fixations teaches nothing."""
        taught = []
        for trial in trials:
            if trial.label is not None and len(trial.fixations):
                self._pages[trial.label] = self._with(self._pages.get(trial.label, {}), trial)
                self._rows.setdefault(trial.label, len(self._rows))
                taught.append((trial.label, trial.observer))
        self._changed(taught)

    def remove(self, trial: Trial) -> None:
        """Take back a trial that was added."""
        page = self._pages.get(trial.label or "", {})
        if trial.label is None or trial.observer not in page or not len(trial.fixations):
            return
        total = page[trial.observer] - self._vector(trial)
        if total[-1] >= 1:
            page[trial.observer] = total
        elif len(page) > 1:
            del page[trial.observer]
        else:
            self.reset(trial.label)
            return
        self._changed([(trial.label, trial.observer)])

    def reset(self, label: str) -> None:
        """Forget a class."""
        page = self._pages.pop(label, {})
        self._shown.pop(label, None)
        if label in self._rows:
            self._embeddings = np.delete(self._embeddings, self._rows.pop(label), axis=0)
            self._rows = {kept: row for row, kept in enumerate(self._rows)}
        self._changed([(label, observer) for observer in page])

    def embeddings(self, open_trial: Trial | None = None) -> tuple[list[str], Floats32]:
        """The labels and a row for each. An unfinished trial counts as if it ended now, but is not kept."""
        if open_trial is None or open_trial.label is None or not len(open_trial.fixations):
            return self.labels, self._embeddings.copy()
        tally = self._tally(self._with(self._pages.get(open_trial.label, {}), open_trial))
        return self._placed(open_trial.label, self._space.embed(tally)[0])

    def scanpath_embedding(self, trial: Trial) -> Floats32:
        """One trial's gaze, to score each class's mean image features against. Its label is not read."""
        if not len(trial.fixations):
            return np.zeros(self._space.size, np.float32)
        tally, calibration = self._tally(self._with({}, trial)), self._model.card.calibration
        embedding: Floats = self._space.embed_scanpath(tally)[0]
        return (embedding * (calibration.scanpath / calibration.teaching)).astype(np.float32)

    def show(self, label: str, features: Floats | Floats32) -> None:
        """Keep the features of an image that was shown as an example of a class."""
        if np.shape(features) != (self._model.card.feature_size,) or not np.isfinite(features).all():
            raise GazeshotError(f"A shown image needs {self._model.card.feature_size} finite features.")
        self._shown[label] = self._shown.get(label, 0.0) + np.append(features, 1.0)

    def confidences_with_images(self, features: Floats | Floats32) -> tuple[list[str], Floats]:
        """The labels, and probabilities from gaze together with the shown images. This is few-shot."""
        calibration, mean = self._model.card.calibration, self._model.contents.weights.feature_mean
        shown = np.zeros((len(self._rows), len(mean) + 1))
        for label, row in self._rows.items():
            shown[row] = self._shown.get(label, 0.0)
        gaze = self._model.scores(features, self._embeddings)
        images = shown_image_scores(features, mean, shown[:, :-1], shown[:, -1], calibration.prior_images)
        return self.labels, softmax(
            calibration.gaze_beside_images * gaze + calibration.images_beside_gaze * images
        )

    def save(self, path: Path) -> None:
        write_model(path, self.contents())

    def contents(self) -> Contents:
        """The model with all that it was taught. Beside new classes, seen ones stay as warm-up only."""
        totals = {
            (label, observer): total
            for label, page in self._pages.items()
            for observer, total in page.items()
        }
        card = structs.replace(
            self._model.card,
            taught_classes=tuple(label for label in self._rows if label not in self._seen)
            or tuple(self._rows),
            taught_by=tuple(totals),
            shown_classes=tuple(self._shown),
        )
        taught, shown = np.array(list(totals.values())), np.array(list(self._shown.values()))
        return replace(self._model.contents, card=card, taught=taught, shown=shown)

    def _is_warm_up(self, label: str, observer: str) -> bool:
        return label in self._seen and observer not in self._model.card.observers

    def _read_warm_ups(self) -> None:
        """Give each newcomer with a warm-up a slot. All other newcomers share the last one."""
        card = self._model.card
        warm_ups = [
            (label, observer, total)
            for label, page in self._pages.items()
            for observer, total in page.items()
            if self._is_warm_up(label, observer)
        ]
        newcomers = list(dict.fromkeys(observer for _, observer, _ in warm_ups))[:MAX_WARMED_UP_OBSERVERS]
        self._slots = {observer: slot for slot, observer in enumerate([*card.observers, *newcomers])}
        totals = np.zeros((len(self._seen), len(newcomers) + 1, card.embedding.size + 1))
        for label, observer, total in warm_ups:
            if observer in self._slots:
                totals[self._seen[label], self._slots[observer] - len(card.observers)] = total
        self._space = self._model.contents.space.with_newcomers(Tally(totals[:, :, :-1], totals[:, :, -1]))
        self._embeddings = np.zeros((len(self._rows), self._space.size), np.float32)
        for label, row in self._rows.items():
            self._embeddings[row] = self._space.embed(self._tally(self._pages[label]))[0]

    def _changed(self, taught: list[tuple[str, str]]) -> None:
        if any(self._is_warm_up(label, observer) for label, observer in taught):
            self._read_warm_ups()
            return
        for label in dict.fromkeys(label for label, _ in taught if label in self._rows):
            _, self._embeddings = self._placed(label, self._space.embed(self._tally(self._pages[label]))[0])

    def _placed(self, label: str, embedding: Floats) -> tuple[list[str], Floats32]:
        row = self._rows.get(label, len(self._rows))
        labels = self.labels if label in self._rows else [*self._rows, label]
        before, after = self._embeddings[:row], self._embeddings[row + 1 :]
        return labels, np.concatenate([before, embedding[None], after], dtype=np.float32)

    def _with(self, page: _Page, trial: Trial) -> _Page:
        return page | {trial.observer: page.get(trial.observer, 0.0) + self._vector(trial)}

    def _vector(self, trial: Trial) -> Floats:
        # At each fixation, teaching and gaze alone both ask for the same scanpath.
        key = trial.fixations.tobytes()
        if key != self._last_vector[0]:
            self._last_vector = key, np.append(embed_trial(trial.fixations, self._model.card.embedding), 1.0)
        return self._last_vector[1]

    def _tally(self, page: _Page) -> Tally:
        totals = np.zeros((1, len(self._slots) + 1, self._space.profiles.shape[2] + 1))
        for observer, total in page.items():
            totals[0, self._slots.get(observer, -1)] += total
        return Tally(totals[:, :, :-1], totals[:, :, -1])
