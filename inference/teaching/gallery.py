"""The images that a live run classifies."""

from dataclasses import dataclass
from pathlib import Path

from gazeshot.inference.encoder import load_encoder
from gazeshot.inference.images import images_by_class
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


def gallery_from_folder(folder: Path, encoder: str) -> Gallery:
    """The images in a folder, by class where they lie in sub-folders. A study's folder will do too."""
    images = images_by_class(folder / "images" if (folder / "images").is_dir() else folder)
    if not images:
        raise GazeshotError(f"{folder} holds no images. Give a folder with a sub-folder for each class.")
    names, labels, paths = zip(*images, strict=True)
    return Gallery(names, labels, paths, load_encoder(encoder).encode(paths), encoder)
