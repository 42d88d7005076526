"""A recording's vital signs, as `gazeshot inspect` reports them."""

from dataclasses import dataclass

import numpy as np
from msgspec import structs

from gazeshot.stream.arrays import Floats
from gazeshot.stream.clock import Clock
from gazeshot.stream.events import Fixation
from gazeshot.stream.fixations.methods import DetectorSettings
from gazeshot.stream.quality import Quality, measure_quality, measure_timing
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen
from gazeshot.stream.timeline import fixations_of


class Summary(Quality, frozen=True):
    """`Quality` over a whole recording, and what else it holds."""

    format: str
    simulated: bool
    samples: int
    duration_s: float
    longest_gap_s: float
    clock_jumps: int
    off_screen_percent: float
    fixations: int
    median_fixation_s: float | None
    markers: int
    screen: Screen
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Inspection:
    """`samples` and `fixations` are timed from the first sample."""

    summary: Summary
    samples: Samples
    fixations: list[Fixation]

    def tracked_shares(self, bins: int) -> Floats:
        """The share of each of `bins` equal stretches of time in which gaze was seen."""
        duration_s = max(self.summary.duration_s, 1e-9)
        counts, _ = np.histogram(self.samples.time_s[np.isfinite(self.samples.x_px)], bins, (0, duration_s))
        shares: Floats = np.minimum(counts / (duration_s * (self.summary.rate_hz or 1) / bins), 1)
        return shares


def inspect_recording(recording: Recording, settings: DetectorSettings) -> Inspection:
    samples, breaks = Clock().retime(recording.samples)
    screen, fixations = recording.screen, fixations_of(recording, settings)
    # Nothing is known to be missing where a clock jumped, so those steps are not measured.
    jumps = [pause.row for pause in breaks if pause.jumped]
    measured = Samples(samples.values.copy()) if jumps else samples
    measured.time_s[jumps] = np.nan
    x_px, y_px = samples.x_px, samples.y_px
    outside = (x_px < 0) | (x_px > screen.width_px) | (y_px < 0) | (y_px > screen.height_px)
    summary = Summary(
        **structs.asdict(measure_quality(measured, screen)),
        format=recording.format,
        simulated=recording.simulated,
        samples=len(samples),
        duration_s=float(samples.time_s.max(initial=0)),
        longest_gap_s=float(measure_timing(measured.time_s).missing_s.max(initial=0)),
        clock_jumps=len(jumps),
        off_screen_percent=100 * int(outside.sum()) / max(int(np.isfinite(x_px).sum()), 1),
        fixations=len(fixations),
        median_fixation_s=float(np.median([one.duration_s for one in fixations])) if fixations else None,
        markers=len(recording.markers),
        screen=screen,
        notes=recording.notes,
    )
    return Inspection(summary, samples, fixations)


def why_no_fixations(recording: Recording) -> str:
    quality = measure_quality(recording.samples, recording.screen)
    if quality.rate_hz is None or len(recording.samples) / quality.rate_hz < 0.2:
        cause = "the recording is under 0.2 s long. Check the unit of its times"
    elif quality.loss_percent > 50:
        cause = f"gaze is lost {quality.loss_percent:.0f}% of the time. Check the tracking"
    elif quality.rate_hz < 25:
        cause = f"{quality.rate_hz:.3g} samples a second are too few. Check the unit of the times"
    else:
        cause = "gaze never rests. Check the units and the geometry with gazeshot inspect --plot"
    return f"No fixations were found: {cause}."
