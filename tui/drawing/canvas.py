"""A grid of terminal cells to draw on.

A frame is drawn as arrays and compared with the last, so only the cells that changed reach the terminal.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.cells import cell_len, set_cell_size
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip

from gazeshot.stream.arrays import Bools, Ints
from gazeshot.tui.tables import printable
from gazeshot.tui.theme import Palette

BOLD = 1 << 24  # added to an ink

Span = tuple[str, int]  # text and its ink

_BRAILLE = np.array([chr(0x2800 + bits) for bits in range(256)], dtype=object)
_BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], dtype=np.uint8)


def clipped(text: str, width: int) -> str:
    text = printable(text)
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1) + "…" if width > 0 else ""


def width_of(*spans: Span) -> int:
    return sum(cell_len(printable(text)) for text, _ in spans)


@dataclass(frozen=True, eq=False)
class Canvas:
    """Whatever is drawn past an edge is cut off."""

    glyphs: NDArray[np.object_]
    ink: Ints
    paper: Ints
    palette: Palette

    @classmethod
    def blank(cls, width: int, height: int, palette: Palette) -> "Canvas":
        shape = (height, width)
        glyphs = np.full(shape, " ", dtype=object)
        return cls(glyphs, np.full(shape, palette.ink), np.full(shape, palette.paper), palette)

    @property
    def width(self) -> int:
        return int(self.ink.shape[1])

    @property
    def height(self) -> int:
        return int(self.ink.shape[0])

    def part(self, x: int, y: int, width: int | None = None, height: int | None = None) -> "Canvas":
        """A rectangle of this canvas, with its own origin. It reaches to the edge unless told otherwise."""
        x, y = max(x, 0), max(y, 0)
        columns = slice(x, None if width is None else x + max(width, 0))
        rows = slice(y, None if height is None else y + max(height, 0))
        cells = rows, columns
        return Canvas(self.glyphs[cells], self.ink[cells], self.paper[cells], self.palette)

    def paste(self, other: "Canvas") -> None:
        self.glyphs[:], self.ink[:], self.paper[:] = other.glyphs, other.ink, other.paper

    def write(self, x: int, y: int, *spans: Span, paper: int | None = None) -> int:
        """Write on one row, and return the column after the text."""
        if not 0 <= y < self.height:
            return x
        x = max(x, 0)
        for whole, ink in spans:
            text = clipped(whole, self.width - x)
            width = cell_len(text)
            if not width:
                continue
            # Wide and combining characters stay in one piece, in the first of their cells.
            self.glyphs[y, x : x + width] = list(text) if width == len(text) else [text] + [""] * (width - 1)
            self.ink[y, x : x + width] = ink
            if paper is not None:
                self.paper[y, x : x + width] = paper
            x += width
        return x

    def write_right(self, y: int, *spans: Span) -> None:
        self.write(self.width - width_of(*spans), y, *spans)

    def write_centred(self, *lines: str) -> None:
        for y, line in enumerate(lines, (self.height - len(lines)) // 2):
            span = (line, self.palette.muted)
            self.write((self.width - width_of(span)) // 2, y, span)

    def stipple(self, dots: Bools, ink: ArrayLike) -> Bools:
        """Draw a grid of 2 by 4 dots a cell as braille, and return the cells that it touched."""
        by_cell = dots.view(np.uint8).reshape(self.height, 4, self.width, 2)
        bits = np.einsum("ydxe,de->yx", by_cell, _BRAILLE_BITS)
        touched: Bools = bits > 0
        self.glyphs[touched] = _BRAILLE[bits[touched]]
        np.copyto(self.ink, ink, where=touched)
        return touched

    def frame(self, title: str, *note: Span) -> "Canvas":
        """Draw a border with a title and, at the right, a note. Return the inside."""
        if self.width < 6 or self.height < 2:
            return self.part(0, 0, 0, 0)
        self.glyphs[[0, -1], :] = "─"
        self.glyphs[:, [0, -1]] = "│"
        self.glyphs[[0, 0, -1, -1], [0, -1, 0, -1]] = list("╭╮╰╯")
        self.ink[[0, -1], :] = self.ink[:, [0, -1]] = self.palette.line
        top = self.part(1, 0, self.width - 2, 1)
        end = top.write(0, 0, (f" {title} ", self.palette.ink + BOLD))
        if note:
            space = (" ", self.palette.muted)
            top.part(end + 1, 0).write_right(0, space, *note, space)
        return self.part(2, 1, self.width - 4, self.height - 2)

    def changes(self, before: "Canvas") -> Iterator[Region]:
        """For each row that differs, the stretch that does."""
        differs = (self.glyphs != before.glyphs) | (self.ink != before.ink) | (self.paper != before.paper)
        for y in np.flatnonzero(differs.any(axis=1)).tolist():
            if "" in self.glyphs[y] or "" in before.glyphs[y]:
                yield Region(0, y, self.width, 1)
            else:
                first, last = np.flatnonzero(differs[y])[[0, -1]].tolist()
                yield Region(first, y, last - first + 1, 1)

    def strip(self, y: int) -> Strip:
        styles = self.ink[y] << 24 | self.paper[y]
        edges = [0, *(np.flatnonzero(styles[1:] != styles[:-1]) + 1).tolist(), self.width]
        glyphs, keys = self.glyphs[y].tolist(), styles.tolist()
        segments = [
            Segment("".join(glyphs[start:end]), _style(keys[start])) for start, end in pairwise(edges)
        ]
        return Strip(segments, self.width)


@lru_cache(maxsize=8192)
def _style(key: int) -> Style:
    bold, *channels = key.to_bytes(7, "big")
    ink, paper = Color.from_rgb(*channels[:3]), Color.from_rgb(*channels[3:])
    return Style(color=ink, bgcolor=paper, bold=True) if bold else Style.from_color(ink, paper)
