"""The list of stored runs, beside the chosen one."""

import asyncio
from pathlib import Path
from typing import ClassVar

from rich.cells import set_cell_size
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.events import Resize
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.results.compare import compare_results
from gazeshot.training.results.export import export_result
from gazeshot.training.results.result import Result
from gazeshot.training.results.runs import NO_RESULTS, Run, list_runs
from gazeshot.training.results.store import load_result
from gazeshot.tui.dialogs import Ask, typed_path
from gazeshot.tui.drawing.canvas import clipped
from gazeshot.tui.results.view import ResultView
from gazeshot.tui.results.wording import caveat, local_time, state_of
from gazeshot.tui.tables import printable
from gazeshot.tui.theme import css, palette_of

POLL_S = 2.0


class ResultsPane(Container):
    """`result_ids` is the run to show first, or two to compare."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "List/run"),
        Binding("c", "compare", "Compare"),
        Binding("e", "export", "Export"),
        Binding("pagedown", "page(1)", "Scroll", key_display="pgup/pgdn", priority=True),
        Binding("pageup", "page(-1)", show=False, priority=True),
    ]

    def __init__(self, result_ids: tuple[str, ...] = (), *, id: str) -> None:
        super().__init__(id=id)
        self._runs: dict[str, Run] = {}
        self._chosen = result_ids[-1] if result_ids else None
        self._marked = result_ids[0] if len(result_ids) > 1 else None
        self._list, self._view = OptionList(id="runs"), ResultView()
        self._listed: object = None
        self._shown: object = None
        self.result: Result | None = None

    def compose(self) -> ComposeResult:
        self._list.border_title = "Runs"
        yield self._list
        yield self._view

    def on_mount(self) -> None:
        self.set_interval(POLL_S, self._poll)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_later(self._update))

    async def on_show(self) -> None:
        self._list.focus()
        await self._poll()

    async def on_resize(self, _: Resize) -> None:
        if self._runs:
            await self._update()

    def on_descendant_focus(self) -> None:
        """On a short screen the list shrinks to the chosen run while that run is read."""
        self.call_after_refresh(self._list.scroll_to_highlight)

    async def _poll(self) -> None:
        if self.display:
            self._runs = {run.id: run for run in await asyncio.to_thread(list_runs)}
            await self._update()

    async def _update(self) -> None:
        """Bring the list and the view up to date, leaving alone what has not changed."""
        self._chosen = self._chosen if self._chosen in self._runs else next(iter(self._runs), None)
        self._marked = self._marked if self._marked in self._runs else None
        beside = self.screen.has_class("wide")
        if self._listed != (listing := (list(self._runs.values()), self._marked, self.app.theme, beside)):
            self._listed = listing
            self._list.display = bool(self._runs)
            self._list.border_subtitle = "A is marked · c ends comparing" if self._marked else ""
            self._list.set_options(Option(self._entry(run, beside), id=run.id) for run in self._runs.values())
            self._list.highlighted = list(self._runs).index(self._chosen) if self._chosen else None
        runs = [self._runs[each] for each in dict.fromkeys((self._marked, self._chosen)) if each]
        if self._shown != (showing := (runs, self._marked, self.app.theme)):
            self._shown = showing
            await self._show(runs)
            self.refresh_bindings()

    def _entry(self, run: Run, two_lines: bool) -> Text:
        palette = palette_of(self.app.theme)
        words, tone = state_of(run)
        if run.state == "done" and run.accuracy is not None:
            words = f"✓ {run.accuracy:.1f}%"
        name = [
            ("A " if run.id == self._marked else "  ", f"bold {css(palette.warning)}"),
            (set_cell_size(clipped(run.kind or run.id, 10), 11), "bold"),
            (set_cell_size(clipped(run.study, 20), 21), ""),
        ]
        state, when = (words, css(palette.tone(tone))), (local_time(run)[5:] + "  ", css(palette.muted))
        return Text.assemble(*name, "\n  " if two_lines else "", when, state)

    async def _show(self, runs: list[Run]) -> None:
        if not runs:
            self.result = None
            await self._view.show("Results", Text(f"\n{NO_RESULTS}"), None)
            return
        lines = [text for run in runs if (text := caveat(run))]
        if self._marked and len(runs) == 1:
            lines.append("This run is A. Choose another to see the two side by side.")
        try:
            results = [load_result(run.id) for run in runs]
            self.result = compare_results(*results) if len(results) > 1 else results[0]
        except (GazeshotError, OSError) as error:
            self.result, lines = None, [str(error)]
        title = "A and B side by side" if len(runs) > 1 else runs[0].id
        lead = Text(
            "\n".join(f"▲ {printable(line)}" for line in lines), css(palette_of(self.app.theme).warning)
        )
        await self._view.show(title, lead, self.result)

    async def on_option_list_option_highlighted(self) -> None:
        if (option := self._list.highlighted_option) and option.id != self._chosen:
            self._chosen = option.id
            await self._update()

    def on_option_list_option_selected(self) -> None:
        self._view.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return len(self._runs) > 1 if action == "compare" else action != "export" or self.result is not None

    def action_page(self, direction: int) -> None:
        self._view.scroll_relative(y=direction * (self._view.size.height - 2), animate=False)

    async def action_compare(self) -> None:
        self._marked = None if self._marked else self._chosen
        self._list.focus()
        await self._update()

    def action_export(self) -> None:
        if (result := self.result) is None:
            return

        def answered(folder: str | None) -> None:
            if folder:
                self.run_worker(self._export(result, Path(typed_path(folder))))

        hint = f"CSV, PNG and SVG files go into this folder, in {Path.cwd()}"
        self.app.push_screen(Ask("Export", hint, result.id or "comparison"), answered)

    async def _export(self, result: Result, folder: Path) -> None:
        try:
            paths = await asyncio.to_thread(export_result, result, folder)
        except (GazeshotError, OSError) as error:
            message = str(error).replace(", or pass --overwrite", "")
            self.notify(printable(message), title="Not exported", severity="error", markup=False)
        else:
            self.notify(printable(f"{len(paths)} files are in {folder}"), title="Exported", markup=False)
