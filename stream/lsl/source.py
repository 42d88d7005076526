"""LSL for asyncio: `async with` owns the connection, and `async for` delivers what arrives."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack

from gazeshot.stream.clock import since
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status
from gazeshot.stream.lsl.messages import Batch, Joined, Message
from gazeshot.stream.lsl.tap import Tap
from gazeshot.stream.lsl.watchdog import SourceSettings, Watchdog
from gazeshot.stream.mailbox import Mailbox
from gazeshot.stream.samples import TIME, Samples
from gazeshot.stream.screen import Geometry, Screen
from gazeshot.stream.trials.markers import Marker
from gazeshot.stream.trials.tracker import MAX_WAITING_MARKERS

MAX_BACKLOG_SAMPLES = 2_000_000


class LslSource:
    """Gaze, its events and its markers, all timed from the first sample. It ends after `stop`."""

    def __init__(self, settings: SourceSettings, is_paused: Callable[[], bool] = lambda: False) -> None:
        self._mailbox: Mailbox[Message] = Mailbox(MAX_BACKLOG_SAMPLES)
        self.tap = Tap(self._post)
        self.watchdog = Watchdog(settings, self.tap, self._mailbox, is_paused)
        self._thread = threading.Thread(target=self._run, name="gaze", daemon=True)
        self._failure: Exception | None = None

    async def __aenter__(self) -> "LslSource":
        self._thread.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.stop()
        await asyncio.to_thread(self._thread.join)

    def stop(self) -> None:
        self.watchdog.stop()

    @property
    def backlog(self) -> int:
        acquisition = self.watchdog.acquisition
        return self._mailbox.weight + (acquisition.inlet.backlog if acquisition else 0)

    async def __aiter__(self) -> AsyncIterator[Message]:
        origin_s: float | None = None
        early: deque[Marker] = deque(maxlen=MAX_WAITING_MARKERS)  # until the first sample sets the origin
        while messages := await self._mailbox.take():
            for message in messages:
                if isinstance(message, Joined):
                    origin_s = None
                elif isinstance(message, Batch):
                    origin_s = message.origin_s
                elif isinstance(message, Marker):
                    early.append(message)
                while early and origin_s is not None:
                    marker = early.popleft()
                    yield Marker(since(marker.time_s, origin_s), marker.text)
                if not isinstance(message, Marker):
                    yield message
        if self._failure is not None:
            raise self._failure

    def _post(self, status: Status) -> None:
        self._mailbox.put(status, 0)

    def _run(self) -> None:
        try:
            self.watchdog.run()
        except Exception as error:  # raised again where the messages are read
            self._failure = error
        finally:
            self.tap.stop()
            self._mailbox.close()


class GazeSource:
    """Samples alone, on the local LSL clock. Entering waits until the stream is found."""

    def __init__(
        self, name: str | None = None, geometry: Geometry | None = None, channels: str | None = None
    ) -> None:
        self.screen = Screen()
        self.notes: tuple[str, ...] = ()
        self._settings = SourceSettings(
            name, geometry=geometry or Geometry(), channels=channels, with_markers=False
        )

    async def __aenter__(self) -> "GazeSource":
        async with AsyncExitStack() as stack:
            self._messages = aiter(await stack.enter_async_context(LslSource(self._settings)))
            async for message in self._messages:
                if isinstance(message, Joined):
                    self.screen, self.notes = message.screen, message.notes
                    self._stack = stack.pop_all()
                    return self
        raise GazeshotError("The search for a gaze stream was stopped.")

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def __aiter__(self) -> AsyncIterator[Samples]:
        async for message in self._messages:
            if isinstance(message, Batch) and message.samples:
                samples = Samples.join(message.chunks)
                samples.values[:, TIME] += message.origin_s
                yield samples
