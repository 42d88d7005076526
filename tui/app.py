"""The terminal app: it hands a pipeline's events to the tabs, and has them draw at screen rate."""

import os
import time
from collections.abc import AsyncIterator
from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import ContentSwitcher, Footer

from gazeshot.inference.commands import Connection
from gazeshot.inference.events import Event, Streams
from gazeshot.tui.bars import NoticeBar, TopBar, notice_of
from gazeshot.tui.help import HelpScreen
from gazeshot.tui.live.controls import PipelinePane
from gazeshot.tui.live.panes import ClassesPane, LivePane, LogPane
from gazeshot.tui.live.state import LiveState
from gazeshot.tui.stations import Stations, StationsPane
from gazeshot.tui.theme import DARK, LIGHT

FRAMES_A_SECOND = 12
_MOST_OF_A_CORE = 0.25
_LONGEST_FRAME_S = 0.5


class GazeshotApp(App[None]):
    """Shows stored results, and the pipeline behind `connection` or the `stations` heard over MQTT."""

    TITLE = "gazeshot"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "Input, OptionList, .dialog"
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (110, "medium"), (160, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (30, "middling"), (42, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(index + 1), f"tab({index})", show=False) for index in range(5)),
        Binding("t", "switch_theme", "Theme", show=False),
        Binding("escape", "dismiss_error", show=False),
        Binding("question_mark,f1", "help", "Help", key_display="?"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", show=False, priority=True),
    ]

    def __init__(
        self,
        connection: Connection | None = None,
        *,
        stations: AsyncIterator[tuple[str, Event]] | None = None,
        result_ids: tuple[str, ...] = (),
    ) -> None:
        super().__init__()
        self.state = LiveState()
        self.stations = Stations(stations) if stations else None
        self._connection, self._result_ids = connection, result_ids
        live = ["live", "classes", "results", "log"] if connection or stations else ["results"]
        self._tabs = ["stations", *live] if stations else live
        self._top, self._notice = TopBar(self._tabs), NoticeBar()
        self._panes: dict[str, Widget] = {}
        self._last_frame = 0.0, 0.0  # the clock, and the CPU time used by then
        for palette in (DARK, LIGHT):
            self.register_theme(palette.theme)
        self.theme = (LIGHT if os.environ.get("GAZESHOT_THEME", "").lower() == "light" else DARK).name

    def compose(self) -> ComposeResult:
        first = self._tabs[0]
        yield self._top
        yield ContentSwitcher(self._pane(first), initial=first)
        if first != "results":
            yield self._notice
        yield Footer(compact=True)

    def _pane(self, tab: str) -> Widget:
        """Tabs are made, and their modules loaded, when first shown: the first frame comes sooner."""
        if tab == "results":
            from gazeshot.tui.results.pane import ResultsPane

            self._panes[tab] = ResultsPane(self._result_ids, id=tab)
        elif tab == "stations" and self.stations:
            self._panes[tab] = StationsPane(self.stations, id=tab)
        elif tab == "log":
            self._panes[tab] = LogPane(id=tab)
        else:
            self._panes[tab] = (LivePane if tab == "live" else ClassesPane)(self._connection, id=tab)
        return self._panes[tab]

    def on_mount(self) -> None:
        self._panes[self._top.active].focus()
        if self._connection:
            self.run_worker(self._listen(self._connection))
        if self.stations:
            self.run_worker(self.stations.listen())
        if self._connection or self.stations:
            self.set_interval(1 / FRAMES_A_SECOND, self._tick)

    async def _listen(self, connection: Connection) -> None:
        async for event in connection.events():
            self.state.apply(event)
            if isinstance(event, Streams) and isinstance(pane := self._panes["live"], PipelinePane):
                pane.offer(event)
        self.state.closed = True

    def _tick(self) -> None:
        """Skip frames when they grow costly, as in a fast replay: the pipeline has first call on the CPU."""
        now_s, used_s = time.monotonic(), time.thread_time()
        then_s, used_then_s = self._last_frame
        if now_s - then_s >= min((used_s - used_then_s) / _MOST_OF_A_CORE, _LONGEST_FRAME_S):
            self._last_frame = now_s, used_s
            self.draw()

    def draw(self) -> None:
        if not self._top.is_attached:  # the app is closing
            return
        trouble = None
        if self.stations:
            self.state, self._top.station = self.stations.state, self.stations.chosen
            trouble = self.stations.notice(overview=self._top.active == "stations")
        self._top.follow(self.state)
        self._notice.show(trouble or notice_of(self.state))
        if isinstance(pane := self._panes[self._top.active], PipelinePane | LogPane):
            pane.follow(self.state)

    async def action_tab(self, index: int) -> None:
        if index >= len(self._tabs):
            return
        tab, switcher = self._tabs[index], self.query_one(ContentSwitcher)
        if tab not in self._panes:
            await switcher.add_content(self._pane(tab))
        switcher.current = self._top.active = tab
        self._panes[tab].focus()
        self._top.redraw()
        self.draw()

    def action_switch_theme(self) -> None:
        self.theme = (DARK if self.theme == LIGHT.name else LIGHT).name

    def action_dismiss_error(self) -> None:
        self.state.error = None

    def action_help(self) -> None:
        self.push_screen(HelpScreen())
