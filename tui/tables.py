"""A result's table as Rich draws it, for the command line and the TUI alike."""

from rich import box
from rich.table import Table as RichTable
from rich.text import Text

from gazeshot.training.results.result import Cell, Table


def cell_text(cell: Cell, decimals: int) -> str:
    if cell is None:
        return ""
    return f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell)


def rich_table(table: Table) -> RichTable:
    drawn = RichTable(
        title=Text(table.title, style="bold"),
        caption=Text(table.caption) if table.caption else None,
        box=box.SIMPLE_HEAD,
        title_justify="left",
        caption_justify="left",
    )
    for index, column in enumerate(table.columns):
        is_text = any(isinstance(row[index], str) for row in table.rows)
        drawn.add_column(Text(column), justify="left" if is_text else "right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(Text(cell_text(cell, table.decimals)) for cell in row))
    return drawn
