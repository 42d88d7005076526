"""A trial, finished or not, as a vector: the paper's GH, GFG and GFS, or the default's views."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.stream.embeddings.features import gaze_features
from gazeshot.stream.embeddings.views import VIEW_SIZES, gaze_views, unit_rows
from gazeshot.stream.errors import GazeshotError

EmbeddingKind = Literal["views", "gh", "gfg", "gfs"]


class EmbeddingSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How a trial becomes a vector. All but `kind` apply to the paper's three embeddings only.

    `features` is how many of the six gaze features GFG and GFS use, in order. `position_scale`
    multiplies x and y, which are shares of the image; the authors' are pixels.
    """

    kind: EmbeddingKind = "views"
    grid: tuple[int, int] = (3, 3)
    points: int = 23
    features: int = 5
    position_scale: float = 500.0

    def __post_init__(self) -> None:
        limits = {
            "grid rows": (self.grid[0], 1, 32),
            "grid columns": (self.grid[1], 1, 32),
            "points": (self.points, 1, 500),
            "features": (self.features, 2, 6),
            "position_scale": (self.position_scale, 1, 100_000),
        }
        for name, (value, low, high) in limits.items():
            if not low <= value <= high:
                raise GazeshotError(f"The embedding's {name} is {value}. Give {low} to {high}.")

    @property
    def view_sizes(self) -> tuple[int, ...]:
        if self.kind == "views":
            return tuple(VIEW_SIZES.values())
        cells = self.grid[0] * self.grid[1]
        return ({"gh": cells, "gfg": cells * self.features, "gfs": self.points * self.features}[self.kind],)

    @property
    def size(self) -> int:
        return sum(self.view_sizes)


def embed_trial(fixations: Floats, settings: EmbeddingSettings) -> Floats:
    """The vector of a trial's fixations so far; zeros before the first."""
    if not len(fixations):
        return np.zeros(settings.size)
    if settings.kind == "views":
        return gaze_views(fixations)
    features = gaze_features(fixations)[:, : settings.features]
    scaled = features * (settings.position_scale, settings.position_scale, 1, 1, 1, 1)[: settings.features]
    if settings.kind == "gfs":
        sequence = np.zeros((settings.points, settings.features))
        sequence[: len(scaled)] = scaled[: settings.points]
        return unit_rows(sequence.ravel())
    members = _cells(features[:, :2], settings.grid) == np.arange(math.prod(settings.grid))[:, None]
    counts: Floats = members.sum(axis=1, dtype=np.float64)
    if settings.kind == "gh":
        return counts
    means: Floats = members @ scaled / np.maximum(counts, 1.0)[:, None]
    return means.ravel()


def embed_trials(trials: Sequence[Floats], settings: EmbeddingSettings) -> Floats:
    """A row for each trial."""
    vectors = np.empty((len(trials), settings.size))
    for row, fixations in enumerate(trials):
        vectors[row] = embed_trial(fixations, settings)
    return vectors


def _cells(places: Floats, grid: tuple[int, int]) -> Ints:
    """Grid cells, row by row from the top left. A point off the image counts in the nearest cell."""
    rows, columns = grid
    column, row = np.clip(places * (columns, rows), 0, (columns - 1, rows - 1)).astype(np.int64).T
    cells: Ints = row * columns + column
    return cells
