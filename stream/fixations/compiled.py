"""A detector whose work is one compiled loop over one record of state."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gazeshot.stream.arrays import Floats
from gazeshot.stream.events import GazeEvent
from gazeshot.stream.fixations.gaze import GAZE, prepare_gaze
from gazeshot.stream.fixations.jit import Record
from gazeshot.stream.fixations.log import LOG, prepare_log, read_events
from gazeshot.stream.samples import COLUMNS, Samples
from gazeshot.stream.screen import Screen

States = NDArray[np.void]
# Works from a row until the samples end, the log is full or the clock jumps back. Returns the next row, the
# number of events, and whether the clock jumped. Given no samples, it ends whatever is open.
Kernel = Callable[[States, Floats, int], tuple[int, int, bool]]

_NO_SAMPLES = np.empty((0, len(COLUMNS)))


def state_type(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """The type of a detector's state: its own fields beside those that all detectors have."""
    return np.dtype([("gaze", GAZE), ("log", LOG), *fields], align=True)


def new_state(dtype: np.dtype[np.void], screen: Screen, **fields: object) -> States:
    states = np.zeros(1, dtype)
    record: Record = states.view(np.recarray)[0]
    prepare_gaze(record.gaze, screen)
    prepare_log(record.log, screen)
    for name, value in fields.items():
        states[name] = value
    return states


class CompiledDetector:
    """Takes one sample at a time whatever the chunk, in memory of a fixed size."""

    def __init__(self, kernel: Kernel, fresh: States) -> None:
        self._kernel = kernel
        self._fresh = fresh
        self._states = fresh.copy()
        self._rows: Floats = self._states["log"]["rows"][0]
        # Compile or load now, not while samples are waiting.
        self.flush()

    def push(self, samples: Samples) -> list[GazeEvent]:
        values = samples.values
        events: list[GazeEvent] = []
        row = 0
        while row < len(values):
            row, count, clock_jumped = self._kernel(self._states, values, row)
            if count:
                events += read_events(self._rows[:count])
            if clock_jumped:
                events += self.flush()
        return events

    def flush(self) -> list[GazeEvent]:
        _, count, _ = self._kernel(self._states, _NO_SAMPLES, 0)
        events = read_events(self._rows[:count])
        self._states[:] = self._fresh
        return events
