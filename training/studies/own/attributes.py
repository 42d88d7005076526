"""A study's table of attributes: a row for each class, a column for each attribute."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.table import read_table
from gazeshot.training.studies.own.names import class_called


def read_attributes(path: Path, classes: Sequence[str]) -> Floats:
    table = read_table(path, lambda names: "class" in names and len(names) > 1)
    columns = [name for name in table.columns if name != "class"]
    if not columns:
        raise GazeshotError(f"{path} has no attributes. Add a named column for each, beside `class`.")
    values = np.column_stack([table.numbers(name) for name in columns])
    rows: dict[str, int] = {}
    for row, name in enumerate(table.texts("class")):
        place = f"{path}, line {table.line(row)}"
        if rows.setdefault(class_called(name, classes, place), row) != row:
            raise GazeshotError(f"{place} repeats the class {name!r}. Keep one row for it.")
        if not np.isfinite(values[row]).all():
            raise GazeshotError(f"{place} lacks a value. Give every attribute a number.")
    if absent := [label for label in classes if label not in rows]:
        raise GazeshotError(f"{path} has no row for the class {absent[0]!r}. Add one.")
    return values[[rows[label] for label in classes]]
