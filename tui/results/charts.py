"""A result's charts and pictures in the terminal."""

import math
from collections.abc import Iterable

import numpy as np

from gazeshot.training.results.figures import decimals_of
from gazeshot.training.results.result import Bars, Chart, Curves, Matrix
from gazeshot.tui.drawing.canvas import BOLD, Canvas, clipped, width_of
from gazeshot.tui.drawing.marks import cell_of
from gazeshot.tui.drawing.panel import Panel
from gazeshot.tui.drawing.pictures import draw_picture, load_picture
from gazeshot.tui.drawing.plot import draw_curves, series_mark
from gazeshot.tui.theme import blend

_CURVE_ROWS = 17
_MOST_MATRIX_ROWS = 60
_LEAST_PICTURE_ROWS = 18


class ChartPanel(Panel):
    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart = chart

    @property
    def least_width(self) -> int:
        """The width that cuts no name short."""
        chart = self._chart
        if isinstance(chart, Matrix):
            return 8 + _longest(chart.labels) + 3 * len(chart.labels)
        return 4 + (
            3 * (_longest(chart.series) + 4) if isinstance(chart, Curves) else 2 * _longest(chart.values)
        )

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        chart = self._chart
        if isinstance(chart, Curves):
            return 3 + max(min(self.app.size.height - 10, _CURVE_ROWS), len(chart.series))
        if isinstance(chart, Bars):
            return 3 + len(chart.values) + len(chart.references)
        return 4 + math.ceil(len(chart.labels) / _classes_a_cell(chart, width - 4))

    def paint(self, canvas: Canvas) -> None:
        chart = self._chart
        inside = canvas.frame(chart.title)
        if isinstance(chart, Curves):
            _curves(inside, chart)
        elif isinstance(chart, Bars):
            _bars(inside, chart)
        else:
            _matrix(inside, chart)


def _longest(names: Iterable[str]) -> int:
    return max((width_of((name, 0)) for name in names), default=0)


def _round_limits(low: float, high: float) -> tuple[float, float]:
    """Limits whose quarters are round figures."""
    unit = 10 ** math.floor(math.log10((high - low or 1) / 4))
    step = next(
        step * unit for step in (1, 2, 2.5, 5, 10, 20) if high <= (low // (step * unit) + 4) * step * unit
    )
    bottom = low // step * step
    bottom = max(100 - 4 * step, 0) if high <= 100 < bottom + 4 * step and low >= 0 else bottom
    return bottom, bottom + 4 * step


def _curves(canvas: Canvas, chart: Curves) -> None:
    points = [point for series in chart.series.values() for point in series]
    if not points:
        canvas.write_centred("No points yet.")
        return
    xs, ys = [x for x, _ in points], [*(y for _, y in points), *chart.references.values()]
    legend_width = min(_longest(chart.series) + 4, canvas.width // 3)
    legend = canvas.part(canvas.width - legend_width + 2, 1)
    for index, name in enumerate(chart.series):
        legend.write(0, index, series_mark(canvas, index), (f" {name}", canvas.palette.ink))
    canvas.write(0, 0, (f"↑ {chart.y_label}   → {chart.x_label}", canvas.palette.muted))
    draw_curves(
        canvas.part(0, 1, canvas.width - legend_width),
        list(chart.series.values()),
        chart.references,
        (min(xs), max(xs)),
        _round_limits(min(ys), max(ys)),
        x_ticks=sorted(set(xs)) if len(set(xs)) <= canvas.width // 4 else (),
    )


def _bars(canvas: Canvas, chart: Bars) -> None:
    """A bar a row with its interval, then the level lines as thin bars to measure them by."""
    palette = canvas.palette
    rows = [
        *((*item, False) for item in chart.values.items()),
        *((*item, True) for item in chart.references.items()),
    ]
    if not rows:
        return
    ends = [0, *(value for _, value, _ in rows), *(end for ends in chart.intervals.values() for end in ends)]
    low, extent = min(ends), max(ends) - min(ends) or 1
    names = min(_longest(name for name, _, _ in rows), canvas.width // 2)
    figures = [f"{value:,.{decimals_of(chart)}f}" for _, value, _ in rows]
    track = canvas.part(names + 2 + max(map(len, figures)), 1)
    canvas.write(0, 0, (chart.y_label + ("   ├─┤ interval" if chart.intervals else ""), palette.muted))
    if not track.ink.size:
        return

    def column(value: float) -> int:
        return cell_of((value - low) / extent, track.width)

    for y, ((name, value, is_level), figure) in enumerate(zip(rows, figures, strict=True)):
        ink = palette.muted if is_level else palette.ink
        canvas.write(0, y + 1, (clipped(name, names), ink))
        canvas.write(canvas.width - track.width - 1 - len(figure), y + 1, (figure, ink + BOLD))
        start, end = sorted((column(0), column(value)))
        if is_level:
            track.write(start, y, ("╌" * (end - start) + "┤", palette.muted))
            continue
        track.write(start, y, ("■" * (end - start + bool(value)), palette.accent))
        if name in chart.intervals:
            first, last = (column(limit) for limit in sorted(chart.intervals[name]))
            track.write(end + 1, y, ("─" * (last - end - 1), palette.ink))
            track.write(first, y, ("├", palette.ink))
            track.write(last, y, ("┤", palette.ink))


def _classes_a_cell(chart: Matrix, width: int) -> int:
    return max(math.ceil(len(chart.labels) / max(min(width * 3 // 4, _MOST_MATRIX_ROWS), 1)), 1)


def _matrix(canvas: Canvas, chart: Matrix) -> None:
    """Figures where they fit, and shades where not. Past that, a cell shows the largest of several."""
    palette, group = canvas.palette, _classes_a_cell(chart, canvas.width)
    if not chart.labels or not canvas.ink.size:
        return
    starts = np.arange(0, len(chart.labels), group)
    values = np.maximum.reduceat(np.maximum.reduceat(np.array(chart.values), starts), starts, axis=1)
    cell = min(max(canvas.width * 3 // 4 // len(starts), 1), 6)
    digits = len(str(len(chart.labels)))
    names = [f"{start + 1:>{digits}} {chart.labels[start]}" for start in starts]
    margin = min(_longest(names) + 1, canvas.width - cell * len(starts))
    key = "" if cell >= 3 else "   · ░ ▒ ▓ █ from 0 to 100%"
    canvas.write(0, 0, (f"↓ {chart.y_label}   → {chart.x_label}{key}", palette.muted))
    every = 1 if cell > digits else 5
    for index in range(0, len(starts), every):
        number = str(starts[index] + 1)
        canvas.write(margin + index * cell, 1, (number.rjust(cell - (cell > 3)), palette.muted))
    for y, (name, row) in enumerate(zip(names, values.tolist(), strict=True), 2):
        canvas.write(0, y, (clipped(name, margin - 1), palette.ink))
        for index, value in enumerate(row):
            share = min(max(value / 100, 0), 1)
            if cell < 3:
                shade = "·░▒▓█"[math.ceil(share * 4 - 0.04)]
                canvas.write(
                    margin + index * cell, y, (shade * cell, palette.accent if shade != "·" else palette.line)
                )
                continue
            text = (f"{value:.0f}" if value else "·").rjust(cell - (cell > 3)).ljust(cell)
            ink = (palette.paper if share > 0.6 else palette.ink) + (BOLD if index == y - 2 else 0)
            canvas.write(
                margin + index * cell, y, (text, ink), paper=blend(palette.raised, palette.accent, share)
            )


class PicturePanel(Panel):
    def __init__(self, title: str, path: str | None) -> None:
        super().__init__()
        self._title, self._path = title, path
        image = load_picture(path) if path else None
        self._aspect = image.width / image.height if image else None

    @property
    def least_width(self) -> int:
        return round(2 * _LEAST_PICTURE_ROWS * (self._aspect or 1))

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        if self._aspect is None:
            return 3
        return 2 + max(min(round((width - 4) / 2 / self._aspect), self.app.size.height - 9), 1)

    def paint(self, canvas: Canvas) -> None:
        inside = canvas.frame(self._title)
        if not draw_picture(inside, self._path):
            inside.write_centred("Its file is missing or damaged.")
