"""Teaches classes from trials as they happen, and scores the images again after each fixation."""

from collections import deque
from dataclasses import replace

import numpy as np

from gazeshot.inference.events import Classes, Event, Prediction, RankedImage, TaughtClass, Teaching
from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.inference.teaching.few_shot import FewShot
from gazeshot.inference.teaching.gallery import Gallery
from gazeshot.inference.teaching.gaze_alone import GazeAlone
from gazeshot.inference.teaching.ranking import Tally, ranking_of
from gazeshot.inference.teaching.scoreboard import Scoreboard
from gazeshot.stream.embeddings.features import gaze_features
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status
from gazeshot.stream.trials.tracker import Closed, Grew, Opened
from gazeshot.stream.trials.trial import FIXATION_COLUMNS, UNNAMED_OBSERVER, Trial

MAX_CLASSES = 2000
_BEST_IMAGES = 6
_UNDO_DEPTH = 1000
_SCANPATH_ROWS = 64
_ANY_FIXATION = np.ones((1, len(FIXATION_COLUMNS)))


class Teacher:
    def __init__(self, model: Model, gallery: Gallery | None, *, few_shot: bool = False) -> None:
        self.model, self.book = model, ClassBook(model)
        self.gallery = gallery = gallery or Gallery.empty(model.card)
        gallery.check_fit(model.card)
        self.notes: list[str] = []
        self._seen = set(model.card.seen_classes)
        if not gallery.names:
            self.notes.append("Without --images, gaze alone chooses among the classes that training saw.")
        elif self._seen.issuperset(gallery.labels):
            self.notes.append("The model was trained on these classes: its accuracy here is not zero-shot.")
            self._seen = set()
        self._codes = model.image_codes(gallery.features)
        self._unseen_rows = [row for row, label in enumerate(gallery.labels) if label not in self._seen]
        labels = [gallery.labels[row] for row in self._unseen_rows]
        self.board = Scoreboard(self._codes[self._unseen_rows], labels)
        self.gaze_alone = (
            GazeAlone(model, self.book, self.board.classes, self.board.class_means())
            if gallery.names
            else GazeAlone(
                model, self.book, model.card.seen_classes, model.image_codes(model.seen_class_features)
            )
        )
        self.few_shot = FewShot(self.book, gallery) if few_shot else None
        self.image_tally = Tally()
        taught = [label for label in self.book.labels if label not in self._seen]
        self._candidates = dict.fromkeys([*self.board.classes, *taught])
        self._trials_taught = sum(map(self.book.trial_count, taught))
        self._observers = set(model.card.observers)
        self._added_label: str | None = None
        self._history: deque[Trial] = deque(maxlen=_UNDO_DEPTH)
        self._best_images: dict[str, list[RankedImage]] = {}
        self._rescore(None)
        # Compiled code loads on first use, which must not happen while samples wait.
        self.book.scanpath_embedding(Trial(UNNAMED_OBSERVER, "", None, _ANY_FIXATION))

    @property
    def chance(self) -> float:
        return 100 / max(len(self._candidates), 1)

    def open(self, update: Opened) -> list[Event]:
        """Classify the trial's image, before its gaze or its label is used."""
        opened, marker = update.open, update.open.marker
        self._prepare(update)
        events, row = self._greet(marker.observer or UNNAMED_OBSERVER), self.gallery.row_of(marker.image)
        if row is None and self.gallery.names:
            message = f"A marker names {marker.image!r}, which is not among the images. Check --images."
            events.append(Status("unknown_image", "warning", message))
        taught = self.board.taught
        if row is None or not taught or marker.label in self._seen:
            return events
        # A class that is not yet taught cannot be ruled out, so it keeps its share of chance.
        share = len(taught) / len(self._candidates)
        ranking = ranking_of(taught, share * self.model.confidences(self._class_codes @ self._codes[row]))
        if marker.label is not None:
            self.image_tally.count(ranking[0].label == marker.label)
        with_images = self.few_shot.predict(row, marker.label, taught) if self.few_shot else None
        scored = (ranking[0].label, ranking, self.image_tally.accuracy, self.chance, with_images)
        return [
            *events,
            Prediction("image", opened.number, opened.start_s, marker.image, marker.label, *scored),
        ]

    def _prepare(self, update: Opened) -> None:
        """Do the algebra that depends only on whose trial it is, before the first fixation waits for it."""
        trial = replace(self._labelled(update.open.trial()), fixations=_ANY_FIXATION)
        self.book.embeddings(trial)
        self.book.scanpath_embedding(trial)
        self.board.expect(trial.label)

    def grow(self, update: Grew) -> list[Event]:
        trial = self._labelled(update.trial)
        return [self._teach(trial.label or "", update.time_s, trial)] if self._admits(trial.label) else []

    def close(self, update: Closed) -> list[Event]:
        self.gaze_alone.close(update)
        trial = self._labelled(update.trial)
        if trial.label is None:
            return []
        is_warm_up = trial.label in self._seen
        if not is_warm_up and not self._admits(trial.label):
            return [
                Status(
                    "bad_marker", "warning", f"{trial.label!r} is over the limit of {MAX_CLASSES} classes."
                )
            ]
        if not update.open.discard and len(trial.fixations):
            self.book.add(trial)
            self._history.append(trial)
            self._trials_taught += not is_warm_up
            if self.few_shot and not is_warm_up and (row := self.gallery.row_of(trial.image)) is not None:
                self.few_shot.show(row, trial.label)
        return [self._teach(trial.label, update.open.end_s, None)]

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
        for label in self._candidates.keys() - self._best_images.keys():
            self._best_images[label] = self._rank_images(label)
        return Classes(
            [
                TaughtClass(
                    label, self.book.trial_count(label), accuracies.get(label), self._best_images[label]
                )
                for label in self._candidates
            ]
        )

    def _rank_images(self, label: str) -> list[RankedImage]:
        rows = [self._unseen_rows[image] for image in self.board.best_images(label, _BEST_IMAGES)]
        names, labels, paths = self.gallery.names, self.gallery.labels, self.gallery.paths
        return [RankedImage(names[row], labels[row], str(paths[row] or "") or None) for row in rows]

    def _greet(self, observer: str) -> list[Event]:
        if observer in self._observers or len(self._observers) > MAX_CLASSES:
            return []
        self._observers.add(observer)
        message = f"The model has not met {observer!r}. Trials of its seen classes adapt it to their gaze."
        return [Status("new_observer", "warning", message)]

    def _teach(self, label: str, time_s: float, open_trial: Trial | None) -> Teaching:
        self._rescore(open_trial)
        scanpath = [] if open_trial is None else gaze_features(open_trial.fixations)[:_SCANPATH_ROWS].tolist()
        return Teaching(time_s, label, self._trials_taught, self.board.accuracy(), self.chance, scanpath)

    def _rescore(self, open_trial: Trial | None) -> None:
        labels, embeddings = self.book.embeddings(open_trial)
        if not self._seen.isdisjoint(labels):
            unseen = np.array([label not in self._seen for label in labels])
            labels, embeddings = [label for label in labels if label not in self._seen], embeddings[unseen]
        self._class_codes = self.model.class_codes(embeddings)
        for label in self.board.update(labels, self._class_codes):
            self._best_images.pop(label, None)
        self.changed = True

    def _admits(self, label: str | None) -> bool:
        """Whether a label can be taught. A new one becomes a candidate."""
        if label is None or label in self._seen:
            return False
        if len(self._candidates) < MAX_CLASSES:
            self._candidates.setdefault(label)
        return label in self._candidates

    def _labelled(self, trial: Trial) -> Trial:
        return replace(trial, label=self._added_label) if trial.label is None else trial
