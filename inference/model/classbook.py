"""The classes that have been taught, and their embeddings."""

from pathlib import Path

import numpy as np
from msgspec import structs

from gazeshot.inference.model.file import write_model
from gazeshot.inference.model.model import Model
from gazeshot.stream.arrays import Floats32
from gazeshot.stream.embeddings.encodings import embed_trial
from gazeshot.stream.trials.trial import Trial


class ClassBook:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._sums = {label: model.arrays["taught"][i] for i, label in enumerate(model.card.taught_classes)}

    @property
    def labels(self) -> list[str]:
        return list(self._sums)

    def trial_count(self, label: str) -> int:
        return int(self._sums[label][-1]) if label in self._sums else 0

    def add(self, trial: Trial) -> None:
        if trial.label is not None and len(trial.fixations):
            self._sums[trial.label] = self._sums.get(trial.label, 0) + self._vector(trial)

    def remove(self, trial: Trial) -> None:
        if trial.label in self._sums and len(trial.fixations):
            self._sums[trial.label] = self._sums[trial.label] - self._vector(trial)
            if not self.trial_count(trial.label):
                self.reset(trial.label)

    def reset(self, label: str) -> None:
        self._sums.pop(label, None)

    def embeddings(self, open_trial: Trial | None = None) -> tuple[list[str], Floats32]:
        sums = dict(self._sums)
        if open_trial is not None and open_trial.label is not None and len(open_trial.fixations):
            sums[open_trial.label] = sums.get(open_trial.label, 0) + self._vector(open_trial)
        rows = np.array(list(sums.values())).reshape(len(sums), len(self._model.arrays["centre"]) + 1)[:, :-1]
        return list(sums), (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)

    def scanpath_embedding(self, trial: Trial) -> Floats32:
        vector = self._vector(trial)[:-1]
        return (vector / np.linalg.norm(vector)).astype(np.float32)

    def save(self, path: Path) -> None:
        card = structs.replace(self._model.card, taught_classes=tuple(self._sums))
        write_model(path, card, {**self._model.arrays, "taught": np.array(list(self._sums.values()))})

    def _vector(self, trial: Trial) -> np.ndarray:
        arrays = self._model.arrays
        return np.append(
            (embed_trial(trial.fixations, self._model.card.embedding) - arrays["centre"]) / arrays["scale"], 1
        )
