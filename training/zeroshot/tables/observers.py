"""Each observer in turn as a newcomer: left out of training, then the only one to teach."""

from dataclasses import replace

import numpy as np

from gazeshot.inference.model.tally import Tally
from gazeshot.stream.arrays import Floats, Ints
from gazeshot.training.results.result import Bars, Cell, Table
from gazeshot.training.zeroshot.dataset import draw
from gazeshot.training.zeroshot.evaluation.protocol import Fold
from gazeshot.training.zeroshot.side_info import Unavailable
from gazeshot.training.zeroshot.sources import Source
from gazeshot.training.zeroshot.tables.job import Job, Section

# Trials of each seen class.
_WARM_UPS = {"No warm-up": 0, "1 a class": 1, "3 a class": 3, "10 a class": 10, "All": 10**9}
_DRAWS = 5


def observers_table(job: Job) -> Section:
    dataset = job.protocol.dataset
    if len(dataset.observers) < 2:
        raise Unavailable(f"Leaving an observer out needs two or more, and {dataset.study.name} has one.")
    gaze, random = dataset.gaze(job.recipe.embedding), np.random.default_rng(job.protocol.seed)
    by_fold = [
        [_left_out(job, fold, gaze, slot, random) for slot in range(len(dataset.observers))]
        for fold in job.protocol.folds()
    ]
    accuracies = np.mean(by_fold, axis=0)
    means = dict(zip(_WARM_UPS, accuracies.mean(axis=0).tolist(), strict=True))
    rows: list[list[Cell]] = [
        [name, *ours] for name, ours in zip(dataset.observers, accuracies.tolist(), strict=True)
    ]
    caption = "The warm-up is the newcomer's own trials of seen classes. The model is not trained again."
    chart = Bars(
        "A new observer", "Warm-up", "Accuracy (%)", means, references={"chance": job.protocol.chance}
    )
    return Table("A new observer", ["Left out", *_WARM_UPS], [*rows, ["Mean", *means.values()]], caption), [
        chart
    ]


def _left_out(job: Job, fold: Fold, gaze: Source, slot: int, random: np.random.Generator) -> Floats:
    dataset, held = job.protocol.dataset, fold.test
    others = np.delete(np.arange(len(dataset.observers)), slot)
    fit = fold.fit(job.recipe, [replace(gaze, tally=gaze.tally.observers(others))])
    taught = gaze.tally.classes(held.classes).observers(np.append(others, slot))
    taught.sums[:, :-1], taught.counts[:, :-1] = 0.0, 0.0
    own = np.flatnonzero(dataset.trial_observers == slot)

    def accuracy(trials: Ints) -> float:
        classes = dataset.trial_classes[trials]
        vectors, shape = dataset.vectors(job.recipe.embedding)[trials], (len(dataset.study.classes), 1)
        warm_up = Tally.of(vectors, classes, np.zeros_like(classes), shape).classes(held.seen.classes)
        return held.accuracy(
            fit.weights.scores(held.features, fit.spaces[0].with_newcomers(warm_up).embed(taught))
        )

    def mean_accuracy(count: int) -> float:
        draws = _DRAWS if 0 < count < len(own) else 1
        return float(
            np.mean([accuracy(own[draw(random, dataset.trial_classes[own], count)]) for _ in range(draws)])
        )

    return np.array([mean_accuracy(count) for count in _WARM_UPS.values()])
