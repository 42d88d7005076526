"""Curves on axes, with labelled level lines."""

from collections.abc import Mapping, Sequence

import numpy as np

from gazeshot.stream.arrays import Bools
from gazeshot.tui.drawing.canvas import BOLD, Canvas, Span, clipped, width_of
from gazeshot.tui.drawing.marks import cell_of, line_dots
from gazeshot.tui.theme import blend

MARKERS = "●■▲◆▼○□△◇▽"

Range = tuple[float, float]


def series_mark(canvas: Canvas, index: int) -> Span:
    series = canvas.palette.series
    return MARKERS[index % len(MARKERS)], series[index % len(series)]


def draw_curves(
    canvas: Canvas,
    curves: Sequence[Sequence[tuple[float, float]]],
    references: Mapping[str, float],
    x_range: Range,
    y_range: Range,
    x_label: str = "",
    x_ticks: Sequence[float] = (),
) -> None:
    """With `x_ticks` every point gets a marker, and without them the last alone."""
    area = _axes(canvas, x_range, y_range, x_label, x_ticks or x_range)
    if not area.ink.size:
        return
    level_rows = {
        name: cell_of(1 - _share(level, y_range), area.height) for name, level in references.items()
    }
    for row in level_rows.values():
        area.write(0, row, ("╌" * area.width, blend(canvas.palette.line, canvas.palette.muted, 0.5)))
    taken = np.zeros(area.ink.shape, dtype=np.bool_)
    # The first curve is the one that matters most, so it is drawn last.
    shares = [
        (index, [_share(x, x_range) for x, _ in points], [1 - _share(y, y_range) for _, y in points])
        for index, points in reversed(list(enumerate(curves)))
    ]
    for index, across, down in shares:
        taken |= area.stipple(line_dots(area, across, down), series_mark(canvas, index)[1])
    for index, across, down in shares:
        points = list(zip(across, down, strict=True))
        for x, y in points if x_ticks else points[-1:]:
            area.write(cell_of(x, area.width), cell_of(y, area.height), series_mark(canvas, index))
    for name, row in level_rows.items():
        _label(area, row, f" {clipped(name, area.width - 5)} {references[name]:.0f} ", taken)


def _share(value: float, limits: Range) -> float:
    low, high = limits
    return (value - low) / (high - low) if high > low else 0.5


def _axes(canvas: Canvas, x_range: Range, y_range: Range, x_label: str, x_ticks: Sequence[float]) -> Canvas:
    """Draw the ticks, and return the area between them."""
    muted, line = canvas.palette.muted, canvas.palette.line
    height = canvas.height - 1
    ticks = np.linspace(*y_range, 5 if height >= 9 else 3 if height >= 5 else 2)
    labels = {cell_of(1 - _share(tick, y_range), height): f"{tick:.4g}" for tick in ticks}
    margin = max(map(len, labels.values()))
    for row in range(height):
        canvas.write(
            0, row, (labels.get(row, "").rjust(margin), muted), ("┤" if row in labels else "│", line)
        )
    below = canvas.part(margin + 1, height)
    below.write_centred(x_label)
    free = 0
    for tick in x_ticks:
        text = f"{tick:g}"
        x = max(min(cell_of(_share(tick, x_range), below.width) - len(text) // 2, below.width - len(text)), 0)
        if x >= free:
            free = below.write(x, 0, (text, muted)) + 1
    return canvas.part(margin + 1, 0, height=height)


def _label(area: Canvas, row: int, text: str, taken: Bools) -> None:
    """Write beside a level line, as far right as is free of curves and other labels."""
    span = (text, area.palette.muted + (BOLD if text.startswith(" chance") else 0))
    width = min(width_of(span), area.width)
    weight = taken + 1000 * (area.ink & (BOLD - 1) == area.palette.muted)
    places = [
        (int(covered) + 3 * abs(y - row), -x, y)
        for y in range(max(row - 2, 0), min(row + 3, area.height))
        for x, covered in enumerate(np.convolve(weight[y], np.ones(width), "valid"))
    ]
    cost, negative_x, y = min(places)
    if cost < 1000:
        area.write(-negative_x, y, span)
