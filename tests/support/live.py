"""Real LSL senders, and ways to follow a pipeline."""

import asyncio
import uuid

import numpy as np
import pylsl

from gazeshot.inference.events import Health
from gazeshot.stream.events import Status
from gazeshot.stream.screen import Geometry, Screen

GEOMETRY = Geometry.of(Screen())
TOBII_LABELS = ["left_x", "left_y", "left_pupil", "right_x", "right_y", "right_pupil"]


def unique_name():
    return f"test-{uuid.uuid4().hex[:8]}"


class Sender:
    """A stream laid out as App-TobiiPro's: it declares 600 Hz and long chunks, and is stamped at 300 Hz."""

    def __init__(self, name=None, source_id=None):
        self.name = name or unique_name()
        info = pylsl.StreamInfo(self.name, "Gaze", 6, 600, "float32", source_id or unique_name())
        info.set_channel_labels(TOBII_LABELS)
        self.outlet = pylsl.StreamOutlet(info, chunk_size=1200)
        self.time_s = pylsl.local_clock()
        self.sent = 0

    async def connected(self):
        assert await asyncio.to_thread(self.outlet.wait_for_consumers, 60)

    def look(self, x, y, seconds):
        count = round(seconds * 300)
        jitter = np.random.default_rng(self.sent).normal(0, 0.0005, (count, 6))
        stamps = self.time_s + np.arange(count) / 300
        self.outlet.push_chunk(np.array([x, y, 3.0, x, y, 3.0]) + jitter, stamps.tolist())
        self.time_s += count / 300
        self.sent += count

    def close(self):
        self.outlet = None


class Follower:
    """Collects a pipeline's events, so that a test can wait for one."""

    def __init__(self, pipeline):
        self.pipeline = pipeline
        self.events = []
        self._read = 0
        self._task = asyncio.create_task(self._collect())

    async def _collect(self):
        async for event in self.pipeline.events():
            self.events.append(event)

    async def until(self, wanted):
        for _ in range(6000):
            while self._read < len(self.events):
                self._read += 1
                if wanted(self.events[self._read - 1]):
                    return self.events[self._read - 1]
            if self._task.done():
                self._task.result()
                break
            await asyncio.sleep(0.01)
        raise AssertionError(f"the event never came; statuses were {self.codes()}")

    async def status(self, code):
        return await self.until(lambda event: isinstance(event, Status) and event.code == code)

    async def health(self, wanted):
        return await self.until(lambda event: isinstance(event, Health) and wanted(event))

    async def summary(self, samples=0):
        """Stop once that many samples are accounted for."""
        await self.health(lambda health: health.samples + health.samples_lost >= samples)
        self.pipeline.stop()
        await self._task
        return self.events[-1]

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def codes(self):
        return [status.code for status in self.of(Status)]
