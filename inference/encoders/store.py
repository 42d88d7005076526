"""Features already computed, found by their image's content, so that an interrupted run resumes."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from gazeshot.inference.images import check_image_file
from gazeshot.stream.arrays import Floats32
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import cache_folder


def content_key(path: Path) -> bytes:
    check_image_file(path)
    return hashlib.sha256(path.read_bytes()).digest()


class FeatureStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, key: bytes) -> Floats32 | None:
        found = self._database.execute("SELECT row FROM features WHERE image = ?", (key,)).fetchone()
        return None if found is None else np.frombuffer(found[0], "<f4")

    def put(self, key: bytes, row: Floats32) -> None:
        self._database.execute("REPLACE INTO features VALUES (?, ?)", (key, row.astype("<f4").tobytes()))


@contextmanager
def feature_store(encoder_identity: str) -> Iterator[FeatureStore]:
    """One encoder's features. Several processes may use them at once."""
    path = (
        cache_folder() / "features" / f"{hashlib.sha256(encoder_identity.encode()).hexdigest()[:24]}.sqlite"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS features (image BLOB PRIMARY KEY, row BLOB)")
            yield FeatureStore(database)
    except sqlite3.Error as error:
        raise GazeshotError(
            f"The feature cache {path} cannot be used ({error}). Delete it, and check the free space."
        ) from None
