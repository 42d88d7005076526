"""A whole recording, whatever it was read from."""

from dataclasses import dataclass, field

from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.markers import Marker


@dataclass(frozen=True, eq=False)
class Recording:
    """Samples and markers on one clock, in the order recorded. `notes` say what was assumed or left out."""

    samples: Samples
    screen: Screen = field(default_factory=Screen)
    markers: tuple[Marker, ...] = ()
    format: str = "samples"
    notes: tuple[str, ...] = ()
    simulated: bool = False
