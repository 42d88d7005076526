"""A run in words, for the list in the TUI and on the command line."""

from datetime import datetime
from typing import TYPE_CHECKING

from gazeshot.training.results.runs import Run

if TYPE_CHECKING:  # printing a list should not wait for Textual to load
    from gazeshot.tui.theme import Tone


def state_of(run: Run) -> tuple[str, "Tone"]:
    if run.state == "running":
        return f"► running {run.progress:.0%}{_time_left(run.seconds_left)}", "accent"
    if run.state == "stopped":
        return f"▲ stopped at {run.progress:.0%}", "warning"
    return ("✓ done", "good") if run.state == "done" else ("✗ unreadable", "error")


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    size, unit = (1, "s") if seconds < 90 else (60, "min") if seconds < 5400 else (3600, "h")
    return f", {seconds / size:.0f} {unit} left"


def caveat(run: Run) -> str | None:
    """What a reader must know before trusting the run's figures."""
    if run.state == "running":
        return f"This run is {run.progress:.0%} done{_time_left(run.seconds_left)}. Its figures are partial."
    if run.state == "stopped":
        return f"This run stopped at {run.progress:.0%}, so its figures are partial. Run its command again."
    return run.problem


def local_time(run: Run) -> str:
    try:
        return f"{datetime.fromisoformat(run.updated).astimezone():%Y-%m-%d %H:%M}"
    except ValueError:
        return ""
