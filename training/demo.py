"""A study made ready to show live: a model of its seen classes, and a replay of the unseen ones."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from gazeshot.inference.model.card import ModelCard
from gazeshot.inference.model.model import Model
from gazeshot.inference.teaching.gallery import Gallery
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.recording import Recording
from gazeshot.stream.simulator.session import simulate_recording
from gazeshot.stream.storage import cache_folder
from gazeshot.stream.trials.offline import trials_of
from gazeshot.stream.trials.trial import Trial
from gazeshot.training.features.extract import features_for_model
from gazeshot.training.studies.study import ImageFeatures, Split, Study
from gazeshot.training.zeroshot.evaluation.controls import split_controls
from gazeshot.training.zeroshot.opening import OpenStudy
from gazeshot.training.zeroshot.splits import usual_splits
from gazeshot.training.zeroshot.train import train_model


@dataclass(frozen=True, eq=False)
class Demo:
    model: Path
    gallery: Gallery
    recording: Recording
    notes: tuple[str, ...]
    controls: dict[str, float]


def prepare_demo(
    opened: OpenStudy,
    *,
    model: Path | None = None,
    split: int = 0,
    seed: int = 0,
    announce: Callable[[str], None] = lambda _: None,
) -> Demo:
    study, controls = opened.study, {}
    if model is None:
        features, classes = opened.features, _numbered_split(study, split)
        unseen = {study.classes[index] for index in classes.test}
        model = _model_path(opened, unseen, seed)
        if not model.is_file():
            announce(
                f"Training once on {len(study.classes) - len(unseen)} classes; {len(unseen)} stay unseen."
            )
            _train(opened, unseen, seed, model)
        controls = split_controls(study, features, classes, seed)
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
    return Demo(model, gallery, recording, (*notes, *(() if study.simulated else study.notes)), controls)


def gallery_for(study: Study, card: ModelCard) -> Gallery:
    """All of a study's images, as a model takes them."""
    return _gallery(study, _features_for(study, card), set(study.classes))


def _features_for(study: Study, card: ModelCard) -> ImageFeatures:
    if study.features is not None and study.features.encoder != card.encoder and card.study != study.name:
        raise GazeshotError(
            f"The model does not fit {study.name}: it takes {card.encoder!r} features, "
            f"and the study has {study.features.encoder!r}. Run: gazeshot train {study.name} -o M.onnx"
        )
    return features_for_model(study, card.encoder)


def _numbered_split(study: Study, number: int) -> Split:
    splits = usual_splits(study)
    if number >= len(splits):
        raise GazeshotError(
            f"{study.name} has {len(splits)} splits. Give --split from 0 to {len(splits) - 1}."
        )
    return splits[number]


def _model_path(opened: OpenStudy, unseen: set[str], seed: int) -> Path:
    """A place in the cache that changes with everything that training depends on."""
    study, digest = opened.study, hashlib.sha256(opened.features.values.tobytes())
    names = [(trial.observer, trial.label, trial.shown_px, len(trial.fixations)) for trial in study.trials]
    labels = [image.label for image in study.images]
    digest.update(repr((version("gazeshot"), study.screen, opened.detector, sorted(unseen), seed)).encode())
    digest.update(
        repr((names, labels)).encode() + b"".join(trial.fixations.tobytes() for trial in study.trials)
    )
    return cache_folder() / "demo" / digest.hexdigest()[:16] / "demo.onnx"


def _train(opened: OpenStudy, unseen: set[str], seed: int, path: Path) -> None:
    """Train on what the live detector makes of the seen classes' trials, so that the two cannot differ."""
    study, detector = opened.study, opened.detector
    trials = [trial for trial in study.trials if trial.label not in unseen]
    redetected = tuple(trials_of(simulate_recording(trials, study.screen, seed=seed), detector))
    seen = [index for index, label in enumerate(study.classes) if label not in unseen]
    train_model(
        replace(study, trials=redetected), opened.features, path, seen=seen, detector=detector, seed=seed
    )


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
