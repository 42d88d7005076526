"""The figures that a chart draws."""

from gazeshot.training.results.result import Bars, Cell, Chart, Curves, Table


def decimals_of(chart: Bars) -> int:
    """How finely to write the values: counts have no decimals, and fractions need more than percentages."""
    values = [*chart.values.values(), *chart.references.values()]
    return 0 if all(value % 1 == 0 for value in values) else 1 if max(map(abs, values)) > 5 else 2


def chart_table(chart: Chart) -> Table:
    rows: list[list[Cell]]
    if isinstance(chart, Curves):
        curves = [dict(points) for points in chart.series.values()]
        xs = sorted({x for curve in curves for x in curve})
        rows = [[x, *(curve.get(x) for curve in curves), *chart.references.values()] for x in xs]
        return Table(chart.title, [chart.x_label, *chart.series, *chart.references], rows, chart.y_label)
    if isinstance(chart, Bars):
        columns = [chart.x_label, chart.y_label, *(("Low", "High") if chart.intervals else ())]
        values = [*chart.values.items(), *chart.references.items()]
        rows = [[name, value, *chart.intervals.get(name, (None, None))] for name, value in values]
        return Table(chart.title, columns, [row[: len(columns)] for row in rows])
    rows = [[label, *row] for label, row in zip(chart.labels, chart.values, strict=False)]
    return Table(chart.title, [f"{chart.y_label} / {chart.x_label}", *chart.labels], rows)
