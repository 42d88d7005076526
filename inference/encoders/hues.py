"""A built-in encoder for drawings: how much of each hue lies where. It needs no download."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from gazeshot.inference.images import open_image
from gazeshot.stream.arrays import Floats32

_SIDE_PX = 64
_HUES = 24
_CELLS = 2
_CELL_OF_LINE = np.arange(_SIDE_PX) * _CELLS // _SIDE_PX
_FIRST_BIN_OF_PIXEL = (_CELL_OF_LINE[:, None] * _CELLS + _CELL_OF_LINE).ravel() * _HUES


class HueEncoder:
    """Models name this encoder, so its output must never change."""

    name = "hues"
    feature_size = _CELLS * _CELLS * _HUES

    def encode(self, paths: Sequence[Path], on_progress: Callable[[int], None] | None = None) -> Floats32:
        features = np.empty((len(paths), self.feature_size), np.float32)
        for at, path in enumerate(paths):
            image = open_image(path, at_least_px=_SIDE_PX).resize((_SIDE_PX, _SIDE_PX), Image.Resampling.BOX)
            hue, saturation, value = np.asarray(image.convert("HSV")).reshape(-1, 3).T / 256
            # Vivid pixels count far more than pale ones, so that a background says little.
            vividness = (saturation * value) ** 4
            bins = _FIRST_BIN_OF_PIXEL + (hue * _HUES).astype(int)
            features[at] = np.sqrt(np.bincount(bins, vividness, self.feature_size))
            if on_progress:
                on_progress(at + 1)
        return features
