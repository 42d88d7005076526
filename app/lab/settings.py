"""What a session of the experiment is asked to do."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct, structs

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.screen import Geometry


class Procedure(Struct, frozen=True, kw_only=True):
    """What the observer goes through. The times are those of Karessli et al. (2017). 0 turns a part off."""

    exemplars_s: float = 6.0
    dot_s: float = 1.0
    image_s: float = 5.0
    dot_deg: float = 2.0  # how near the dot gaze must be before the image appears
    image_percent: float = 70.0  # of the screen's width and height, which an image is scaled to fit
    break_every: int = 30
    per_class: int | None = None
    seed: int = 0
    validation: bool = True
    questionnaire: bool = False

    def __post_init__(self) -> None:
        for name, value in structs.asdict(self).items():
            if isinstance(value, float) and not math.isfinite(value):
                raise GazeshotError(f"--{name.replace('_', '-')} is {value}. Give a number.")


@dataclass(frozen=True, kw_only=True)
class CollectSettings:
    folder: Path
    observer: str | None = None  # None takes the next free one of p01, p02, ...
    procedure: Procedure = field(default_factory=Procedure)
    display: int = 1
    mouse: bool = False
    stream: str | None = None
    channels: str | None = None
    geometry: Geometry = field(default_factory=Geometry)
    model: Path | None = None
    taught: Path | None = None  # where to save the model with the classes that this session taught it
    mqtt: str | None = None
    station: str | None = None
