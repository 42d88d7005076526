"""Maps as files: arrays to compute with, and overlays to look at."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from gazeshot.inference.images import open_image
from gazeshot.stream.arrays import Floats32
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import replacing
from gazeshot.training.attention.gaze.maps import gaze_map, resized
from gazeshot.training.attention.gaze.viewed import ViewedImage

_OPACITY = 0.55


def overlay(image: Image.Image, values: Floats32) -> Image.Image:
    """The map in colour over the image, from its least value to its greatest."""
    values = resized(values, *image.size)
    levels = (values - values.min()) / (np.ptp(values) or 1)
    heat = Image.fromarray((255 * levels).astype(np.uint8))
    heat.putpalette(_palette())
    return Image.blend(image, heat.convert("RGB"), _OPACITY)


def check_map_folder(folder: Path, *, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise GazeshotError(f"{folder} is a file. Give a folder for the maps.")
    if folder.exists() and any(folder.iterdir()) and not overwrite:
        raise GazeshotError(f"{folder} is not empty. Choose another folder, or pass --overwrite.")


def write_maps(
    images: Sequence[ViewedImage], folder: Path, workers: int, on_written: Callable[[int], None]
) -> None:
    """arrays/<image>.npy and overlays/<image>.jpg, both of the image's own size."""

    def write(viewed: ViewedImage) -> None:
        image = open_image(viewed.path)
        values = gaze_map(viewed.spots, *image.size)
        with replacing(folder / "arrays" / f"{viewed.name}.npy") as scratch:
            np.save(scratch, values)
        with replacing(folder / "overlays" / f"{viewed.name}.jpg") as scratch:
            overlay(image, values).save(scratch, quality=90)

    with ThreadPoolExecutor(workers) as pool:
        for count, _ in enumerate(pool.map(write, images), start=1):
            on_written(count)


@cache
def _palette() -> bytes:
    from matplotlib import colormaps

    return colormaps["inferno"](np.arange(256), bytes=True)[:, :3].tobytes()
