"""The last seconds of a gaze stream, for a window that runs no event loop."""

import asyncio
import math
import socket
import threading
from collections import deque
from concurrent.futures import Future

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.layouts.layout import recognise
from gazeshot.stream.lsl.discovery import is_called, list_streams, no_gaze_message, only_gaze
from gazeshot.stream.lsl.source import GazeSource
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Geometry

_KEPT_S = 60.0
_SEARCHES = 5
_FIRST_SAMPLE_S = 3.0  # not longer, as some trackers send nothing until someone sits down


class GazeFeed:
    """Finds the stream at once, and reads it within `with`.

    `geometry` is what the user stated. A stream that gives no resolution is taken to have `window_px`.
    """

    def __init__(
        self, name: str | None, geometry: Geometry, channels: str | None, window_px: tuple[int, int]
    ) -> None:
        on_this_screen = Geometry(screen_px=window_px)
        for _ in range(_SEARCHES):
            offers = list_streams(geometry, channels, wait_s=0.8)
            if offer := only_gaze([offer for offer in offers if name is None or is_called(offer.info, name)]):
                break
        else:
            raise GazeshotError(no_gaze_message(name, offers))
        if name is None and offer.info.hostname() != socket.gethostname():
            raise GazeshotError(
                f"The only gaze stream, {offer.title}, comes from another computer, and so perhaps from "
                "another observer. If it is the right one, name it with --stream."
            )
        description = offer.description
        assert description is not None  # as it was recognised as gaze
        self.stream, self.simulated = offer.unique_name, description.simulated
        self.geometry = geometry if description.geometry.screen_px else geometry.over(on_this_screen)
        layout = recognise(description, self.geometry, channels)
        self.screen, self.notes = layout.screen, layout.notes
        self._source = GazeSource(self.stream, self.geometry, channels)
        self._chunks: deque[Samples] = deque()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._read()), name="feed", daemon=True)
        self._joined: Future[None] = Future()
        self._flowing, self._stopping = threading.Event(), threading.Event()

    def __enter__(self) -> "GazeFeed":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def wait_until_joined(self) -> None:
        self._joined.result()
        self._flowing.wait(_FIRST_SAMPLE_S)

    @property
    def latest_s(self) -> float:
        return float(self._chunks[-1].time_s[-1]) if self._chunks else -math.inf

    def between(self, start_s: float, end_s: float) -> Samples:
        """The samples of a span of LSL's clock that have arrived so far."""
        chunks = []
        for chunk in reversed(self._chunks.copy()):
            if chunk.time_s[-1] < start_s:
                break
            chunks.append(chunk)
        samples = Samples.join(chunks[::-1])
        return Samples(samples.values[(samples.time_s >= start_s) & (samples.time_s <= end_s)])

    async def _read(self) -> None:
        try:
            async with self._source:
                self._joined.set_result(None)
                keeping = asyncio.create_task(self._keep())
                await asyncio.to_thread(self._stopping.wait)
                keeping.cancel()
        except Exception as error:
            if self._joined.done():
                raise
            self._joined.set_exception(error)

    async def _keep(self) -> None:
        async for samples in self._source:
            self._chunks.append(samples)
            self._flowing.set()
            while abs(samples.time_s[-1] - self._chunks[0].time_s[-1]) > _KEPT_S:
                self._chunks.popleft()
