"""A result as files: tables as CSV, charts as PNG and SVG."""

import csv
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import check_output, replacing
from gazeshot.training.results.compare import flat_settings
from gazeshot.training.results.figures import chart_table
from gazeshot.training.results.result import Cell, Chart, Result, Table
from gazeshot.training.results.runs import picture_path

FORMATS = ("csv", "png", "svg")

# Spreadsheets run a cell that starts with one of these, and in many countries a semicolon starts a cell.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=\s*[=+\-@＝＋－＠]|[\t\r])")


def export_result(
    result: Result, folder: Path, formats: Sequence[str] = FORMATS, *, overwrite: bool = False
) -> list[Path]:
    """Write a file for each table, chart and picture, and return the paths. A clash writes nothing."""
    if not formats or not set(formats) <= set(FORMATS):
        raise GazeshotError(f"{','.join(formats)!r} is no format to export to. Use {', '.join(FORMATS)}.")
    if folder.exists() and not folder.is_dir():
        raise GazeshotError(f"{folder} is a file. Give a folder to export into.")
    jobs: dict[Path, Callable[[Path], None]] = {}

    def plan(kind: str, number: int, title: str, suffix: str, write: Callable[[Path], None]) -> None:
        if suffix in formats:
            words = re.findall(r"[^\W_]+", title.lower()[:50])
            jobs[folder / f"{'-'.join([kind, str(number), *words])}.{suffix}"] = write

    for number, table in enumerate(result.tables, 1):
        plan("table", number, table.title, "csv", partial(export_table, table))
    for number, chart in enumerate(result.charts, 1):
        plan("chart", number, chart.title, "csv", partial(export_table, chart_table(chart)))
        titled = replace(chart, title=f"{chart.title}: {_source(result)}")
        for suffix in ("png", "svg"):
            plan("chart", number, chart.title, suffix, partial(export_chart, titled))
    for number, picture in enumerate(result.pictures, 1):
        if source := picture_path(result, picture):
            plan("picture", number, picture.title, "png", partial(_export_picture, source))
    if not jobs:
        raise GazeshotError(f"This run has nothing to export as {', '.join(formats)}. Try another format.")
    if "csv" in formats:
        jobs[folder / "about.csv"] = partial(export_table, _about(result))
    folder.mkdir(parents=True, exist_ok=True)
    for path in jobs:
        check_output(path, overwrite=overwrite)
    for path, write in jobs.items():
        write(path)
    return list(jobs)


def _source(result: Result) -> str:
    """A figure travels alone, so its title says what it is worth."""
    simulated = result.summary.get("simulated") or "synthetic" in result.study.split(" and ")
    return result.study + ", simulated" * bool(simulated) + ", unfinished" * (result.state != "done")


def _about(result: Result) -> Table:
    """What the figures must not be parted from: whether they are simulated or partial, and the settings."""
    facts = {"run": result.id, "study": result.study, "finished": "yes" if result.state == "done" else "no"}
    entries = [*facts.items(), *(("note", note) for note in result.notes)]
    entries += flat_settings(result.settings).items()
    return Table("About", ["Field", "Value"], [[name, value] for name, value in entries if value])


def export_table(table: Table, path: Path) -> None:
    """Write CSV at full precision, replacing `path`. The byte-order mark makes Excel read it as UTF-8."""
    rows: list[Sequence[Cell]] = [table.columns, *table.rows]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([inert_cell(cell) for cell in row] for row in rows)


def inert_cell(cell: Cell) -> Cell:
    """A cell that no spreadsheet takes for a formula."""
    if isinstance(cell, str):
        return _FORMULA.sub("'", cell)
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def export_chart(chart: Chart, path: Path) -> None:
    """Draw a chart as PNG (300 dpi) or SVG, by the suffix of `path`, which is replaced."""
    from gazeshot.training.results.export_charts import save_chart

    with replacing(path) as scratch:
        save_chart(chart, scratch)


def _export_picture(source: Path, path: Path) -> None:
    from gazeshot.inference.images import open_image

    with replacing(path) as scratch:
        open_image(source).save(scratch)
