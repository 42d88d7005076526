from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gazeshot.inference.encoder import load_encoder
from gazeshot.inference.encoders.backbone import Framing, exported_path
from gazeshot.inference.encoders.transfer import add_encoder
from gazeshot.inference.images import ImageError
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import cache_folder
from support.studies import mean_colour_encoder, save_encoder, save_image


@pytest.fixture
def encoder(tmp_path, monkeypatch):
    """From a file in the first format, which every release must open."""
    monkeypatch.setenv("GAZESHOT_CACHE", str(tmp_path / "cache"))
    return load_encoder(add_encoder(Path(__file__).parent / "data" / "encoder-v1.onnx"))


def test_features_follow_the_images_in_order(encoder, tmp_path):
    colours = [(10 * number, 5, 200) for number in range(20)]
    paths = [save_image(tmp_path / f"{colour[0]}.png", colour) for colour in colours]
    np.testing.assert_allclose(encoder.encode(paths), colours, atol=1e-3)
    assert encoder.encode([]).shape == (0, 3)


def test_a_stopped_run_resumes_and_a_changed_image_is_computed_again(encoder, tmp_path):
    paths = [save_image(tmp_path / f"{number}.png", (number, 0, 0)) for number in range(4)]
    paths[2].write_text("damaged")
    with pytest.raises(ImageError, match=r"2\.png"):
        encoder.encode(paths)
    save_image(paths[2], (9, 0, 0))
    heard = []
    assert encoder.encode(paths, heard.append)[:, 0].tolist() == [0, 1, 9, 3]
    assert heard == [3, 4]
    save_image(paths[0], (7, 0, 0))
    assert encoder.encode(paths)[0, 0] == 7


def test_another_encoder_of_the_same_name_needs_overwrite_and_has_its_own_features(encoder, tmp_path):
    image = save_image(tmp_path / "a.png", (10, 0, 0))
    assert encoder.encode([image])[0, 0] == 10
    other = save_encoder(tmp_path / "other.onnx", gain=2.0)
    with pytest.raises(GazeshotError, match="--overwrite"):
        add_encoder(other)
    assert load_encoder(add_encoder(other, overwrite=True)).encode([image])[0, 0] == 20


def test_a_damaged_feature_cache_is_named(encoder, tmp_path):
    image = save_image(tmp_path / "a.png")
    encoder.encode([image])
    next((cache_folder() / "features").glob("*.sqlite")).write_bytes(b"damaged" * 100)
    with pytest.raises(GazeshotError, match="Delete it"):
        encoder.encode([image])


def test_framing_keeps_the_centre(tmp_path):
    image = Image.new("RGB", (300, 100), "red")
    image.paste("blue", (115, 15, 185, 85))
    image.save(tmp_path / "a.png")
    assert (Framing(16, 0.5, 2).pixels(tmp_path / "a.png") == (0, 0, 255)).all()
    assert Framing(16, None, 2).pixels(tmp_path / "a.png")[0, 0].tolist() == [255, 0, 0]


@given(st.text() | st.sampled_from(["../../x", "/etc/x", "C:\\x", "..", "a" * 5000]))
def test_no_name_leaves_the_cache(name):
    assert exported_path(name).parent == cache_folder() / "encoders"
    assert len(exported_path(name).name) < 100


def test_a_name_is_never_taken_for_a_path(tmp_path):
    with pytest.raises(GazeshotError, match="gazeshot encoder add"):
        load_encoder(str(save_encoder(tmp_path / "encoder.onnx")))


def test_files_that_are_not_whole_encoders_are_refused(tmp_path):
    (tmp_path / "text.onnx").write_text("hello")
    onnx.save(mean_colour_encoder(), tmp_path / "split.onnx", save_as_external_data=True, size_threshold=0)
    for name in ("text.onnx", "split.onnx", "absent.onnx"):
        with pytest.raises(GazeshotError, match="not an image encoder"):
            add_encoder(tmp_path / name)
    with pytest.raises(GazeshotError, match="newer gazeshot"):
        add_encoder(save_encoder(tmp_path / "newer.onnx", version=2))


def test_the_hue_encoder_counts_a_colour_where_it_lies(tmp_path):
    image = Image.new("RGB", (64, 64), "white")
    image.paste("red", (32, 0, 64, 32))
    image.save(tmp_path / "a.png")
    expected = np.zeros(96)
    expected[24] = 32 * (255 / 256) ** 4
    np.testing.assert_allclose(load_encoder("hues").encode([tmp_path / "a.png"])[0], expected, rtol=1e-6)
