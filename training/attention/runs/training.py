"""One training of a grid: what it is shown, and what comes of it."""

from pathlib import Path

import msgspec
from msgspec import Struct

from gazeshot.stream.storage import replacing
from gazeshot.training.attention.runs.settings import digest
from gazeshot.training.attention.runs.views import Crops, View, Whole
from gazeshot.training.attention.runs.workspace import Workspace


class Outcome(Struct, frozen=True):
    """Of the epoch that did best on the validation images. Accuracies are percentages."""

    epoch: int
    validation_accuracy: float
    test_accuracy: float
    test_correct: list[bool]


class Assessed(Struct, frozen=True):
    """Something that ends in an `Outcome`, stored under a name that follows from its fields."""

    def key(self, workspace: Workspace) -> str:
        return digest(self, workspace.settings.recipe)

    def file(self, workspace: Workspace, suffix: str) -> Path:
        return workspace.folder / "trainings" / f"{self.key(workspace)}.{suffix}"

    def outcome(self, workspace: Workspace) -> Outcome | None:
        """None until it has finished."""
        file = self.file(workspace, "json")
        return msgspec.json.decode(file.read_bytes(), type=Outcome) if file.exists() else None

    def finish(self, workspace: Workspace, outcome: Outcome) -> None:
        with replacing(self.file(workspace, "json")) as scratch:
            scratch.write_bytes(msgspec.json.encode(outcome))


class Training(Assessed, frozen=True):
    """`views` feed one branch each. Of the `crops`, those in `crop_rows` join the loss."""

    seed: int
    views: tuple[View, ...] = (Whole(),)
    crops: Crops | None = None
    crop_rows: tuple[int, ...] = ()

    @property
    def all_views(self) -> tuple[View, ...]:
        return (*self.views, self.crops) if self.crops else self.views


class CroppedTest(Assessed, frozen=True):
    """A second test of a finished training, which adds the mean logits of each image's own gaze crops."""

    training: Training
    crops: Crops
    crop_rows: tuple[int, ...]
