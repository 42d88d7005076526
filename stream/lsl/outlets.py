"""Outlets for gazeshot's own gaze and marker streams."""

import uuid
from collections.abc import Mapping
from xml.etree import ElementTree

import pylsl

from gazeshot.stream.layouts.own import own_desc_xml
from gazeshot.stream.samples import COLUMNS, Samples
from gazeshot.stream.screen import Screen

MARKERS_TYPE = "Markers"
BUFFER_SAMPLES = 1_000_000


def buffer_seconds(rate_hz: float) -> int:
    """liblsl sizes its buffers in seconds of the declared rate, or in hundreds of samples without one."""
    return max(1, round(BUFFER_SAMPLES / (rate_hz or 100)))


class _Outlet:
    def __init__(self, info: pylsl.StreamInfo) -> None:
        self._outlet = pylsl.StreamOutlet(info, max_buffered=buffer_seconds(info.nominal_srate()))

    def wait_for_consumer(self, timeout_s: float) -> bool:
        return bool(self._outlet.wait_for_consumers(timeout_s))

    def has_consumer(self) -> bool:
        return bool(self._outlet.have_consumers())

    def close(self) -> None:
        self._outlet = None  # pylsl closes an outlet only by dropping it


class GazeOutlet(_Outlet):
    def __init__(
        self,
        name: str,
        screen: Screen,
        rate_hz: float,
        *,
        source_id: str,
        simulated: bool = False,
        acquisition: Mapping[str, str] = {},
    ) -> None:
        info = pylsl.StreamInfo(name, "Gaze", len(COLUMNS) - 1, rate_hz, pylsl.cf_double64, source_id)
        desc = own_desc_xml(screen, simulated=simulated, acquisition=acquisition)
        _copy_children(ElementTree.fromstring(desc), info.desc())
        super().__init__(info)

    def push(self, samples: Samples) -> None:
        """Send samples whose times are on LSL's clock."""
        self._outlet.push_chunk(samples.values[:, 1:], samples.time_s.tolist())


class MarkerOutlet(_Outlet):
    def __init__(self, name: str, *, source_id: str | None = None) -> None:
        source_id = source_id or f"gazeshot-markers-{uuid.uuid4().hex}"
        super().__init__(pylsl.StreamInfo(name, MARKERS_TYPE, 1, 0.0, pylsl.cf_string, source_id))

    def push(self, text: str, time_s: float) -> None:
        self._outlet.push_sample([text], time_s)


def _copy_children(source: ElementTree.Element, target: pylsl.info.XMLElement) -> None:
    for child in source:
        if len(child):
            _copy_children(child, target.append_child(child.tag))
        else:
            target.append_child_value(child.tag, child.text or "")
