"""The one reader of users' delimited tables. It works in blocks, and keeps only the columns asked for."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.cells import CellError, decimal_marks, parse_numbers
from gazeshot.stream.formats.header import SPACES, Header, find_header
from gazeshot.stream.formats.source import MAX_SAMPLES, check_count, line_blocks, open_text
from gazeshot.stream.layouts.roles import listing
from gazeshot.stream.layouts.vocabulary import normalise

LINE = "line"
MAX_TEXT_CELLS = 100_000_000  # of a table that is kept whole
_BLOCK_CELLS = 4_000_000
_CELLS_FOR_MARKS = 200
_SURPLUS = "surplus"


@dataclass(frozen=True)
class Column:
    """How to read a column: as text, as dates (in microseconds) or as numbers.

    Numbers can be one `part` of cells such as "(0.1, 0.2)", and `words` can stand for them.
    """

    index: int
    is_text: bool = False
    is_date: bool = False
    part: int | None = None
    words: Mapping[str, float] | None = None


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
        return np.array(_numbers(self._header, self._cells, Column(self._index(name))).to_numpy(), np.float64)

    def texts(self, name: str) -> list[str]:
        return self._cells[str(self._index(name))].str.strip_chars().fill_null("").to_list()

    def line(self, row: int) -> int:
        """The row's line in the file, for messages."""
        return int(self._cells[LINE][int(row)])

    def _index(self, name: str) -> int:
        if name not in self.columns:
            raise GazeshotError(f"{self.path} has no column {name!r}, only {listing(self.columns)}. Add it.")
        check_unique(self._header, self._header.names.index(name))
        return self._header.names.index(name)


def read_table(
    path: Path | str, is_header: Callable[[list[str]], bool], names: Sequence[str] | None = None
) -> Table:
    """Read the table below the first line whose normalised names pass `is_header`.

    With `names`, a table of numbers that has no header is read too, with those names.
    """
    header = find_header(Path(path), is_header, names)
    indices = range(len(header.names))
    blocks, rows = [], 0
    for cells, _ in _cell_blocks(header, indices):
        filled = pl.any_horizontal(pl.exclude(LINE).str.strip_chars().fill_null("") != "")
        blocks.append(cells.filter(filled))
        rows += len(blocks[-1])
        check_count(rows * len(indices), MAX_TEXT_CELLS, "cells", header.path)
    cells = pl.concat(blocks)
    return Table(_with_marks(header, cells), cells)


def read_columns(header: Header, columns: Mapping[str, Column]) -> tuple[pl.DataFrame, list[str]]:
    """Some columns of a large table, with `LINE`, and a note if the last row was cut off and left out."""
    blocks, notes = [], []
    for cells, is_cut in _cell_blocks(header, sorted({column.index for column in columns.values()})):
        if is_cut:
            notes.append(f"Line {cells[LINE][-1]:,}, the last, is cut off and was left out.")
            cells = cells[:-1]
        header = _with_marks(header, cells)
        parsed = {
            name: cells[str(column.index)].cast(pl.Categorical)
            if column.is_text
            else _numbers(header, cells, column)
            for name, column in columns.items()
        }
        filled = pl.any_horizontal(pl.exclude(LINE).is_not_null())
        blocks.append(pl.DataFrame({**parsed, LINE: cells[LINE]}).filter(filled))
    return pl.concat(blocks), notes


def check_unique(header: Header, index: int) -> None:
    if header.names[index] and header.names.count(header.names[index]) > 1:
        raise GazeshotError(
            f"{header.path} has two columns named {header.labels[index]!r}. Rename one of them."
        )


def spaces_to_tabs(text: str) -> str:
    return re.sub(r"[ \t]+", "\t", re.sub(r"(?m)^[ \t]+", "", text))


def _with_marks(header: Header, cells: pl.DataFrame) -> Header:
    """The first rows show no decimal mark if, say, they are all lost samples. Later cells then do."""
    if header.decimal_marks:
        return header
    columns = (column.drop_nulls().head(_CELLS_FOR_MARKS).str.strip_chars() for column in cells.drop(LINE))
    return replace(header, decimal_marks=decimal_marks(columns))


def _numbers(header: Header, cells: pl.DataFrame, column: Column) -> pl.Series:
    texts, marks = cells[str(column.index)], header.decimal_marks
    if column.is_date:
        dates = texts.str.strip_chars().str.replace("T", " ").str.strip_suffix("Z")
        since_1970_us = dates.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False).dt.epoch(
            "us"
        )
        texts = since_1970_us.cast(pl.String).fill_null(texts)
    if column.part is not None:
        part = r"(?:np\.float\d+\()?([^,;\s()\[\]]+)\)?"
        pattern = rf"^\s*[(\[]\s*(?:[^,;\s]+[,;\s]+){{{column.part}}}{part}"
        texts, marks = texts.str.extract(pattern).fill_null(texts), "."
    try:
        return parse_numbers(texts, marks, column.words or {})
    except CellError as error:
        label, value = header.labels[column.index], cells[str(column.index)][error.row]
        place = f"{header.path}, line {cells[LINE][error.row]:,}"
        if normalise(value) == header.names[column.index]:
            raise GazeshotError(
                f"{place}: the header comes again. Save each table in a file of its own."
            ) from None
        raise GazeshotError(
            f"{place}: {value[:60]!r} in the column {label!r} {error.problem}. "
            "Write plain numbers such as 1234.5, and leave missing values empty."
        ) from None


def _cell_blocks(header: Header, indices: Sequence[int]) -> Iterator[tuple[pl.DataFrame, bool]]:
    """One or more blocks of text cells, named by index, and whether a block's last row stops short."""
    separator = "\t" if header.separator == SPACES else header.separator
    line = header.skip + 1
    with open_text(header.path) as text:
        for _ in range(header.skip):
            text.readline()
        for block in line_blocks(text, header.path):
            data = (spaces_to_tabs(block) if header.separator == SPACES else block).encode()
            for piece, line_count in _pieces(data, _BLOCK_CELLS // (len(indices) + 1)):
                check_count(line + line_count, MAX_SAMPLES, "lines", header.path)
                last = piece[piece.rfind(b"\n") + 1 :]
                named = len(header.names) - (not header.names[-1])
                is_cut = bool(last.strip()) and last.count(separator.encode()) < named - 1
                yield _cells(header, piece, separator, indices, line), is_cut
                line += line_count
    yield _cells(header, b"", separator, indices, line), False


def _pieces(data: bytes, most_lines: int) -> Iterator[tuple[bytes, int]]:
    """Short lines would swell into many empty cells, so a block with too many is split."""
    is_end = np.frombuffer(data, np.uint8) == ord("\n")
    if (count := int(np.count_nonzero(is_end))) <= most_lines:
        yield data, count
        return
    cuts = [0, *(np.flatnonzero(is_end)[most_lines - 1 :: most_lines] + 1), len(data)]
    for start, stop in pairwise(cuts):
        yield data[start:stop], data.count(b"\n", start, stop)


def _cells(header: Header, data: bytes, separator: str, indices: Sequence[int], line: int) -> pl.DataFrame:
    mark, width = separator.encode(), len(header.names)
    data = mark.join([*(b"%d" % index for index in range(width)), _SURPLUS.encode()]) + b"\n" + data
    is_quoted = False
    if b'"' in data:
        data = data.replace(mark + b' "', mark + b'"')
        # A quote inside a cell, as in 24" screen, is only text.
        is_quoted = mark + b'"' in data or b'\n"' in data
    try:
        cells = pl.read_csv(
            data,
            separator=separator,
            quote_char='"' if is_quoted else None,
            columns=[*indices, width],
            infer_schema=False,
            truncate_ragged_lines=True,
        ).with_row_index(LINE, line)
    except pl.exceptions.PolarsError:
        raise GazeshotError(
            f"{header.path} has an unmatched quotation mark, at or after line {line:,}. Close or remove it."
        ) from None
    surplus = cells.filter(pl.col(_SURPLUS).str.strip_chars() != "")
    if len(surplus):
        raise GazeshotError(
            f"{header.path}, line {surplus[LINE][0]:,} has more cells than the header's {width}. "
            f"Name every column, and put quotes around cells that contain {separator!r}."
        )
    return cells.drop(_SURPLUS)
