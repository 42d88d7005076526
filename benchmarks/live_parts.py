"""The processes of the live benchmark: a sender, and the readers that are compared."""

import asyncio
import os
import threading
import time
from dataclasses import replace

import msgspec
import numpy as np
import psutil
import pylsl

from gazeshot.inference.events import Health, Prediction, Teaching
from gazeshot.inference.pipeline import Pipeline
from gazeshot.stream.lsl.outlets import GazeOutlet, MarkerOutlet
from gazeshot.stream.samples import TIME

WARM_UP_S = 2.0


def send(name, recording, rate_hz, seconds, first_stamp_s, sent):
    """Push one sample at a time, each stamped as it is pushed."""
    markers = MarkerOutlet(f"{name} markers")
    gaze = GazeOutlet(name, recording.screen, rate_hz, source_id=name, simulated=True)
    gaze.wait_for_consumer(120)
    waiting, start_s = list(reversed(recording.markers)), pylsl.local_clock()
    for row in range(int(rate_hz * seconds)):
        time.sleep(max(0.0, start_s + row / rate_hz - pylsl.local_clock()))
        sample = recording.samples[row : row + 1]
        while waiting and waiting[-1].time_s <= sample.time_s[0]:
            markers.push(waiting.pop().text, pylsl.local_clock())
        sample.values[0, TIME] = pylsl.local_clock()
        if row == 0:
            first_stamp_s.value = sample.values[0, TIME]
        gaze.push(sample)
        sent.value = row + 1
    time.sleep(120)


class Meter:
    """Delays, and this process's share of a core, after a warm-up."""

    def __init__(self, seconds):
        self.delays_ms = []
        self._seconds = seconds
        self._first_s = self._start = None

    def running(self):
        now_s = time.monotonic()
        self._first_s = self._first_s or now_s
        if self._start is None and now_s - self._first_s > WARM_UP_S:
            self._start, self.delays_ms = (now_s, time.process_time()), []
        return self._start is None or now_s - self._start[0] < self._seconds

    def note(self, stamp_s):
        self.delays_ms.append(1000 * (pylsl.local_clock() - stamp_s))

    def result(self):
        cpu = 100 * (time.process_time() - self._start[1]) / (time.monotonic() - self._start[0])
        median, p99 = np.percentile(self.delays_ms or [np.nan], (50, 99))
        return {"cpu": cpu, "median": median, "p99": p99}


def read_bare(name, seconds, _):
    """The floor: a pylsl thread that hands each sample to asyncio."""

    async def main():
        loop, queue, meter = asyncio.get_running_loop(), asyncio.Queue(), Meter(seconds)
        inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", name, timeout=60)[0], max_chunklen=1)
        done = threading.Event()

        def pull():
            while not done.is_set():
                if stamp_s := inlet.pull_sample(0.2)[1]:
                    loop.call_soon_threadsafe(queue.put_nowait, stamp_s)

        thread = threading.Thread(target=pull)
        thread.start()
        while meter.running():
            meter.note(await queue.get())
        done.set()
        thread.join()
        return meter.result()

    return asyncio.run(main())


def read_mne(name, seconds, _):
    from mne_lsl.stream import StreamLSL

    stream, meter = StreamLSL(2, name=name, source_id=name).connect(timeout=60), Meter(seconds)
    while meter.running():
        time.sleep(0.25)
    result = meter.result()
    stream.disconnect()
    return result


def read_pipeline(name, seconds, first_stamp_s, settings):
    """The whole headless pipeline, with each event encoded and written as `--headless` does."""

    async def main():
        meter, taught, encoder = Meter(seconds), Meter(seconds), msgspec.json.Encoder()
        async with Pipeline(replace(settings, stream=name, markers=f"{name} markers", wait_s=60)) as pipeline:
            async for events in pipeline.batches():
                for event in events:
                    if isinstance(event, Prediction) and event.mode == "gaze":
                        meter.note(first_stamp_s.value + event.time_s)
                    elif isinstance(event, Teaching) and event.scanpath:
                        taught.note(first_stamp_s.value + event.time_s)
                await asyncio.to_thread(os.write, null, encoder.encode_lines(events))
                if first_stamp_s.value and not all([meter.running(), taught.running()]):
                    break
            return meter.result() | {"taught_p99": taught.result()["p99"]}

    null = os.open(os.devnull, os.O_WRONLY)
    return asyncio.run(main())


def read_with_tui(name, seconds, _, settings):
    """The pipeline's own measure of its delay, while the TUI draws at 200x50."""
    from gazeshot.inference.process import DISPLAY_CORES, PipelineProcess, on_cores
    from gazeshot.tui.app import GazeshotApp

    class Watched(PipelineProcess):
        async def events(self):
            async for event in super().events():
                self.health = event if isinstance(event, Health) else getattr(self, "health", None)
                yield event

    async def main():
        async with GazeshotApp(process).run_test(size=(200, 50)):
            await asyncio.sleep(seconds)

    settings = replace(settings, stream=name, markers=f"{name} markers", wait_s=60)
    with Watched(settings) as process, on_cores(DISPLAY_CORES):
        asyncio.run(main())
    return {"p99": process.health.prediction_p99_ms, "lost": process.health.samples_lost}


def read_many(names, seconds, settings):
    """A pipeline for each stream, all in this process. Returns the samples that each received."""

    async def follow(name):
        async with Pipeline(
            replace(settings, stream=name, markers="none", duration_s=seconds, wait_s=60)
        ) as one:
            return [event async for event in one.events()][-1].samples

    async def main():
        return await asyncio.gather(*map(follow, names))

    return asyncio.run(main())


def replay_fast(settings):
    """Times real time, the samples lost, and the memory in MB at a quarter and at the end."""

    async def main():
        memory_mb, start_s = [], None
        async with Pipeline(settings) as pipeline:
            async for events in pipeline.batches():
                for health in (event for event in events if isinstance(event, Health) and event.samples):
                    start_s = start_s or (time.monotonic(), health.time_s)
                    speed = (health.time_s - start_s[1]) / (time.monotonic() - start_s[0] + 1e-9)
                    memory_mb.append(psutil.Process().memory_info().rss / 1e6)
        return speed, events[-1].samples_lost, memory_mb[len(memory_mb) // 4], memory_mb[-1]

    return asyncio.run(main())
