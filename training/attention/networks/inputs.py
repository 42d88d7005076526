"""Batches for a training: stored features for a frozen backbone, else pixels drawn as they are needed."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from gazeshot.stream.arrays import Bytes, Ints
from gazeshot.training.attention.networks.backbone import load_backbone
from gazeshot.training.attention.networks.classifier import Classifier, Head
from gazeshot.training.attention.runs.training import Training
from gazeshot.training.attention.runs.views import Scene, View, features_key, images_with
from gazeshot.training.attention.runs.workspace import Workspace

# The typical length of a centred feature vector after scaling, so that one recipe suits every backbone.
_FEATURE_LENGTH = 8.0
_STATISTICS_IMAGES = 2048


class Inputs(Protocol):
    def batch(self, views: tuple[View, ...], images: Ints, rng: np.random.Generator | None) -> list[Tensor]:
        """(images, pictures, ...) for each view. `rng` is given while training, for augmentation."""

    def classifier(self, training_images: Ints) -> Classifier:
        """An untrained classifier that reads these inputs."""


@contextmanager
def inputs_for(workspace: Workspace, training: Training, *, test_crops: bool = False) -> Iterator[Inputs]:
    with ThreadPoolExecutor() as painters:
        frozen = workspace.settings.frozen
        yield (
            StoredFeatures(workspace, training, test_crops)
            if frozen
            else Pixels(workspace, training, painters)
        )


class StoredFeatures:
    def __init__(self, workspace: Workspace, training: Training, test_crops: bool) -> None:
        self._classes = len(workspace.dataset.classes)
        self._views = training.views
        self._features = {
            view: workspace.joined(features_key(view), images_with(view, workspace, test_crops=test_crops))
            for view in training.all_views
        }

    def batch(self, views: tuple[View, ...], images: Ints, rng: np.random.Generator | None) -> list[Tensor]:
        return [torch.from_numpy(self._features[view][images]) for view in views]

    def classifier(self, training_images: Ints) -> Classifier:
        sample = training_images[:: 1 + len(training_images) // _STATISTICS_IMAGES]
        features = torch.cat(self.batch(self._views, sample, None), dim=2)[:, 0]
        head = Head(features.shape[1], self._classes)
        head.centre = features.mean(dim=0)
        head.scale = _FEATURE_LENGTH / (features - head.centre).norm(dim=1).mean().clamp(min=1e-6)
        return Classifier([nn.Identity() for _ in self._views], head)


class Pixels:
    def __init__(self, workspace: Workspace, training: Training, painters: Executor) -> None:
        self._workspace = workspace
        self._branches = len(training.views)
        self._painters = painters

    def batch(self, views: tuple[View, ...], images: Ints, rng: np.random.Generator | None) -> list[Tensor]:
        def paint(index: int, mirrored: bool) -> list[Bytes]:
            scene = Scene(self._workspace, index)
            return [scene.render(view)[:, :, :: -1 if mirrored else 1] for view in views]

        mirrored = rng.random(len(images)) < 0.5 if rng else np.zeros(len(images), np.bool_)
        painted = self._painters.map(paint, images.tolist(), mirrored.tolist())
        return [torch.from_numpy(np.stack(pictures)) for pictures in zip(*painted, strict=True)]

    def classifier(self, training_images: Ints) -> Classifier:
        branches = [load_backbone(self._workspace.settings.backbone) for _ in range(self._branches)]
        with torch.no_grad():
            features = branches[0](torch.zeros((1, 64, 64, 3), dtype=torch.uint8)).shape[1]
        return Classifier(branches, Head(features * len(branches), len(self._workspace.dataset.classes)))
