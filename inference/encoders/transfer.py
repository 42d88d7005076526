"""Installing an encoder that was exported on another computer."""

import filecmp
import shutil
import tempfile
from pathlib import Path

import numpy as np
import onnx

from gazeshot.inference.encoders.backbone import BackboneEncoder, exported_path
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import replacing

MAX_ENCODER_BYTES = 2**31  # the most that one ONNX file can hold


def add_encoder(file: Path, *, overwrite: bool = False) -> str:
    """Check an encoder's file and put it where `load_encoder` looks. Gives the encoder's name."""
    not_an_encoder = f"{file} is not an image encoder. Make one with: gazeshot encoder export"
    if not file.is_file() or file.stat().st_size > MAX_ENCODER_BYTES:
        raise GazeshotError(not_an_encoder)
    with tempfile.TemporaryDirectory() as folder:
        # Alone in a folder, a graph that refers to any other file fails the check.
        alone = shutil.copyfile(file, Path(folder, "encoder.onnx"))
        try:
            onnx.checker.check_model(alone)
        except onnx.checker.ValidationError:
            raise GazeshotError(not_an_encoder) from None
        encoder = BackboneEncoder(file)
        side_px = encoder.card.framing.side_px
        encoder.encode_pixels(np.zeros((side_px, side_px, 3), np.uint8))
        path = exported_path(encoder.name)
        if path.exists() and not overwrite and not filecmp.cmp(alone, path, shallow=False):
            raise GazeshotError(
                f"Another encoder here is called {encoder.name!r}. To replace it, pass --overwrite."
            )
        with replacing(path) as scratch:
            shutil.copyfile(alone, scratch)
    return encoder.name
