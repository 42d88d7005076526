"""Live pipelines, for `async with` and `async for`."""

from dataclasses import replace
from pathlib import Path

from gazeshot.inference.pipeline import Pipeline
from gazeshot.inference.settings import PipelineSettings
from gazeshot.running.plans import demo_plan, live_plan
from gazeshot.stream.recording import Recording
from gazeshot.stream.screen import Geometry


def live(
    stream: str | None = None,
    *,
    model: str | Path | None = None,
    images: str | Path | None = None,
    markers: str | None = None,
    record: str | Path | None = None,
    mqtt: str | None = None,
    duration_s: float | None = None,
    wait_s: float = 8.0,
    method: str | None = None,
    geometry: Geometry | None = None,
    channels: str | None = None,
) -> Pipeline:
    """The pipeline on an LSL stream, or on the only gaze stream. The options are those of `gazeshot live`."""
    settings = PipelineSettings(
        stream=stream,
        markers=markers,
        model=_path(model),
        record=_path(record),
        mqtt=mqtt,
        duration_s=duration_s,
        wait_s=wait_s,
        method=method,
        geometry=geometry or Geometry(),
        channels=channels,
    )
    return Pipeline(live_plan(images, None, settings))


def replay(
    source: Recording | str | Path,
    *,
    speed: float | None = 1.0,
    model: str | Path | None = None,
    images: str | Path | None = None,
    method: str | None = None,
) -> Pipeline:
    """The pipeline on a recording, which it sends to itself over LSL. A speed of None is the highest."""
    settings = PipelineSettings(model=_path(model), method=method, speed=speed)
    if isinstance(source, Recording):
        return Pipeline(live_plan(images, None, replace(settings, replay=source)))
    return Pipeline(live_plan(images, Path(source), settings))


def demo(
    study: str = "synthetic", *, speed: float | None = 1.0, record: str | Path | None = None
) -> Pipeline:
    """The demo's pipeline. If LSL is not yet in use, discovery then stays on this computer."""
    return Pipeline(demo_plan(study, 0, 0, PipelineSettings(speed=speed, record=_path(record))))


def _path(path: str | Path | None) -> Path | None:
    return None if path is None else Path(path)
