"""The one reader of users' delimited tables."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.delimited.blocks import Block, row_blocks
from gazeshot.stream.formats.delimited.cells import LINE, cells_of, numbers_of, with_marks
from gazeshot.stream.formats.delimited.header import Column, Header, find_header
from gazeshot.stream.formats.source import check_count
from gazeshot.stream.layouts.roles import listing

MAX_CELLS = 100_000_000


class Table:
    """A table without its empty rows. `columns` are in lower case, with underscores: "X [px]" is "x_px"."""

    def __init__(self, header: Header, cells: pl.DataFrame) -> None:
        self.path = header.path
        self.columns = [name for name in header.names if name]
        self._header, self._cells = header, cells

    def __len__(self) -> int:
        return len(self._cells)

    def numbers(self, name: str) -> Floats:
        """The column as floats, NaN where a cell is empty or says "n/a"."""
        return np.array(
            numbers_of(self._header, self._cells, Column(self._index(name))).to_numpy(), np.float64
        )

    def texts(self, name: str) -> list[str]:
        texts = self._cells[str(self._index(name))].str.strip_chars().fill_null("")
        for row in texts.str.contains("\N{REPLACEMENT CHARACTER}", literal=True).arg_true().head(1):
            raise GazeshotError(f"{self.path}, line {self.line(row):,} is not UTF-8. Save the file as UTF-8.")
        return texts.to_list()

    def line(self, row: int) -> int:
        """The row's line in the file, for messages."""
        return int(self._cells[LINE][int(row)])

    def _index(self, name: str) -> int:
        if name not in self.columns:
            raise GazeshotError(f"{self.path} has no column {name!r}, only {listing(self.columns)}. Add it.")
        self._header.check_unique(self._header.names.index(name))
        return self._header.names.index(name)


def read_table(
    path: Path | str, is_header: Callable[[list[str]], bool], names: Sequence[str] | None = None
) -> Table:
    """Read the table below the first line whose normalised names pass `is_header`.

    With `names`, a table of numbers that has no header is read too, with those names.
    """
    header = find_header(Path(path), is_header, names)
    indices = range(len(header.names))
    is_filled = pl.any_horizontal(pl.exclude(LINE).str.strip_chars().fill_null("") != "")
    parts, rows = [cells_of(header, Block(b"", 0, 0), indices)], 0
    for block in row_blocks(header, len(indices)):
        parts.append(cells_of(header, block, indices).filter(is_filled))
        rows += len(parts[-1])
        check_count(rows * len(indices), MAX_CELLS, "cells", header.path)
    cells = pl.concat(parts)
    return Table(with_marks(header, cells), cells)
