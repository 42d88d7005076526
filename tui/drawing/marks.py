"""Lines, bars and sparklines."""

import numpy as np
from numpy.typing import ArrayLike

from gazeshot.stream.arrays import Bools
from gazeshot.tui.drawing.canvas import Canvas, Span

_LEVELS = "▁▂▃▄▅▆▇█"


def line_dots(canvas: Canvas, across: ArrayLike, down: ArrayLike) -> Bools:
    """The dots of a line through points given as shares of the canvas. NaN breaks the line."""
    dots = np.zeros((canvas.height * 4, canvas.width * 2), dtype=np.bool_)
    if not dots.size:
        return dots
    x = np.clip(np.asarray(across, dtype=float), 0, 1) * (dots.shape[1] - 1)
    y = np.clip(np.asarray(down, dtype=float), 0, 1) * (dots.shape[0] - 1)
    dx, dy = np.nan_to_num(np.diff(x, append=np.nan)), np.nan_to_num(np.diff(y, append=np.nan))
    joined = np.append(np.isfinite(x + y)[1:], False)[: len(x)]
    dx, dy = dx * joined, dy * joined
    steps = np.where(np.isfinite(x + y), np.maximum(np.abs(dx), np.abs(dy)) + 1, 0).astype(int)
    start = np.repeat(np.arange(len(x)), steps)
    along = (np.arange(len(start)) - (np.cumsum(steps) - steps)[start]) / steps[start]
    rows, columns = np.rint(y[start] + along * dy[start]), np.rint(x[start] + along * dx[start])
    dots[rows.astype(int), columns.astype(int)] = True
    return dots


def cell_of(share: float, cells: int) -> int:
    return min(max(int(share * cells), 0), cells - 1)


def meter(canvas: Canvas, share: float, width: int, ink: int) -> tuple[Span, Span]:
    """A bar filled to the nearest half cell, and the rest of its track."""
    whole, half = divmod(round(min(max(share, 0), 1) * max(width, 0) * 2), 2)
    return ("━" * whole + "╸" * half, ink), ("─" * (width - whole - half), canvas.palette.line)


def sparkline(shares: ArrayLike, height: int = 1) -> list[str]:
    """Columns, as rows of text from the top. NaN leaves a gap."""
    eighths = np.nan_to_num(1 + np.clip(np.asarray(shares, dtype=float), 0, 1) * (8 * height - 1)).round()
    rows = (np.clip(eighths - 8 * row, 0, 8).astype(int).tolist() for row in reversed(range(height)))
    return ["".join((" " + _LEVELS)[level] for level in row) for row in rows]
