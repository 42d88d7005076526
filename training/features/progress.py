"""Progress of long work, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the count done. Nothing shows until it is called; a log gets one line."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    with ExitStack() as shown:

        def show(done: int) -> None:
            if not progress.tasks:
                progress.add_task(title, total=total, completed=done)
                if console.is_terminal:
                    shown.enter_context(progress)
                else:
                    console.out(f"{title}: {total - done + 1:,} to do.", highlight=False)
            progress.update(progress.task_ids[0], completed=done)

        yield show
