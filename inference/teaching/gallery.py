"""The images that a live run classifies."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gazeshot.inference.encoder import load_encoder
from gazeshot.inference.images import images_by_class
from gazeshot.inference.model.card import ModelCard
from gazeshot.stream.arrays import Floats32
from gazeshot.stream.errors import GazeshotError


@dataclass(frozen=True, eq=False)
class Gallery:
    """Images by the names that markers give them. Labels serve to measure, and for gaze alone."""

    names: tuple[str, ...]
    labels: tuple[str | None, ...]
    paths: tuple[Path | None, ...]
    features: Floats32
    encoder: str

    @classmethod
    def empty(cls, card: ModelCard) -> "Gallery":
        return cls((), (), (), np.empty((0, card.feature_size), np.float32), card.encoder)

    def row_of(self, image: str) -> int | None:
        """The image of that name, or else the only one with its file name."""
        return self._rows.get(image.replace("\\", "/"), self._rows.get(_file_name(image)))

    def check_fit(self, card: ModelCard) -> None:
        if self.encoder != card.encoder or self.features.shape[1] != card.feature_size:
            raise GazeshotError(
                f"The model does not fit these images: it was trained on {card.encoder!r} features, and they "
                f"have {self.encoder!r} features. Train a model on this study with `gazeshot train`."
            )

    @cached_property
    def _rows(self) -> dict[str, int]:
        file_names = [_file_name(name) for name in self.names]
        counts = Counter(file_names)
        unique = {name: row for row, name in enumerate(file_names) if counts[name] == 1}
        return unique | {name: row for row, name in enumerate(self.names)}


def _file_name(image: str) -> str:
    return image.replace("\\", "/").rpartition("/")[2]


def gallery_from_folder(folder: Path, encoder: str) -> Gallery:
    """The images in a folder, by class where they lie in sub-folders. A study's folder will do too."""
    images = images_by_class(folder / "images" if (folder / "images").is_dir() else folder)
    if not images:
        raise GazeshotError(f"{folder} holds no images. Give a folder with a sub-folder for each class.")
    names, labels, paths = zip(*images, strict=True)
    return Gallery(names, labels, paths, load_encoder(encoder).encode(paths), encoder)
