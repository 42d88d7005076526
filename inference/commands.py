"""What an operator can ask of a running pipeline. A `status` event tells the outcome."""

from collections.abc import AsyncIterator
from typing import Protocol

from msgspec import Struct

from gazeshot.inference.events import Event


class ListStreams(Struct, frozen=True, tag=True):
    pass


class PickStream(Struct, frozen=True, tag=True):
    name: str


class StartRecording(Struct, frozen=True, tag=True):
    path: str


class StopRecording(Struct, frozen=True, tag=True):
    pass


class AddClass(Struct, frozen=True, tag=True):
    """Add a candidate class. Trials whose marker names no class teach the one added last."""

    label: str


class ResetClass(Struct, frozen=True, tag=True):
    label: str


class UndoTrial(Struct, frozen=True, tag=True):
    pass


class SaveTaught(Struct, frozen=True, tag=True):
    """Write the model, with the classes taught so far, to a file."""

    path: str
    overwrite: bool = False


class Pause(Struct, frozen=True, tag=True):
    paused: bool


class Step(Struct, frozen=True, tag=True):
    """Play a paused replay on by a quarter of a second."""


class SetSpeed(Struct, frozen=True, tag=True):
    speed: float | None  # None is as fast as possible


Command = (
    ListStreams
    | PickStream
    | StartRecording
    | StopRecording
    | AddClass
    | ResetClass
    | UndoTrial
    | SaveTaught
    | Pause
    | Step
    | SetSpeed
)


class Connection(Protocol):
    """A running pipeline, in this process or another."""

    def events(self) -> AsyncIterator[Event]:
        """Events from now on. The last is the `Summary`."""
        ...

    def send(self, command: Command) -> None: ...
