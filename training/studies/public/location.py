"""Finding public files, and saying how to get those that are missing."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import data_folder
from gazeshot.training.studies.public.sources import Source


def missing_data(study: str, what: str) -> GazeshotError:
    return GazeshotError(
        f"{study} needs {what}, which is not in {data_folder()}. Run: gazeshot data fetch {study}. "
        "If the data is elsewhere, set GAZESHOT_DATA to its folder."
    )


def pinned_bytes(study: str, source: Source, name: str) -> bytes:
    """A file's content, once its SHA-256 has matched."""
    path = public_file(study, f"{source.folder}/{name}")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != source.files[name]:
        raise GazeshotError(
            f"{path} is not the published file: its SHA-256 differs. "
            f"Run: gazeshot data fetch {source.folder} --overwrite"
        )
    return content


def public_file(study: str, relative: str) -> Path:
    path = data_folder() / relative
    if not path.is_file():
        raise missing_data(study, relative)
    return path


@contextmanager
def reading(path: Path) -> Iterator[str]:
    """Yield a public file's text, and blame the file if the block cannot parse it."""
    try:
        yield path.read_text(encoding="utf-8")
    except (ValueError, LookupError) as error:
        raise GazeshotError(
            f"{path} is not the published file ({str(error)[:120]}). "
            "Move it away, then run: gazeshot data fetch"
        ) from None
