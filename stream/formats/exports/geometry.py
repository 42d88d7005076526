"""What a gaze table gives away about the screen."""

import contextlib
import re

import numpy as np

from gazeshot.stream.arrays import Bools, Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.exports.columns import MM_ROLES, Export
from gazeshot.stream.layouts.dialects import LEGACY_STUDIO, Dialect
from gazeshot.stream.layouts.roles import seeing_eyes
from gazeshot.stream.samples import DISTANCE, LEFT_X, RIGHT_X, Samples
from gazeshot.stream.screen import Geometry, Screen

NO_MEDIA = "No media"
_RESOLUTION = re.compile(r"resolution\D{0,8}(\d{3,5})\s*x\s*(\d{3,5})", re.IGNORECASE)
_ENOUGH_POINTS = 20_000
_LEAST_SPREAD_PX = 20
_LARGEST_MISFIT_MM = 1.0


def stated_resolution(export: Export, dialect: Dialect) -> Geometry:
    pairs = [(export.numbers("screen_width"), export.numbers("screen_height"))]
    if dialect is LEGACY_STUDIO:
        # It gives the screen's size where no stimulus is shown, and minus that size for lost gaze.
        blank = export.texts("image").equals(NO_MEDIA)
        pairs.append((export.numbers("image_width")[blank], export.numbers("image_height")[blank]))
        eye = seeing_eyes(export.roles)[0]
        lost = export.numbers("code", eye) == 4
        pairs.append((-export.numbers("x", eye)[lost], -export.numbers("y", eye)[lost]))
    text = "\n".join(
        [*export.header.preamble, *(f"resolution {one}" for one in export.texts("resolution").distinct)]
    )
    if match := _RESOLUTION.search(text):
        pairs.insert(0, (np.array([float(match[1])]), np.array([float(match[2])])))
    for widths, heights in pairs:
        for row in np.flatnonzero((widths > 100) & (heights > 100) & (widths < 1e5) & (heights < 1e5))[:1]:
            return Geometry(screen_px=(round(widths[row]), round(heights[row])))
    return Geometry()


def measured_geometry(export: Export, is_sample: Bools, samples: Samples, screen: Screen) -> Geometry:
    """The median eye distance, and the screen's size if gaze is also given in millimetres."""
    stride = max(len(samples) // _ENOUGH_POINTS, 1)
    values, rows = samples.values[::stride], np.flatnonzero(is_sample)[::stride]
    distances_mm = values[np.isfinite(values[:, DISTANCE]), DISTANCE]
    geometry = Geometry(distance_mm=float(np.median(distances_mm).round()) if len(distances_mm) else None)
    for eye in seeing_eyes(export.roles):
        points_px = values[:, RIGHT_X if eye == "right" else LEFT_X :][:, :2]
        axes_mm = [export.numbers(role, eye)[rows] for role in MM_ROLES if (role, eye) in export.roles]
        if len(axes_mm) >= 2 and (mm_per_px := _mm_per_px(points_px, np.stack(axes_mm, axis=1))):
            width_mm, height_mm = np.multiply(mm_per_px, (screen.width_px, screen.height_px)).round().tolist()
            with contextlib.suppress(GazeshotError):
                return Geometry(screen_mm=(width_mm, height_mm)).over(geometry)
    return geometry


def _mm_per_px(points_px: Floats, points_mm: Floats) -> tuple[float, float] | None:
    """The screen is a plane, tilted or not, so millimetres are a linear function of pixels."""
    known = np.isfinite(points_px).all(axis=1) & (np.abs(points_mm) < 1e6).all(axis=1)
    if known.sum() < 10 or points_px[known].std(axis=0).min() < _LEAST_SPREAD_PX:
        return None
    pixels, millimetres = (points[known] - points[known].mean(axis=0) for points in (points_px, points_mm))
    slopes, _, rank, _ = np.linalg.lstsq(pixels, millimetres)
    if rank < 2 or (pixels @ slopes - millimetres).std() > _LARGEST_MISFIT_MM:
        return None
    across, down = np.linalg.norm(slopes, axis=1).tolist()
    return across, down
