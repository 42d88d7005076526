"""A block of rows as cells, however they are quoted and spelled."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.delimited.blocks import Block
from gazeshot.stream.formats.delimited.header import Column, Header
from gazeshot.stream.formats.delimited.numbers import CellError, parse_numbers
from gazeshot.stream.formats.delimited.spelling import decimal_marks
from gazeshot.stream.layouts.vocabulary import normalise

LINE = "line"
_SURPLUS = "surplus"
_CELLS_FOR_MARKS = 200


def cells_of(header: Header, block: Block, indices: Sequence[int]) -> pl.DataFrame:
    """Text cells, named by their column's index, and `LINE`."""
    separator, (data, line, _) = header.delimiter, block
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


def with_marks(header: Header, cells: pl.DataFrame) -> Header:
    """The first rows show no decimal mark if, say, they are all lost samples. Later cells then do."""
    if header.decimal_marks:
        return header
    columns = (column.drop_nulls().head(_CELLS_FOR_MARKS).str.strip_chars() for column in cells.drop(LINE))
    return replace(header, decimal_marks=decimal_marks(columns))


def numbers_of(header: Header, cells: pl.DataFrame, column: Column) -> pl.Series:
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
        return parse_numbers(texts, marks, column.words)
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
