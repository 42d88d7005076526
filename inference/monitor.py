"""The recent samples, for measuring quality and for drawing."""

import math
from collections import deque

import numpy as np

from gazeshot.inference.events import Trace
from gazeshot.stream.arrays import Floats
from gazeshot.stream.loss import LossCounter
from gazeshot.stream.quality import Quality, measure_quality
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen

_QUALITY_SPAN_S = 2.0
_MOST_CHUNKS = 1000
_TRACE_HZ = 100
_TRACE_SPAN_S = 10.0


class Monitor:
    def __init__(self) -> None:
        self.screen = Screen()
        self.counts_loss = True
        self._loss = LossCounter()
        self._lost_before = 0
        self._recent: deque[Samples] = deque(maxlen=_MOST_CHUNKS)
        self.prediction_ms: deque[float] = deque(maxlen=1000)

    def restart(self, screen: Screen, *, counts_loss: bool) -> None:
        self.finish()
        self._lost_before += self._loss.lost
        self.screen, self.counts_loss, self._loss = screen, counts_loss, LossCounter()
        self._recent.clear()

    def push(self, samples: Samples) -> None:
        if self.counts_loss:
            self._loss.push(samples.time_s)
        self._recent.append(samples)
        while self._recent[0].time_s[-1] < samples.time_s[-1] - _QUALITY_SPAN_S:
            self._recent.popleft()

    def finish(self) -> None:
        self._loss.flush()

    def lost(self, missing_s: float) -> int:
        """The samples missing by the stamps, given the length of the long gaps."""
        in_gaps = round(missing_s / self._loss.period_s) if self._loss.period_s else 0
        return self._lost_before + self._loss.lost + in_gaps

    def prediction_p99_ms(self) -> float | None:
        ordered = sorted(self.prediction_ms)
        return ordered[len(ordered) * 99 // 100] if ordered else None

    def quality(self) -> Quality | None:
        if not self._recent:
            return None
        return measure_quality(_last(Samples.join(self._recent), _QUALITY_SPAN_S), self.screen)


def trace_of(samples: Samples) -> Trace:
    samples = _last(samples, _TRACE_SPAN_S)
    _, rows = np.unique(np.floor(samples.time_s * _TRACE_HZ), return_index=True)
    thinned = Samples(samples.values[rows])
    return Trace(
        thinned.time_s.tolist(), _known(thinned.x_px), _known(thinned.y_px), _known(thinned.pupil_mm)
    )


def _last(samples: Samples, span_s: float) -> Samples:
    return samples[int(np.searchsorted(samples.time_s, samples.time_s[-1] - span_s)) :]


def _known(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]
