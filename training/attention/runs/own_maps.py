"""Importance maps from outside gazeshot: a folder with a file for each image, or a function."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazeshot.inference.images import MAX_IMAGE_PIXELS, open_image
from gazeshot.stream.arrays import Floats32
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.attention.gaze.maps import resized
from gazeshot.training.attention.gaze.viewed import ViewedImage
from gazeshot.training.attention.runs.workspace import Workspace, chunks_of

OwnMap = Path | Callable[[Path], ArrayLike]
_SUFFIXES = (".npy", ".png", ".jpg", ".jpeg")


def store_own_maps(workspace: Workspace, name: str, source: OwnMap) -> str:
    """Check every map before any training, and store it. The key that is returned follows the content."""
    images, side_px = workspace.dataset.images, workspace.settings.image_px
    content = hashlib.sha256()
    with tempfile.TemporaryDirectory(dir=workspace.folder) as scratch:
        incoming = Path(scratch, "maps")
        for chunk in chunks_of(0, len(images)):
            maps = [_checked(name, images[i], source, side_px) for i in workspace.chunk_images(chunk)]
            content.update(np.stack(maps).tobytes())
            workspace.save_chunk(str(incoming), chunk, maps)
        key = f"own-maps-{content.hexdigest()[:16]}"
        if not (workspace.folder / key).exists():
            incoming.rename(workspace.folder / key)
    return key


def _checked(name: str, image: ViewedImage, source: OwnMap, side_px: int) -> Floats32:
    values = np.squeeze(_read(source, image) if isinstance(source, Path) else np.asarray(source(image.path)))
    if values.ndim != 2 or values.dtype.kind not in "biuf" or not 0 < values.size <= MAX_IMAGE_PIXELS:
        raise GazeshotError(
            f"The map {name!r} of {image.name} is {values.dtype} of shape {values.shape}. "
            f"Give real numbers as (height, width), at most {MAX_IMAGE_PIXELS:,} of them."
        )
    if not np.isfinite(values).all():
        raise GazeshotError(f"The map {name!r} of {image.name} holds NaN or infinity. Replace those values.")
    peak = max(abs(float(values.min())), abs(float(values.max()))) or 1.0
    return resized((values / peak).astype(np.float32), side_px, side_px)


def _read(folder: Path, image: ViewedImage) -> NDArray[Any]:
    stems = (folder / image.name, (folder / image.name).with_suffix(""))
    files = (Path(f"{stem}{suffix}") for stem in stems for suffix in _SUFFIXES)
    file = next((file for file in files if file.is_file()), None)
    if file is None:
        raise GazeshotError(
            f"{folder} has no map of {image.name}. Add {image.name}.npy or a grey {image.name}.png."
        )
    if file.suffix != ".npy":
        colours = np.asarray(open_image(file))
        if np.ptp(colours, axis=2).any():
            raise GazeshotError(f"{file} is in colour, which has no order. Save the map as grey or as .npy.")
        return colours[..., 0]
    try:
        return np.asarray(np.lib.format.open_memmap(file, mode="r"))
    except (ValueError, EOFError) as error:
        raise GazeshotError(
            f"{file} is not an array of numbers ({error}). Write it with numpy.save."
        ) from None
