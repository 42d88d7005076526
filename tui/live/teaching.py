"""What the model makes of the gaze: ranked classes, the accuracy curve and the trial's feature sequence."""

import math

import numpy as np

from gazeshot.inference.events import Prediction, Setup, Teaching, TrialStarted
from gazeshot.stream.arrays import Floats
from gazeshot.tui.drawing.canvas import BOLD, Canvas, Span, clipped, width_of
from gazeshot.tui.drawing.marks import meter, sparkline
from gazeshot.tui.drawing.plot import draw_curves
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.theme import Palette, blend


def against_chance(accuracy: float | None, chance: float, palette: Palette) -> list[Span]:
    figure = [] if accuracy is None else [(f"{accuracy:.0f}%", palette.ink + BOLD), (" · ", palette.muted)]
    return [*figure, (f"chance {chance:.0f}%", palette.muted)]


class RankingPanel(LivePanel):
    """One mode's classes, best first. The true class has a tick if it leads, and an arrow if not."""

    SHOWS = (Prediction,)
    PERIOD_S = 0.1

    def __init__(self, mode: str, title: str, waiting: str) -> None:
        super().__init__()
        self._mode, self._title, self._waiting = mode, title, waiting

    def paint(self, canvas: Canvas) -> None:
        palette, prediction = canvas.palette, self.state.predictions.get(self._mode)
        if prediction is None:
            canvas.frame(self._title).write_centred(self._waiting)
            return
        inside = canvas.frame(self._title, *against_chance(prediction.accuracy, prediction.chance, palette))
        ranking = prediction.ranking[: inside.height]
        longest = max((width_of((each.label, 0)) for each in ranking), default=0)
        names = min(longest, inside.width - 15)
        for row, each in enumerate(ranking):
            ink = palette.ink + BOLD if row == 0 else palette.muted
            if each.label == prediction.label:
                inside.write(0, row, ("✓" if row == 0 else "→", palette.good + BOLD))
            elif row == 0 and prediction.label is not None:
                inside.write(0, row, ("✗", palette.error + BOLD))
            inside.write(2, row, (clipped(each.label, names), ink))
            bar_ink = palette.accent if row == 0 else palette.muted
            inside.write(names + 3, row, *meter(canvas, each.confidence, inside.width - names - 8, bar_ink))
            inside.write_right(row, (f"{each.confidence:.0%}", ink))


class AccuracyPanel(LivePanel):
    SHOWS = (Teaching, Setup)
    PERIOD_S = 0.2

    def paint(self, canvas: Canvas) -> None:
        state, teaching = self.state, self.state.teaching
        title = "Accuracy on unseen classes" if canvas.width >= 52 else "Accuracy"
        if teaching is None or not state.curve:
            waiting = "Needs labelled images: pass --images." if teaching else "It climbs as trials teach."
            canvas.frame(title).write_centred(waiting)
            return
        inside = canvas.frame(title, *against_chance(teaching.accuracy, teaching.chance, canvas.palette))
        references = {"chance": teaching.chance, **(state.setup.controls if state.setup else {})}
        step = 10 ** int(math.log10(max(teaching.trials, 10)))
        x_range = (0, step * (teaching.trials // step + 1))
        label = f"{teaching.trials:,} trials taught"
        draw_curves(inside, [state.curve], references, x_range, (0, 100), label, mark_every_point=False)


# A gaze feature's name, and the values of an empty and a full column. None scales to the trial's own values.
_FEATURES = (
    ("x", (0.0, 1.0)),
    ("y", (0.0, 1.0)),
    ("dur", (0.0, 0.6)),
    ("α1", (-math.pi, math.pi)),
    ("α2", (-math.pi, math.pi)),
    ("pupil", None),
)


class SequencePanel(LivePanel):
    """The trial's gaze features in sequence (GFS): a row a feature, a column a fixation."""

    SHOWS = (Teaching, TrialStarted)
    PERIOD_S = 0.1

    def paint(self, canvas: Canvas) -> None:
        palette, count = canvas.palette, len(self.state.scanpath)
        title = "Gaze features in sequence (GFS)" if canvas.width >= 52 else "GFS"
        inside = canvas.frame(title, (f"{count} fixation{'' if count == 1 else 's'}", palette.muted))
        if not inside.ink.size:
            return
        rows = min(inside.height, len(_FEATURES))
        blocks = math.ceil(len(_FEATURES) / rows)
        height, width = inside.height // rows, (inside.width + 1) // blocks - 1
        for index, (name, limits) in enumerate(_FEATURES):
            block, row = divmod(index, rows)
            lane = inside.part(block * (width + 1), row * height, width, height)
            margin = 1 + max(len(other) for other, _ in _FEATURES[block * rows : (block + 1) * rows])
            ink = palette.series[index]
            lane.write(0, height - 1, (name, ink + BOLD))
            values = np.array([row[index] for row in self.state.scanpath if index < len(row)], dtype=float)
            if name == "pupil":
                values[values == 0] = np.nan  # unknown
            self._columns(lane.part(margin, 0), values, limits, blend(palette.paper, ink, 0.8))

    def _columns(self, lane: Canvas, values: Floats, limits: tuple[float, float] | None, ink: int) -> None:
        known = values[np.isfinite(values)]
        low, high = limits or ((known.min() - 0.2, known.max() + 0.2) if len(known) else (0, 1))
        pitch = 3 if lane.width >= 3 * max(len(values), 14) else 1
        slots = lane.width // pitch
        lane.write(0, lane.height - 1, ("·".ljust(pitch) * slots, lane.palette.line))
        for y, line in enumerate(sparkline((values[-slots:] - low) / (high - low), lane.height)):
            lane.write(0, y, ("".join((glyph * max(pitch - 1, 1)).ljust(pitch) for glyph in line), ink))
