"""Results on disk: a folder each, holding result.json and its pictures."""

import uuid
from datetime import datetime, timezone
from pathlib import Path

import msgspec

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import replacing, results_folder
from gazeshot.training.results.liveness import mark_running
from gazeshot.training.results.result import FORMAT_VERSION, Result

_FILE = "result.json"


def folder_of(result: Result) -> Path:
    """The result's own folder, made on first use. Pictures go here."""
    if not result.id:
        result.id = f"{result.kind}-{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}"
    folder = results_folder() / result.id
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save_result(result: Result) -> Path:
    """Store a result, or its progress so far, and return its folder."""
    folder = folder_of(result)
    result.updated = datetime.now(timezone.utc).isoformat(timespec="seconds")
    if result.state == "running":
        mark_running(folder, True)
    with replacing(folder / _FILE) as scratch:
        scratch.write_bytes(msgspec.json.encode(result))
    mark_running(folder, result.state == "running")
    return folder


def load_result(result_id: str) -> Result:
    path = results_folder() / result_id / _FILE
    try:
        result = msgspec.json.decode(path.read_bytes(), type=Result)
    except FileNotFoundError:
        raise GazeshotError(f"There is no result {result_id!r}. `gazeshot results` lists them.") from None
    except msgspec.DecodeError as error:
        raise GazeshotError(f"{path} is damaged ({error}). Delete its folder and run it again.") from None
    if result.format_version > FORMAT_VERSION:
        raise GazeshotError(f"{path} was stored by a newer gazeshot. Upgrade to open it.")
    result.id = result_id
    return result


def result_ids() -> list[str]:
    """The stored results, newest first."""
    files = sorted(results_folder().glob(f"*/{_FILE}"), key=lambda file: file.stat().st_mtime, reverse=True)
    return [file.parent.name for file in files]
