"""A result: tables, charts and pictures that any viewer can show without knowing what made them."""

from typing import Any, Literal

from msgspec import Struct

FORMAT_VERSION = 1

Cell = str | int | float | None


class Table(Struct, frozen=True):
    """The first column names the rows; two runs are compared by it."""

    title: str
    columns: list[str]
    rows: list[list[Cell]]
    caption: str = ""
    decimals: int = 1


class Curves(Struct, frozen=True, tag="curves"):
    title: str
    x_label: str
    y_label: str
    series: dict[str, list[tuple[float, float]]]
    references: dict[str, float] = {}  # level lines, such as chance


class Bars(Struct, frozen=True, tag="bars"):
    title: str
    x_label: str
    y_label: str
    values: dict[str, float]
    intervals: dict[str, tuple[float, float]] = {}
    references: dict[str, float] = {}


class Matrix(Struct, frozen=True, tag="matrix"):
    """A square table of percentages, such as a confusion matrix."""

    title: str
    x_label: str
    y_label: str
    labels: list[str]
    values: list[list[float]]


Chart = Curves | Bars | Matrix


class Picture(Struct, frozen=True):
    """`file` is the name of an image in the result's own folder."""

    title: str
    file: str
    caption: str = ""


class Result(Struct, kw_only=True):
    """`summary` is the object that `--json` prints. `settings` include the seeds."""

    kind: str
    study: str
    settings: dict[str, Any]
    summary: dict[str, Any] = {}
    tables: list[Table] = []
    charts: list[Chart] = []
    pictures: list[Picture] = []
    notes: list[str] = []
    state: Literal["running", "done"] = "done"
    progress: float = 1.0
    seconds_left: float | None = None
    id: str = ""  # the folder's name; set when first stored
    updated: str = ""  # ISO 8601, UTC; set whenever stored
    format_version: int = FORMAT_VERSION
