"""The live pipeline: LSL in, events out."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from gazeshot.inference.commands import Command, SaveTaught
from gazeshot.inference.events import Event, Health, Prediction, ReplayState, Setup, Summary
from gazeshot.inference.monitor import Monitor, trace_of
from gazeshot.inference.parts import detector_for, source_settings, teacher_for
from gazeshot.inference.session import Session
from gazeshot.inference.settings import PipelineSettings
from gazeshot.inference.steering import Steering
from gazeshot.stream.events import Status
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.lsl.messages import Batch, Joined
from gazeshot.stream.lsl.player import Player
from gazeshot.stream.lsl.source import LslSource
from gazeshot.stream.mailbox import Mailbox
from gazeshot.stream.samples import Samples
from gazeshot.stream.trials.markers import Marker

if TYPE_CHECKING:
    from gazeshot.inference.mqtt.publisher import MqttPublisher

MAX_WAITING_EVENTS = 100_000
_HEALTH_S = 0.25
_REPLAY_AHEAD_SAMPLES = 50_000
_TIMELY_SAMPLES = 500  # a larger batch is a backlog, for which throughput matters more


class Pipeline:
    """`async with` runs it, and `events` delivers what it finds to one consumer, which it never waits for."""

    def __init__(self, settings: PipelineSettings) -> None:
        """Load the model and the images, before any stream is opened."""
        self.settings = settings
        self._teacher = teacher_for(settings)
        self._detector = detector_for(settings, self._teacher)
        self._session = Session(self._teacher)
        self._monitor = Monitor()
        self._player = Player(settings.replay, speed=settings.speed) if settings.replay else None
        self._publisher: MqttPublisher | None = None
        self._stream: str | None = None
        self._traces = False
        self._hinted = self._teacher is None

    async def __aenter__(self) -> "Pipeline":
        self._outbox: Mailbox[Event] = Mailbox(MAX_WAITING_EVENTS)
        self._commands: Mailbox[Command] = Mailbox(1000)
        wanted = source_settings(self.settings, self._detector, self._player)
        self._source = LslSource(wanted, lambda: self._player is not None and self._player.held)
        self._steering = Steering(self._source, self._session, self._player)
        async with AsyncExitStack() as stack:
            # BLAS threads spin between calls, which costs far more than these small products gain.
            stack.enter_context(threadpool_limits(1))
            if self.settings.mqtt:
                from gazeshot.inference.mqtt.publisher import MqttPublisher

                publisher = MqttPublisher(
                    self.settings.mqtt, self.settings.station, lambda s: self._emit([s])
                )
                self._publisher = await stack.enter_async_context(publisher)
            if self.settings.record:
                self._source.tap.start(self.settings.record, overwrite=self.settings.overwrite)
            if self._player:
                stack.enter_context(self._player.playing(self._is_behind))
            await stack.enter_async_context(self._source)
            self._task = asyncio.create_task(self._run(stack.pop_all()))
        return self

    async def __aexit__(self, *_: object) -> None:
        self.stop()
        await asyncio.wait([self._task])
        self._task.exception()  # `events` has raised it, if anyone listened

    def stop(self) -> None:
        """Finish what has arrived, then end the events with the summary. Any thread may call this."""
        self._source.stop()

    def send(self, command: Command) -> None:
        self._commands.put(command)

    async def batches(self, *, traces: bool = False) -> AsyncIterator[list[Event]]:
        """The events, as many at a time as are waiting."""
        self._traces = traces
        while events := await self._outbox.take():
            yield events
        await self._task

    async def events(self, *, traces: bool = False) -> AsyncIterator[Event]:
        async for events in self.batches(traces=traces):
            for event in events:
                yield event

    async def _run(self, resources: AsyncExitStack) -> None:
        try:
            async with resources:
                for chore in (self._report(), self._obey()):
                    resources.callback(asyncio.create_task(chore).cancel)
                await self._process()
                self._monitor.finish()
                self._emit([*self._session.finish(), *self._state()])
                if self.settings.save:
                    save = SaveTaught(str(self.settings.save), self.settings.overwrite)
                    self._emit(await self._steering.obey(save))
                if self._publisher:
                    self._publisher.publish(self._summary())
            self._outbox.put(self._summary(), 0)
        finally:
            self._outbox.close()

    async def _process(self) -> None:
        breathe_s = time.monotonic()
        async for message in self._source:
            match message:
                case Batch():
                    await self._take(message)
                case Marker():
                    self._emit(self._session.mark(message))
                case Joined():
                    self._join(message)
                case Status():
                    self._note(message)
            if time.monotonic() - breathe_s > _HEALTH_S:
                await asyncio.sleep(0)  # a long backlog must not starve the consumer
                breathe_s = time.monotonic()

    async def _take(self, batch: Batch) -> None:
        for event in self._session.push(batch.events, batch.samples, batch.latest_s):
            self._emit([event])
            if isinstance(event, Prediction) and event.mode == "gaze":
                self._time_prediction(event, batch)
                if batch.samples <= _TIMELY_SAMPLES:
                    await asyncio.sleep(0)  # it goes out before the images are scored again
        if batch.events:
            await asyncio.sleep(0)  # and all events go out before the bookkeeping
        if batch.samples:
            samples = Samples.join(batch.chunks)
            self._monitor.push(samples)
            if self._traces:
                self._outbox.put(trace_of(samples))

    def _time_prediction(self, event: Prediction, batch: Batch) -> None:
        # A replay's stamps leave the clock when it is paused or sped up.
        on_clock = self._player.speed == 1 if self._player else self._monitor.counts_loss
        if on_clock and self._source.watchdog.latency_ms is not None:
            self._monitor.prediction_ms.append(1000 * (clock_s() - batch.origin_s - event.time_s))

    def _join(self, joined: Joined) -> None:
        if self._stream is None and self.settings.duration_s is not None:
            asyncio.get_running_loop().call_later(self.settings.duration_s, self.stop)
        self._stream = joined.name
        self._session.tracker.screen = joined.screen
        self._session.simulated |= joined.simulated
        self._monitor.restart(joined.screen, counts_loss=not joined.is_replay)
        setup = Setup(
            stream=joined.name,
            layout=joined.layout,
            screen=joined.screen,
            detector=str(self._detector.__struct_config__.tag),
            model=self.settings.model.name if self.settings.model else None,
            simulated=joined.simulated,
            notes=[*self.settings.notes, *joined.notes, *(self._teacher.notes if self._teacher else ())],
            controls=self.settings.controls,
        )
        self._emit([setup])

    def _note(self, status: Status) -> None:
        self._emit([status])
        self._hinted |= status.code == "markers_joined"
        if status.code == "finished":
            self._emit(self._session.finish())
            if not self.settings.attended and (self._player or self.settings.duration_s is None):
                self.stop()

    async def _report(self) -> None:
        while True:
            self._emit(self._state())
            if not self._hinted and self._session.samples:
                self._hinted = True
                message = (
                    "Nothing is predicted until trial markers come. Start the experiment, or pass --markers."
                )
                self._emit([Status("no_markers", "warning", message)])
            await asyncio.sleep(_HEALTH_S)

    async def _obey(self) -> None:
        while True:
            for command in await self._commands.take():
                self._emit(await self._steering.obey(command))

    def _state(self) -> list[Event]:
        watchdog, player, path = self._source.watchdog, self._player, self._source.tap.path
        health = Health(
            state=watchdog.state,
            stream=self._stream,
            time_s=self._session.time_s,
            samples=self._session.samples,
            samples_lost=self._samples_lost(),
            backlog=self._source.backlog,
            latency_ms=watchdog.latency_ms,
            quality=self._monitor.quality(),
            recording=str(path) if path else None,
            publishing=self._publisher.destination if self._publisher else None,
            events_dropped=self._events_dropped(),
            replay=ReplayState(player.paused, player.speed, player.progress) if player else None,
            prediction_p99_ms=self._monitor.prediction_p99_ms(),
        )
        if self._teacher is None or not self._teacher.changed:
            return [health]
        self._teacher.changed = False
        return [health, self._teacher.classes()]

    def _summary(self) -> Summary:
        return self._session.summary(self._samples_lost(), self._events_dropped())

    def _samples_lost(self) -> int:
        return self._source.watchdog.lost + self._monitor.lost(self._source.watchdog.missing_s)

    def _events_dropped(self) -> int:
        return self._outbox.dropped + (self._publisher.dropped if self._publisher else 0)

    def _is_behind(self) -> bool:
        """Only a replay at full speed waits for its reader; a paced one runs on as a tracker would."""
        if self._player is None or self._player.speed is not None:
            return False
        ahead = self._player.sent - self._session.samples - self._source.watchdog.lost
        return ahead > _REPLAY_AHEAD_SAMPLES or self._outbox.weight > MAX_WAITING_EVENTS // 4

    def _emit(self, events: Sequence[Event]) -> None:
        for event in events:
            self._outbox.put(event)
            if self._publisher:
                self._publisher.publish(event)
