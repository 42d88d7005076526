"""The trial's gaze features in sequence (GFS): a lane a feature, a column a fixation."""

import math

import numpy as np

from gazeshot.inference.events import Teaching, TrialStarted
from gazeshot.stream.arrays import Floats
from gazeshot.tui.drawing.canvas import BOLD, Canvas
from gazeshot.tui.drawing.marks import sparkline
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.theme import blend

# A feature's symbol, its name, and the values of an empty and a full column.
_FEATURES = (
    ("x", "x", (0.0, 1.0)),
    ("y", "y", (0.0, 1.0)),
    ("d", "duration", (0.0, 0.6)),
    ("α1", "angle to previous", (-math.pi, math.pi)),
    ("α2", "angle to next", (-math.pi, math.pi)),
    ("p", "pupil", (2.0, 6.0)),
)


class SequencePanel(LivePanel):
    SHOWS = (Teaching, TrialStarted)
    PERIOD_S = 0.1

    def paint(self, canvas: Canvas) -> None:
        palette, scanpath = canvas.palette, self.state.scanpath
        count = f"{len(scanpath)} fixation{'' if len(scanpath) == 1 else 's'}"
        inside = canvas.frame("GFS", (count if canvas.width >= 24 else str(len(scanpath)), palette.muted))
        pitch = max((inside.height + 1) // len(_FEATURES), 1)
        named = pitch >= 4 and inside.width >= 17
        top = max(inside.height + 1 - pitch * len(_FEATURES), 0) // 2
        for index, (symbol, name, (low, high)) in enumerate(_FEATURES):
            lane = inside.part(0, top + index * pitch, height=max(pitch - 1, 1))
            ink = palette.series[index]
            lane.write(0, lane.height - 1, (name if named else symbol, ink + BOLD))
            values = np.array([row[index] for row in scanpath if index < len(row)], dtype=float)
            if name == "pupil":
                values[values == 0] = np.nan  # unknown
            columns = lane.part(0, 0, height=lane.height - 1) if named else lane.part(3, 0)
            if columns.ink.size:
                _draw_columns(columns, (values - low) / (high - low), blend(palette.paper, ink, 0.8))


def _draw_columns(lane: Canvas, shares: Floats, ink: int) -> None:
    """Dots hold the places still to fill. A long trial shows its last fixations."""
    pitch = 2 if lane.width + 1 >= 2 * max(len(shares), 10) else 1
    slots = (lane.width + pitch - 1) // pitch
    lane.write(0, lane.height - 1, ((" " * (pitch - 1)).join("·" * slots), lane.palette.line))
    for y, line in enumerate(sparkline(shares[-slots:], lane.height)):
        lane.write(0, y, ((" " * (pitch - 1)).join(line), ink))
