"""Ranking classes, and counting how often the first is right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazeshot.inference.events import Ranked
from gazeshot.stream.arrays import Floats

_RANKED = 10


def ranking_of(labels: Sequence[str], confidences: Floats) -> list[Ranked]:
    order = (-confidences).argsort(kind="stable")[:_RANKED]
    best = zip(order.tolist(), np.round(confidences[order], 6).tolist(), strict=True)
    return [Ranked(labels[row], confidence) for row, confidence in best]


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
