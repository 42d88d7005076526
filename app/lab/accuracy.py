"""How far from a known target gaze lies, and how steady it is there."""

import math
from statistics import fmean

import numpy as np
from msgspec import Struct

from gazeshot.stream.quality import measure_quality
from gazeshot.stream.samples import DISTANCE, Samples
from gazeshot.stream.screen import Screen
from gazeshot.training.results.result import Table

GOOD_ACCURACY_DEG = 1.0
GOOD_LOSS_PERCENT = 20.0


class PointQuality(Struct, frozen=True):
    """Positions are shares of the screen. Whatever needs gaze is None where none was seen."""

    target: tuple[float, float]
    gaze: tuple[float, float] | None
    accuracy_deg: float | None
    rms_deg: float | None
    sd_deg: float | None
    loss_percent: float

    @property
    def is_good(self) -> bool:
        near = self.accuracy_deg is not None and self.accuracy_deg <= GOOD_ACCURACY_DEG
        return near and self.loss_percent <= GOOD_LOSS_PERCENT


class Validation(Struct, frozen=True):
    """Means over the points, and the points."""

    accuracy_deg: float | None
    rms_deg: float | None
    sd_deg: float | None
    loss_percent: float
    points: list[PointQuality]
    simulated: bool

    @classmethod
    def of(cls, points: list[PointQuality], *, simulated: bool) -> "Validation":
        return cls(
            _mean([point.accuracy_deg for point in points]),
            _mean([point.rms_deg for point in points]),
            _mean([point.sd_deg for point in points]),
            fmean(point.loss_percent for point in points),
            points,
            simulated,
        )

    def summary(self) -> str:
        if self.accuracy_deg is None:
            return "No gaze was seen at any point."
        return (
            f"Accuracy {degrees(self.accuracy_deg)}, precision {degrees(self.rms_deg)} RMS-S2S and "
            f"{degrees(self.sd_deg)} SD, {self.loss_percent:.0f}% lost. "
            f"{sum(point.is_good for point in self.points)} of {len(self.points)} points are good."
        )

    def table(self) -> Table:
        named: list[tuple[str, PointQuality | Validation]] = [
            (f"{point.target[0]:.0%}, {point.target[1]:.0%}", point) for point in self.points
        ]
        return Table(
            "Validation of simulated gaze" if self.simulated else "Validation",
            ["Across, down", "Accuracy °", "RMS-S2S °", "SD °", "Lost %"],
            [
                [name, q.accuracy_deg, q.rms_deg, q.sd_deg, q.loss_percent]
                for name, q in [*named, ("Mean", self)]
            ],
            decimals=2,
        )


def degrees(angle_deg: float | None) -> str:
    return "unknown" if angle_deg is None else f"{angle_deg:.2f}°"


def measure_point(
    samples: Samples, span_s: float, target: tuple[float, float], screen: Screen
) -> PointQuality:
    gaze = median_gaze(samples, screen)
    if gaze is None:
        return PointQuality(target, None, None, None, None, 100.0)
    accuracy_deg = angle_between_deg(gaze, target, screen, median_distance_mm(samples))
    quality = measure_quality(samples, screen)
    lost = loss_percent(samples, span_s, screen)
    return PointQuality(target, gaze, accuracy_deg, quality.rms_deg, quality.sd_deg, lost)


def loss_percent(samples: Samples, span_s: float, screen: Screen) -> float:
    """The share of a span without gaze. Some trackers send nothing then, which can be at either end."""
    quality = measure_quality(samples, screen)
    if quality.rate_hz is None:
        return 100.0
    covered = min(1.0, (float(np.ptp(samples.time_s)) + 2 / quality.rate_hz) / span_s)
    return 100 - (100 - quality.loss_percent) * covered


def median_gaze(samples: Samples, screen: Screen) -> tuple[float, float] | None:
    """In shares of the screen. The median ignores the swing around a blink."""
    points = np.column_stack([samples.x_px / screen.width_px, samples.y_px / screen.height_px])
    points = points[np.isfinite(points).all(axis=1)]
    return (float(np.median(points[:, 0])), float(np.median(points[:, 1]))) if len(points) else None


def median_distance_mm(samples: Samples) -> float | None:
    distances_mm = samples.values[:, DISTANCE]
    distances_mm = distances_mm[distances_mm > 0]
    return float(np.median(distances_mm)) if len(distances_mm) else None


def angle_between_deg(
    first: tuple[float, float], second: tuple[float, float], screen: Screen, distance_mm: float | None = None
) -> float:
    """The angle between two points of the screen, for eyes in front of its centre."""
    a, b = (
        np.array(
            [(x - 0.5) * screen.width_mm, (y - 0.5) * screen.height_mm, distance_mm or screen.distance_mm]
        )
        for x, y in (first, second)
    )
    return math.degrees(math.atan2(np.linalg.norm(np.cross(a, b)), a @ b))


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
