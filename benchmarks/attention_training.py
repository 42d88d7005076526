"""KAR and GAT with a frozen ResNet-18, beside a plain eager float32 PyTorch loop of the same job.

Needs cub-gha's images and the torch extra. Both sides use one core, the same masks and crops, and the same
recipe. The plain loop also encodes each view only once. Loading the backbone is left out on both sides, as is
gazeshot's one-time export of it.
"""

import os
import tempfile
import time
from collections.abc import Callable
from statistics import fmean
from unittest.mock import patch

import numpy as np
import torch
from report import Row, show
from threadpoolctl import threadpool_limits
from torch.nn.functional import cross_entropy

from gazeshot.training.attention.experiments.gat import run_gat
from gazeshot.training.attention.experiments.kar import run_kar
from gazeshot.training.attention.networks.backbone import load_backbone
from gazeshot.training.attention.networks.frozen import prepare_encoder
from gazeshot.training.attention.runs.dataset import dataset_of
from gazeshot.training.attention.runs.jobs import Execution
from gazeshot.training.attention.runs.settings import preset
from gazeshot.training.attention.runs.views import Crops, Kept, Scene, View, Whole, images_with
from gazeshot.training.attention.runs.workspace import Workspace
from gazeshot.training.studies.catalog import load_study

SETTINGS = preset(max_classes=4, max_class_images=24, maps=("gaze",), percents=(5, 20, 50), seeds=(0,))
BATCH = 8


class PlainLoop:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.backbone = load_backbone(workspace.settings.backbone)

    def kar(self) -> float:
        views = [Whole(), *(Kept("gaze", percent) for percent in self.workspace.settings.percents)]
        return fmean(self.accuracy(self.features(view)) for view in views)

    def gat(self) -> float:
        whole, settings = self.features(Whole()), self.workspace.settings
        crops = [self.features(Crops(settings.windows, settings.crop_counts, seed)) for seed in (0, None)]
        return fmean(self.accuracy(whole, of_arm) for of_arm in (None, *crops))

    @torch.no_grad()
    def features(self, view: View) -> torch.Tensor:
        count, rows = images_with(view, self.workspace), []
        for batch in np.array_split(np.arange(count), -(-count // BATCH)):
            pixels = np.concatenate([Scene(self.workspace, index).render(view) for index in batch.tolist()])
            images = self.backbone.normalise(torch.from_numpy(pixels)).contiguous()
            rows.append(self.backbone.grid(images).mean((2, 3)))
        return torch.cat(rows).unflatten(0, (count, -1))

    def accuracy(self, whole: torch.Tensor, crops: torch.Tensor | None = None) -> float:
        dataset, recipe = self.workspace.dataset, self.workspace.settings.recipe
        labels, (training, validation) = torch.from_numpy(dataset.labels), dataset.split(0)
        centre = whole[training, 0].mean(0)
        scale = 8 / (whole[training, 0] - centre).norm(dim=1).mean()
        whole = (whole[:, 0] - centre) * scale
        torch.manual_seed(0)
        head = torch.nn.Linear(len(centre), len(dataset.classes))
        optimiser = torch.optim.SGD(head.parameters(), momentum=0.9, weight_decay=recipe.weight_decay)
        epochs = []
        for epoch in range(recipe.epochs):
            optimiser.param_groups[0]["lr"] = recipe.learning_rate / 10 ** (3 * epoch // recipe.epochs)
            for batch in torch.from_numpy(training)[torch.randperm(len(training))].split(recipe.batch):
                loss = cross_entropy(head(whole[batch]), labels[batch])
                if crops is not None and epoch:
                    logits = head((crops[batch].flatten(0, 1) - centre) * scale)
                    loss = loss + cross_entropy(logits, labels[batch].repeat_interleave(crops.shape[1]))
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            logits = head(whole).detach()
            right = (logits.argmax(1) == labels).float()
            score = (
                float(right[validation].mean()),
                -float(cross_entropy(logits[validation], labels[validation])),
            )
            epochs.append((score, 100 * float(right[dataset.test].mean())))
        return max(epochs, key=lambda epoch: epoch[0])[1]


def timed(work: Callable[[], float]) -> tuple[float, float]:
    started_s = time.process_time()
    accuracy = work()
    return time.process_time() - started_s, accuracy


def compared(job: str, ours: Callable[[], float], plain: Callable[[], float]) -> list[Row]:
    (our_s, our_accuracy), (plain_s, plain_accuracy) = timed(ours), timed(plain)
    peer = "eager float32 PyTorch"
    return [
        Row(f"{job}, frozen ResNet-18", "CPU s", our_s, peer, plain_s, "half the peer's"),
        Row(f"{job}, mean accuracy", "%", our_accuracy, peer, plain_accuracy, "the same"),
    ]


def measure() -> list[Row]:
    study, execution = load_study("cub-gha"), Execution(workers=1)

    def kar() -> float:
        summary = run_kar(study, SETTINGS, execution).summary
        return fmean([summary["whole_images"], *summary["curves"]["gaze"].values()])

    def gat() -> float:
        return fmean(
            run_gat(study, SETTINGS, execution, ablation=False, fusion=False, test_crops=False)
            .summary["accuracy"]
            .values()
        )

    torch.set_num_threads(1)
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.dict(os.environ, GAZESHOT_CACHE=scratch, GAZESHOT_RESULTS=scratch),
        threadpool_limits(1),
    ):
        workspace = Workspace.create(dataset_of(study, SETTINGS)[0], SETTINGS)
        prepare_encoder(workspace)
        plain = PlainLoop(workspace)
        rows = compared("KAR", kar, plain.kar)
        for made_by_kar in workspace.folder.glob("*/**/*.*"):  # GAT must not profit from these
            made_by_kar.unlink()
        return rows + compared("GAT", gat, plain.gat)


if __name__ == "__main__":
    show(measure())
