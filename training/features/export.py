"""Turning a Hugging Face backbone into an ONNX encoder. This is the only step that needs torch."""

import hashlib
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
import transformers
from transformers.image_processing_base import ImageProcessingMixin

from gazeshot.inference.encoders.backbone import (
    CARD_KEY,
    FORMAT_VERSION,
    BackboneEncoder,
    EncoderCard,
    Framing,
)
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import replacing

MAX_RELATIVE_GAP = 1e-3


class _PixelsToFeatures(torch.nn.Module):
    def __init__(self, backbone: torch.nn.Module, preprocessing: Mapping[str, Any]) -> None:
        super().__init__()
        self.backbone = backbone
        normalised = preprocessing.get("do_normalize", True)
        self.mean = torch.tensor(preprocessing["image_mean"] if normalised else 0.0) * 255
        self.spread = torch.tensor(preprocessing["image_std"] if normalised else 1.0) * 255

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        output = self.backbone(pixel_values=((pixels.float() - self.mean) / self.spread).permute(0, 3, 1, 2))
        pooled = getattr(output, "pooler_output", None)
        features: torch.Tensor = output.last_hidden_state[:, 0] if pooled is None else pooled
        return features.flatten(1)


def export_backbone(source: str, name: str, path: Path) -> None:
    """Write the backbone at `source`, a hub name or a folder, to `path` as the encoder `name`."""
    with _quiet():
        network, framing = _load(source)
        pixels = np.random.default_rng(0).integers(0, 256, (framing.side_px, framing.side_px, 3), np.uint8)
        example = torch.from_numpy(pixels)[None]
        try:
            with torch.no_grad():
                expected = network(example)[0].numpy()
            program = torch.onnx.export(
                network, (example,), input_names=["pixels"], dynamo=True, verbose=False
            )
        except (RuntimeError, ValueError, TypeError, AttributeError) as error:
            raise _unusable(source, error) from None
    assert program is not None
    card = EncoderCard(FORMAT_VERSION, name, _weights_sha256(network), len(expected), framing)
    program.model.metadata_props[CARD_KEY] = msgspec.json.encode(card).decode()
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this computer's paths
    with replacing(path) as scratch:
        program.save(scratch, external_data=False)
        gap = np.linalg.norm(BackboneEncoder(scratch).encode_pixels(pixels) - expected)
        if not gap <= MAX_RELATIVE_GAP * np.linalg.norm(expected):
            raise GazeshotError(
                f"{source} gives other features in ONNX than in torch. Choose another encoder."
            )


def _load(source: str) -> tuple[torch.nn.Module, Framing]:
    try:
        preprocessing, _ = ImageProcessingMixin.get_image_processor_dict(source)
        backbone, loaded = transformers.AutoModel.from_pretrained(
            source,
            trust_remote_code=False,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
        )
        # A classifier's checkpoint has no pooler, and transformers would fill one with random numbers.
        untrained = {key.partition(".")[0] for key in loaded["missing_keys"] if "num_batches" not in key}
        if untrained - {"pooler"}:
            raise ValueError("some of its weights are missing")
        if untrained:
            backbone.pooler = None
        return _PixelsToFeatures(getattr(backbone, "vision_model", backbone), preprocessing).eval(), _framing(
            preprocessing
        )
    except Exception as error:  # the hub, safetensors and transformers each raise their own kinds
        raise _unusable(source, error) from None


def _framing(preprocessing: Mapping[str, Any]) -> Framing:
    size = preprocessing["size"]
    side_px = _side_px(size)
    share = 1.0 if isinstance(size, dict) and "shortest_edge" in size else None
    if preprocessing.get("do_center_crop") and "crop_size" in preprocessing:
        crop_px = _side_px(preprocessing["crop_size"])
        side_px, share = crop_px, min(crop_px / side_px, 1.0)
    elif preprocessing.get("crop_pct") and side_px < 384:
        share = preprocessing["crop_pct"]
    return msgspec.convert(
        {"side_px": side_px, "share": share, "resample": preprocessing.get("resample", 3)}, Framing
    )


def _side_px(size: int | Mapping[str, int]) -> int:
    return size if isinstance(size, int) else size.get("shortest_edge") or size["height"]


def _weights_sha256(network: torch.nn.Module) -> str:
    digest = hashlib.sha256()
    for weights in network.state_dict().values():
        digest.update(weights.numpy().tobytes())
    return digest.hexdigest()


def _unusable(source: str, error: Exception) -> GazeshotError:
    cause = str(error).strip().partition("\n")[0][:300]
    return GazeshotError(
        f"{source!r} cannot be used as an image encoder: {cause}\nName a Hugging Face image model, or its "
        "folder, that has safetensors weights and no code of its own, such as facebook/dinov2-small. "
        "Its first use needs the internet."
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence the exporter's and the loader's reports, none of which a user can act on."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(before)
