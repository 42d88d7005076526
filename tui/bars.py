"""The lines that every tab shares: tabs and badges at the top, the alarm or last message at the bottom."""

import time
from collections.abc import Iterator
from pathlib import PureWindowsPath

from rich.text import Text
from textual.events import Click
from textual.widgets import Static

from gazeshot.inference.events import Health, Setup, Summary
from gazeshot.tui.drawing.canvas import BOLD, Canvas, clipped, width_of
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.live.panes import LEVELS
from gazeshot.tui.live.readings import alarm
from gazeshot.tui.live.state import LiveState
from gazeshot.tui.tables import printable

_MESSAGE_S = 8.0
_ANSWER_S = 3.0
_SAID_BY_ALARMS = ("stalled", "lost", "station_lost")


class TopBar(LivePanel):
    SHOWS = (Health, Setup, Summary)
    PERIOD_S = 0.2

    def __init__(self, tabs: list[str]) -> None:
        super().__init__()
        self._tabs = tabs
        self._tab_ends: list[int] = []
        self.active = tabs[0]
        self.station: str | None = None

    def paint(self, canvas: Canvas) -> None:
        palette = canvas.palette
        canvas.paper[:] = palette.raised
        roomy = canvas.width >= 120
        badges = self._badges(canvas, roomy)
        tabs = [f" {number} {tab.title()} " for number, tab in enumerate(self._tabs, 1)]
        right = canvas.width - sum(width_of((text, 0)) for text, _, _ in badges)
        if right < sum(map(len, tabs)):
            tabs = [
                text if tab == self.active else text[:3] for tab, text in zip(self._tabs, tabs, strict=True)
            ]
        brand = " ◉ gazeshot " if right >= 12 + sum(map(len, tabs)) else ""
        x = canvas.write(0, 0, (brand, palette.accent + BOLD))
        self._tab_ends = []
        for tab, text in zip(self._tabs, tabs, strict=True):
            if tab == self.active:
                x = canvas.write(x, 0, (text, palette.paper + BOLD), paper=palette.accent)
            else:
                x = canvas.write(x, 0, (text[:2], palette.accent), (text[2:], palette.muted))
            self._tab_ends.append(x)
        for text, ink, paper in badges:
            right = canvas.write(right, 0, (text, ink), paper=paper)

    def _badges(self, canvas: Canvas, roomy: bool) -> list[tuple[str, int, int]]:
        """Where gaze goes, and whether it is real: text, ink and paper."""
        palette, setup = canvas.palette, self.state.setup
        health = self.state.health
        badges = []
        if self.station and self.active not in ("stations", "results"):
            badges.append(
                (f" {clipped(self.station, 24 if roomy else 10)} ", palette.ink + BOLD, palette.raised)
            )
        elif self.station:
            return []
        if setup and setup.simulated:
            badges.append((" SIMULATED ", palette.paper + BOLD, palette.warning))
        if health and health.publishing:
            where = f" {clipped(health.publishing, 32)}" if roomy else ""
            badges.append((f" ↑ MQTT{where} ", palette.paper + BOLD, palette.accent))
        if health and health.recording:
            where = f" {clipped(PureWindowsPath(health.recording).name, 32)}" if roomy else ""
            badges.append((f" ● REC{where} ", palette.paper + BOLD, palette.error))
        elif health:
            badges.append((" ○ not recording " if roomy else " ○ no rec ", palette.muted, palette.raised))
        return badges

    async def on_click(self, click: Click) -> None:
        index = sum(click.x >= end for end in self._tab_ends)
        if index < len(self._tabs):
            await self.app.run_action(f"tab({index})")


class NoticeBar(Static):
    """An alarm for as long as the trouble lasts, else the last message for a while, else the totals."""

    _shown = ("", "")

    def show(self, showing: tuple[str, str]) -> None:
        if showing != self._shown:
            text, look = showing
            if look != self._shown[1]:
                self.set_classes(look)
            self._shown = showing
            line = Text(printable(text))
            # Laying the screen out again costs several frames, so it is done only if the height may change.
            self.update(line, layout=self.size.height > 1 or line.cell_len > self.size.width)


def notice_of(state: LiveState) -> tuple[str, str]:
    """The text, and the classes that style it."""
    heard_at, status = state.messages[-1] if state.messages else (0.0, None)
    age_s = time.time() - heard_at
    trouble = alarm(state)
    # A message may answer a key, so for a moment it goes before a lasting alarm.
    if trouble and (state.error or age_s > _ANSWER_S or (status and status.code in _SAID_BY_ALARMS)):
        text, tone = trouble
        glyph, _ = LEVELS["error" if tone == "error" else "warning"]
        return f"{glyph} {text}{' (esc dismisses)' if state.error else ''}", f"alarm {tone}"
    if status and age_s < _MESSAGE_S:
        glyph, tone = LEVELS[status.level]
        return f"{glyph} {status.message}", f"message {tone}"
    return " · ".join(_totals(state)), "muted"


def _totals(state: LiveState) -> Iterator[str]:
    if summary := state.summary:
        yield f"{summary.samples:,} samples, {summary.samples_lost:,} lost"
        if summary.accuracy is not None and summary.chance is not None:
            yield f"accuracy {summary.accuracy:.1f}%, chance {summary.chance:.1f}%"
    elif health := state.health:
        yield f"{health.samples:,} samples"
        if health.events_dropped:
            yield f"{health.events_dropped:,} events dropped"
        if health.prediction_p99_ms is not None:
            yield f"99% of predictions within {health.prediction_p99_ms:.1f} ms"
        if notes := len(state.setup.notes) if state.setup else 0:
            yield f"{notes} note{'' if notes == 1 else 's'} in the log"
