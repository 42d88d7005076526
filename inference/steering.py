"""Carries out an operator's commands on the parts of a pipeline."""

import asyncio
from pathlib import Path

from gazeshot.inference import commands
from gazeshot.inference.events import Event, StreamChoice, Streams
from gazeshot.inference.session import Session
from gazeshot.inference.teaching.teacher import Teacher
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status
from gazeshot.stream.lsl.player import Player
from gazeshot.stream.lsl.source import LslSource
from gazeshot.stream.storage import check_output


class Steering:
    def __init__(self, source: LslSource, session: Session, player: Player | None) -> None:
        self._source = source
        self._session = session
        self._own_player = player

    async def obey(self, command: commands.Command) -> list[Event]:
        try:
            return await self._carry_out(command)
        except (GazeshotError, OSError) as error:
            return [Status("command_failed", "warning", str(error))]

    async def _carry_out(self, command: commands.Command) -> list[Event]:
        now_s = self._session.time_s
        match command:
            case commands.ListStreams():
                offers = await asyncio.to_thread(self._source.watchdog.directory.offers)
                choices = [
                    StreamChoice(o.unique_name, f"{o.title}: {o.understood}") for o in offers if o.layout
                ]
                return [Streams(choices)]
            case commands.PickStream(name):
                self._source.watchdog.pick(name)
            case commands.StartRecording(path):
                await asyncio.to_thread(self._source.tap.start, Path(path).expanduser())
            case commands.StopRecording():
                await asyncio.to_thread(self._source.tap.stop)
            case commands.AddClass(label):
                self._teacher.add_class(label)
                return [Status("class_added", "info", f"Trials that name no class now teach {label!r}.")]
            case commands.ResetClass(label):
                teaching = self._teacher.reset_class(label, now_s)
                return [teaching, Status("class_reset", "info", f"{label!r} is untaught again.")]
            case commands.UndoTrial():
                teaching = self._teacher.undo(now_s)
                return [
                    teaching,
                    Status("trial_undone", "info", f"The last trial of {teaching.label!r} is undone."),
                ]
            case commands.SaveTaught(path, overwrite):
                return [self._save(Path(path).expanduser(), overwrite)]
            case commands.Pause(paused):
                self._player.paused = paused
            case commands.Step():
                self._player.step()
            case commands.SetSpeed(speed):
                self._player.set_speed(speed)
        return []

    def _save(self, path: Path, overwrite: bool) -> Status:
        if not self._teacher.book.labels:
            raise GazeshotError("No class has been taught yet, so there is nothing to save.")
        check_output(path, overwrite=overwrite)
        self._teacher.book.save(path)
        return Status("taught_saved", "info", f"The taught classes are saved in {path}.")

    @property
    def _teacher(self) -> Teacher:
        if self._session.teacher is None:
            raise GazeshotError("There is no model to teach. Start again with --model.")
        return self._session.teacher

    @property
    def _player(self) -> Player:
        if self._own_player is None:
            raise GazeshotError("Only the demo and `live --replay` can be paused, stepped or sped up.")
        return self._own_player
