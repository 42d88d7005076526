"""Finding public files, and saying how to get those that are missing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import data_folder


def missing_data(study: str, what: str) -> GazeshotError:
    return GazeshotError(
        f"{study} needs {what}, which is not in {data_folder()}. Run: gazeshot data fetch {study}. "
        "If the data is elsewhere, set GAZESHOT_DATA to its folder."
    )


def public_file(study: str, relative: str) -> Path:
    path = data_folder() / relative
    if not path.is_file():
        raise missing_data(study, relative)
    return path


def damaged_data(path: Path, cause: str) -> GazeshotError:
    return GazeshotError(
        f"{path} is not the published file ({cause}). Move it away, then run: gazeshot data fetch"
    )


@contextmanager
def reading(path: Path) -> Iterator[str]:
    """Yield a public file's text, and blame the file if the block cannot parse it."""
    try:
        yield path.read_text(encoding="utf-8")
    except (ValueError, LookupError) as error:
        raise damaged_data(path, str(error)[:120]) from None
