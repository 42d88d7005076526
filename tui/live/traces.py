"""x, y and pupil size over the last seconds, with the fixations marked beneath."""

import math

import numpy as np

from gazeshot.inference.events import Health, Trace
from gazeshot.stream.arrays import Floats
from gazeshot.stream.events import Fixation
from gazeshot.tui.drawing.canvas import BOLD, Canvas
from gazeshot.tui.drawing.marks import line_dots
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.live.state import TRACE_S

# Name, the format of a value, and the step that the limits move in, so that the scale rarely jumps.
_LANES = (("x", "{:.0f} px", 200.0), ("y", "{:.0f} px", 200.0), ("pupil", "{:.2f} mm", 0.5))
_CELLS_A_SECOND = 10  # a fixation needs two or three cells to stand apart from the next
_GAP_S = 0.15


class TracesPanel(LivePanel):
    SHOWS = (Trace, Fixation, Health)

    def paint(self, canvas: Canvas) -> None:
        palette = canvas.palette
        roomy = canvas.height >= 9 and canvas.width >= 50
        margin = 9 if roomy else 6
        span_s = min(max((canvas.width - 4 - margin) // _CELLS_A_SECOND, 2), TRACE_S)
        inside = canvas.frame("Gaze", (f"last {span_s:g} s", palette.muted))
        plot = inside.part(margin, 0)
        if plot.width < 2 or plot.height < 4:
            return
        # Scrolling by whole dots keeps the shapes from shimmering.
        dot_s = span_s / (plot.width * 2 - 1)
        start_s = math.ceil(self.state.time_s / dot_s) * dot_s - span_s
        points = self._points()
        points = points[points[:, 0] >= start_s]
        edges = [math.ceil((plot.height - 1) * index / len(_LANES)) for index in range(len(_LANES) + 1)]
        for index, (name, style, step) in enumerate(_LANES):
            lane = plot.part(0, edges[index], height=edges[index + 1] - edges[index])
            labels = inside.part(0, edges[index], margin - 1, lane.height)
            values, ink = points[:, index + 1], palette.series[index]
            labels.write(0, (lane.height - 1) // 2, (name, ink + BOLD))
            known = values[np.isfinite(values)]
            if not len(known):
                continue
            if roomy:
                labels.write(0, (lane.height + 1) // 2, (style.format(known[-1]), palette.muted))
            low, high = math.floor(known.min() / step) * step, (math.floor(known.max() / step) + 1) * step
            lane.stipple(
                line_dots(lane, (points[:, 0] - start_s) / span_s, (high - values) / (high - low)), ink
            )
        inside.write(0, plot.height - 1, ("fixation" if roomy else "fix", palette.good + BOLD))
        plot.write(0, plot.height - 1, (self._fixation_marks(start_s, span_s, plot.width), palette.good))

    def _points(self) -> Floats:
        """Rows of time, x, y and pupil, NaN in the gaps. Over MQTT, fixations stand in for the samples."""
        trace = self.state.trace
        if self.state.counts[Trace]:
            after_gaps = np.flatnonzero(np.diff(trace[:, 0]) > _GAP_S) + 1
            broken = trace.copy()
            broken[after_gaps, 1:] = np.nan
            return broken
        rows = [
            (time_s, each.x_px, each.y_px, each.pupil_mm)
            for each in self.state.fixations
            for time_s in (each.onset_s, each.offset_s)
        ]
        return np.array(rows, dtype=float).reshape(-1, 4)

    def _fixation_marks(self, start_s: float, span_s: float, width: int) -> str:
        """A bar a fixation, in half cells, with a gap before the next."""
        state = self.state
        spans = [(each.onset_s, each.offset_s) for each in state.fixations if each.offset_s > start_s]
        spans += [(state.fixating.onset_s, state.time_s)] if state.fixating else []
        halves = [0] * (2 * width)
        for times_s in spans:
            first, last = (min(max(round((t - start_s) / span_s * 2 * width), 0), 2 * width) for t in times_s)
            halves[first:last] = [1] * (last - first)
            if first:
                halves[first - 1] = 0
        return "".join(
            " ╸╺━"[left + 2 * right] for left, right in zip(halves[::2], halves[1::2], strict=True)
        )
