"""A run's progress on standard error: a bar in a terminal, and a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars
from rich.console import Console

from gazeshot.training.attention.runs.jobs import Progress

_LOG_EVERY_S = 30.0


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True)
    columns = (bars.BarColumn(24), bars.TextColumn("{task.description}", markup=False))
    bar = bars.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )
    task = bar.add_task("Starting", total=None)
    next_line_s = 0.0

    def show(progress: Progress) -> None:
        nonlocal next_line_s
        left = (
            ""
            if progress.seconds_left is None
            else f", {timedelta(seconds=round(progress.seconds_left))} left"
        )
        text = f"{progress.share:.0%}{left}. {progress.title}"
        bar.update(task, description=text, total=1, completed=progress.share)
        if not console.is_terminal and time.monotonic() >= next_line_s:
            console.out(text, highlight=False)
            next_line_s = time.monotonic() + _LOG_EVERY_S

    with bar:
        yield show
