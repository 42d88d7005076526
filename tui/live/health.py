"""Is the stream alive and good?"""

from gazeshot.inference.events import Health, Setup, Summary
from gazeshot.tui.drawing.canvas import BOLD, Canvas, Span, width_of
from gazeshot.tui.drawing.marks import meter, sparkline
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.live.readings import READINGS, Reading, condition
from gazeshot.tui.theme import Palette, blend


def reading_span(reading: Reading, health: Health | None, palette: Palette) -> Span:
    value = reading.value(health)
    if value is not None and reading.is_bad(value):
        return f"{reading.text(value)} !", palette.warning + BOLD
    return reading.text(value), palette.ink + BOLD


class HealthPanel(LivePanel):
    """Two lines on a small screen, and tiles with the last half minute on a large one."""

    SHOWS = (Health, Setup, Summary)
    PERIOD_S = 0.45

    def paint(self, canvas: Canvas) -> None:
        if canvas.height >= 5:
            self._tiles(canvas.part(0, 1))
        else:
            self._line(canvas.part(1, 1, canvas.width - 2))
        self._source(canvas.part(1, 0, canvas.width - 2, 1))

    def _source(self, canvas: Canvas) -> None:
        palette, health, setup = canvas.palette, self.state.health, self.state.setup
        right: list[Span] = []
        if health:
            minutes, seconds = divmod(int(self.state.time_s), 60)
            right += [(f"  {minutes}:{seconds:02}", palette.muted)]
        if health and health.replay:
            speed = "max" if health.replay.speed is None else f"{health.replay.speed:g}×"
            track = meter(canvas, health.replay.progress, canvas.width // 8, palette.accent)
            right = [(" replay ", palette.muted), (f"{speed} ", palette.ink + BOLD), *track, *right]
        canvas.write_right(0, *right)
        left = canvas.part(0, 0, canvas.width - width_of(*right))
        words, tone = condition(self.state)
        x = left.write(0, 0, (words, palette.tone(tone) + BOLD))
        x = left.write(x + 2, 0, (health.stream or "" if health else "", palette.ink))
        if setup:
            screen = f"{setup.screen.width_px}×{setup.screen.height_px}"
            details = (f"  ·  {setup.layout}  ·  {screen}  ·  {setup.detector} detector", palette.muted)
            if x + width_of(details) <= left.width:
                left.write(x, 0, details)

    def _line(self, canvas: Canvas) -> None:
        groups = [
            [
                (f"{reading.short} " if reading.short else "", canvas.palette.muted),
                reading_span(reading, self.state.health, canvas.palette),
            ]
            for reading in READINGS
        ]
        spare = canvas.width - sum(width_of(*group) for group in groups)
        gap, x = min(max(spare // (len(groups) - 1), 1), 4), 0
        for group in groups:
            x = canvas.write(x, 0, *group) + gap

    def _tiles(self, canvas: Canvas) -> None:
        edges = [canvas.width * index // len(READINGS) for index in range(len(READINGS) + 1)]
        for reading, left, right in zip(READINGS, edges, edges[1:], strict=False):
            tile = canvas.part(left, 0, right - left).frame(reading.name)
            span = reading_span(reading, self.state.health, canvas.palette)
            tile.write(0, 0, span)
            values = [reading.value(health) for health in self.state.healths][::-2][: tile.width][::-1]
            top = max([reading.scale, *(value for value in values if value is not None)])
            shares = [float("nan") if value is None else value / top for value in values]
            ink = blend(canvas.palette.paper, canvas.palette.accent, 0.55)
            tile.write(0, 1, (sparkline(shares)[0].rjust(tile.width), ink))
