"""What teaching live can expect: from gaze, from the images that were shown, and from both."""

import numpy as np

from gazeshot.inference.model.card import Calibration
from gazeshot.inference.model.odds import softmax
from gazeshot.stream.arrays import Floats, Ints
from gazeshot.training.results.result import Cell, Curves, Table
from gazeshot.training.zeroshot.calibration import Shown, calibrate, scanpath_episode, taught_scores
from gazeshot.training.zeroshot.dataset import HeldOut, class_accuracy, class_weights, draw
from gazeshot.training.zeroshot.recipe import Fit
from gazeshot.training.zeroshot.seen import rows_of
from gazeshot.training.zeroshot.tables.job import Job, Section
from gazeshot.training.zeroshot.train import validation_folds

_IMAGES = (1, 3, 5, 10, 20)
_COLUMNS = ("Gaze (zero-shot)", "Its confidence", "Images (few-shot)", "Both (few-shot)", "Their confidence")
_DRAWS = 10


def teaching_table(job: Job) -> Section:
    dataset, seed = job.protocol.dataset, job.protocol.seed
    gaze, vectors = dataset.gaze(job.recipe.embedding), dataset.vectors(job.recipe.embedding)
    random = np.random.default_rng(seed)
    lessons, alone = [], []
    for fold in job.protocol.folds():
        fitter, held = fold.fitter(job.recipe, [gaze]), fold.test
        checks = validation_folds(dataset, held.seen.classes, seed) or [
            HeldOut(dataset, held.seen.classes, held.seen.classes)
        ]
        calibration = calibrate(dataset, vectors, [(fitter(check.seen), check) for check in checks], seed)
        fit = fitter(held.seen)
        lessons += [
            [_lesson(job, fit, held, calibration, images, random) for images in _IMAGES]
            for _ in range(_DRAWS)
        ]
        scores, labels = scanpath_episode(dataset, vectors, fit, held, random)
        alone.append(_accuracy_and_confidence(calibration.scanpath * scores[0], labels))
    means = np.mean(lessons, axis=0)
    rows: list[list[Cell]] = [
        [str(images), *row] for images, row in zip(_IMAGES, means.tolist(), strict=True)
    ]
    rows.append(["Gaze alone", *np.mean(alone, axis=0).tolist(), None, None, None])
    series = {
        name: list(zip(map(float, _IMAGES), column, strict=True))
        for name, column in zip(_COLUMNS, means.T.tolist(), strict=True)
        if "confidence" not in name
    }
    chart = Curves(
        "Teaching", "Images shown of each class", "Accuracy (%)", series, {"chance": job.protocol.chance}
    )
    caption = (
        "Each observer looks at that many images of a class, and the shown images are never tested. "
        "A confidence is the mean for the best class, and should match the accuracy on its left. "
        "Gaze alone guesses the class that one scanpath is of."
    )
    return Table("Teaching", ["Images a class", *_COLUMNS], rows, caption), [chart]


def _lesson(
    job: Job, fit: Fit, held: HeldOut, calibration: Calibration, images: int, random: np.random.Generator
) -> list[float]:
    dataset, shown = job.protocol.dataset, Shown(held, images, random)
    trials, classes = rows_of(dataset.trial_classes, held.classes)
    chosen = trials[draw(random, classes * len(dataset.observers) + dataset.trial_observers[trials], images)]
    gaze = taught_scores(dataset, dataset.vectors(job.recipe.embedding), chosen, fit, held)[shown.others]
    both = calibration.gaze_beside_images * gaze + calibration.images_beside_gaze * shown.scores(
        calibration.prior_images
    )
    return [
        *_accuracy_and_confidence(calibration.teaching * gaze, shown.labels),
        class_accuracy(shown.scores(), shown.labels),
        *_accuracy_and_confidence(both, shown.labels),
    ]


def _accuracy_and_confidence(log_odds: Floats, labels: Ints) -> tuple[float, float]:
    return class_accuracy(log_odds, labels), 100 * float(
        softmax(log_odds).max(axis=1) @ class_weights(labels)
    )
