"""A run's folder in the cache. Every job leaves a file here, so a run resumes by skipping them."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import cache_folder, replacing
from gazeshot.training.attention.gaze.maps import SPOT_COLUMNS
from gazeshot.training.attention.gaze.viewed import ViewedImage
from gazeshot.training.attention.runs.dataset import Dataset
from gazeshot.training.attention.runs.settings import Settings, digest

# Part of the folder's name: raise it when a job's output changes, and old files are never read.
LAYOUT_VERSION = 1
CHUNK_IMAGES = 32
_DATASET_FILE = "dataset.msgpack"
_StoredDataset = tuple[tuple[str, ...], int, list[tuple[str, str, str, bytes]]]


@dataclass(frozen=True)
class Workspace:
    """Small enough to send with every job. A cluster's workers read the rest from the folder."""

    folder: Path
    settings: Settings

    @classmethod
    def create(cls, dataset: Dataset, settings: Settings) -> "Workspace":
        weights = sorted(Path(settings.backbone).glob("*.safetensors"))
        if weights:
            settings = msgspec.structs.replace(settings, backbone=str(Path(settings.backbone).resolve()))
        backbone = (settings.backbone, [file.stat().st_mtime_ns for file in weights])
        name = digest(
            LAYOUT_VERSION, dataset.fingerprint(), backbone, settings.image_px, settings.frozen, settings.int8
        )
        folder = cache_folder().absolute() / "attention" / name
        if not (folder / _DATASET_FILE).exists():
            images = [(i.name, i.label, str(i.path.absolute()), i.spots.tobytes()) for i in dataset.images]
            with replacing(folder / _DATASET_FILE) as scratch:
                scratch.write_bytes(msgspec.msgpack.encode((dataset.classes, dataset.known, images)))
        return cls(folder, settings)

    @property
    def dataset(self) -> Dataset:
        return _read_dataset(self.folder)

    @property
    def encoder_file(self) -> Path:
        return self.folder / "encoder.onnx"

    def chunk_file(self, key: str, chunk: int) -> Path:
        return self.folder / key / f"{chunk}.npy"

    def chunk_images(self, chunk: int) -> range:
        return range(len(self.dataset.images))[chunk * CHUNK_IMAGES : (chunk + 1) * CHUNK_IMAGES]

    def save_chunk(self, key: str, chunk: int, rows: Sequence[NDArray[Any]]) -> None:
        with replacing(self.chunk_file(key, chunk)) as scratch:
            np.save(scratch, np.stack(rows))

    def row(self, key: str, index: int) -> NDArray[Any]:
        chunk, row = divmod(index, CHUNK_IMAGES)
        return np.array(np.load(self.chunk_file(key, chunk), mmap_mode="r")[row])

    def joined(self, key: str, images: int) -> NDArray[Any]:
        """The rows of the first `images` images as one array, held on disk."""
        first = np.load(self.chunk_file(key, 0))
        with tempfile.TemporaryFile(dir=self.folder) as file:
            for chunk in chunks_of(0, images):
                file.write(np.load(self.chunk_file(key, chunk)).tobytes())
            file.flush()
            return np.asarray(np.memmap(file, first.dtype, "r", shape=(images, *first.shape[1:])))


def chunks_of(start: int, stop: int) -> range:
    """The chunks that hold the images from `start` up to `stop`."""
    return range(start // CHUNK_IMAGES, -(-stop // CHUNK_IMAGES))


@lru_cache(maxsize=2)
def _read_dataset(folder: Path) -> Dataset:
    if not folder.is_dir():
        raise GazeshotError(
            f"The run's folder {folder} cannot be found. On a cluster, put GAZESHOT_CACHE and the study on "
            "storage that every worker sees under the same path."
        )
    classes, known, images = msgspec.msgpack.decode(
        (folder / _DATASET_FILE).read_bytes(), type=_StoredDataset
    )
    viewed = (
        ViewedImage(name, label, Path(path), np.frombuffer(spots).reshape(-1, len(SPOT_COLUMNS)))
        for name, label, path, spots in images
    )
    return Dataset(classes, tuple(viewed), known)
