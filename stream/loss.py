"""Counts the samples that are missing from a stream, going by its stamps."""

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.clock import GAP_S

_WINDOW_SAMPLES = 256
_LEAST_SAMPLES = 8
_IRREGULAR_GAP_S = 0.1


class LossCounter:
    """A long interval is a loss unless the samples after it catch up, as those stamped on sending do.

    Intervals over `GAP_S` are left to the timeline, which can tell them from clock jumps.
    """

    def __init__(self) -> None:
        self.lost = 0
        self.period_s: float | None = None
        self._threshold_s = GAP_S
        self._waiting: list[Floats] = []
        self._waiting_samples = 0

    def push(self, time_s: Floats) -> None:
        self._waiting.append(time_s)
        self._waiting_samples += len(time_s)
        if self._waiting_samples >= _WINDOW_SAMPLES:
            self._count(final=False)

    def flush(self) -> None:
        self._count(final=True)

    def _count(self, *, final: bool) -> None:
        time_s = np.concatenate([[], *self._waiting])
        steps_s = np.diff(time_s)
        if len(steps_s) >= _LEAST_SAMPLES:
            self._measure(steps_s)
        resume = max(len(time_s) - 1, 0)
        if period_s := self.period_s:
            for row in np.flatnonzero((steps_s > self._threshold_s) & (steps_s <= GAP_S)):
                horizon = min(int(2 * steps_s[row] / period_s) + 10, 4096)
                after_s = time_s[row + 1 : row + 1 + horizon] - time_s[row]
                if len(after_s) < horizon and not final:
                    resume = int(row)
                    break
                behind = after_s / period_s - np.arange(1, len(after_s) + 1)
                self.lost += max(0, int(behind.min() + 0.35))
        self._waiting = [time_s[resume:].copy()]
        self._waiting_samples = len(time_s) - resume

    def _measure(self, steps_s: Floats) -> None:
        low_s, median_s, high_s = np.percentile(steps_s, (25, 50, 75))
        is_regular = high_s - low_s < 0.2 * median_s
        usual_s = steps_s[
            abs(steps_s - median_s) < 0.3 * median_s if is_regular else steps_s <= _IRREGULAR_GAP_S
        ]
        if usual_s.sum() > 0:
            self.period_s = float(usual_s.mean())
            self._threshold_s = (
                1.5 * self.period_s if is_regular else max(_IRREGULAR_GAP_S, 3 * self.period_s)
            )
