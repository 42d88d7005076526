"""Fit a model on a study's seen classes, and export it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import structs
from threadpoolctl import threadpool_limits

from gazeshot.inference.model.card import ModelCard
from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.contents import Contents
from gazeshot.inference.model.file import write_model
from gazeshot.inference.model.model import Model
from gazeshot.stream.arrays import Ints
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.fixations.methods import DetectorSettings
from gazeshot.stream.storage import check_output
from gazeshot.training.studies.own.names import class_called
from gazeshot.training.studies.study import ImageFeatures, Study
from gazeshot.training.zeroshot.calibration import calibrate
from gazeshot.training.zeroshot.dataset import Dataset, HeldOut
from gazeshot.training.zeroshot.opening import OpenStudy
from gazeshot.training.zeroshot.recipe import DEFAULT_RECIPE, Recipe
from gazeshot.training.zeroshot.seen import means_by_class
from gazeshot.training.zeroshot.splits import usual_splits

_LEAST_CLASSES_TO_HOLD_OUT = 4
_MOST_HELD_OUT, _HELD_OUT_IN_ALL, _LEAST_FOLDS = 20, 36, 4


def train(
    opened: OpenStudy,
    path: Path,
    *,
    hold_out: Sequence[str] = (),
    split: int | None = None,
    teach: bool = False,
    recipe: Recipe = DEFAULT_RECIPE,
    seed: int = 0,
    overwrite: bool = False,
) -> ModelCard:
    """Train on all classes but those named in `hold_out` and the test classes of the numbered `split`.

    `teach` then teaches those classes from the study's gaze, or all classes if none is held out.
    """
    check_output(path, overwrite=overwrite)
    study = opened.study
    unseen = {class_called(name, study.classes, "--hold-out") for name in hold_out}
    if split is not None:
        splits = usual_splits(study)
        if not 0 <= split < len(splits):
            raise GazeshotError(
                f"{study.name} has {len(splits)} splits. Give --split from 0 to {len(splits) - 1}."
            )
        unseen |= {study.classes[index] for index in splits[split].test}
    seen = [index for index, label in enumerate(study.classes) if label not in unseen]
    contents = fit_model(
        study, opened.features, seen=seen, detector=opened.detector, seed=seed, recipe=recipe
    )
    if teach:
        book = ClassBook(Model(contents))
        book.add(*(trial for trial in study.trials if trial.label in unseen or not unseen))
        contents = book.contents()
    write_model(path, contents)
    return contents.card


def train_model(
    study: Study,
    features: ImageFeatures,
    path: Path,
    *,
    seen: Sequence[int] | None = None,
    detector: DetectorSettings,
    seed: int = 0,
    recipe: Recipe = DEFAULT_RECIPE,
) -> ModelCard:
    """Write a model that has met nothing of the classes outside `seen`, which are indices into the study's.

    `detector` is the one that the study's fixations came from: the live path will use it.
    """
    contents = fit_model(study, features, seen=seen, detector=detector, seed=seed, recipe=recipe)
    write_model(path, contents)
    return contents.card


def fit_model(
    study: Study,
    features: ImageFeatures,
    *,
    seen: Sequence[int] | None = None,
    detector: DetectorSettings,
    seed: int = 0,
    recipe: Recipe = DEFAULT_RECIPE,
) -> Contents:
    dataset = Dataset(study, features, seen)
    dataset.require_classes(2, "Training")
    whole = HeldOut(dataset, dataset.classes, dataset.classes)
    validation = validation_folds(dataset, dataset.classes, seed)
    with threadpool_limits(1):
        fitter = recipe.fitter([dataset.gaze(recipe.embedding)], validation, seed)
        fit = fitter(whole.seen)
        checks = [(fitter(held.seen), held) for held in validation] or [(fit, whole)]
        calibration = calibrate(dataset, dataset.vectors(recipe.embedding), checks, seed)
    card = ModelCard(
        study=study.name,
        simulated=study.simulated,
        detector=detector,
        embedding=recipe.embedding,
        recipe=recipe.name,
        fusion=recipe.fusion,
        encoder=features.encoder,
        feature_size=features.values.shape[1],
        seen_classes=tuple(dataset.names(dataset.classes)),
        observers=dataset.observers,
        seed=seed,
        calibration=calibration if validation else structs.replace(calibration, accuracy=None, chance=None),
    )
    return Contents(card, fit.weights, fit.spaces[0], means_by_class(whole.features, whole.labels))


def validation_folds(dataset: Dataset, classes: Ints, seed: int) -> list[HeldOut]:
    """About a quarter of the classes at a time, going round them more than once where they are few."""
    random = np.random.default_rng(seed)
    if len(classes) < _LEAST_CLASSES_TO_HOLD_OUT:
        return []
    size = int(np.clip(round(len(classes) / 4), 2, _MOST_HELD_OUT))
    wanted = max(_LEAST_FOLDS, _HELD_OUT_IN_ALL // size)
    groups = [
        group
        for _ in range(wanted)
        for group in random.permutation(classes)[: len(classes) // size * size].reshape(-1, size)
    ]
    return [HeldOut(dataset, np.setdiff1d(classes, group), group) for group in groups[:wanted]]
