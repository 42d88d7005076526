"""The contract that every fixation detector keeps."""

from typing import Protocol

from gazeshot.stream.events import GazeEvent
from gazeshot.stream.samples import Samples


class Detector(Protocol):
    """Events come in the order detected, on the samples' clock, and never depend on the chunking."""

    def push(self, samples: Samples) -> list[GazeEvent]: ...

    def flush(self) -> list[GazeEvent]:
        """End the open fixation and start afresh: the next sample may come at any time."""
        ...
