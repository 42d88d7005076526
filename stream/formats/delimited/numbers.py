"""Turns a column of cells into numbers, or names the cell that is in doubt."""

from collections.abc import Mapping

import polars as pl

from gazeshot.stream.formats.delimited.spelling import (
    EITHER,
    FRACTION,
    GROUPED,
    MISSING,
    OTHER_MARK,
    looks_numeric,
)


class CellError(Exception):
    """A cell that is no number, or might be either of two."""

    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem


def parse_numbers(cells: pl.Series, marks: str, words: Mapping[str, float] = {}) -> pl.Series:
    """Floats, null where missing. `marks` are the table's decimal marks, and `words` stand for numbers."""
    if "." in marks or not cells.str.contains(".", literal=True).any():
        pointed = cells.str.replace(",", ".", literal=True) if marks == "," else cells
        values = pointed.cast(pl.Float64, strict=False)
        others = cells.filter(values.is_null()).drop_nulls()
        if others.is_in(MISSING).all():
            return values
    return _parse_untidy(cells, marks, words)


def _parse_untidy(cells: pl.Series, marks: str, words: Mapping[str, float]) -> pl.Series:
    tidy = (
        cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase().str.replace("−", "-", literal=True)
    )
    tidy = tidy.replace(
        {**dict.fromkeys(MISSING), **{word: str(int(value)) for word, value in words.items()}}
    )
    decimal = _column_decimal(tidy, marks)
    is_grouped = tidy.str.contains(GROUPED[decimal]).fill_null(False)
    plain = tidy.str.replace_all(f"[{OTHER_MARK[decimal]}' ]", "").zip_with(is_grouped, tidy)
    values = plain.str.replace(decimal, ".", literal=True).cast(pl.Float64, strict=False)
    failed = values.is_null() & tidy.is_not_null()
    if decimal == ",":
        failed |= tidy.str.contains(".", literal=True).fill_null(False) & ~is_grouped
    if failed.any():
        row = failed.arg_true()[0]
        mixed = looks_numeric(tidy[row]) and OTHER_MARK[decimal] in tidy[row]
        raise CellError(row, "mixes decimal points and commas" if mixed else "is not a number")
    return values


def _column_decimal(cells: pl.Series, marks: str) -> str:
    """The column's own evidence counts first, then the table's."""
    counts = {mark: _shows_decimal(cells, mark).sum() for mark in ".,"}
    if any(counts.values()):
        return max(counts, key=lambda mark: counts[mark])
    doubtful = cells.str.contains(EITHER).arg_true()
    if doubtful.is_empty():
        return marks[:1] or "."
    mark = "," if "," in cells[doubtful[0]] else "."
    if mark in marks:
        return mark
    if marks and cells.str.contains(r"^[+-]?\d{1,3}$").any():
        return marks
    raise CellError(doubtful[0], f"is ambiguous, as '{mark}' may mark decimals or thousands")


def _shows_decimal(cells: pl.Series, mark: str) -> pl.Series:
    decimal = cells.str.contains(FRACTION[mark]) | cells.str.contains(GROUPED[mark])
    return decimal & cells.str.contains("[.,]") & ~cells.str.contains(EITHER)
