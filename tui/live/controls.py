"""The keys that steer a pipeline. Each sends a command; the outcome comes back as a status."""

import math
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace
from textual.binding import Binding, BindingType
from textual.containers import Container

from gazeshot.inference import commands
from gazeshot.inference.commands import Command, Connection
from gazeshot.inference.events import ReplayState, Streams
from gazeshot.stream.events import Status
from gazeshot.tui.dialogs import Ask, Choose, Dialog, typed_path
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.live.state import LiveState

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, None)


class PipelinePane(Container, can_focus=True):
    """A tab of live panels. Without a connection it only watches, and offers no keys."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "Pause"),
        Binding("full_stop", "step", "Step", key_display="."),
        Binding("plus,equals_sign", "speed(1)", "Speed", key_display="+-"),
        Binding("minus", "speed(-1)", "Slower", show=False),
        Binding("s", "streams", "Stream"),
        Binding("r", "record", "Rec"),
        Binding("a", "add", "Add"),
        Binding("x", "reset", "Reset"),
        Binding("u", "undo", "Undo"),
        Binding("w", "save", "Save"),
    ]

    def __init__(self, connection: Connection | None, *, id: str) -> None:
        super().__init__(id=id)
        self.state = LiveState()
        self._connection = connection
        self._panels: list[LivePanel] = []
        self._offered: set[str] = set()

    def on_mount(self) -> None:
        self._panels = list(self.query(LivePanel))

    def follow(self, state: LiveState) -> None:
        self.state = state
        # Whether there is a model is known only once a stream is joined, which mostly takes a moment.
        self.set_class(not state.has_model and (state.setup is not None or len(state.healths) > 8), "monitor")
        self.set_class(len(state.classes) > 3, "many-classes")
        for panel in self._panels:
            panel.follow(state)
        if (offered := self._actions()) != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def _actions(self) -> set[str]:
        """The keys that have something to act on."""
        if self._connection is None or self.state.health is None:
            return set()
        teaching = {"add", "reset", "undo", "save"} if self.state.has_model else set()
        playing = {"pause", "step", "speed"} if self._replay else set()
        return {"record", *teaching, *(playing if self.state.health.replay else {"streams"})}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        steers = action in ("pause", "step", "speed", "streams", "record", "add", "reset", "undo", "save")
        return not steers or action in self._actions()

    @property
    def _replay(self) -> ReplayState | None:
        health = self.state.health
        return health.replay if health and health.state != "finished" else None

    def _send(self, command: Command) -> None:
        if self._connection:
            self._connection.send(command)

    def _ask(self, dialog: Dialog, command: Callable[[str], Command]) -> None:
        self.app.push_screen(dialog, lambda answer: self._send(command(answer)) if answer else None)

    def _expect(self, **changes: object) -> None:
        """Assume that the replay obeys, so that a second key before the next report builds on the first."""
        if (health := self.state.health) and health.replay:
            self.state.healths[-1] = replace(health, replay=replace(health.replay, **changes))

    def action_pause(self) -> None:
        if self._replay:
            paused = not self._replay.paused
            self._send(commands.Pause(paused))
            self._expect(paused=paused)

    def action_step(self) -> None:
        if self._replay and not self._replay.paused:
            self.action_pause()
        self._send(commands.Step())

    def action_speed(self, direction: int) -> None:
        if self._replay is None:
            return
        now = self._replay.speed or math.inf
        further = [speed for speed in SPEEDS[::direction] if direction * ((speed or math.inf) - now) > 0]
        if further:
            self._send(commands.SetSpeed(further[0]))
            self._expect(speed=further[0])

    def action_streams(self) -> None:
        self.state.apply(Status("listing", "info", "Looking for gaze streams…"))
        self._send(commands.ListStreams())

    def offer(self, streams: Streams) -> None:
        choices = {choice.name: choice.description for choice in streams.streams}
        if not choices:
            message = "No gaze stream was found. Start its sender, and check the firewall."
            self.state.apply(Status("no_streams", "warning", message))
        elif not isinstance(self.app.screen, Dialog):
            self._ask(Choose("Pick a stream", "Gaze streams on the network:", choices), commands.PickStream)

    def action_record(self) -> None:
        if self.state.health and self.state.health.recording:
            self._send(commands.StopRecording())
        else:
            self._ask_path("Record gaze and markers", "gaze", ".xdf", commands.StartRecording)

    def action_save(self) -> None:
        self._ask_path("Save the model with its taught classes", "taught", ".onnx", commands.SaveTaught)

    def _ask_path(self, question: str, stem: str, suffix: str, command: Callable[[str], Command]) -> None:
        dialog = Ask(
            question, f"A new file, in {Path.cwd()}", f"{stem}-{datetime.now():%Y%m%d-%H%M%S}{suffix}"
        )
        self._ask(dialog, lambda name: command(typed_path(name)))

    def action_add(self) -> None:
        self._ask(Ask("Add a class", "Trials whose marker names no class will teach it."), commands.AddClass)

    def action_reset(self) -> None:
        choices = {taught.label: f"{taught.trials} trials" for taught in self.state.classes}
        if choices:
            self._ask(Choose("Reset a class", "It forgets its trials.", choices), commands.ResetClass)
        else:
            self.state.apply(Status("no_classes", "info", "There is no class to reset yet."))

    def action_undo(self) -> None:
        self._send(commands.UndoTrial())
