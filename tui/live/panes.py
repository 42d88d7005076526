"""The tabs that show a pipeline."""

import time
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from gazeshot.stream.events import Level, Status
from gazeshot.tui.live.controls import PipelinePane
from gazeshot.tui.live.gallery import GalleryPanel
from gazeshot.tui.live.health import HealthPanel
from gazeshot.tui.live.sequence import SequencePanel
from gazeshot.tui.live.state import LiveState
from gazeshot.tui.live.stimulus import StimulusPanel
from gazeshot.tui.live.teaching import AccuracyPanel, RankingPanel
from gazeshot.tui.live.traces import TracesPanel
from gazeshot.tui.tables import printable
from gazeshot.tui.theme import Tone, css, palette_of

LEVELS: dict[Level, tuple[str, Tone]] = {
    "info": ("·", "muted"),
    "warning": ("▲", "warning"),
    "error": ("✗", "error"),
}


class LivePane(PipelinePane):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("h", "heat", "Heat map", show=False)]

    def compose(self) -> ComposeResult:
        yield HealthPanel()
        with Grid(id="panels"):
            yield Horizontal(StimulusPanel(), SequencePanel(), id="trial")
            with Vertical(id="teaching"):
                yield RankingPanel("image", "This image", "Predicted as each trial starts.")
                yield RankingPanel("gaze", "Gaze alone", "Guessed at each fixation.")
                yield AccuracyPanel()
            yield GalleryPanel()
            yield TracesPanel()

    def action_heat(self) -> None:
        stimulus = self.query_one(StimulusPanel)
        stimulus.show_heat = not stimulus.show_heat
        stimulus.redraw()


class ClassesPane(PipelinePane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "move(5)", show=False),
        Binding("pageup", "move(-5)", show=False),
    ]

    def compose(self) -> ComposeResult:
        yield GalleryPanel()

    def action_move(self, step: int) -> None:
        self.query_one(GalleryPanel).scroll_classes(step)


class LogPane(VerticalScroll):
    """The pipeline's messages, newest first."""

    _shown: tuple[LiveState, int, str] | None = None

    def compose(self) -> ComposeResult:
        yield Static()

    def follow(self, state: LiveState) -> None:
        if self._shown == (showing := (state, state.counts[Status], self.app.theme)):
            return
        self._shown, palette = showing, palette_of(self.app.theme)
        grid = Table.grid(padding=(0, 1))
        for heard_at, status in reversed(state.messages):
            glyph, tone = LEVELS[status.level]
            grid.add_row(
                Text(time.strftime("%H:%M:%S", time.localtime(heard_at)), css(palette.muted)),
                Text(glyph, css(palette.tone(tone))),
                Text(printable(status.message), overflow="fold"),
            )
        self.query_one(Static).update(grid if state.messages else "No messages yet.")
