"""Side information: whatever describes a class without showing its images."""

from dataclasses import dataclass, replace

import numpy as np

from gazeshot.inference.model.tally import Tally
from gazeshot.stream.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Source:
    """A description of each of a study's classes. Anything but gaze has one observer and one view."""

    tally: Tally
    view_sizes: tuple[int, ...]
    is_gaze: bool

    @classmethod
    def of_rows(cls, rows: Floats) -> "Source":
        return cls(Tally(rows[:, None], np.ones((len(rows), 1))), (rows.shape[1],), is_gaze=False)

    def reordered(self, classes: Ints) -> "Source":
        return replace(self, tally=self.tally.classes(classes))
