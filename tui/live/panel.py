"""A panel that follows a pipeline."""

import time
from typing import ClassVar

from gazeshot.tui.drawing.panel import Panel
from gazeshot.tui.live.state import LiveState


class LivePanel(Panel):
    SHOWS: ClassVar[tuple[type, ...]] = ()  # the events that change it
    PERIOD_S: ClassVar[float] = 0.0  # the least time between two frames

    def __init__(self) -> None:
        super().__init__()
        self.state = LiveState()
        self._drawn_count = (-1, False)
        self._due_at = 0.0

    def follow(self, state: LiveState) -> None:
        """Draw a frame if one of its events has come since the last."""
        # Reports can lapse without any event saying so.
        count = (sum(state.counts[kind] for kind in self.SHOWS), state.health is None)
        now = time.monotonic()
        if state is not self.state or (count != self._drawn_count and now >= self._due_at):
            self.state, self._drawn_count, self._due_at = state, count, now + self.PERIOD_S
            self.redraw()
