"""Finds a table's header and separator, below whatever title or export details come first."""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.delimited.spelling import MISSING, decimal_marks, looks_numeric
from gazeshot.stream.formats.source import line_blocks, open_text
from gazeshot.stream.layouts.roles import listing
from gazeshot.stream.layouts.vocabulary import normalise, unit_named

MAX_COLUMNS = 5000
SPACES = " "
_SEPARATORS = ("\t", ";", ",", "|", SPACES)
_HEAD_CHARACTERS = 2**18
_PREAMBLE_LINES = 200
_SAMPLE_ROWS = 200


class NoHeaderError(GazeshotError):
    """No line passed for the header. `labels` is the likeliest one."""

    def __init__(self, path: Path, labels: list[str]) -> None:
        super().__init__(
            f"{path} lacks the columns that are needed: its header reads {listing(labels) or 'nothing'}. "
            "Check the column names."
        )
        self.labels = labels


@dataclass(frozen=True)
class Header:
    """`labels` are the names as written, and `names` the same, normalised. `units` come from a row of units.

    `examples` holds a cell of each column, from the first rows. `skip` lines come before the data.
    """

    path: Path
    separator: str
    labels: list[str]
    names: list[str]
    units: list[str]
    examples: list[str]
    decimal_marks: str
    preamble: list[str]
    skip: int
    is_written: bool = True

    @property
    def delimiter(self) -> str:
        """What parts the cells of `row_blocks`, where runs of spaces have become tabs."""
        return "\t" if self.separator == SPACES else self.separator

    def check_unique(self, index: int) -> None:
        if self.names[index] and self.names.count(self.names[index]) > 1:
            raise GazeshotError(
                f"{self.path} has two columns named {self.labels[index]!r}. Rename one of them."
            )


@dataclass(frozen=True)
class Column:
    """How to read a column: as text, as dates (in microseconds) or as numbers.

    Numbers can be one `part` of cells such as "(0.1, 0.2)", and `words` can stand for them.
    """

    index: int
    is_text: bool = False
    is_date: bool = False
    part: int | None = None
    words: Mapping[str, float] = field(default_factory=dict)


def find_header(
    path: Path, is_header: Callable[[list[str]], bool], names: Sequence[str] | None = None
) -> Header:
    """With `names`, a table without a header is taken too. Columns past them are named by their index."""
    with open_text(path) as text:
        lines = next(line_blocks(text, path, _HEAD_CHARACTERS), "").split("\n")

    def passes(cells: list[str], separator: str, best: str) -> bool:
        # A title's words are not column names just because spaces part them.
        return any(cells) and (separator != SPACES or best == SPACES) and is_header([*map(normalise, cells)])

    likeliest: list[str] = []
    for index, line in enumerate(lines[:_PREAMBLE_LINES]):
        splits = sorted(((_split(line, one), one) for one in _SEPARATORS), key=_preference)
        for cells, separator in splits:
            if len(cells) > MAX_COLUMNS:
                raise GazeshotError(f"{path} has over {MAX_COLUMNS:,} columns. Export only those needed.")
            if _is_data(cells):
                if names is not None and len(likeliest) < len(cells):
                    labels = [*names, *map(str, range(len(names), len(cells)))]
                    return replace(_header(path, separator, labels, lines, index), is_written=False)
            elif passes(cells, separator, splits[0][1]):
                return _header(path, separator, cells, lines, index + 1)
        if sum(map(bool, splits[0][0])) > len(likeliest):
            likeliest = list(filter(None, splits[0][0]))
    raise NoHeaderError(path, likeliest)


def _preference(split: tuple[list[str], str]) -> tuple[int, int]:
    """Tabs and semicolons are hardly ever part of a cell, commas may be, and spaces often are."""
    cells, separator = split
    if len(cells) == 1:
        return 3, 0
    return {",": 1, "|": 1, SPACES: 2}.get(separator, 0), -len(cells)


def _split(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = line.replace("\t", " ").strip().removeprefix("# ")
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [""]
    return [cell.strip() for cell in cells] or [""]


def _is_data(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    numbers = sum(looks_numeric(cell) or cell.lower() in MISSING for cell in filled)
    return len(filled) > 1 and numbers > len(filled) / 2


def _header(path: Path, separator: str, labels: list[str], lines: list[str], skip: int) -> Header:
    numbered = [
        (index, _split(line, separator)) for index, line in enumerate(lines[skip:][:_SAMPLE_ROWS], skip)
    ]
    rows = [row for _, row in numbered if any(row)]
    units = [""] * len(labels)
    preamble = lines[:skip]
    if len(rows) > 1 and _is_units_row(rows[0], rows[1]):
        skip = next(index for index, row in numbered if any(row)) + 1
        units = [*rows.pop(0), *units][: len(labels)]
    columns = [
        [cell for cell in column if cell.lower() not in MISSING]
        for column in zip_longest(*rows, fillvalue="")
    ]
    examples = [*(column[len(column) // 2] if column else "" for column in columns), *[""] * len(labels)]
    # Where commas separate the cells, "1.234" has a decimal point unless other cells say otherwise.
    marks = decimal_marks(columns) or ("." if separator == "," else "")
    names = [normalise(label) for label in labels]
    return Header(path, separator, labels, names, units, examples[: len(labels)], marks, preamble, skip)


def _is_units_row(row: list[str], below: list[str]) -> bool:
    """No number, and units or dashes in every column that holds numbers below. Text columns have neither."""
    pairs = list(zip(row, below, strict=False))
    if any(map(looks_numeric, row)) or not any(looks_numeric(under) and cell for cell, under in pairs):
        return False
    return all(looks_numeric(under) or not normalise(cell) or unit_named(cell) for cell, under in pairs)
