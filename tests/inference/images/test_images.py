import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image

from gazeshot.inference.images import ImageError, image_size_px, images_by_class, open_image
from support.studies import save_image


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (Image.new("L", (4, 4), 100), (100, 100, 100)),
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), (255, 255, 255)),
        (Image.new("RGB", (4, 4), (255, 0, 0)).convert("P"), (255, 0, 0)),
        (Image.fromarray(np.full((4, 4), 100 * 257, np.uint16)), (100, 100, 100)),
    ],
    ids=["grey", "transparent", "palette", "16-bit"],
)
def test_every_kind_of_image_opens_as_it_looks(tmp_path, image, expected):
    image.save(tmp_path / "a.png")
    assert open_image(tmp_path / "a.png").getpixel((0, 0)) == expected


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_a_turned_photograph_opens_upright(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = save_image(tmp_path / f"a.{suffix}", exif=exif)
    assert open_image(path).size == image_size_px(path) == (100, 200)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side_px", [9_000, 12_000, 100_000])
def test_an_oversized_image_is_refused_from_its_header(tmp_path, side_px):
    content = bytearray(save_image(tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", side_px, side_px)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(ImageError, match="too large"):
        open_image(tmp_path / "a.png")


@pytest.mark.parametrize(
    "content", [b"", b"not an image", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n"]
)
def test_other_files_are_refused_by_name(tmp_path, content):
    (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(ImageError, match=r"a\.jpg cannot be read"):
        open_image(tmp_path / "a.jpg")


def test_a_name_that_is_not_text_is_refused(tmp_path):
    with pytest.raises(ImageError, match="Rename it"):
        open_image(tmp_path / "caf\udce9.jpg")


def test_images_are_listed_by_class_without_system_files(tmp_path):
    for name in ("b/2.PNG", "a/deep/1.jpg", "loose.png", "a/._1.jpg", ".cache/1.png", "__MACOSX/a/1.png"):
        save_image(tmp_path / name)
    (tmp_path / "a" / "notes.txt").touch()
    listed = [(name, label) for name, label, _ in images_by_class(tmp_path)]
    assert listed == [("a/deep/1.jpg", "a"), ("b/2.PNG", "b"), ("loose.png", None)]


def test_linked_folders_are_followed_once(tmp_path):
    save_image(tmp_path / "elsewhere" / "1.png")
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "a").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "images" / "loop").symlink_to(tmp_path / "images")
    assert [name for name, _, _ in images_by_class(tmp_path / "images")] == ["a/1.png"]
