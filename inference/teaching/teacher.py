"""The two live predictions: teaching, and gaze alone."""

from collections import Counter, deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from gazeshot.inference.events import Classes, Event, Prediction, Ranked, RankedImage, TaughtClass, Teaching
from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.inference.teaching.gallery import Gallery
from gazeshot.inference.teaching.scoreboard import Scoreboard
from gazeshot.stream.arrays import Floats
from gazeshot.stream.embeddings.features import gaze_features
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status
from gazeshot.stream.trials.tracker import Closed, Grew, Opened
from gazeshot.stream.trials.trial import Trial

MAX_CLASSES = 2000
_RANKED = 10
_BEST_IMAGES = 6
_UNDO_DEPTH = 1000
_SCANPATH_ROWS = 64


@dataclass
class Tally:
    right: int = 0
    total: int = 0

    def count(self, is_right: bool) -> None:
        self.right += is_right
        self.total += 1

    @property
    def accuracy(self) -> float | None:
        return 100 * self.right / self.total if self.total else None


class Teacher:
    def __init__(self, model: Model, gallery: Gallery | None) -> None:
        self.model = model
        self.book = ClassBook(model)
        self.image_tally, self.gaze_tally = Tally(), Tally()
        self.notes: list[str] = []
        self.changed = True
        self._gallery = gallery = gallery or self._no_gallery()
        self._check_fit(gallery)
        self._seen = set(model.card.seen_classes)
        if gallery.names and self._seen.issuperset(gallery.labels):
            self.notes.append(
                "The model was trained on these classes, so its accuracy here is not zero-shot."
            )
            self._seen = set()
        self._codes = model.image_codes(gallery.features)
        self._rows = {name: row for row, name in enumerate(gallery.names)}
        file_names = Counter(_file_name(name) for name in gallery.names)
        for name, row in list(self._rows.items()):
            if file_names[_file_name(name)] == 1:
                self._rows.setdefault(_file_name(name), row)
        self._unseen_rows = [row for row, label in enumerate(gallery.labels) if label not in self._seen]
        self.board = Scoreboard(
            self._codes[self._unseen_rows], [gallery.labels[r] for r in self._unseen_rows]
        )
        self._class_means = self.board.class_means()
        self._candidates = dict.fromkeys([*self.board.classes, *self.book.labels])
        self._added_label: str | None = None
        self._history: deque[Trial] = deque(maxlen=_UNDO_DEPTH)
        self._trials_taught = sum(map(self.book.trial_count, self.book.labels))
        self._guesses: dict[int, str] = {}
        self._rescore(None)

    @property
    def chance(self) -> float:
        return 100 / max(len(self._candidates), 1)

    def image_path(self, image: str) -> Path | None:
        row = self._row(image)
        return None if row is None else self._gallery.paths[row]

    def open(self, update: Opened) -> list[Event]:
        """Classify the trial's image, before its gaze or its label is used."""
        marker, row = update.open.marker, self._row(update.open.marker.image)
        if row is None and self._gallery.names:
            message = f"A marker names {marker.image!r}, which is not among the images. Check --images."
            return [Status("unknown_image", "warning", message)]
        if row is None or not self.board.taught or marker.label in self._seen:
            return []
        # A class that is not yet taught cannot be ruled out, so it keeps its share of chance.
        share = len(self.board.taught) / len(self._candidates)
        confidences = share * self.model.confidences(self._class_codes @ self._codes[row])
        ranking = _ranking(self.board.taught, confidences)
        if marker.label is not None:
            self.image_tally.count(ranking[0].label == marker.label)
        return [self._prediction("image", update, update.open.start_s, ranking)]

    def grow(self, update: Grew) -> list[Event]:
        events: list[Event] = []
        trial = self._labelled(update.trial)
        if len(self._class_means) > 1 and trial.label not in self._seen:
            code = self.model.class_codes(self.book.scanpath_embedding(update.trial)[None])[0]
            ranking = _ranking(self.board.classes, self.model.confidences(self._class_means @ code))
            self._guesses[update.open.number] = ranking[0].label
            events.append(self._prediction("gaze", update, update.time_s, ranking))
        if self._admits(trial.label):
            events.append(self._teach(trial.label or "", update.time_s, trial))
        return events

    def close(self, update: Closed) -> list[Event]:
        trial, guess = self._labelled(update.trial), self._guesses.pop(update.open.number, None)
        if not update.open.discard and guess is not None and update.trial.label is not None:
            self.gaze_tally.count(guess == update.trial.label)
        teaches = self._admits(trial.label)
        if (teaches or trial.label in self._seen) and not update.open.discard and len(trial.fixations):
            self.book.add(trial)
            self._history.append(trial)
            self._trials_taught += teaches
        if teaches or trial.label in self._seen:
            return [self._teach(trial.label or "", update.open.end_s, None)]
        if trial.label is not None:
            return [
                Status(
                    "bad_marker", "warning", f"{trial.label!r} is past the limit of {MAX_CLASSES} classes."
                )
            ]
        return []

    def add_class(self, label: str) -> None:
        if not label.strip() or not self._admits(label):
            raise GazeshotError(f"{label!r} cannot be added. Give a name that the model was not trained on.")
        self._added_label, self.changed = label, True

    def reset_class(self, label: str, time_s: float) -> Teaching:
        if label not in self._candidates:
            raise GazeshotError(f"There is no class {label!r} to reset.")
        self._trials_taught -= self.book.trial_count(label)
        self.book.reset(label)
        self._history = deque((trial for trial in self._history if trial.label != label), _UNDO_DEPTH)
        return self._teach(label, time_s, None)

    def undo(self, time_s: float) -> Teaching:
        if not self._history:
            raise GazeshotError("There is no taught trial to undo.")
        trial = self._history.pop()
        self.book.remove(trial)
        self._trials_taught -= trial.label not in self._seen
        return self._teach(trial.label or "", time_s, None)

    def classes(self) -> Classes:
        accuracies = dict(zip(self.board.classes, self.board.class_accuracies().tolist(), strict=True))
        return Classes(
            [
                TaughtClass(
                    label, self.book.trial_count(label), accuracies.get(label), self._best_images(label)
                )
                for label in self._candidates
            ]
        )

    def _best_images(self, label: str) -> list[RankedImage]:
        rows = [self._unseen_rows[image] for image in self.board.best_images(label, _BEST_IMAGES)]
        names, labels, paths = self._gallery.names, self._gallery.labels, self._gallery.paths
        return [RankedImage(names[row], labels[row], str(paths[row] or "") or None) for row in rows]

    def _teach(self, label: str, time_s: float, open_trial: Trial | None) -> Teaching:
        self._rescore(open_trial)
        scanpath = np.empty(0) if open_trial is None else gaze_features(open_trial.fixations)[:_SCANPATH_ROWS]
        accuracy = self.board.accuracy()
        return Teaching(
            time_s, label, self._trials_taught, accuracy, self.chance, np.nan_to_num(scanpath).tolist()
        )

    def _rescore(self, open_trial: Trial | None) -> None:
        labels, embeddings = self.book.embeddings(open_trial)
        if not self._seen.isdisjoint(labels):
            unseen = [row for row, label in enumerate(labels) if label not in self._seen]
            labels, embeddings = [labels[row] for row in unseen], embeddings[unseen]
        self._class_codes = self.model.class_codes(embeddings)
        self.board.update(labels, self._class_codes)
        self.changed = True

    def _prediction(
        self, mode: Literal["image", "gaze"], update: Opened | Grew, time_s: float, ranking: list[Ranked]
    ) -> Prediction:
        number, marker = update.open.number, update.open.marker
        accuracy = (self.image_tally if mode == "image" else self.gaze_tally).accuracy
        chance = self.chance if mode == "image" else 100 / len(self._class_means)
        return Prediction(
            mode, number, time_s, marker.image, marker.label, ranking[0].label, ranking, accuracy, chance
        )

    def _admits(self, label: str | None) -> bool:
        """Whether a label can be taught. A new one becomes a candidate."""
        if label is None or label in self._seen:
            return False
        if len(self._candidates) < MAX_CLASSES:
            self._candidates.setdefault(label)
        return label in self._candidates

    def _labelled(self, trial: Trial) -> Trial:
        return replace(trial, label=self._added_label) if trial.label is None else trial

    def _row(self, image: str) -> int | None:
        return self._rows.get(image.replace("\\", "/"), self._rows.get(_file_name(image)))

    def _no_gallery(self) -> Gallery:
        card = self.model.card
        return Gallery((), (), (), np.empty((0, card.feature_size), np.float32), card.encoder)

    def _check_fit(self, gallery: Gallery) -> None:
        card = self.model.card
        if gallery.encoder != card.encoder or gallery.features.shape[1] != card.feature_size:
            raise GazeshotError(
                f"The model does not fit these images: it was trained on {card.encoder!r} features, and they "
                f"have {gallery.encoder!r} features. Train a model on this study with `gazeshot train`."
            )


def _file_name(image: str) -> str:
    return image.replace("\\", "/").rpartition("/")[2]


def _ranking(labels: list[str], confidences: Floats) -> list[Ranked]:
    order = np.argsort(-confidences, kind="stable")[:_RANKED].tolist()
    return [Ranked(labels[row], round(float(confidences[row]), 6)) for row in order]
