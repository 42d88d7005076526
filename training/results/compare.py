"""Two runs side by side, as a result of its own that can be shown and exported like any other."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, TypeVar

from msgspec.structs import replace

from gazeshot.training.results.result import Cell, Result, Table

_Value = TypeVar("_Value")


def compare_results(first: Result, second: Result) -> Result:
    """Tables are matched by title, rows by their first cell and columns by name."""
    firsts, seconds = (_keyed((table.title, table) for table in run.tables) for run in (first, second))
    shared = [_compare_tables(table, seconds[key]) for key, table in firsts.items() if key in seconds]
    alone = [
        replace(table, title=f"{side} only: {table.title}")
        for side, own, other in (("A", firsts, seconds), ("B", seconds, firsts))
        for key, table in own.items()
        if key not in other
    ]
    charts = [
        replace(chart, title=f"{side}: {chart.title}")
        for pair in zip_longest(first.charts, second.charts)
        for side, chart in zip("AB", pair, strict=True)
        if chart
    ]
    sides = {"A": first, "B": second}
    return Result(
        kind="comparison",
        study=" and ".join(dict.fromkeys((first.study, second.study))),
        settings={},
        summary={side.lower(): {"id": run.id, **run.summary} for side, run in sides.items()},
        tables=[_differences(first, second), *shared, *alone],
        charts=charts,
        state="done" if first.state == second.state == "done" else "running",
        notes=[
            *(f"{side} is unfinished." for side, run in sides.items() if run.state != "done"),
            *(f"{side}: {note}" for side, run in sides.items() for note in run.notes if _own(note, sides)),
            *(note for note in first.notes if note in second.notes),
        ],
    )


def _own(note: str, sides: dict[str, Result]) -> bool:
    return not all(note in run.notes for run in sides.values())


def flat_settings(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            flat |= flat_settings(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return flat


def _differences(first: Result, second: Result) -> Table:
    a, b = ({"run": run.id, "study": run.study} | flat_settings(run.settings) for run in (first, second))
    rows: list[list[Cell]] = [
        [name, a.get(name), b.get(name)] for name in a | b if a.get(name) != b.get(name)
    ]
    return Table("How the runs differ", ["Setting", "A", "B"], rows)


def _keyed(items: Iterable[tuple[Cell, _Value]]) -> dict[tuple[Cell, int], _Value]:
    """By name and, as names may repeat, by how often the name has come."""
    seen: Counter[Cell] = Counter()
    keyed = {}
    for name, value in items:
        seen[name] += 1
        keyed[name, seen[name]] = value
    return keyed


def _compare_tables(first: Table, second: Table) -> Table:
    """A row for each figure, and for each text that differs: it stays narrow however wide they are."""
    a, b = (
        {
            (row_key, column): cell
            for row_key, row in _keyed((row[0], row) for row in table.rows if row).items()
            for column, cell in zip(table.columns[1:], row[1:], strict=False)
            if cell is not None
        }
        for table in (first, second)
    )
    rows: list[list[Cell]] = []
    for column in dict.fromkeys(first.columns[1:] + second.columns[1:]):
        for key in (key for key in a | b if key[1] == column):
            before, after = a.get(key), b.get(key)
            if isinstance(before, str) and before == after:
                continue
            change = (
                after - before if isinstance(before, int | float) and isinstance(after, int | float) else None
            )
            rows.append([key[0][0], column, before, after, change])
    columns = [*first.columns[:1], "Measure", "A", "B", "B − A"]
    return Table(first.title, columns, rows, decimals=max(first.decimals, second.decimals))
