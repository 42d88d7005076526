"""Pictures in block characters: two by two pixels and two colours a cell."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.stream.errors import GazeshotError
from gazeshot.tui.drawing.canvas import Canvas
from gazeshot.tui.theme import Palette

if TYPE_CHECKING:
    from PIL.Image import Image

# Indexed by bits: top left 1, top right 2, bottom left 4, bottom right 8.
QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
_GLYPHS = np.array(list(QUADRANTS), dtype=object)
_FLAT = 10  # a cell whose pixels differ by fewer levels gets one colour, which is cheaper to send
_KEPT_PX = 480


@lru_cache(maxsize=48)
def load_picture(path: str) -> "Image | None":
    """A small copy of the image, or None where it cannot be read."""
    from gazeshot.inference.images import open_image

    try:
        image = open_image(Path(path), at_least_px=_KEPT_PX)
    except (GazeshotError, OSError):
        return None
    image.thumbnail((_KEPT_PX, _KEPT_PX))
    return image


def fitted(canvas: Canvas, aspect: float) -> Canvas:
    """The largest centred part of this shape (width over height). A cell is twice as high as wide."""
    width = min(canvas.width, max(round(canvas.height * 2 * aspect), 1))
    height = min(canvas.height, max(round(width / 2 / aspect), 1))
    return canvas.part((canvas.width - width) // 2, (canvas.height - height) // 2, width, height)


def pixels_of(image: "Image", width: int, height: int) -> Floats:
    """The image's RGB values for so many cells."""
    return np.asarray(image.resize((width * 2, height * 2)), dtype=float)


def channels_of(colour: int) -> Floats:
    return np.array(list(colour.to_bytes(3, "big")), dtype=float)


def packed(rgb: Floats) -> Ints:
    colours: Ints = np.rint(rgb).astype(np.int64) @ np.array([1 << 16, 1 << 8, 1])
    return colours


def draw_pixels(canvas: Canvas, pixels: Floats) -> Floats:
    """Fill the canvas, and return each cell's mean colour."""
    cells = pixels.reshape(canvas.height, 2, canvas.width, 2, 3).swapaxes(1, 2)
    cells = cells.reshape(canvas.height, canvas.width, 4, 3)
    mean: Floats = cells.mean(axis=2)
    spread = np.ptp(cells, axis=2)
    # Each cell is cut in two along the channel that varies most in it.
    widest = spread.argmax(axis=2)[..., None, None]
    above = np.take_along_axis(cells - mean[:, :, None], widest, axis=3) > 0
    above &= (spread.max(axis=2) > _FLAT)[..., None, None]
    count = above.sum(axis=2)
    canvas.glyphs[:] = _GLYPHS[above[..., 0] @ np.array([1, 2, 4, 8])]
    canvas.ink[:] = packed((cells * above).sum(axis=2) / np.maximum(count, 1))
    canvas.paper[:] = packed((cells * ~above).sum(axis=2) / (4 - count))
    return mean


def draw_picture(canvas: Canvas, path: str | None) -> bool:
    """Draw an image file at its own shape. False if there is none to draw."""
    drawn = _drawn(path, canvas.width, canvas.height, canvas.palette) if path and canvas.ink.size else None
    if drawn is not None:
        canvas.paste(drawn)
    return drawn is not None


@lru_cache(maxsize=128)
def _drawn(path: str, width: int, height: int, palette: Palette) -> Canvas | None:
    image = load_picture(path)
    if image is None:
        return None
    canvas = Canvas.blank(width, height, palette)
    area = fitted(canvas, image.width / image.height)
    draw_pixels(area, pixels_of(image, area.width, area.height))
    return canvas
