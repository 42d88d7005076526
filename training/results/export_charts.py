"""Charts for print: Matplotlib, in colours and markers that survive colour blindness and greyscale."""

import textwrap
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from gazeshot.training.results.figures import decimals_of
from gazeshot.training.results.result import Bars, Chart, Curves, Matrix

_COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#7F7F7F",
)  # Okabe-Ito
_MARKERS = "os^DvPX*<>h"
_LEVEL_DASHES = ((0, (5, 3)), (0, (1, 2)), (0, (6, 2, 1, 2)), (0, (10, 3)), (0, (3, 1, 1, 1, 1, 1)))
# Those after the first supply the scripts that it lacks, where they are installed.
_FONTS = (
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
    "Arial Unicode MS",
)
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a class may be called $x$
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "gazeshot",
}
_WIDTH_IN = 6.4
_MOST_NUMBERED_CLASSES = 16
_MOST_NAMED_CLASSES = 60

Entries = list[tuple[str, Artist]]


def save_chart(chart: Chart, path: Path) -> None:
    installed = {font.name for font in fontManager.ttflist}
    fonts = [name for name in _FONTS if name in installed]
    with matplotlib.rc_context(_STYLE | {"font.family": [*fonts, "sans-serif"]}):
        figure = Figure(figsize=(_WIDTH_IN, 3.8), layout="constrained")
        axes = figure.add_subplot()
        figure.suptitle(textwrap.fill(_plain(chart.title), 76), x=0.01, ha="left", size=10, weight="bold")
        if isinstance(chart, Curves):
            _legend(axes, _curves(axes, chart), loc="upper left", bbox_to_anchor=(1, 1))
        elif isinstance(chart, Bars):
            _legend(figure, _bars(figure, axes, chart), loc="outside lower right", ncols=3)
        else:
            _matrix(figure, axes, chart)
        figure.savefig(path, dpi=300, facecolor="white", metadata={"Date": None})


def _plain(text: str) -> str:
    """XML has no place for control characters."""
    return "".join(character if character >= " " else " " for character in text)


def _short(text: str, width: int = 44) -> str:
    return _plain(text if len(text) <= width else text[: width - 1] + "…")


def _legend(owner: Axes | Figure, entries: Entries, **placing: Any) -> None:
    if entries:
        artists = [artist for _, artist in entries]
        legend = owner.legend(artists, ["-"] * len(entries), **placing)
        # Given as labels, names that start with an underscore would be left out.
        for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
            text.set_text(textwrap.fill(_plain(name), 26))


def _levels(axes: Axes, references: dict[str, float], *, upright: bool) -> Entries:
    draw = axes.axvline if upright else axes.axhline
    return [
        (f"{name} ({level:.3g})", draw(level, color="#444444", linewidth=0.9, linestyle=dashes))
        for (name, level), dashes in zip(references.items(), cycle(_LEVEL_DASHES))
    ]


def _curves(axes: Axes, chart: Curves) -> Entries:
    entries: Entries = []
    for (name, points), colour, marker in zip(chart.series.items(), cycle(_COLOURS), cycle(_MARKERS)):
        x, y = np.array(points, dtype=float).reshape(-1, 2).T
        every = max(len(points) // 12, 1)
        (line,) = axes.plot(x, y, color=colour, marker=marker, markersize=4, markevery=every, linewidth=1.4)
        line.set_zorder(3 if not entries else 2)
        entries.append((name, line))
    axes.set(xlabel=_plain(chart.x_label), ylabel=_plain(chart.y_label))
    axes.grid()
    return entries + _levels(axes, chart.references, upright=False)


def _bars(figure: Figure, axes: Axes, chart: Bars) -> Entries:
    """The bars lie flat, so that long names can be read."""
    figure.set_figheight(min(1.4 + 0.28 * max(len(chart.values), 3), 60))
    decimals = decimals_of(chart)
    axes.barh(range(len(chart.values)), list(chart.values.values()), height=0.66, color="#6BAED6")
    for row, (name, value) in enumerate(chart.values.items()):
        low, high = chart.intervals.get(name, (value, value))
        if name in chart.intervals:
            axes.plot([low, high], [row, row], color="black", linewidth=1, marker="|", markersize=5)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
        figure_text = f"{value:,.{decimals}f}"
        place = (max(high, value, 0), row)
        axes.annotate(figure_text, place, (4, 0), textcoords="offset points", va="center", bbox=backing)
    axes.set_yticks(range(len(chart.values)), [_short(name) for name in chart.values])
    axes.set(xlabel=_plain(chart.y_label), ylabel=_plain(chart.x_label))
    axes.set_ylim(max(len(chart.values), 1) - 0.4, -0.6)
    axes.margins(x=0.12)
    axes.grid(axis="x")
    return _levels(axes, chart.references, upright=True)


def _matrix(figure: Figure, axes: Axes, chart: Matrix) -> None:
    count = len(chart.labels)
    side_in = min(3.6 + 0.22 * count, 11)
    figure.set_size_inches(side_in + 1.2, side_in)
    figure.set_layout_engine("compressed")
    values = np.array(chart.values, dtype=float).reshape(count, count)
    mesh = axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=100, rasterized=count > _MOST_NAMED_CLASSES)
    figure.colorbar(mesh, label="%", shrink=0.8)
    axes.set(xlabel=_plain(chart.x_label), ylabel=_plain(chart.y_label), aspect="equal")
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    if count <= _MOST_NAMED_CLASSES:
        centres, names = np.arange(count) + 0.5, [_short(label, 30) for label in chart.labels]
        axes.set_xticks(centres, names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(centres, names)
    if count <= _MOST_NUMBERED_CLASSES:
        for (row, column), value in np.ndenumerate(values):
            ink = "white" if value > 55 else "black"
            axes.text(column + 0.5, row + 0.5, f"{value:.0f}", ha="center", va="center", color=ink, size=8)
