"""The plots of `gazeshot inspect`."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gazeshot.stream.arrays import Floats
from gazeshot.stream.inspection import Inspection

_X_COLOUR, _Y_COLOUR, _FIXATION_COLOUR = "#0072b2", "#d55e00", "#111111"
_TRACE_BINS = 4000
_MOST_DRAWN = 600  # more fixations than this would hide the rest of a plot
_MARGIN = 0.1


def inspection_figure(inspection: Inspection, title: str) -> Figure:
    figure = Figure(figsize=(13, 8), dpi=120, layout="constrained")
    axes = figure.subplot_mosaic(
        [["trace"] * 3, ["tracked"] * 3, ["screen", "steps", "durations"]],
        height_ratios=(3, 0.8, 3),
        width_ratios=(1.7, 1, 1),
    )
    summary = inspection.summary
    figure.suptitle(f"{title}: {summary.format}{', simulated' * summary.simulated}", parse_math=False)
    _trace(axes["trace"], inspection)
    _tracked(axes["tracked"], inspection)
    axes["tracked"].sharex(axes["trace"])
    _screen(axes["screen"], inspection)
    _histogram(axes["steps"], np.diff(inspection.samples.time_s), "Time between samples", log=True)
    _histogram(
        axes["durations"], np.array([one.duration_s for one in inspection.fixations]), "Fixation duration"
    )
    for one in axes.values():
        one.spines[["top", "right"]].set_visible(False)
    return figure


def _trace(axes: Axes, inspection: Inspection) -> None:
    samples, screen = inspection.samples, inspection.summary.screen
    for name, values, colour in (("x", samples.x_px, _X_COLOUR), ("y", samples.y_px, _Y_COLOUR)):
        axes.plot(*_envelope(samples.time_s, values), color=colour, linewidth=0.7, label=name)
    if 0 < len(inspection.fixations) <= _MOST_DRAWN:
        bars = [
            [(one.onset_s, at), (one.offset_s, at)]
            for one in inspection.fixations
            for at in (one.x_px, one.y_px)
        ]
        axes.add_collection(
            LineCollection(bars, colors=_FIXATION_COLOUR, linewidths=1.4, label="fixations", zorder=3)
        )
    extent_px = max(screen.width_px, screen.height_px)
    axes.set(ylabel="Gaze (px)", ylim=(-_MARGIN * extent_px, (1 + _MARGIN) * extent_px))
    axes.set_xlim(0, inspection.summary.duration_s or 1)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=3, frameon=False)


def _envelope(time_s: Floats, values: Floats) -> tuple[Floats, Floats]:
    """A long trace as the least and the greatest value of each stretch, which draws the same."""
    if len(values) <= 4 * _TRACE_BINS:
        return time_s, values
    starts = np.linspace(0, len(values), _TRACE_BINS, endpoint=False).astype(np.int64)
    extremes = np.stack([np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)], axis=1)
    return np.repeat(time_s[starts], 2), extremes.ravel()


def _tracked(axes: Axes, inspection: Inspection) -> None:
    shares = inspection.tracked_shares(max(min(400, inspection.summary.samples // 32), 1))
    edges_s = np.linspace(0, inspection.summary.duration_s, len(shares) + 1)
    axes.stairs(100 * shares, edges_s, fill=True, color="#009e73", alpha=0.6)
    axes.set(xlabel="Time (s)", ylabel="Tracked (%)", ylim=(0, 100))


def _screen(axes: Axes, inspection: Inspection) -> None:
    screen, samples = inspection.summary.screen, inspection.samples
    width, height = screen.width_px, screen.height_px
    thinned = samples[:: max(len(samples) // 30_000, 1)]
    axes.plot(thinned.x_px, thinned.y_px, ".", color=_X_COLOUR, markersize=1.5, alpha=0.25, rasterized=True)
    if 0 < len(inspection.fixations) <= _MOST_DRAWN:
        x_px, y_px, duration_s = np.array(
            [(one.x_px, one.y_px, one.duration_s) for one in inspection.fixations]
        ).T
        sizes = 150 * np.minimum(duration_s, 3)
        axes.scatter(
            x_px, y_px, sizes, facecolors="none", edgecolors=_FIXATION_COLOUR, linewidths=0.6, zorder=3
        )
    axes.add_patch(Rectangle((0, 0), width, height, fill=False, color="grey"))
    axes.set(xlim=(-_MARGIN * width, (1 + _MARGIN) * width), ylim=((1 + _MARGIN) * height, -_MARGIN * height))
    axes.set(aspect="equal", xlabel="x (px)", ylabel="y (px)", title="Gaze on the screen")


def _histogram(axes: Axes, values_s: Floats, title: str, *, log: bool = False) -> None:
    if len(values_s):
        # The last bar gathers the long tail.
        top_ms = max(4000 * float(np.median(values_s)), 1e-3)
        counts, edges_ms = np.histogram(np.clip(1000 * values_s, 0, top_ms), 42, (0, top_ms))
        axes.bar(edges_ms[:-1], counts, np.diff(edges_ms), align="edge", color=_X_COLOUR, log=log)
    axes.set(title=title, xlabel="ms (the last bar holds all longer)", ylabel="Count")
