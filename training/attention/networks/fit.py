"""The one training loop, for every preset and every arm of GAT and KAR."""

import math
import time
from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gazeshot.stream.arrays import Ints
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import replacing
from gazeshot.training.attention.networks.backbone import best_device, load_backbone, placed
from gazeshot.training.attention.networks.classifier import Classifier, Head
from gazeshot.training.attention.networks.inputs import Inputs, inputs_for
from gazeshot.training.attention.runs.jobs import stop_if_cancelled
from gazeshot.training.attention.runs.training import CroppedTest, Outcome, Training
from gazeshot.training.attention.runs.views import Whole
from gazeshot.training.attention.runs.workspace import Workspace

CHECKPOINT_EVERY_S = 30.0
MOMENTUM = 0.9


def run_training(workspace: Workspace, training: Training) -> None:
    """Train, or go on from the last checkpoint, and store the outcome. The test images are seen once."""
    with inputs_for(workspace, training) as inputs:
        trainer = Trainer(workspace, training, inputs, *workspace.dataset.split(training.seed))
        best = trainer.fit()
        correct, _ = trainer.assess(workspace.dataset.test)
    if training.views == (Whole(),):  # the only classifiers that are explained or exported
        with replacing(training.file(workspace, "weights")) as scratch:
            torch.save(best["weights"], scratch)
    outcome = Outcome(best["epoch"] + 1, 100 * best["score"][0], 100 * fmean(correct), correct)
    training.finish(workspace, outcome)
    for suffix in ("checkpoint", "progress"):
        training.file(workspace, suffix).unlink(missing_ok=True)


@torch.no_grad()
def run_cropped_test(workspace: Workspace, test: CroppedTest) -> None:
    classifier, device = trained_classifier(workspace, test.training), _device_for(workspace)
    placed(classifier, device)
    dataset, trained = workspace.dataset, test.training.outcome(workspace)
    labels, shown = dataset.labels, Training(test.training.seed, crops=test.crops)
    assert trained is not None

    def is_right(image: int) -> bool:
        stop_if_cancelled()
        whole, crops = (view[0].to(device) for view in inputs.batch(shown.all_views, np.array([image]), None))
        logits = classifier(whole)[0] + classifier(crops[list(test.crop_rows)]).mean(dim=0)
        return bool(int(logits.argmax()) == labels[image])

    with inputs_for(workspace, shown, test_crops=True) as inputs:
        validation, correct = (
            list(map(is_right, part)) for part in (dataset.split(shown.seed)[1], dataset.test)
        )
    test.finish(workspace, Outcome(trained.epoch, 100 * fmean(validation), 100 * fmean(correct), correct))


def trained_classifier(workspace: Workspace, training: Training) -> Classifier:
    """A finished training's classifier, which reads features if the backbone was frozen."""
    weights = torch.load(training.file(workspace, "weights"), map_location="cpu", weights_only=True)
    classes, features = weights["head.weight"].shape
    branch = nn.Identity() if workspace.settings.frozen else load_backbone(workspace.settings.backbone)
    classifier = Classifier([branch], Head(features, classes))
    classifier.load_state_dict(weights)
    return classifier.eval()


def _device_for(workspace: Workspace) -> torch.device:
    return torch.device("cpu") if workspace.settings.frozen else best_device()


class Trainer:
    def __init__(
        self, workspace: Workspace, training: Training, inputs: Inputs, images: Ints, validation: Ints
    ) -> None:
        self._workspace, self._training, self._inputs = workspace, training, inputs
        self._images, self._validation = images, validation
        self._recipe = workspace.settings.recipe
        self._device = _device_for(workspace)
        self._mixed = self._device.type == "cuda"
        self._labels = torch.from_numpy(workspace.dataset.labels)
        self._model = inputs.classifier(images)
        placed(self._model, self._device)
        self._optimiser = torch.optim.SGD(
            self._model.parameters(), momentum=MOMENTUM, weight_decay=self._recipe.weight_decay, fused=True
        )
        self._scaler = torch.amp.GradScaler(self._device.type, enabled=self._mixed)

    def fit(self) -> dict[str, Any]:
        """Leave the model at its best epoch: the highest validation accuracy, then the lowest loss."""
        parts: dict[str, Any] = {"model": self._model, "optimiser": self._optimiser, "scaler": self._scaler}
        checkpoint = self._training.file(self._workspace, "checkpoint")
        state: dict[str, Any] = {"epochs": 0, "best": {"score": (-1.0, 0.0)}}
        if checkpoint.exists():
            state = torch.load(checkpoint, map_location=self._device, weights_only=True)
            for name, part in parts.items():
                part.load_state_dict(state.pop(name))
        best, saved_s = state["best"], time.monotonic()
        for epoch in range(state["epochs"], self._recipe.epochs):
            self._train_epoch(epoch)
            correct, loss = self.assess(self._validation)
            if not math.isfinite(loss):
                raise GazeshotError("The training diverged. Try another backbone, or a lower learning rate.")
            if (score := (fmean(correct), -loss)) > best["score"]:
                weights = {name: values.clone() for name, values in self._model.state_dict().items()}
                best = {"score": score, "epoch": epoch, "weights": weights}
            if time.monotonic() - saved_s >= CHECKPOINT_EVERY_S:
                states = {name: part.state_dict() for name, part in parts.items()}
                with replacing(checkpoint) as scratch:
                    torch.save({"epochs": epoch + 1, "best": best, **states}, scratch)
                with replacing(self._training.file(self._workspace, "progress")) as scratch:
                    scratch.write_text(str((epoch + 1) / self._recipe.epochs), encoding="ascii")
                saved_s = time.monotonic()
        self._model.load_state_dict(best["weights"])
        return dict(best)

    @torch.no_grad()
    def assess(self, images: Ints) -> tuple[list[bool], float]:
        """Which images are classified rightly, without their crops, and the mean loss."""
        self._model.eval()
        correct, loss = [], 0.0
        for batch in self._batches(images):
            labels = self._labels[batch].to(self._device)
            logits = self._logits(self._inputs.batch(self._training.views, batch, None))
            correct += (logits.argmax(dim=1) == labels).tolist()
            loss += cross_entropy(logits, labels, reduction="sum").item()
        return correct, loss / len(images)

    def _train_epoch(self, epoch: int) -> None:
        # Seeded by the epoch, so that a resumed training goes on exactly as an unbroken one.
        rng = np.random.default_rng([self._training.seed, epoch])
        torch.manual_seed(rng.integers(2**32))
        self._optimiser.param_groups[0]["lr"] = self._recipe.learning_rate / 10 ** (
            3 * epoch // self._recipe.epochs
        )
        self._model.train()
        with_crops = self._training.crops is not None and epoch > 0
        views = self._training.all_views if with_crops else self._training.views
        for batch in self._batches(rng.permutation(self._images)):
            labels = self._labels[batch].to(self._device)
            shown = self._inputs.batch(views, batch, rng)
            loss = cross_entropy(self._logits(shown[: len(self._training.views)]), labels)
            if with_crops:
                crops = shown[-1][:, list(self._training.crop_rows)]
                loss = loss + cross_entropy(self._logits([crops]), labels.repeat_interleave(crops.shape[1]))
            self._optimiser.zero_grad()
            self._scaler.scale(loss).backward()
            self._scaler.step(self._optimiser)
            self._scaler.update()

    def _logits(self, shown: list[Tensor]) -> Tensor:
        with torch.autocast(self._device.type, enabled=self._mixed):
            logits: Tensor = self._model(*(view.flatten(0, 1).to(self._device) for view in shown))
        return logits.float()

    def _batches(self, images: Ints) -> Iterator[Ints]:
        # Of even size: a last batch of one image would upset batch normalisation.
        for batch in np.array_split(images, -(-len(images) // self._recipe.batch)):
            stop_if_cancelled()
            yield batch
