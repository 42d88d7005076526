"""The pairs of classes that observers compared."""

import re
from collections.abc import Sequence
from pathlib import Path

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.studies.own.names import closest

_HEADINGS = ("class", "first", "second")


def neighbouring_pairs(class_count: int) -> list[tuple[int, int]]:
    """The first class with the second, the third with the fourth, and so on. CUB lists kin side by side."""
    return [(first, first + 1) for first in range(0, class_count - 1, 2)]


def read_pairs(path: Path, classes: Sequence[str]) -> list[tuple[int, int]]:
    """Two columns, of CUB's class numbers, names or folder names. Numbers need no header."""
    from gazeshot.stream.formats.table import read_table

    def pair_columns(names: list[str]) -> list[str]:
        return [name for name in names if name.startswith(_HEADINGS)]

    table = read_table(path, lambda names: len(pair_columns(names)) == 2, ["first", "second"])
    known = {_squashed(name): number for number, name in enumerate(classes)}

    def class_in(cell: str, row: int) -> int:
        if (number := re.fullmatch(r"(\d{1,9})([.,]0*)?", cell)) and 1 <= int(number[1]) <= len(classes):
            return int(number[1]) - 1
        if (name := _squashed(re.sub(r"^\d+\.", "", cell))) in known:
            return known[name]
        raise GazeshotError(
            f"{path}, line {table.line(row):,}: {cell[:60]!r} is no class.{closest(cell, classes)} "
            f"Give its name, or its number from 1 to {len(classes)}."
        )

    columns = pair_columns(table.columns)
    if len(columns) != 2 or not len(table) or any(name.isdigit() for name in table.columns):
        raise GazeshotError(f"{path} is not a list of pairs. Give two columns, first and second, of classes.")
    pairs = []
    for row, cells in enumerate(zip(*map(table.texts, columns), strict=True)):
        first, second = sorted(class_in(cell, row) for cell in cells)
        if first == second:
            raise GazeshotError(
                f"{path}, line {table.line(row):,} pairs a class with itself. Name two classes."
            )
        pairs.append((first, second))
    return list(dict.fromkeys(pairs))


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
