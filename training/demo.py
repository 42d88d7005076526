"""A study made ready to show live: a model of its seen classes, and a replay of the unseen ones."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gazeshot.inference.model.card import ModelCard
from gazeshot.inference.model.model import Model
from gazeshot.inference.teaching.gallery import Gallery
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.fixations.methods import DetectorSettings, detector_settings
from gazeshot.stream.recording import Recording
from gazeshot.stream.simulator.session import simulate_recording
from gazeshot.stream.storage import cache_folder
from gazeshot.stream.trials.offline import trials_of
from gazeshot.stream.trials.trial import Trial
from gazeshot.training.features.extract import features_for_model, image_features
from gazeshot.training.studies.study import ImageFeatures, Study
from gazeshot.training.studies.subset import with_image_files
from gazeshot.training.zeroshot.train import train_model


@dataclass(frozen=True, eq=False)
class Demo:
    model: Path
    gallery: Gallery
    recording: Recording
    notes: tuple[str, ...]
    controls: dict[str, float]


def prepare_demo(
    study: Study,
    *,
    model: Path | None = None,
    split: int = 0,
    seed: int = 0,
    announce: Callable[[str], None] = lambda _: None,
) -> Demo:
    if study.features is None:
        study = with_image_files(study)
    if model is None:
        features = image_features(study)
        unseen = _test_classes(study, split)
        announce(f"Training on {len(study.classes) - len(unseen)} classes; {len(unseen)} stay unseen.")
        model = _train(study, features, unseen, split, seed)
    else:
        card = Model.load(model).card
        features = _features_for(study, card)
        unseen = set(study.classes) - set(card.seen_classes)
        if len(unseen) < 2:
            raise GazeshotError(
                f"The model does not fit {study.name}: it has seen the classes that it would be taught. "
                "Leave out --model, or train one that holds classes out."
            )
    gallery = _gallery(study, features, unseen)
    trials = [trial for trial in study.trials if trial.label in unseen and len(trial.fixations)]
    trials = [trials[index] for index in np.random.default_rng(seed).permutation(len(trials))]
    notes = [
        "Simulated: the images are drawn, and the observers and their gaze are made up."
        if study.simulated
        else "The 300 Hz samples are simulated: resynthesised from real fixations."
    ]
    if set(gallery.names).isdisjoint(trial.image for trial in trials):
        trials = _with_stand_in_images(trials, gallery)
        notes.append(
            "The gaze cannot be linked to its images, so each trial shows another image of its class."
        )
    recording = simulate_recording(trials, study.screen, seed=seed + 1)
    return Demo(model, gallery, recording, (*notes, *(() if study.simulated else study.notes)), {})


def gallery_for(study: Study, card: ModelCard) -> Gallery:
    """All of a study's images, as a model takes them."""
    if study.features is None:
        study = with_image_files(study)
    return _gallery(study, _features_for(study, card), set(study.classes))


def _features_for(study: Study, card: ModelCard) -> ImageFeatures:
    if study.features is not None and study.features.encoder != card.encoder and card.study != study.name:
        raise GazeshotError(
            f"The model does not fit {study.name}: it takes {card.encoder!r} features, "
            f"and the study has {study.features.encoder!r}. Run: gazeshot train {study.name} -o M.onnx"
        )
    return features_for_model(study, card.encoder)


def _test_classes(study: Study, split: int) -> set[str]:
    splits = study.splits
    if split >= len(splits):
        raise GazeshotError(
            f"{study.name} has {len(splits)} splits. Give --split from 0 to {len(splits) - 1}."
        )
    return {study.classes[index] for index in splits[split].test}


def _train(study: Study, features: ImageFeatures, unseen: set[str], split: int, seed: int) -> Path:
    """Train on what the live detector makes of the seen classes' trials, so that the two cannot differ."""
    detector = _detector(study)
    trials = [trial for trial in study.trials if trial.label not in unseen]
    redetected = trials_of(simulate_recording(trials, study.screen, seed=seed), detector)
    path = cache_folder() / "demo" / f"{re.sub(r'[^A-Za-z0-9-]', '_', study.name)}-{split}-{seed}.onnx"
    seen = [index for index, label in enumerate(study.classes) if label not in unseen]
    train_model(
        replace(study, trials=tuple(redetected)), features, path, seen=seen, detector=detector, seed=seed
    )
    return path


def _detector(study: Study) -> DetectorSettings:
    return detector_settings("idt-paper" if study.name in ("cub-vw", "cub-vwsw", "pets") else None)


def _gallery(study: Study, features: ImageFeatures, labels: set[str]) -> Gallery:
    rows = [row for row, image in enumerate(study.images) if image.label in labels]
    images = [study.images[row] for row in rows]
    return Gallery(
        names=tuple(image.name for image in images),
        labels=tuple(image.label for image in images),
        paths=tuple(image.path for image in images),
        features=features.values[rows],
        encoder=features.encoder,
    )


def _with_stand_in_images(trials: list[Trial], gallery: Gallery) -> list[Trial]:
    names: dict[str | None, list[str]] = {}
    for name, label in zip(gallery.names, gallery.labels, strict=True):
        names.setdefault(label, []).append(name)
    used: Counter[str | None] = Counter()
    stand_ins: dict[str, str] = {}
    for trial in trials:
        if trial.image not in stand_ins:
            stand_ins[trial.image] = names[trial.label][used[trial.label] % len(names[trial.label])]
            used[trial.label] += 1
    return [replace(trial, image=stand_ins[trial.image]) for trial in trials]
