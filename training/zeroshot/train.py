"""Fit a model on a study's seen classes and export it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazeshot.inference.model.card import ModelCard
from gazeshot.inference.model.file import write_model
from gazeshot.stream.embeddings.encodings import EmbeddingSettings, embed_trial
from gazeshot.stream.fixations.methods import DetectorSettings
from gazeshot.training.studies.study import ImageFeatures, Study


def train_model(
    study: Study,
    features: ImageFeatures,
    path: Path,
    *,
    seen: Sequence[int] | None = None,
    detector: DetectorSettings,
    seed: int = 0,
) -> ModelCard:
    names = [study.classes[i] for i in (range(len(study.classes)) if seen is None else seen)]
    settings = EmbeddingSettings()
    trials = [trial for trial in study.trials if trial.label in names and len(trial.fixations)]
    vectors = np.array([embed_trial(trial.fixations, settings) for trial in trials])
    centre, scale = vectors.mean(0), vectors.std(0) + 1e-3
    labels, image_labels = np.array([t.label for t in trials]), np.array([i.label for i in study.images])
    phi = np.array([((vectors[labels == name] - centre) / scale).mean(0) for name in names])
    phi /= np.linalg.norm(phi, axis=1, keepdims=True)
    means = np.array([features.values[image_labels == name].mean(0) for name in names])
    factor = (means - means.mean(0)).T @ np.linalg.inv(phi @ phi.T + np.eye(len(names)))
    card = ModelCard(
        study=study.name,
        simulated=study.simulated,
        detector=detector,
        embedding=settings,
        encoder=features.encoder,
        feature_size=features.values.shape[1],
        seen_classes=tuple(names),
        observers=study.observers,
    )
    factor /= ((means - means.mean(0)) @ factor).std()
    arrays = {"feature_mean": means.mean(0), "image_factor": factor, "class_factor": phi.T}
    write_model(
        path, card, {**{k: v.astype(np.float32) for k, v in arrays.items()}, "centre": centre, "scale": scale}
    )
    return card
