"""A result's table as Rich draws it, for the command line and the TUI alike."""

from rich import box
from rich.table import Table as RichTable
from rich.text import Text

from gazeshot.training.results.result import Cell, Table

_CONTROLS = dict.fromkeys([*range(32), *range(127, 160), 0x2028, 0x2029], " ")


def printable(text: str) -> str:
    """A user's text on one line, without the control characters that a terminal would obey."""
    return text.translate(_CONTROLS)


def cell_text(cell: Cell, decimals: int) -> str:
    if cell is None:
        return ""
    # Adding zero turns -0.0 into 0.0.
    return f"{round(cell, decimals) + 0.0:.{decimals}f}" if isinstance(cell, float) else printable(str(cell))


def rich_table(table: Table, *, muted: str = "dim", accent: str = "") -> RichTable:
    drawn = RichTable(
        title=Text(printable(table.title), style="bold"),
        caption=Text(printable(table.caption), style=muted) if table.caption else None,
        box=box.SIMPLE_HEAD,
        collapse_padding=len(table.columns) > 6,
        header_style=f"bold {accent}",
        border_style=muted,
        title_justify="left",
        caption_justify="left",
    )
    for index, column in enumerate(table.columns):
        is_text = any(isinstance(row[index], str) for row in table.rows)
        # Words may wrap, but a number split over two lines would be misread.
        digits = (
            None
            if is_text
            else max((len(cell_text(row[index], table.decimals)) for row in table.rows), default=1)
        )
        drawn.add_column(
            Text(printable(column)), justify="left" if is_text else "right", overflow="fold", min_width=digits
        )
    for row in table.rows:
        drawn.add_row(*(Text(cell_text(cell, table.decimals)) for cell in row))
    return drawn
