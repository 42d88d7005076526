"""One observer's look at one image."""

from dataclasses import dataclass

from gazeshot.stream.arrays import Floats

FIXATION_COLUMNS = ("onset_s", "duration_s", "x", "y", "pupil_mm")
ONSET, DURATION, X, Y, PUPIL = range(len(FIXATION_COLUMNS))
UNNAMED_OBSERVER = "observer"


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    """A scanpath, as one row of `FIXATION_COLUMNS` a fixation.

    Onsets count from the trial's start. x and y are shares of the image's width and height from its
    top left, and may fall outside 0 to 1. An unknown pupil is NaN. `label` is the image's class, and
    `shown_px` the image's size on the screen, where they are known.
    """

    observer: str
    image: str
    label: str | None
    fixations: Floats
    shown_px: tuple[float, float] | None = None
