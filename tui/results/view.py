"""One run, or two side by side: notes, tables, charts, pictures and settings."""

from collections.abc import Iterator

from rich.text import Text
from textual.containers import ItemGrid, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from gazeshot.training.results.compare import flat_settings
from gazeshot.training.results.result import Result
from gazeshot.training.results.runs import picture_path
from gazeshot.tui.results.charts import ChartPanel, PicturePanel
from gazeshot.tui.tables import printable, rich_table
from gazeshot.tui.theme import css, palette_of

_LEAST_COLUMNS = 72


class ResultView(VerticalScroll):
    async def show(self, title: str, lead: Text | None, result: Result | None) -> None:
        """Showing a title again keeps the place scrolled to, as a run in progress is shown many times."""
        heading = Text(printable(title))
        same = self._title == title
        self._title, self.border_title, place = title, heading, self.scroll_y
        async with self.batch():
            await self.remove_children()
            await self.mount_all(
                [*([Static(lead)] if lead else []), *(self._parts(result) if result else ())]
            )
            self.scroll_to(y=place if same else 0, animate=False)

    _title = ""

    def _parts(self, result: Result) -> Iterator[Widget]:
        palette = palette_of(self.app.theme)

        def aside(*lines: str) -> Static:
            return Static(Text("\n".join(map(printable, lines)), css(palette.muted)))

        tables = [
            Static(rich_table(table, muted=css(palette.muted), accent=css(palette.accent)))
            for table in result.tables
        ]
        leading = len(tables) if result.kind == "comparison" else 1
        yield from tables[:leading]
        if result.notes:
            yield aside(*result.notes)
        if result.charts:
            yield ItemGrid(
                *map(ChartPanel, result.charts), min_column_width=_LEAST_COLUMNS, stretch_height=False
            )
        yield from tables[leading:]
        for picture in result.pictures:
            path = picture_path(result, picture)
            yield PicturePanel(picture.title, str(path) if path else None)
            if picture.caption:
                yield aside(picture.caption)
        if result.settings:
            yield aside(
                "Settings: "
                + " · ".join(f"{name} {value}" for name, value in flat_settings(result.settings).items())
            )
