"""Loading the SDK, and calling it safely: its calls have no timeout and its errors no common base."""

import importlib
import sys
import threading
from collections.abc import Callable
from concurrent import futures
from types import ModuleType
from typing import TypeVar

from gazeshot.stream.errors import GazeshotError

T = TypeVar("T")

CREDIT = "Gaze comes from the Tobii Pro SDK, © Tobii AB, under Tobii's own licence."
BRIDGE_COMMAND = 'uvx --python 3.10 --from ".[tobii,window]" gazeshot bridge'
OLD_TRACKER_HINT = (
    "SDK 2 does not support the TX300 and other discontinued models. For those, run: "
    + BRIDGE_COMMAND.replace(" gazeshot ", " --with tobii-research==1.11.0 gazeshot ")
)
CALL_TIMEOUT_S = 20.0  # the slowest call, collecting a calibration point, takes up to 10 s

_CHECK_CABLE = "Check its cable and power, and that Tobii Pro Eye Tracker Manager sees it."
REMEDIES = {
    "EyeTrackerLicenseError": "Apply its licence in Tobii Pro Eye Tracker Manager.",
    "EyeTrackerSavedLicenseFailedToApplyError": "Apply its licence again in Tobii Pro Eye Tracker Manager.",
    "EyeTrackerDisplayAreaNotValidError": "Set up its display in Tobii Pro Eye Tracker Manager.",
    "EyeTrackerInvalidOperationError": "Close any other program that is calibrating it.",
    "EyeTrackerFeatureNotSupportedError": "gazeshot needs a screen-based Tobii Pro tracker.",
}


def load_sdk() -> ModuleType:
    try:
        return importlib.import_module("tobii_research")
    except ImportError as error:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        cause = (
            f"Tobii's SDK cannot be loaded ({error})."
            if version == "3.10"
            else f"Tobii's SDK needs Python 3.10, and this is {version}."
        )
        raise GazeshotError(
            f"{cause} In gazeshot's folder, run: {BRIDGE_COMMAND}\n{OLD_TRACKER_HINT}\n"
            "To try gazeshot without a tracker, run: gazeshot bridge --mouse"
        ) from None


def _start_call(purpose: str, function: Callable[[], T]) -> futures.Future[T]:
    """Make SDK calls in a thread that cannot keep the program alive. `purpose` follows "Could not"."""
    outcome: futures.Future[T] = futures.Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except Exception as error:
            name = type(error).__name__
            if name.startswith("EyeTracker") or isinstance(error, ValueError):
                error = GazeshotError(
                    f"Could not {purpose} ({name}: {error}). {REMEDIES.get(name, _CHECK_CABLE)}"
                )
            outcome.set_exception(error)

    threading.Thread(target=run, name="tobii call", daemon=True).start()
    return outcome


def call(purpose: str, function: Callable[[], T], meanwhile: Callable[[], object] = lambda: None) -> T:
    """The result of SDK calls, or a `GazeshotError`. `meanwhile` keeps a window responsive."""
    outcome = _start_call(purpose, function)
    for _ in range(round(CALL_TIMEOUT_S / 0.02)):
        if futures.wait([outcome], 0.02).done:
            return outcome.result()
        meanwhile()
    raise GazeshotError(f"Could not {purpose}: the tracker does not answer. {_CHECK_CABLE}")
