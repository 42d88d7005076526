"""What every table is made from, and what it gives."""

from dataclasses import dataclass, field
from pathlib import Path

from gazeshot.stream.screen import Geometry
from gazeshot.training.results.result import Chart, Table
from gazeshot.training.zeroshot.bubbles import Clicks
from gazeshot.training.zeroshot.evaluation.protocol import Protocol
from gazeshot.training.zeroshot.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Job:
    """`folder` is where a user's study was read from, with `geometry`."""

    protocol: Protocol
    recipe: Recipe
    clicks: Clicks | None = None
    encoder: str | None = None
    folder: Path | None = None
    geometry: Geometry = field(default_factory=Geometry)

    @property
    def is_cub_vw(self) -> bool:
        return self.protocol.dataset.study.name == "cub-vw"


Section = tuple[Table, list[Chart]]
