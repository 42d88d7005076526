"""The paper's class embedding: the mean of a class's trials, fused over observers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from gazeshot.inference.model.tally import Tally
from gazeshot.stream.arrays import Floats
from gazeshot.stream.embeddings.views import unit_rows

Fusion = Literal["avg", "early", "late"]


@dataclass(frozen=True, eq=False)
class MeanSpace:
    """Embeddings are centred on the seen classes and have unit length; in LATE, each observer's part has.

    `profiles` is the seen classes' mean gaze, (classes, observers, size). The first `slots` observers are
    those of training; any others are newcomers, whose gaze stands in for the observers who are absent.
    """

    profiles: Floats
    fusion: Fusion
    slots: int

    @property
    def size(self) -> int:
        return int(self.profiles.shape[2]) * (1 if self.fusion == "avg" else self.slots)

    @cached_property
    def _centres(self) -> Floats:
        centres: Floats = self.profiles.mean(axis=0)
        return centres

    def with_newcomers(self, warm_up: Tally) -> "MeanSpace":
        added = warm_up.drawn_to(self.profiles.mean(axis=1, keepdims=True))
        return MeanSpace(np.concatenate([self.profiles, added], axis=1), self.fusion, self.slots)

    def embed(self, tally: Tally) -> Floats:
        present = tally.counts[:, :, None] > 0
        parts = np.where(present, tally.means() - self._centres, 0.0)
        if self.fusion == "avg":
            return unit_rows(parts.sum(axis=1))
        newcomers = np.maximum(present[:, self.slots :].sum(axis=1, keepdims=True), 1)
        stand_in = parts[:, self.slots :].sum(axis=1, keepdims=True) / newcomers
        parts = np.where(present[:, : self.slots], parts[:, : self.slots], stand_in)
        if self.fusion == "late":
            return unit_rows(parts).reshape(len(parts), self.size)
        return unit_rows(parts.reshape(len(parts), self.size))

    def embed_scanpath(self, tally: Tally) -> Floats:
        return self.embed(tally)
