"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable, Mapping

import polars as pl

MISSING = frozenset(["", ".", "-", "--", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-nan(ind)"])
_NUMBER = re.compile(r"[+-]?(\d[\d.,' \xa0\u202f]*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
# "1,234" and "1.234" fit both readings, and show nothing.
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_FEW_SPELLINGS = 16


class CellError(Exception):
    """A cell that is no number, or might be either of two."""

    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def decimal_marks(columns: Iterable[Iterable[str]]) -> str:
    """The decimal marks that a table's cells leave no doubt about."""
    distinct = [set(column) for column in columns]
    cells = pl.Series(list(set().union(*distinct)), dtype=pl.String)
    doubtful = cells.filter(cells.str.contains(_EITHER))
    sure = cells.filter(~cells.str.contains(_EITHER) & cells.str.contains("[.,]"))
    grouping = [
        mark
        for mark in ".,"
        if sure.filter(sure.str.contains(_grouped(_other(mark)))).str.contains(mark, literal=True).any()
    ]
    shown = "".join(mark for mark in ".," if _shows_decimal(sure, mark).any() and mark not in grouping)
    if shown or grouping or not cells.str.contains(r"^\d{4,}$").any():
        return shown
    # Thousands go unmarked here, so "3.270" is a fraction unless whole numbers share its column.
    either = set(doubtful)
    if any(column & either and any(cell.isdecimal() for cell in column) for column in distinct):
        return ""
    return "".join(mark for mark in ".," if doubtful.str.contains(mark, literal=True).any())


def parse_numbers(cells: pl.Series, marks: str, words: Mapping[str, float] = {}) -> pl.Series:
    """Floats, null where missing. `marks` are the table's decimal marks, and `words` stand for numbers."""
    if "." in marks or not cells.str.contains(".", literal=True).any():
        values = (cells.str.replace(",", ".", literal=True) if marks == "," else cells).cast(
            pl.Float64, strict=False
        )
        if values.null_count() == cells.null_count():
            return values
        spellings = cells.filter(values.is_null()).drop_nulls().unique()
        known = {**dict.fromkeys(MISSING), **words}
        if len(spellings) <= _FEW_SPELLINGS and all(one.strip().lower() in known for one in spellings):
            meant = {one: known[one.strip().lower()] for one in spellings}
            return values.fill_null(cells.replace_strict(meant, default=None, return_dtype=pl.Float64))
    return _parse_untidy(cells, marks, words)


def _parse_untidy(cells: pl.Series, marks: str, words: Mapping[str, float]) -> pl.Series:
    tidy = (
        cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase().str.replace("−", "-", literal=True)
    )
    tidy = tidy.replace(
        {**dict.fromkeys(MISSING), **{word: str(int(value)) for word, value in words.items()}}
    )
    decimal = _column_decimal(tidy, marks)
    grouped = _grouped(decimal)
    is_grouped = tidy.str.contains(grouped).fill_null(False)
    plain = tidy.str.replace_all(f"[{_other(decimal)}' ]", "").zip_with(is_grouped, tidy)
    values = plain.str.replace(decimal, ".", literal=True).cast(pl.Float64, strict=False)
    failed = values.is_null() & tidy.is_not_null()
    if decimal == ",":
        failed |= tidy.str.contains(".", literal=True).fill_null(False) & ~is_grouped
    if failed.any():
        row = failed.arg_true()[0]
        mixed = looks_numeric(tidy[row]) and _other(decimal) in tidy[row]
        raise CellError(row, "mixes decimal points and commas" if mixed else "is not a number")
    return values


def _column_decimal(cells: pl.Series, marks: str) -> str:
    """The column's own evidence counts first, then the table's."""
    counts = {mark: _shows_decimal(cells, mark).sum() for mark in ".,"}
    if any(counts.values()):
        return max(counts, key=lambda mark: counts[mark])
    doubtful = cells.str.contains(_EITHER).arg_true()
    if doubtful.is_empty():
        return marks[:1] or "."
    mark = "," if "," in cells[doubtful[0]] else "."
    if mark in marks:
        return mark
    if marks and cells.str.contains(r"^[+-]?\d{1,3}$").any():
        return marks
    raise CellError(doubtful[0], f"is ambiguous, as '{mark}' may mark decimals or thousands")


def _shows_decimal(cells: pl.Series, mark: str) -> pl.Series:
    decimal = cells.str.contains(rf"^[+-]?\d*[{mark}]\d+([eE][+-]?\d+)?$") | cells.str.contains(
        _grouped(mark)
    )
    return decimal & cells.str.contains("[.,]") & ~cells.str.contains(_EITHER)


def _grouped(decimal: str) -> str:
    return rf"^[+-]?[1-9]\d{{0,2}}([{_other(decimal)}' ]\d{{3}})+([{decimal}]\d*)?$"


def _other(mark: str) -> str:
    return "," if mark == "." else "."
