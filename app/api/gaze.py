"""Recordings, fixations, trials and embeddings."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from gazeshot.stream.arrays import Floats
from gazeshot.stream.clock import retimed
from gazeshot.stream.embeddings.encodings import EmbeddingKind, EmbeddingSettings, embed_trials
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Fixation
from gazeshot.stream.fixations.methods import detector_settings
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.quality import Quality, measure_quality
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import COLUMNS, Samples
from gazeshot.stream.screen import Geometry, Screen
from gazeshot.stream.timeline import fixations_of
from gazeshot.stream.trials.offline import trials_of
from gazeshot.stream.trials.trial import Trial

if TYPE_CHECKING:
    import polars as pl

Source = Recording | str | Path


def read(path: str | Path, geometry: Geometry | None = None, *, channels: str | None = None) -> Recording:
    """Open any supported file, timed from its first sample. What had to be assumed comes as warnings."""
    recording = read_recording(Path(path), geometry or Geometry(), channels)
    for note in recording.notes:
        warnings.warn(note, stacklevel=2)
    return retimed(recording)


def from_arrays(
    time_s: ArrayLike, x_px: ArrayLike, y_px: ArrayLike, screen: Screen, *, pupil_mm: ArrayLike = np.nan
) -> Recording:
    """A recording from your own arrays. Pixels count from the top left; lost gaze is NaN."""
    try:
        samples = Samples.from_points(time_s, x_px, y_px, pupil_mm)
    except (ValueError, TypeError) as error:
        raise GazeshotError(f"Give one number a sample in each array: {error}.") from None
    if len(samples) > 1 and np.nanmedian(np.diff(samples.time_s)) > 0.2:
        raise GazeshotError("The samples are over 0.2 s apart. Give time_s in seconds, not milliseconds.")
    return retimed(Recording(samples, screen))


def detect_fixations(source: Source, method: str = "default") -> list[Fixation]:
    """The fixations that the live pipeline would report."""
    return fixations_of(_opened(source), detector_settings(method))


def quality(source: Source) -> Quality:
    """Rate, data loss, gaps and precision."""
    recording = _opened(source)
    return measure_quality(recording.samples, recording.screen)


def trials(source: Source, method: str = "default") -> list[Trial]:
    """The trials that a recording's markers describe."""
    return trials_of(_opened(source), detector_settings(method))


def embed(trials: Sequence[Trial], kind: EmbeddingKind = "gfs") -> Floats:
    """A gaze embedding for each trial, as rows: `gh`, `gfg`, `gfs`, or the default model's `views`."""
    if kind not in get_args(EmbeddingKind):
        raise GazeshotError(
            f"There is no embedding {kind!r}. Choose from {', '.join(get_args(EmbeddingKind))}."
        )
    return embed_trials([trial.fixations for trial in trials], EmbeddingSettings(kind))


def to_frame(data: Recording | Sequence[Fixation]) -> "pl.DataFrame":
    """Samples or fixations as a Polars data frame. Unknown values are null."""
    import polars as pl

    if isinstance(data, Recording):
        both_eyes = {"x_px": data.samples.x_px, "y_px": data.samples.y_px, "pupil_mm": data.samples.pupil_mm}
        columns = dict(zip(COLUMNS, data.samples.values.T, strict=True))
        return pl.DataFrame({"time_s": data.samples.time_s} | both_eyes | columns, nan_to_null=True)
    schema = dict.fromkeys(Fixation.__struct_fields__, pl.Float64)
    return pl.DataFrame([structs.astuple(fixation) for fixation in data], schema, orient="row")


def _opened(source: Source) -> Recording:
    return source if isinstance(source, Recording) else read(source)
