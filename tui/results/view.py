"""One run, or two side by side: notes, tables, charts, pictures and settings."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.text import Text
from textual.containers import ItemGrid, VerticalGroup, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from gazeshot.training.results.compare import flat_settings
from gazeshot.training.results.result import Result, Table
from gazeshot.training.results.runs import picture_path
from gazeshot.tui.results.charts import ChartPanel, PicturePanel
from gazeshot.tui.tables import printable, rich_table
from gazeshot.tui.theme import css, palette_of

_COLUMN_WIDTH = 72

Part = tuple[Widget, int]  # with the width that it needs


class ResultView(VerticalScroll):
    _title = ""

    async def show(self, title: str, lead: Text, result: Result | None) -> None:
        """Showing a title again keeps the place scrolled to, as a run in progress is shown many times."""
        place = self.scroll_y if self._title == title else 0
        self._title, self.border_title = title, Text(printable(title))
        async with self.batch():
            await self.remove_children()
            await self.mount_all([*([Static(lead)] if lead else []), *(self._body(result) if result else ())])
            self.scroll_to(y=place, animate=False)

    def _body(self, result: Result) -> Iterator[Widget]:
        # The notes say what the figures are worth, so they stay with the first table.
        tables = [
            self._table(table, () if index else result.notes) for index, table in enumerate(result.tables)
        ]
        charts: list[Part] = [(panel, panel.least_width) for panel in map(ChartPanel, result.charts)]
        if not tables:
            yield from self._aside(result.notes)
        if result.kind == "comparison":  # charts on their own, so that A is left of B
            yield from (*_in_columns(tables), *_in_columns(charts))
        else:
            yield from _in_columns([*tables[:1], *charts, *tables[1:]])
        pictures: list[Part] = []
        for picture in result.pictures:
            path = picture_path(result, picture)
            panel = PicturePanel(picture.title, str(path) if path else None)
            pictures.append((VerticalGroup(panel, *self._aside([picture.caption])), panel.least_width))
        yield from _in_columns(pictures)
        settings = " · ".join(f"{name} {value}" for name, value in flat_settings(result.settings).items())
        yield from self._aside([f"Settings: {settings}"] if settings else [])

    def _table(self, table: Table, notes: Iterable[str]) -> Part:
        palette, console = palette_of(self.app.theme), self.app.console
        drawn = rich_table(table, muted=css(palette.muted), accent=css(palette.accent))
        drawn.caption, drawn.show_edge, drawn.pad_edge = None, False, False
        width = console.measure(drawn, options=console.options.update_width(1000)).maximum
        return VerticalGroup(Static(drawn, classes="table"), *self._aside([table.caption, *notes])), width

    def _aside(self, lines: Iterable[str]) -> Iterator[Static]:
        if text := "\n".join(printable(line) for line in lines if line):
            yield Static(Text(text), classes="aside")


def _in_columns(parts: list[Part]) -> Iterator[Widget]:
    """Narrow neighbours share a row where the screen has room."""
    for is_narrow, group in groupby(parts, key=lambda part: part[1] <= _COLUMN_WIDTH):
        widgets = [widget for widget, _ in group]
        if is_narrow:
            yield ItemGrid(*widgets, min_column_width=_COLUMN_WIDTH, stretch_height=False)
        else:
            yield from widgets
