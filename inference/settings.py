"""What a pipeline is asked to do."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from gazeshot.stream.screen import Geometry

if TYPE_CHECKING:
    from gazeshot.inference.teaching.gallery import Gallery
    from gazeshot.stream.recording import Recording


@dataclass(frozen=True, kw_only=True)
class PipelineSettings:
    stream: str | None = None  # a name or source id; None takes the only gaze stream
    markers: str | None = None  # None takes those from this computer and the tracker's
    geometry: Geometry = field(default_factory=Geometry)
    channels: str | None = None
    method: str | None = None  # a model brings its own detector
    model: Path | None = None
    images: "Path | Gallery | None" = None
    few_shot: bool = False
    save: Path | None = None  # where the taught classes go at the end
    record: Path | None = None
    overwrite: bool = False
    mqtt: str | None = None
    station: str | None = None
    duration_s: float | None = None  # from when the stream is joined
    wait_s: float = 5.0
    attended: bool = False  # an operator is there: keep looking for a stream, and stay open after a replay
    replay: "Recording | None" = None  # played by the pipeline itself, which can then pause it
    speed: float | None = 1.0  # None is as fast as possible
    notes: tuple[str, ...] = ()
    controls: dict[str, float] = field(default_factory=dict)
