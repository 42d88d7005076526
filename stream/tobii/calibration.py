"""Calibration through the SDK, which draws nothing itself, and calibration files."""

import contextlib
from collections.abc import Callable
from datetime import datetime, timezone
from pathlib import Path
from types import ModuleType

import msgspec
from msgspec import Struct

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import replacing
from gazeshot.stream.tobii.sdk import call
from gazeshot.stream.tobii.tracker import Device

FORMAT_VERSION = 1
MAX_FILE_BYTES = 50_000_000

Point = tuple[float, float]  # shares of the screen's width and height, from its top left
POINTS: tuple[Point, ...] = ((0.5, 0.5), (0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9))


class Fit(Struct, frozen=True):
    """Where the tracker now places the gaze that it used at each target. A missed target has none."""

    applied: bool
    gaze: dict[Point, list[Point]]


class Calibration:
    """The tracker is in calibration mode within `with`. `meanwhile` is called while it is busy."""

    def __init__(self, sdk: ModuleType, device: Device, meanwhile: Callable[[], object]) -> None:
        self._sdk = sdk
        self._calibration = sdk.ScreenBasedCalibration(device)
        self._meanwhile = meanwhile
        self._tried: set[Point] = set()

    def __enter__(self) -> "Calibration":
        call("start calibrating", self._calibration.enter_calibration_mode)
        return self

    def __exit__(self, *_: object) -> None:
        # If the tracker is gone, the error that said so is the one to show.
        with contextlib.suppress(GazeshotError):
            call("end calibrating", self._calibration.leave_calibration_mode)

    def collect(self, point: Point) -> bool:
        """Measure while the observer looks at `point`, in place of any earlier measurement there."""
        if point in self._tried:
            call("discard a point", lambda: self._calibration.discard_data(*point), self._meanwhile)
        self._tried.add(point)
        status = call("collect a point", lambda: self._calibration.collect_data(*point), self._meanwhile)
        return bool(status != self._sdk.CALIBRATION_STATUS_FAILURE)

    def apply(self) -> Fit:
        result = call("compute the calibration", self._calibration.compute_and_apply, self._meanwhile)
        gaze: dict[Point, list[Point]] = {point: [] for point in POINTS}
        for measured in result.calibration_points:
            # The SDK returns positions in single precision.
            x, y = measured.position_on_display_area
            gaze.get((round(x, 4), round(y, 4)), []).extend(
                eye.position_on_display_area
                for sample in measured.calibration_samples
                for eye in (sample.left_eye, sample.right_eye)
                if eye.validity == self._sdk.VALIDITY_VALID_AND_USED
            )
        return Fit(result.status != self._sdk.CALIBRATION_STATUS_FAILURE, gaze)


class _Versioned(Struct, frozen=True):
    format_version: int


class CalibrationFile(_Versioned, frozen=True):
    model: str
    serial_number: str
    saved: str  # ISO 8601, UTC
    data: bytes


def save_calibration(device: Device, path: Path) -> None:
    data = call("read the calibration", device.retrieve_calibration_data)
    if not data:
        raise GazeshotError("The tracker holds no calibration to save. Add --calibrate.")
    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    saved = CalibrationFile(FORMAT_VERSION, device.model, device.serial_number, now, bytes(data))
    with replacing(path) as scratch:
        scratch.write_bytes(msgspec.json.encode(saved))


def read_calibration(path: Path) -> CalibrationFile:
    unreadable = GazeshotError(f"{path} is not a calibration. Give a file from bridge --save-calibration.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise unreadable
    content = path.read_bytes()
    try:
        if msgspec.json.decode(content, type=_Versioned).format_version > FORMAT_VERSION:
            raise GazeshotError(f"{path} was saved by a newer gazeshot. Update gazeshot to use it.")
        return msgspec.json.decode(content, type=CalibrationFile)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise unreadable from None


def restore_calibration(device: Device, saved: CalibrationFile) -> None:
    if saved.serial_number != device.serial_number:
        raise GazeshotError(
            f"The calibration is of tracker {saved.serial_number}, and this is {device.serial_number}. "
            "Use --calibrate instead."
        )
    call("restore the calibration", lambda: device.apply_calibration_data(saved.data))
