"""Finding and opening image files, within limits."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from gazeshot.stream.errors import GazeshotError

MAX_IMAGE_PIXELS = 80_000_000
MAX_IMAGE_BYTES = 500_000_000
IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp"})
# Pillow goes by a file's content, and some of its other readers start outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP")
_UNDECODED = re.compile("[\ud800-\udfff]")  # how Python keeps such bytes; JSON cannot hold them

# Such images are refused here, with a message of our own.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class ImageError(GazeshotError):
    """One file cannot be used. Others still may."""


def check_image_file(path: Path) -> None:
    """Refuse what should not even be read."""
    if _UNDECODED.search(str(path)):
        raise ImageError(f"The name {str(path)!r} is not valid text, as after some zip programs. Rename it.")
    if not path.is_file():
        raise ImageError(f"There is no image file {path}. Check the path.")
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise _too_large(path)


def _too_large(path: Path) -> ImageError:
    return ImageError(
        f"{path} is too large: the limits are {MAX_IMAGE_PIXELS // 10**6} megapixels and "
        f"{MAX_IMAGE_BYTES // 10**6} MB. Save a smaller copy."
    )


def open_image(path: Path, *, at_least_px: int | None = None) -> Image.Image:
    """An upright 8-bit RGB image. With `at_least_px`, a big JPEG may come smaller, which is much faster."""
    with _opened(path) as image:
        if at_least_px:
            image.draft("RGB", (at_least_px, at_least_px))
        return _to_rgb(ImageOps.exif_transpose(image))


def image_size_px(path: Path) -> tuple[int, int]:
    """The width and height that `open_image` gives."""
    with _opened(path) as image:
        on_its_side = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        # Pillow's TIFF reader reports the upright size already.
        return (image.height, image.width) if on_its_side and image.format != "TIFF" else image.size


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    check_image_file(path)
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise _too_large(path)
            yield image
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise ImageError(
            f"{path} cannot be read as an image ({error}). Save it again as JPEG or PNG, or remove it."
        ) from None


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        # A plain conversion would clip everything above 255 to white.
        image = image.convert("I").point(lambda value: value / 257)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def is_hidden(name: str) -> bool:
    """Whether a file or folder is one that systems and editors leave beside a user's own."""
    return name.startswith((".", "~$")) or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def image_files(folder: Path) -> list[Path]:
    """The images in a folder and below it, in order of name. Hidden files and folders are left out."""
    return [path for _, _, path in images_by_class(folder)]


def images_by_class(folder: Path) -> list[tuple[str, str | None, Path]]:
    """Each image's name within `folder`, its class (the sub-folder that holds it, if any) and its path."""
    if not folder.is_dir():
        raise GazeshotError(f"There is no folder {folder}. Give a folder of images.")
    found = []
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:  # a link back to a folder already listed
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        parts = Path(parent).relative_to(folder).parts
        for name in files:
            path = Path(parent, name)
            if path.suffix.lower() in IMAGE_SUFFIXES and not is_hidden(name):
                found.append(("/".join((*parts, name)), parts[0] if parts else None, path))
    return sorted(found, key=lambda image: image[0])
