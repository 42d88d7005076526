"""Finding a tracker, and what it says about itself."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen
from gazeshot.stream.tobii.sdk import OLD_TRACKER_HINT, call

PREFERRED_RATE_HZ = 300.0

Device = Any  # the SDK's EyeTracker, which has no type information
GazeData = Mapping[str, Any]


def find_device(sdk: ModuleType, address: str | None, serial: str | None = None) -> Device:
    """The tracker at an address or, without one, the only one found. With `serial`, no other will do."""
    hint = "" if sdk.__version__.startswith("1.") else f"\n{OLD_TRACKER_HINT}"
    if address is None:
        devices = call("look for trackers", sdk.find_all_eyetrackers)
    else:
        try:
            devices = [call(f"connect to the tracker at {address}", lambda: sdk.EyeTracker(address))]
        except GazeshotError as error:
            raise GazeshotError(f"{error}{hint}") from None
    devices = [device for device in devices if serial in (None, device.serial_number)]
    if not devices:
        raise GazeshotError(
            "No Tobii tracker was found. Check that Tobii Pro Eye Tracker Manager sees it, or pass the "
            f"address shown there with --address.{hint}"
        )
    if len(devices) > 1:
        # Discovery spans the network and its order changes, so the first may be another room's.
        choices = "".join(f"\n  --address {d.address}  ({d.model}, {d.serial_number})" for d in devices)
        raise GazeshotError(f"Several trackers were found. Choose one:{choices}")
    return devices[0]


def choose_rate_hz(offered_hz: Sequence[float], asked_hz: float | None) -> tuple[float, list[str]]:
    """The rate to set, and a note if it is not the preferred one."""
    wanted_hz = asked_hz or PREFERRED_RATE_HZ
    nearest_hz = min(offered_hz, key=lambda rate_hz: abs(rate_hz - wanted_hz), default=math.nan)
    if abs(nearest_hz - wanted_hz) < 0.5:
        return nearest_hz, []
    offer = f"This tracker has no {wanted_hz:g} Hz. It offers {', '.join(f'{hz:g}' for hz in offered_hz)} Hz"
    if asked_hz or not offered_hz:
        raise GazeshotError(f"{offer}. Pass one of them with --rate.")
    return nearest_hz, [f"{offer}. Using {nearest_hz:g} Hz; pass --rate for another."]


@dataclass(frozen=True, slots=True)
class Display:
    """The screen as the tracker knows it. The centre is in the tracker's own coordinates."""

    size_mm: tuple[float, float]
    centre_mm: tuple[float, ...]

    @classmethod
    def of(cls, device: Device) -> "Display":
        area = call("read the tracker's display area", device.get_display_area)
        if not (area.width > 20 and area.height > 20):
            raise GazeshotError("The tracker has no display. Set one up in Tobii Pro Eye Tracker Manager.")
        centre_mm = tuple((a + b) / 2 for a, b in zip(area.top_left, area.bottom_right, strict=True))
        return cls((round(area.width, 1), round(area.height, 1)), centre_mm)


def to_samples(gaze: Sequence[GazeData], screen: Screen, display: Display, clock_offset_s: float) -> Samples:
    """The SDK's dictionaries as samples, at their capture times on LSL's clock."""
    rows = []
    for sample in gaze:
        row = [sample["system_time_stamp"] / 1e6 + clock_offset_s]
        distances_mm = []
        for eye in ("left", "right"):
            x, y = sample[f"{eye}_gaze_point_on_display_area"]
            seen = sample[f"{eye}_gaze_point_validity"]
            row += (x * screen.width_px, y * screen.height_px) if seen else (math.nan, math.nan)
            row.append(sample[f"{eye}_pupil_diameter"] if sample[f"{eye}_pupil_validity"] else math.nan)
            if sample[f"{eye}_gaze_origin_validity"]:
                origin_mm = sample[f"{eye}_gaze_origin_in_user_coordinate_system"]
                distances_mm.append(math.dist(origin_mm, display.centre_mm))
        rows.append([*row, sum(distances_mm) / len(distances_mm) if distances_mm else math.nan])
    return Samples(np.array(rows, dtype=np.float64))
