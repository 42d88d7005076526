"""A pretrained backbone, as one ONNX file that also says how to frame an image for it."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from gazeshot.inference.encoders.store import content_key, feature_store
from gazeshot.inference.images import open_image
from gazeshot.stream.arrays import Bytes, Floats32
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import cache_folder

FORMAT_VERSION = 1
CARD_KEY = "gazeshot_encoder"
_MOST_WORKERS = 16


class Framing(Struct, frozen=True):
    """The backbone sees a square of `side_px`: the central `share` of the shorter side, or all, squashed."""

    side_px: Annotated[int, Meta(ge=8, le=2048)]
    share: Annotated[float, Meta(ge=0.1, le=1)] | None
    resample: Literal[0, 1, 2, 3, 4, 5]  # as Pillow numbers them

    def pixels(self, path: Path) -> Bytes:
        image = open_image(path, at_least_px=2 * self.side_px)
        box = None
        if self.share is not None:
            kept_px = self.share * min(image.size)
            left, top = (image.width - kept_px) / 2, (image.height - kept_px) / 2
            box = (left, top, left + kept_px, top + kept_px)
        return np.asarray(image.resize((self.side_px, self.side_px), self.resample, box))


class EncoderCard(Struct, frozen=True):
    format_version: int
    name: Annotated[str, Meta(min_length=1, max_length=512)]
    weights_sha256: str
    feature_size: Annotated[int, Meta(ge=1, le=100_000)]
    framing: Framing


class _Versioned(Struct):
    format_version: int


def exported_path(name: str) -> Path:
    """Where the encoder of this name is kept. The name may come from a stranger's model file."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[:60]
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]
    return cache_folder() / "encoders" / f"{readable}-{digest}.onnx"


class BackboneEncoder:
    """Runs one image at a time on each core, so that a feature never depends on its batch."""

    def __init__(self, path: Path) -> None:
        import onnxruntime

        self.path = path
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
            text = self._session.get_modelmeta().custom_metadata_map[CARD_KEY]
            if msgspec.json.decode(text, type=_Versioned).format_version > FORMAT_VERSION:
                raise GazeshotError(f"{path} is from a newer gazeshot. Update gazeshot to use it.")
            self.card = msgspec.json.decode(text, type=EncoderCard)
        except GazeshotError:
            raise
        except Exception:  # ONNX Runtime's errors share no base class
            raise self._damaged() from None
        self.name = self.card.name
        self.feature_size = self.card.feature_size

    def encode(self, paths: Sequence[Path], on_progress: Callable[[int], None] | None = None) -> Floats32:
        features = np.empty((len(paths), self.feature_size), np.float32)
        with feature_store(repr(self.card)) as store:
            pending = []
            for at, key in enumerate(map(content_key, paths)):
                if (known := store.get(key)) is None:
                    pending.append((at, key))
                else:
                    features[at] = known
            pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_WORKERS))
            try:
                rows = pool.map(self._encode_file, [paths[at] for at, _ in pending])
                first = len(paths) - len(pending) + 1
                for done, ((at, key), row) in enumerate(zip(pending, rows, strict=True), first):
                    features[at] = row
                    store.put(key, row)
                    if on_progress:
                        on_progress(done)
            finally:
                pool.shutdown(cancel_futures=True)
        return features

    def encode_pixels(self, pixels: Bytes) -> Floats32:
        try:
            (features,) = self._session.run(None, {"pixels": pixels[None]})
            return np.asarray(features, np.float32).reshape(self.feature_size)
        except Exception:
            raise self._damaged() from None

    def _encode_file(self, path: Path) -> Floats32:
        return self.encode_pixels(self.card.framing.pixels(path))

    def _damaged(self) -> GazeshotError:
        return GazeshotError(
            f"{self.path} is damaged, or is not an image encoder. Delete it, and make a new one with: "
            "gazeshot encoder export"
        )
