"""Several pipelines at once, as heard over MQTT."""

from collections.abc import AsyncIterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.events import Click

from gazeshot.inference.events import Event
from gazeshot.stream.events import Status
from gazeshot.tui.drawing.canvas import BOLD, Canvas, Span, clipped, width_of
from gazeshot.tui.drawing.panel import Panel
from gazeshot.tui.live import readings
from gazeshot.tui.live.controls import PipelinePane
from gazeshot.tui.live.health import reading_span
from gazeshot.tui.live.state import LiveState
from gazeshot.tui.live.stimulus import StimulusPanel
from gazeshot.tui.live.teaching import AccuracyPanel
from gazeshot.tui.live.traces import TracesPanel
from gazeshot.tui.theme import Palette

MAX_STATIONS = 256
_PREVIEW_ROWS = 9


class Stations:
    def __init__(self, events: AsyncIterator[tuple[str, Event]]) -> None:
        self._events = events
        self._nobody = LiveState()
        self.states: dict[str, LiveState] = {}  # in order of name
        self.chosen: str | None = None
        self.link = Status("mqtt_connecting", "info", "Connecting to the broker…")

    @property
    def state(self) -> LiveState:
        return self.states.get(self.chosen or "", self._nobody)

    async def listen(self) -> None:
        async for station, event in self._events:
            if station and (station in self.states or self._admit(station)):
                self.states[station].apply(event)
            elif not station and isinstance(event, Status):
                if event.code == "mqtt_dropped":
                    self.state.apply(event)
                else:
                    self.link = event

    def _admit(self, station: str) -> bool:
        """Past the limit, a newcomer takes the place of a station that has gone, if there is one."""
        if len(self.states) >= MAX_STATIONS:
            gone = [name for name, state in self.states.items() if state.presence and name != self.chosen]
            if not gone:
                message = f"Only {MAX_STATIONS} stations are shown. Pick one with --station."
                self.link = Status("too_many_stations", "warning", message)
                return False
            del self.states[min(gone, key=lambda name: self.states[name].heard_at)]
        self.states = dict(sorted({**self.states, station: LiveState()}.items(), key=lambda item: item[0]))
        self.chosen = self.chosen or station
        return True

    def choose(self, step: int) -> None:
        if self.chosen:
            names = list(self.states)
            self.chosen = names[min(max(names.index(self.chosen) + step, 0), len(names) - 1)]

    def notice(self, *, overview: bool) -> tuple[str, str] | None:
        """What the bottom line says in place of the chosen station's own notice."""
        if self.link.level != "info":
            return f"▲ {self.link.message}", f"alarm {self.link.level}"
        if overview and not readings.alarm(self.state):
            return self.link.message, "muted"
        return None


class StationTable(Panel):
    """A row a station, and beneath it its alarm if it has one."""

    def __init__(self, stations: Stations) -> None:
        super().__init__()
        self._stations = stations
        self._name_at_row: dict[int, str] = {}

    def lines(self) -> list[tuple[str, bool]]:
        """Each line's station, and whether the line is its alarm."""
        return [
            (name, is_alarm)
            for name, state in self._stations.states.items()
            for is_alarm in ((False, True) if readings.alarm(state) else (False,))
        ]

    def paint(self, canvas: Canvas) -> None:
        palette, states, lines = canvas.palette, self._stations.states, self.lines()
        troubled = len(lines) - len(states)
        note = [(f" · ▲ {troubled} in trouble", palette.warning + BOLD)] if troubled else []
        inside = canvas.frame("Stations", (f"{len(states)} heard", palette.muted), *note)
        if self._stations.chosen is None:
            inside.write_centred("No station has published yet.", "On each, run: gazeshot live --mqtt URL")
            return
        columns = {name: _cells(state, palette, wide=inside.width >= 130) for name, state in states.items()}
        widths = {
            heading: max(len(heading), *(width_of(cells[heading]) for cells in columns.values())) + 2
            for heading in columns[self._stations.chosen]
        }
        names = max(min(inside.width - sum(widths.values()), 32), 10)
        _row(
            inside,
            0,
            names,
            widths,
            ("  Station", palette.muted),
            {key: (key, palette.muted) for key in widths},
        )
        first = max(lines.index((self._stations.chosen, False)) + 3 - inside.height, 0)
        first = min(first, max(len(lines) + 1 - inside.height, 0))
        self._name_at_row = {}
        for y, (name, is_alarm) in enumerate(lines[first : first + inside.height - 1], 1):
            self._name_at_row[y + 1] = name
            chosen = name == self._stations.chosen
            if chosen:
                inside.paper[y] = palette.raised
            if is_alarm and (trouble := readings.alarm(states[name])):
                inside.write(2, y, (f"▲ {trouble[0]}", palette.tone(trouble[1])))
            else:
                _row(
                    inside,
                    y,
                    names,
                    widths,
                    (f"{'▸' if chosen else ' '} {name}", palette.ink + BOLD),
                    columns[name],
                )

    def on_click(self, click: Click) -> None:
        self._stations.chosen = self._name_at_row.get(click.y, self._stations.chosen)
        self.redraw()


def _row(canvas: Canvas, y: int, x: int, widths: dict[str, int], name: Span, cells: dict[str, Span]) -> None:
    canvas.part(0, y, x).write(0, 0, name)
    for heading, width in widths.items():
        canvas.write(
            x + (2 if heading in ("State", "Stream", "Gaze") else width - width_of(cells[heading])),
            y,
            cells[heading],
        )
        x += width


def _cells(state: LiveState, palette: Palette, *, wide: bool) -> dict[str, Span]:
    words, tone = readings.condition(state)
    health = state.health
    shown = readings.READINGS if wide else (readings.RATE, readings.LOSS, readings.LATENCY)
    accuracy = state.teaching.accuracy if state.teaching else None
    flags = ["● REC"] * bool(health and health.recording)
    flags += ["simulated" if wide else "sim"] * bool(state.setup and state.setup.simulated)
    return {
        "State": (words, palette.tone(tone) + BOLD),
        **(
            {"Stream": (clipped(state.setup.stream, 24) if state.setup else "–", palette.ink)} if wide else {}
        ),
        **{
            reading.name if wide else reading.short.title() or reading.name: reading_span(
                reading, health, palette
            )
            for reading in shown
        },
        "Accuracy" if wide else "Acc.": ("–" if accuracy is None else f"{accuracy:.0f}%", palette.ink + BOLD),
        "Gaze": (" ".join(flags) or "–", palette.error if health and health.recording else palette.muted),
    }


class StationsPane(PipelinePane):
    """The table, and where there is room a look at the chosen station."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "choose(1)", "Choose", key_display="↑↓"),
        Binding("up", "choose(-1)", show=False),
        Binding("enter", "app.tab(1)", "Open"),
    ]

    def __init__(self, stations: Stations, *, id: str) -> None:
        super().__init__(None, id=id)
        self._stations = stations
        self._table = StationTable(stations)
        self._preview = Horizontal(StimulusPanel(), TracesPanel(), AccuracyPanel(), id="preview")

    def compose(self) -> ComposeResult:
        yield self._table
        yield self._preview

    def on_mount(self) -> None:
        self.set_interval(0.5, self._update)

    def on_show(self) -> None:
        self._update()

    def _update(self) -> None:
        if not self.display:
            return
        # The height moves in steps, so that an alarm seldom shifts the preview.
        rows = 3 + max(-(-len(self._table.lines()) // 4) * 4, self.size.height // 4)
        self._preview.display = bool(self._stations.states) and rows + _PREVIEW_ROWS <= self.size.height
        self._table.styles.height = rows if self._preview.display else "1fr"
        self._table.redraw()

    def action_choose(self, step: int) -> None:
        self._stations.choose(step)
        self._table.redraw()
