"""What the model makes of the gaze: ranked classes and the accuracy curve."""

import math

from gazeshot.inference.events import Prediction, Setup, Teaching, TrialStarted
from gazeshot.tui.drawing.canvas import BOLD, Canvas, Span, clipped, width_of
from gazeshot.tui.drawing.marks import meter
from gazeshot.tui.drawing.plot import draw_curves
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.theme import Palette


def against_chance(accuracy: float | None, chance: float, palette: Palette) -> list[Span]:
    figure = [] if accuracy is None else [(f"{accuracy:.0f}%", palette.ink + BOLD), (" · ", palette.muted)]
    return [*figure, (f"chance {chance:.0f}%", palette.muted)]


class RankingPanel(LivePanel):
    """One mode's classes, best first. The true class has a tick if it leads, and an arrow if not."""

    SHOWS = (Prediction, TrialStarted)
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
        # The true class keeps a place in view.
        truths = [each for each in prediction.ranking if each.label == prediction.label]
        if len(ranking) > 1 and truths and truths[0] not in ranking:
            ranking[-1] = truths[0]
        longest = max((width_of((each.label, 0)) for each in ranking), default=0)
        names = min(longest, inside.width - 12)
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
        if self.state.trial and self.state.trial.trial != prediction.trial:
            inside.ink[:] = palette.muted
            canvas.part(1, canvas.height - 1).write(0, 0, (f" of trial {prediction.trial} ", palette.muted))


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
        draw_curves(inside, [state.curve], references, x_range, (0, 100), label)
