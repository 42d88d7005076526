"""The stored results as a list of runs, and finding one by name."""

from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import results_folder
from gazeshot.training.results.liveness import is_running
from gazeshot.training.results.result import Picture, Result
from gazeshot.training.results.store import load_result, result_ids

NO_RESULTS = "No results yet. Make some with: gazeshot evaluate synthetic"


class Run(Struct, frozen=True):
    """`stopped`: its process ended before it was done. `unreadable`: see `problem`."""

    id: str
    state: Literal["running", "done", "stopped", "unreadable"]
    kind: str = ""
    study: str = ""
    updated: str = ""
    progress: float = 0.0
    seconds_left: float | None = None
    accuracy: float | None = None
    problem: str | None = None


def list_runs() -> list[Run]:
    """Runs in progress, in a steady order, then the rest, newest first. A damaged one hides no other."""
    runs = map(run_of, result_ids())
    return sorted(runs, key=lambda run: (0, run.id) if run.state == "running" else (1, ""))


def run_of(result_id: str) -> Run:
    folder = results_folder() / result_id
    try:
        run = _stored(folder, (folder / "result.json").stat().st_mtime_ns)
        if run.state != "running" or is_running(folder):
            return run
        run = _stored.__wrapped__(folder, 0)  # it may have finished this moment
    except (GazeshotError, OSError) as error:
        return Run(result_id, "unreadable", problem=str(error))
    return replace(run, state="stopped", seconds_left=None) if run.state == "running" else run


@lru_cache(maxsize=10_000)
def _stored(folder: Path, _modified_ns: int) -> Run:
    result = load_result(folder.name)
    accuracy = result.summary.get("accuracy")
    accuracy = accuracy.get("gaze") if isinstance(accuracy, dict) else accuracy
    return Run(
        result.id,
        result.state,
        result.kind,
        result.study,
        result.updated,
        result.progress,
        result.seconds_left,
        accuracy if isinstance(accuracy, int | float) else None,
    )


def find_result(name: str) -> Result:
    """By its id or a part of it that no other has; `latest`; or a kind, such as `kar`, for its newest run."""
    ids = result_ids()
    if not ids:
        raise GazeshotError(NO_RESULTS)
    wanted = name.strip().lower()
    newest = [each for each in ids if wanted in ("latest", each.partition("-")[0])][:1]
    matches = [name] if name in ids else newest or [each for each in ids if wanted in each.lower()]
    if not matches:
        raise GazeshotError(f"There is no result {name!r}. `gazeshot results` lists them.")
    if len(matches) > 1:
        raise GazeshotError(
            f"{name!r} fits {len(matches)} results, such as {matches[0]}. Give more of its id."
        )
    return load_result(matches[0])


def picture_path(result: Result, picture: Picture) -> Path | None:
    """None unless the file is there, inside the result's own folder."""
    if PureWindowsPath(picture.file).name != picture.file:
        return None
    path = results_folder() / result.id / picture.file
    return path if path.is_file() and not path.is_symlink() else None
