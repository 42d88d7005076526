"""The paper's protocol: choose on validation classes, refit on all the seen ones, and test on the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.training.studies.study import Split
from gazeshot.training.zeroshot.dataset import Dataset, HeldOut
from gazeshot.training.zeroshot.recipe import Fit, Fitter, Recipe, held_out_scores
from gazeshot.training.zeroshot.sources import Source
from gazeshot.training.zeroshot.splits import check_splits


@dataclass(frozen=True, eq=False)
class Fold:
    """One split. `validation` is empty if it has fewer than two validation classes."""

    test: HeldOut
    validation: tuple[HeldOut, ...]
    seed: int

    def fitter(self, recipe: Recipe, sources: Sequence[Source]) -> Fitter:
        return recipe.fitter(sources, self.validation, self.seed)

    def fit(self, recipe: Recipe, sources: Sequence[Source]) -> Fit:
        return self.fitter(recipe, sources)(self.test.seen)

    def scores(self, recipe: Recipe, sources: Sequence[Source]) -> Floats:
        return held_out_scores(self.fit(recipe, sources), self.test, sources)

    def accuracy(self, recipe: Recipe, sources: Sequence[Source]) -> float:
        return self.test.accuracy(self.scores(recipe, sources))


class Protocol:
    """A dataset and its splits. Folds are made as they are needed, so that memory holds one at a time."""

    def __init__(self, dataset: Dataset, splits: Sequence[Split], seed: int) -> None:
        check_splits(splits, dataset.study.classes, dataset.classes.tolist())
        self.dataset, self.splits, self.seed = dataset, splits, seed

    @property
    def chance(self) -> float:
        return float(np.mean([100 / len(split.test) for split in self.splits]))

    def folds(self) -> Iterator[Fold]:
        for split in self.splits:
            test = HeldOut(self.dataset, split.train + split.validation, split.test)
            validation = (
                (HeldOut(self.dataset, split.train, split.validation),) if len(split.validation) > 1 else ()
            )
            yield Fold(test, validation, self.seed)

    def accuracies(self, runs: Sequence[tuple[Recipe, Sequence[Source]]]) -> list[float]:
        """Each run's mean over the splits."""
        by_fold = [[fold.accuracy(recipe, sources) for recipe, sources in runs] for fold in self.folds()]
        return [float(accuracy) for accuracy in np.mean(by_fold, axis=0)]
