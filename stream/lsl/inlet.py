"""One open LSL stream. Every call here can block, so none belongs on an event loop."""

import time
from typing import Any

import numpy as np
import pylsl
from numpy.typing import NDArray
from pylsl.util import LostError
from pylsl.util import TimeoutError as LslTimeoutError

from gazeshot.stream.arrays import Floats
from gazeshot.stream.lsl.outlets import BUFFER_SAMPLES, buffer_seconds
from gazeshot.stream.lsl.replay_tags import REPLAY_PREFIX

UNREACHABLE = (LostError, LslTimeoutError)
_CONNECT_S = 3.0
_CLOCK_INTERVAL_S = 5.0
_LARGEST_PULL = 16_384


def full_xml(info: pylsl.StreamInfo) -> str:
    """A stream's description with its channels, which a resolver's answer leaves out."""
    return str(pylsl.StreamInlet(info, max_buflen=1, recover=False).info(_CONNECT_S).as_xml())


class Inlet:
    def __init__(self, info: pylsl.StreamInfo, xml: str) -> None:
        self.xml = xml
        self.uid: str = info.uid()
        self.name: str = info.name()
        self.offset_s = 0.0  # added to its stamps, this gives the local clock
        self.backlog = 0
        self._next_clock_s = 0.0
        # Without recovery a dead sender is reported. Chunks of 1 stop senders that would hold samples back.
        self._inlet = pylsl.StreamInlet(
            info,
            max_buflen=buffer_seconds(info.nominal_srate()),
            max_chunklen=0 if info.source_id().startswith(REPLAY_PREFIX) else 1,
            recover=False,
            as_numpy=True,
        )

    def open(self) -> None:
        self.measure_clock(timeout_s=_CONNECT_S)
        self._inlet.open_stream(_CONNECT_S)

    def close(self) -> None:
        self._inlet.close_stream()

    @property
    def overflowing(self) -> bool:
        return self.backlog >= 0.99 * BUFFER_SAMPLES

    def pull(self, timeout_s: float) -> tuple[NDArray[Any], Floats] | None:
        """All that has arrived, as soon as there is one sample. Raises `LostError` if the sender is gone."""
        if self.backlog:
            values, stamps_s = self._inlet.pull_chunk(0.0, min(self.backlog, _LARGEST_PULL))
        else:
            sample, stamp_s = self._inlet.pull_sample(timeout_s)
            if sample is None:
                return None
            values, stamps_s = sample[None], np.array([stamp_s])
        self.backlog = self._inlet.samples_available()
        return (values, stamps_s) if len(stamps_s) else None

    def measure_clock(self, timeout_s: float = 0.0) -> bool:
        """Refresh `offset_s` if that is due. True if it was."""
        if time.monotonic() < self._next_clock_s:
            return False
        try:
            self.offset_s = float(self._inlet.time_correction(timeout_s))
        except LslTimeoutError:
            return False
        self._next_clock_s = time.monotonic() + _CLOCK_INTERVAL_S
        return True
