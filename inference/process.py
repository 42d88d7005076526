"""A pipeline in a process of its own, where a busy or frozen display cannot delay it."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection as Pipe
from typing import TYPE_CHECKING

from gazeshot.inference.commands import Command
from gazeshot.inference.events import Event, Summary
from gazeshot.inference.settings import PipelineSettings
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status

if TYPE_CHECKING:
    from gazeshot.inference.pipeline import Pipeline

Plan = PipelineSettings | Callable[[], PipelineSettings]
DISPLAY_CORES, _PIPELINE_CORES = slice(-1, None), slice(None, -1)


class PipelineProcess:
    """Starts loading at once; `with` waits until it runs, and stops it cleanly afterwards.

    A plan that is a function runs in the new process, while this one loads its display.
    """

    def __init__(self, plan: Plan) -> None:
        self.summary: Summary | None = None
        self.failure: str | None = None
        self._ended = False
        self._receiving = threading.Lock()
        context = multiprocessing.get_context("spawn")
        self._events, their_events = context.Pipe(duplex=False)
        their_commands, self._commands = context.Pipe(duplex=False)
        self._process = context.Process(target=_serve, args=(plan, their_events, their_commands), daemon=True)
        self._process.start()
        their_events.close()
        their_commands.close()

    def __enter__(self) -> "PipelineProcess":
        self._receive(None)
        if self.failure is not None:
            self._process.join()
            raise GazeshotError(self.failure)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def send(self, command: Command) -> None:
        with suppress(OSError):  # it has ended, which the events tell
            self._commands.send(command)

    def poll(self) -> list[Event]:
        """The events that are waiting."""
        events = []
        while arrived := self._receive(0.0):
            events += arrived
        return events

    async def events(self) -> AsyncIterator[Event]:
        while not self._ended:
            for event in await asyncio.to_thread(self._receive, 0.1):
                yield event

    def stop(self) -> list[Event]:
        """Wait until the recording is closed, and return the events not yet taken."""
        self._commands.close()
        events = []
        while not self._ended:
            events += self._receive(None)
        self._process.join()
        return events

    def _receive(self, timeout_s: float | None) -> list[Event]:
        with self._receiving:
            try:
                if self._ended or not self._events.poll(timeout_s):
                    return []
                received: list[Event] | str = self._events.recv()
            except (EOFError, OSError):
                received = "The pipeline stopped unexpectedly. Run it with --headless to see why."
            if isinstance(received, str):
                self.failure, self._ended = received, True
                return [Status("pipeline_failed", "error", received)]
            if received and isinstance(received[-1], Summary):
                self.summary, self._ended = received[-1], True
            return received


@contextmanager
def on_cores(part: slice) -> Iterator[None]:
    """Keeps display and pipeline apart: Linux lets a woken thread wait milliseconds behind a frame."""
    with ExitStack() as stack:
        if sys.platform == "linux":
            cores = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(0, cores[part] or cores)
            stack.callback(os.sched_setaffinity, 0, cores)
        yield


def _serve(plan: Plan, events: Pipe, commands: Pipe) -> None:
    # The terminal's Ctrl-C, Ctrl-Z and hang-up are the display's; a closed pipe is the signal to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setsid()
    from gazeshot.inference.pipeline import Pipeline

    try:
        pipeline = Pipeline(plan() if callable(plan) else plan)
        with on_cores(_PIPELINE_CORES):
            asyncio.run(_forward(pipeline, events, commands))
    except (GazeshotError, OSError) as error:
        with suppress(OSError):
            events.send(str(error))


async def _forward(pipeline: "Pipeline", events: Pipe, commands: Pipe) -> None:
    # liblsl logs straight to standard error, which would spoil the display.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    async with pipeline:
        events.send([])
        threading.Thread(target=_relay, args=(commands, pipeline), daemon=True).start()
        async for batch in pipeline.batches(traces=True):
            await asyncio.to_thread(events.send, batch)


def _relay(commands: Pipe, pipeline: "Pipeline") -> None:
    with suppress(EOFError, OSError):
        while True:
            pipeline.send(commands.recv())
    pipeline.stop()
