"""One evaluation: the accuracy on every split, with its interval and controls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.training.zeroshot.dataset import class_accuracy, class_weights
from gazeshot.training.zeroshot.evaluation.controls import (
    FEW_SHOT_IMAGES,
    Shuffled,
    few_shot_accuracy,
    shuffled_accuracies,
    shuffles,
)
from gazeshot.training.zeroshot.evaluation.protocol import Protocol
from gazeshot.training.zeroshot.evaluation.transductive import transductive_scores
from gazeshot.training.zeroshot.recipe import Recipe
from gazeshot.training.zeroshot.sources import Source


@dataclass(frozen=True, eq=False)
class Tested:
    """A split's test images, as rows of the dataset, and their scores for its test classes."""

    classes: Ints
    rows: Ints
    labels: Ints
    scores: Floats

    @property
    def accuracy(self) -> float:
        return class_accuracy(self.scores, self.labels)


@dataclass(frozen=True, eq=False)
class Measurement:
    splits: list[Tested]
    chance: float
    shuffled: dict[str, Shuffled]
    few_shot: dict[int, float]
    transductive: float

    @property
    def per_split(self) -> list[float]:
        return [split.accuracy for split in self.splits]

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.per_split))

    @property
    def interval(self) -> tuple[float, float]:
        """95%: Student's interval over the splits, but no narrower than the count of test images allows."""
        from scipy.special import stdtrit

        count, share = len(self.splits), np.clip(self.accuracy / 100, 0.02, 0.98)
        image_weights = np.zeros(max(split.rows.max() for split in self.splits) + 1)
        for split in self.splits:
            image_weights[split.rows] += class_weights(split.labels) / count
        reach = 1.96 * 100 * np.sqrt(share * (1 - share) * np.square(image_weights).sum())
        if count > 1:
            reach = max(reach, stdtrit(count - 1, 0.975) * np.std(self.per_split, ddof=1) / np.sqrt(count))
        return max(0.0, self.accuracy - float(reach)), min(100.0, self.accuracy + float(reach))


def usual_shuffles(protocol: Protocol, recipe: Recipe) -> int:
    """Enough for p = 0.02 where fits are quick, and for p = 0.04 elsewhere."""
    is_quick = recipe.name == "ensemble" and len(protocol.dataset.classes) * len(protocol.splits) <= 300
    return 49 if is_quick else 24


def measure(
    protocol: Protocol,
    recipe: Recipe,
    sources: Sequence[Source],
    shuffle_count: int,
    on_split: Callable[[int], None] = lambda done: None,
) -> Measurement:
    orders = shuffles(protocol.dataset, shuffle_count, protocol.seed)
    random = np.random.default_rng(protocol.seed)
    tested, shuffled, few_shot, transductive = [], [], [], []
    for fold in protocol.folds():
        held = fold.test
        tested.append(Tested(held.classes, held.rows, held.labels, fold.scores(recipe, sources)))
        shuffled.append([shuffled_accuracies(fold, recipe, sources, kind) for kind in orders.values()])
        few_shot.append([few_shot_accuracy(held, images, random) for images in FEW_SHOT_IMAGES])
        transductive.append(held.accuracy(transductive_scores(held, tested[-1].scores)))
        on_split(len(tested))
    accuracy = float(np.mean([split.accuracy for split in tested]))
    return Measurement(
        tested,
        protocol.chance,
        {
            kind: Shuffled.of(means, accuracy)
            for kind, means in zip(orders, np.mean(shuffled, axis=0), strict=True)
        },
        dict(zip(FEW_SHOT_IMAGES, np.mean(few_shot, axis=0).tolist(), strict=True)),
        float(np.mean(transductive)),
    )
