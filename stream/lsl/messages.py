"""What the LSL threads hand to the event loop."""

from dataclasses import dataclass

from gazeshot.stream.events import GazeEvent, Status
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.markers import Marker


@dataclass(frozen=True, slots=True)
class Joined:
    name: str
    layout: str
    screen: Screen
    notes: tuple[str, ...]
    simulated: bool
    is_replay: bool


@dataclass(frozen=True, slots=True)
class Batch:
    """Chunks and the events found in them. Adding `origin_s` to their times gives the local LSL clock."""

    chunks: list[Samples]
    events: list[GazeEvent | Status]
    samples: int
    latest_s: float
    origin_s: float


Message = Joined | Batch | Marker | Status
