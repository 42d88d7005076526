"""What every study holds, wherever it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gazeshot.stream.arrays import Floats, Floats32
from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.trial import Trial


@dataclass(frozen=True, slots=True)
class StudyImage:
    """An image of a class. `name` is what trials and markers call it; `path` is None without its file."""

    name: str
    label: str
    path: Path | None = None


@dataclass(frozen=True, slots=True)
class Split:
    """Disjoint classes, as indices into `Study.classes`."""

    train: tuple[int, ...]
    validation: tuple[int, ...]
    test: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class ImageFeatures:
    """One row for each of a study's images, and the name of the encoder that made them."""

    encoder: str
    values: Floats32


@dataclass(frozen=True, eq=False)
class Study:
    """Classes, images and trials. A trial's image need not be in `images`: the class links them."""

    name: str
    classes: tuple[str, ...]
    images: tuple[StudyImage, ...]
    trials: tuple[Trial, ...]
    screen: Screen = field(default_factory=Screen)
    features: ImageFeatures | None = None  # only where the study brings its own
    splits: tuple[Split, ...] = ()  # published ones
    families: Mapping[str, str] = field(default_factory=dict)  # class to its coarser group
    attributes: Floats | None = None  # a row a class
    articles: Mapping[str, Path] = field(default_factory=dict)  # class to a text about it
    simulated: bool = False
    notes: tuple[str, ...] = ()  # shown with every result: credit, and departures from the papers

    @property
    def observers(self) -> tuple[str, ...]:
        return tuple(sorted({trial.observer for trial in self.trials}))
