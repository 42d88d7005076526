"""Gaze samples: the one form that every source is turned into."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gazeshot.stream.arrays import Floats

COLUMNS = (
    "time_s",
    "left_x_px",
    "left_y_px",
    "left_pupil_mm",
    "right_x_px",
    "right_y_px",
    "right_pupil_mm",
    "distance_mm",
)
TIME, LEFT_X, LEFT_Y, LEFT_PUPIL, RIGHT_X, RIGHT_Y, RIGHT_PUPIL, DISTANCE = range(len(COLUMNS))


@dataclass(frozen=True, slots=True, eq=False)
class Samples:
    """A chunk or a whole recording: one C-contiguous float64 row of `COLUMNS` a sample.

    Whatever is lost or unknown is NaN. A source with a single gaze point puts it in both eyes.
    It is one array so that a one-sample chunk stays cheap and compiled loops take it as it is.
    """

    values: Floats

    @classmethod
    def from_points(
        cls, time_s: ArrayLike, x_px: ArrayLike, y_px: ArrayLike, pupil_mm: ArrayLike = np.nan
    ) -> "Samples":
        """Samples from a single gaze point a row."""
        values = np.full((np.size(time_s), len(COLUMNS)), np.nan)
        values[:, TIME] = time_s
        values[:, LEFT_X] = values[:, RIGHT_X] = x_px
        values[:, LEFT_Y] = values[:, RIGHT_Y] = y_px
        values[:, LEFT_PUPIL] = values[:, RIGHT_PUPIL] = pupil_mm
        return cls(values)

    @classmethod
    def join(cls, chunks: Sequence["Samples"]) -> "Samples":
        return cls(np.concatenate([np.empty((0, len(COLUMNS))), *(chunk.values for chunk in chunks)]))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice) -> "Samples":
        return Samples(np.ascontiguousarray(self.values[rows]))

    @property
    def time_s(self) -> Floats:
        return self.values[:, TIME]

    @property
    def x_px(self) -> Floats:
        return self._both_eyes(LEFT_X, RIGHT_X)

    @property
    def y_px(self) -> Floats:
        return self._both_eyes(LEFT_Y, RIGHT_Y)

    @property
    def pupil_mm(self) -> Floats:
        return self._both_eyes(LEFT_PUPIL, RIGHT_PUPIL)

    def _both_eyes(self, left_column: int, right_column: int) -> Floats:
        """The mean of the eyes, or the one that was seen."""
        left, right = self.values[:, left_column], self.values[:, right_column]
        mean: Floats = (np.fmin(left, right) + np.fmax(left, right)) / 2
        return mean
