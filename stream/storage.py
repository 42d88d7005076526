"""Where gazeshot keeps files, and how it writes them without losing a user's."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from gazeshot.stream.errors import GazeshotError


def cache_folder() -> Path:
    """What can be computed again: image features, encoders, the demo's models."""
    return _folder("GAZESHOT_CACHE", platformdirs.user_cache_path("gazeshot", appauthor=False))


def data_folder() -> Path:
    """Public data."""
    return _folder("GAZESHOT_DATA", cache_folder() / "data")


def results_folder() -> Path:
    return _folder("GAZESHOT_RESULTS", platformdirs.user_data_path("gazeshot", appauthor=False) / "results")


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def check_output(path: Path, *, overwrite: bool) -> None:
    """Refuse an output path before any long work is spent on it."""
    if path.is_dir():
        raise GazeshotError(f"{path} is a folder. Give a file name.")
    if path.exists() and not overwrite:
        raise GazeshotError(f"{path} already exists. Choose another name, or pass --overwrite.")
    if not path.parent.is_dir():
        raise GazeshotError(f"The folder {path.parent} does not exist. Create it, or choose another path.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
