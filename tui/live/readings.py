"""A stream's health in words: its readings, its condition, and the alarm that says what to do."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from gazeshot.inference.events import Health
from gazeshot.tui.live.state import LiveState
from gazeshot.tui.theme import Tone

_STOPPED = ("searching", "stalled", "lost")
_LASTING = 6  # health reports in a row; a blink or a hiccup spoils fewer


@dataclass(frozen=True)
class Reading:
    name: str
    short: str
    read: Callable[[Health], float | None]
    format: str
    scale: float  # the top of its sparkline
    limit: float = math.inf
    advice: str = ""

    def value(self, health: Health | None) -> float | None:
        return None if health is None else self.read(health)

    def text(self, value: float | None) -> str:
        return "–" if value is None else self.format.format(value)

    def is_bad(self, value: float | None) -> bool:
        return value is not None and value > self.limit


def _quality(field: str) -> Callable[[Health], float | None]:
    """The last samples' quality says nothing of a stream that has stopped."""
    return lambda health: None if health.state in _STOPPED else getattr(health.quality, field, None)


RATE = Reading("Rate", "", _quality("rate_hz"), "{:.0f} Hz", 1)
LOSS = Reading(
    "Data loss", "loss", _quality("loss_percent"), "{:.0f}%", 50, 40,
    "The eyes are lost {} of the time. Check seating, glasses and light.",
)  # fmt: skip
LEFT = Reading(
    "Left eye lost", "L", _quality("left_loss_percent"), "{:.0f}%", 50, 40,
    "The left eye is lost {} of the time. Check for hair, glare or a tilt.",
)  # fmt: skip
RIGHT = Reading(
    "Right eye lost", "R", _quality("right_loss_percent"), "{:.0f}%", 50, 40,
    "The right eye is lost {} of the time. Check for hair, glare or a tilt.",
)  # fmt: skip
PRECISION = Reading(
    "Precision", "RMS", _quality("rms_deg"), "{:.2f}°", 0.5, 1,
    "Gaze is noisy: {} RMS between samples. Check the distance and the light, then calibrate.",
)  # fmt: skip
LATENCY = Reading(
    "Latency", "lag", lambda health: health.latency_ms, "{:.1f} ms", 5, 250,
    "Samples arrive {} late. Use a wired network, and have the sender push small chunks.",
)  # fmt: skip
BACKLOG = Reading(
    "Backlog", "backlog", lambda health: health.backlog, "{:,.0f}", 30, 300,
    "{} samples wait to be processed. Close other programs.",
)  # fmt: skip
MISSED = Reading("Samples lost", "lost", lambda health: health.samples_lost, "{:,.0f}", 10, 0)
READINGS = (RATE, LOSS, LEFT, RIGHT, PRECISION, LATENCY, BACKLOG, MISSED)

_CONDITIONS: dict[str, tuple[str, Tone]] = {
    "starting": ("◌ Starting", "muted"),
    "searching": ("◌ Searching", "warning"),
    "streaming": ("● Streaming", "good"),
    "paused": ("‖ Paused", "accent"),
    "stalled": ("▲ Stalled", "error"),
    "lost": ("✗ Lost", "error"),
    "silent": ("✗ Silent", "error"),
    "station_lost": ("✗ Unreachable", "error"),
    "station_offline": ("○ Offline", "muted"),
    "finished": ("■ Finished", "accent"),
}
_ADVICE = {
    "searching": "No gaze stream yet. Start the tracker's LSL app or `gazeshot bridge`.",
    "stalled": "No samples are coming. Check the tracker and the program that sends them.",
    "lost": "The stream is gone. Restart its sender, and it is joined again.",
    "station_lost": "The station vanished without a goodbye. Check its computer and network.",
    "silent": "The pipeline has stopped reporting. Check that it runs, and its network.",
}


def _phase(state: LiveState) -> str:
    health = state.health
    if state.summary or (health and health.state == "finished"):
        return "finished"
    if state.presence and state.presence.code != "station_online":
        return state.presence.code
    if state.closed or state.is_silent:
        return "silent"
    if health is None:
        return "starting"
    if health.replay and health.state == "searching":
        return "starting"
    return "paused" if health.replay and health.replay.paused else health.state


def condition(state: LiveState) -> tuple[str, Tone]:
    return _CONDITIONS[_phase(state)]


def alarm(state: LiveState) -> tuple[str, Tone] | None:
    """The worst present trouble, and what to do about it."""
    phase = _phase(state)
    if state.error:
        return state.error.message, "error"
    if phase in _ADVICE:
        return _ADVICE[phase], _CONDITIONS[phase][1]
    recent = list(state.healths)[-_LASTING:]
    if phase != "streaming" or len(recent) < _LASTING:
        return None
    if recent[-1].replay and recent[-1].replay.speed is None:  # it is meant to keep the pipeline busy
        return None
    if (missed := recent[-1].samples_lost - recent[0].samples_lost) > 0:
        return f"{missed:,} samples went missing just now. Check the sender and the network.", "warning"
    for reading in READINGS:
        if reading.advice and all(reading.is_bad(reading.value(health)) for health in recent):
            return reading.advice.format(reading.text(reading.value(recent[-1]))), "warning"
    return None
