"""Runs the bridge, with a Tobii or the mouse, until it is interrupted."""

import contextlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from gazeshot.lab.pointer import PointerStream
from gazeshot.stream.errors import GazeshotError, require_extra
from gazeshot.stream.lsl.library import keep_discovery_local
from gazeshot.stream.lsl.outlets import GazeOutlet
from gazeshot.stream.screen import Geometry
from gazeshot.stream.storage import check_output
from gazeshot.stream.tobii.bridge import BridgeSettings, TobiiBridge
from gazeshot.stream.tobii.calibration import read_calibration, restore_calibration, save_calibration
from gazeshot.stream.tobii.sdk import CREDIT, load_sdk

Say = Callable[[str], object]


@dataclass(frozen=True, kw_only=True)
class BridgeJob:
    settings: BridgeSettings = field(default_factory=BridgeSettings)
    display: int = 1
    network: bool = False
    calibrate: bool = False
    restore: Path | None = None
    save: Path | None = None
    overwrite: bool = False
    duration_s: float | None = None


def run_tobii(job: BridgeJob, say: Say) -> None:
    if job.calibrate and job.restore:
        raise GazeshotError(
            "A new calibration would replace the loaded one. Pass only one of the two options."
        )
    if job.save:
        check_output(job.save, overwrite=job.overwrite)
    saved = read_calibration(job.restore) if job.restore else None
    sdk = load_sdk()
    say(CREDIT)
    reach = _set_reach(job)
    settings = structs.replace(job.settings, geometry=_geometry(job, needs_window=job.calibrate))
    with TobiiBridge(sdk, settings, lambda status: say(status.message)) as bridge:
        for note in bridge.notes:
            say(note)
        say(
            f"Sending gaze from {bridge.device.model} {bridge.device.serial_number} at {bridge.rate_hz:g} Hz "
            f"as the LSL stream {settings.name!r}, {reach}. Ctrl-C stops it."
        )
        if saved:
            restore_calibration(bridge.device, saved)
            say(f"Restored the calibration of {saved.saved}. Check it with: gazeshot validate")
        elif job.calibrate:
            from gazeshot.lab.calibration import calibrate

            calibrate(bridge, job.display, say)
        else:
            say("The tracker keeps its last calibration. For a new observer, add --calibrate.")
        if job.save:
            save_calibration(bridge.device, job.save)
            say(f"The calibration is saved in {job.save}.")
        _serve(bridge.outlet, job.duration_s, lambda: time.sleep(0.1), say)
    say(f"Sent {bridge.sent:,} samples, and dropped {bridge.dropped:,}.")


def run_mouse(job: BridgeJob, say: Say) -> None:
    if job.calibrate or job.restore or job.save or job.settings.address or job.settings.rate_hz:
        raise GazeshotError("The mouse has no address, rate or calibration. Leave those options out.")
    reach = _set_reach(job)
    screen = _geometry(job, needs_window=True).screen()
    from gazeshot.lab.window import desktop_pointer

    position = desktop_pointer(job.display)
    with PointerStream(job.settings.name, screen) as pointer:
        say(
            f"Sending the mouse as the simulated gaze stream {job.settings.name!r}, {reach}. Ctrl-C stops it."
        )

        def follow() -> None:
            x, y = position()
            pointer.move_to((x * screen.width_px, y * screen.height_px))
            time.sleep(0.004)

        _serve(pointer.outlet, job.duration_s, follow, say)


def _set_reach(job: BridgeJob) -> str:
    """LSL has no access control, so gaze is not announced to other computers unless that is asked for."""
    if os.environ.get("LSLAPICFG"):
        return "announced as far as LSLAPICFG says"
    if job.network:
        return "which any computer on the local network can read"
    keep_discovery_local()
    return "announced on this computer only (see --network)"


def _geometry(job: BridgeJob, *, needs_window: bool) -> Geometry:
    """A tracker knows its screen's size, but not its resolution. The desktop does, where there is one."""
    try:
        require_extra("window", "Calibrating, or following the mouse,")
        from gazeshot.lab.window import desktop_px

        return job.settings.geometry.over(Geometry(screen_px=desktop_px(job.display)))
    except GazeshotError:
        if needs_window or job.display != 1:
            raise
        return job.settings.geometry


def _serve(outlet: GazeOutlet, duration_s: float | None, step: Callable[[], object], say: Say) -> None:
    started_s, was_read = time.monotonic(), False
    with contextlib.suppress(KeyboardInterrupt):
        while duration_s is None or time.monotonic() - started_s < duration_s:
            step()
            if was_read != (was_read := outlet.has_consumer()):
                say("A program is receiving the gaze." if was_read else "No program is receiving the gaze.")
