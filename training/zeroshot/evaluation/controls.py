"""What an accuracy has to beat before it says anything about gaze."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.training.studies.study import ImageFeatures, Split, Study
from gazeshot.training.zeroshot.calibration import Shown
from gazeshot.training.zeroshot.dataset import Dataset, HeldOut, class_accuracy
from gazeshot.training.zeroshot.evaluation.protocol import Fold, Protocol
from gazeshot.training.zeroshot.recipe import DEFAULT_RECIPE, Recipe
from gazeshot.training.zeroshot.sources import Source

FEW_SHOT_IMAGES = (1, 3, 5)
_FEW_SHOT_DRAWS = 20


class Shuffled(Struct, frozen=True):
    """The mean accuracy with side information dealt to the wrong classes, and how often it did as well."""

    accuracy: float
    p_value: float
    shuffles: int

    @classmethod
    def of(cls, shuffled: Floats, observed: float) -> "Shuffled":
        as_good = int(np.count_nonzero(shuffled >= observed - 1e-9))
        return cls(float(shuffled.mean()), (as_good + 1) / (len(shuffled) + 1), len(shuffled))


def shuffles(dataset: Dataset, count: int, seed: int) -> dict[str, list[Ints]]:
    """Orders of the study's classes: across all of them, and within families where that differs."""
    families = np.array([dataset.study.families.get(name, "") for name in dataset.names(dataset.classes)])
    groups = [dataset.classes[families == family] for family in np.unique(families)]
    kinds = {"shuffled": [dataset.classes]}
    if 1 < len(groups) < len(dataset.classes):
        kinds["shuffled_within_families"] = groups
    random = np.random.default_rng(seed)

    def shuffle(groups: list[Ints]) -> Ints:
        order = np.arange(len(dataset.study.classes))
        for group in groups:
            order[group] = random.permutation(group)
        return order

    return {kind: [shuffle(groups) for _ in range(count)] for kind, groups in kinds.items()}


def shuffled_accuracies(
    fold: Fold, recipe: Recipe, sources: Sequence[Source], orders: Sequence[Ints]
) -> list[float]:
    """The whole method, choices included, is run again for each order."""
    return [fold.accuracy(recipe, [source.reordered(order) for source in sources]) for order in orders]


def few_shot_accuracy(held: HeldOut, images: int, random: np.random.Generator) -> float:
    """No gaze: the nearest mean of a few labelled images of each class, tested on the others."""
    draws = [Shown(held, images, random) for _ in range(_FEW_SHOT_DRAWS)]
    return float(np.mean([class_accuracy(shown.scores(), shown.labels) for shown in draws]))


def split_controls(study: Study, features: ImageFeatures, split: Split, seed: int = 0) -> dict[str, float]:
    """Two quick controls for one split, named for a plot's legend."""
    dataset = Dataset(study, features)
    fold = next(Protocol(dataset, [split], seed).folds())
    kind, orders = shuffles(dataset, 20, seed).popitem()
    shuffled = shuffled_accuracies(fold, DEFAULT_RECIPE, [dataset.gaze(DEFAULT_RECIPE.embedding)], orders)
    return {
        kind.replace("_", " "): float(np.mean(shuffled)),
        "1 labelled image": few_shot_accuracy(fold.test, 1, np.random.default_rng(seed)),
    }
