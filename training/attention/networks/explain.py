"""A classifier's explanations of its own prediction. The true class is never used: a map would leak it."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from captum.attr import InputXGradient, IntegratedGradients, LayerGradCam
from scipy.ndimage import gaussian_filter
from torch import Tensor, nn

from gazeshot.stream.arrays import Bytes, Floats32
from gazeshot.training.attention.gaze.maps import resized
from gazeshot.training.attention.networks.backbone import Backbone, best_device, load_backbone, placed
from gazeshot.training.attention.networks.classifier import Head
from gazeshot.training.attention.networks.fit import trained_classifier
from gazeshot.training.attention.runs.jobs import stop_if_cancelled
from gazeshot.training.attention.runs.settings import digest
from gazeshot.training.attention.runs.training import Training
from gazeshot.training.attention.runs.views import Scene, Whole
from gazeshot.training.attention.runs.workspace import Workspace

# Pixel attributions are speckled. Unsmoothed, their top pixels would be dust, and KAR would measure that.
SMOOTHED_PX = 64
SMOOTHING_SIGMA_PX = 2.0
_STEPS_AT_ONCE = 4


class Explainer:
    def __init__(self, backbone: Backbone, head: Head, ig_steps: int) -> None:
        self._backbone, self._head, self._ig_steps = backbone, head, ig_steps
        self._device = best_device()
        for module in (backbone, head):
            placed(module.eval().requires_grad_(False), self._device)

    def explain(self, picture: Bytes, methods: Sequence[str]) -> dict[str, Floats32]:
        """Square maps of one (1, height, width, 3) picture, each at the size at which it has detail."""
        stop_if_cancelled()
        image = self._backbone.normalise(torch.from_numpy(picture).to(self._device))
        grid = self._backbone.grid(image)
        predicted = int(self._logits_of_grid(grid).argmax())
        return {method: self._map(method, image, grid, predicted) for method in methods}

    def _map(self, method: str, image: Tensor, grid: Tensor, target: int) -> Floats32:
        if method == "cam":
            return _array(torch.einsum("c,chw->hw", self._head.weight[target], grid[0]))
        if method == "gradcam":
            # Starting from the last feature maps spares a second pass through the backbone.
            layer = nn.Identity()
            gradcam = LayerGradCam(lambda maps: self._logits_of_grid(layer(maps)), layer)
            return _array(gradcam.attribute(_leaf(grid), target, relu_attributions=True)[0, 0])
        if method == "ixg":
            return _smoothed(InputXGradient(self._logits).attribute(_leaf(image), target))
        integrated = IntegratedGradients(self._logits).attribute(
            _leaf(image), target=target, n_steps=self._ig_steps, internal_batch_size=_STEPS_AT_ONCE
        )
        return _smoothed(integrated)

    def _logits(self, images: Tensor) -> Tensor:
        return self._logits_of_grid(self._backbone.grid(images.contiguous(memory_format=torch.channels_last)))

    def _logits_of_grid(self, grid: Tensor) -> Tensor:
        logits: Tensor = self._head(grid.mean((2, 3)))
        return logits


def explanation_key(workspace: Workspace, training: Training, method: str) -> str:
    steps = workspace.settings.ig_steps if method == "ig" else 0
    return f"maps/{method}-{digest(training.key(workspace), steps)}"


def explain_chunk(workspace: Workspace, training: Training, methods: Sequence[str], chunk: int) -> None:
    """Store each method's maps for a chunk of images, unless they are there."""
    keys = {method: explanation_key(workspace, training, method) for method in methods}
    missing = [method for method, key in keys.items() if not workspace.chunk_file(key, chunk).exists()]
    explainer = _explainer(workspace, training)
    maps = [
        explainer.explain(Scene(workspace, i).render(Whole()), missing) for i in workspace.chunk_images(chunk)
    ]
    for method in missing:
        workspace.save_chunk(keys[method], chunk, [of_image[method] for of_image in maps])


@lru_cache(maxsize=1)
def _explainer(workspace: Workspace, training: Training) -> Explainer:
    classifier = trained_classifier(workspace, training)
    branch = classifier.branches[0]
    backbone = branch if isinstance(branch, Backbone) else load_backbone(workspace.settings.backbone)
    return Explainer(backbone, classifier.head, workspace.settings.ig_steps)


def _leaf(values: Tensor) -> Tensor:
    return values.detach().requires_grad_()


def _smoothed(attributions: Tensor) -> Floats32:
    strength = resized(_array(attributions[0].abs().sum(dim=0)), SMOOTHED_PX, SMOOTHED_PX)
    smooth: Floats32 = gaussian_filter(strength, SMOOTHING_SIGMA_PX)
    return smooth


def _array(values: Tensor) -> Floats32:
    return values.detach().cpu().numpy().astype(np.float32)
