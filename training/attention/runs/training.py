"""One training of a grid: what it is shown, and what comes of it."""

from pathlib import Path

import msgspec
from msgspec import Struct

from gazeshot.training.attention.runs.settings import digest
from gazeshot.training.attention.runs.views import Crops, View, Whole
from gazeshot.training.attention.runs.workspace import Workspace


class Outcome(Struct, frozen=True):
    """Of the epoch that did best on the validation images. Accuracies are percentages."""

    epoch: int
    validation_accuracy: float
    test_accuracy: float
    test_correct: list[bool]


class Training(Struct, frozen=True):
    """`views` feed one branch each. Of the `crops`, those in `crop_rows` join the loss."""

    seed: int
    views: tuple[View, ...] = (Whole(),)
    crops: Crops | None = None
    crop_rows: tuple[int, ...] = ()

    @property
    def all_views(self) -> tuple[View, ...]:
        return (*self.views, self.crops) if self.crops else self.views

    def key(self, workspace: Workspace) -> str:
        return digest(self, workspace.settings.recipe)

    def file(self, workspace: Workspace, suffix: str) -> Path:
        return workspace.folder / "trainings" / f"{self.key(workspace)}.{suffix}"

    def outcome(self, workspace: Workspace) -> Outcome | None:
        """None until the training has finished."""
        file = self.file(workspace, "json")
        return msgspec.json.decode(file.read_bytes(), type=Outcome) if file.exists() else None
