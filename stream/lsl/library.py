"""liblsl's process-wide clock and settings."""

from importlib.resources import files

import pylsl


def clock_s() -> float:
    return float(pylsl.local_clock())


def keep_discovery_local() -> None:
    """Look for and announce streams on this computer alone. liblsl reads its settings once, on first use."""
    pylsl.set_config_content(
        files("gazeshot.stream.lsl").joinpath("loopback.cfg").read_text(encoding="ascii")
    )
