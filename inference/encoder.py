"""Image encoders by name."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from gazeshot.inference.encoders.backbone import BackboneEncoder, exported_path
from gazeshot.inference.encoders.hues import HueEncoder
from gazeshot.stream.arrays import Floats32
from gazeshot.stream.errors import GazeshotError

DEFAULT_ENCODER = "facebook/dinov2-small"
PUBLISHED_ENCODER = "karessli-googlenet"
BUILT_IN_NAMES = (HueEncoder.name, PUBLISHED_ENCODER)


class Encoder(Protocol):
    name: str
    feature_size: int

    def encode(self, paths: Sequence[Path], on_progress: Callable[[int], None] | None = None) -> Floats32:
        """A row for each image. `on_progress` hears how many are done, whenever one had to be computed."""
        ...


def load_encoder(name: str) -> Encoder:
    """A built-in or exported encoder. The name may be a stranger's, so nothing is downloaded for it."""
    if name == HueEncoder.name:
        return HueEncoder()
    if name == PUBLISHED_ENCODER:
        raise GazeshotError(
            "This model was trained on published GoogLeNet features, whose network is not available, so it "
            f"cannot read image files. Train it again with: --encoder {DEFAULT_ENCODER}"
        )
    path = exported_path(name)
    if not path.is_file():
        raise GazeshotError(
            f"The image encoder {name[:200]!r} is not on this computer. Where the model was trained, run: "
            "gazeshot encoder export MODEL.onnx -o encoder.onnx\n"
            "Bring that file here, and run: gazeshot encoder add encoder.onnx"
        )
    return BackboneEncoder(path)
