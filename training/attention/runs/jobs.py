"""Jobs that depend on each other, carried out on this computer's cores or on a Dask cluster."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from gazeshot.stream.errors import GazeshotError, require_extra

CONNECT_TIMEOUT_S = 10
_MOST_DEFAULT_WORKERS = 8
_POLL_S = 0.1
_REPORT_EVERY_S = 2.0
_worker = threading.local()


@dataclass(frozen=True, eq=False)
class Job:
    """`call` writes `outputs`. `cost` is in passes of a whole image through the backbone."""

    title: str
    call: Callable[[], None]
    outputs: tuple[Path, ...]
    cost: float
    needs: tuple["Job", ...] = ()
    progress_file: Path | None = None

    @property
    def finished(self) -> bool:
        return all(output.exists() for output in self.outputs)

    def cost_left(self) -> float:
        try:
            return (
                self.cost * (1 - float(self.progress_file.read_bytes())) if self.progress_file else self.cost
            )
        except OSError:  # no checkpoint yet, or none any more
            return self.cost


@dataclass(frozen=True)
class Progress:
    title: str
    share: float
    seconds_left: float | None


@dataclass(frozen=True)
class Execution:
    """Where a run is carried out, and who hears of it. None of this changes a result."""

    cluster: str | None = None  # a Dask scheduler's address
    workers: int | None = None  # local jobs at once, with a frozen backbone
    on_progress: Callable[[Progress], None] = lambda progress: None

    def local_workers(self) -> int:
        return self.workers or min(os.cpu_count() or 1, _MOST_DEFAULT_WORKERS)


class _Pending(Protocol):
    def done(self) -> bool: ...
    def result(self) -> object: ...


_Submit = Callable[[Job, list[Any]], _Pending]


def run_jobs(
    jobs: Sequence[Job], on_progress: Callable[[Progress], None], *, workers: int, cluster: str | None
) -> None:
    """Carry out the unfinished jobs. Each must come after those that it needs."""
    unfinished = [job for job in jobs if not job.finished]
    total, at_start = sum(job.cost for job in jobs), sum(job.cost_left() for job in unfinished)
    with _cluster(cluster) if cluster is not None else _threads(workers) as (submit, waiting_for):
        pending: dict[Job, _Pending] = {}
        for job in unfinished:
            pending[job] = submit(job, [pending[need] for need in job.needs if need in pending])
        started_s, reported_s = time.monotonic(), -_REPORT_EVERY_S
        while pending:
            if (elapsed_s := time.monotonic() - started_s) - reported_s >= _REPORT_EVERY_S:
                left = sum(job.cost_left() for job in pending)
                seconds_left = elapsed_s * left / (at_start - left) if left < at_start else None
                on_progress(
                    Progress(waiting_for() or next(iter(pending)).title, 1 - left / total, seconds_left)
                )
                reported_s = elapsed_s
            time.sleep(_POLL_S)
            for job in [job for job, future in pending.items() if future.done()]:
                pending.pop(job).result()


def stop_if_cancelled() -> None:
    """Long jobs call this often, so that Ctrl+C or another job's failure ends a local run promptly."""
    if hasattr(_worker, "cancelled") and _worker.cancelled.is_set():
        raise CancelledError


def _carry_out(call: Callable[[], None], outputs: tuple[Path, ...], *_needs: None) -> None:
    # Dask repeats the jobs of a lost worker, even those that it had finished.
    if not all(output.exists() for output in outputs):
        call()


@contextmanager
def _threads(workers: int) -> Iterator[tuple[_Submit, Callable[[], str]]]:
    def after(job: Job, needs: list[Future[None]]) -> None:
        _carry_out(job.call, job.outputs, *(need.result() for need in needs))

    cancelled = threading.Event()
    pool = ThreadPoolExecutor(workers, initializer=setattr, initargs=(_worker, "cancelled", cancelled))
    try:
        yield lambda job, needs: pool.submit(after, job, needs), lambda: ""
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[_Submit, Callable[[], str]]]:
    require_extra("cluster", "--cluster")
    if not re.fullmatch(r"((tcp|tls)://)?[^/\s]+:[0-9]{1,5}", address):
        raise GazeshotError(f"The cluster's address is {address!r}. Give one such as tcp://127.0.0.1:8786.")
    import distributed

    def submit(job: Job, needs: list[Any]) -> _Pending:
        future: _Pending = client.submit(_carry_out, job.call, job.outputs, *needs, pure=False)
        return future

    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise GazeshotError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, and give "
            "the address that it prints, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        with client:
            yield submit, lambda: "" if client.nthreads() else "Waiting for a worker to join the cluster"
    except (
        distributed.KilledWorker,
        distributed.client.FutureCancelledError,
        distributed.comm.core.CommClosedError,
    ) as error:
        raise GazeshotError(
            f"The cluster at {address} lost a job ({error}). Check the scheduler and workers' memory, then "
            "run the same command again: finished jobs are kept."
        ) from None
