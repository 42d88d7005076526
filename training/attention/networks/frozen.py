"""A frozen backbone sees each view once, in ONNX Runtime. Every seed and ablation shares its features."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch

from gazeshot.stream.arrays import Bytes, Floats32
from gazeshot.stream.storage import replacing
from gazeshot.training.attention.networks.backbone import load_backbone
from gazeshot.training.attention.networks.export import quietly, to_onnx
from gazeshot.training.attention.runs.jobs import stop_if_cancelled
from gazeshot.training.attention.runs.views import Scene, View, Whole, features_key
from gazeshot.training.attention.runs.workspace import Workspace

CALIBRATION_IMAGES = 32
# Of the spread of features between images. ResNet-18 stays below; some backbones break in int8.
MAX_INT8_ERROR = 0.25


def prepare_encoder(workspace: Workspace) -> None:
    """Export the backbone, in int8 if that is asked for and leaves its features nearly as they were."""
    known = workspace.dataset.known
    sample = np.unique(np.linspace(0, known - 1, CALIBRATION_IMAGES).astype(int)).tolist()
    pictures = [Scene(workspace, index).render(Whole()) for index in sample]
    model = to_onnx(
        load_backbone(workspace.settings.backbone),
        torch.from_numpy(np.concatenate(pictures[:2])),
        ("image", "features"),
        {0: "images", 1: "height", 2: "width"},
    )
    with replacing(workspace.encoder_file) as scratch:
        if workspace.settings.int8:
            exact = _features(model.SerializeToString(), pictures)
            _quantise(model, pictures, scratch)
            error = np.linalg.norm(_features(scratch.read_bytes(), pictures) - exact)
            if error <= MAX_INT8_ERROR * np.linalg.norm(exact - exact.mean(axis=0)):
                return
        onnx.save(model, scratch)


def encoder_precision(workspace: Workspace) -> str:
    operations = {node.op_type for node in onnx.load(workspace.encoder_file).graph.node}
    return "int8" if "QLinearConv" in operations else "float32"


def encode_chunk(workspace: Workspace, views: Sequence[View], chunk: int) -> None:
    """Store (images, pictures, features) for each view that lacks this chunk."""
    session = _shared_session(workspace.encoder_file)
    rows: dict[View, list[Floats32]] = {
        view: [] for view in views if not workspace.chunk_file(features_key(view), chunk).exists()
    }
    for index in workspace.chunk_images(chunk):
        stop_if_cancelled()
        scene = Scene(workspace, index)
        encoded: dict[bytes, Floats32] = {}  # CAM and Grad-CAM often keep the very same pixels
        for view, features in rows.items():
            pictures = scene.render(view)
            if (content := pictures.tobytes()) not in encoded:
                encoded[content] = session.run(None, {"image": pictures})[0]
            features.append(encoded[content])
    for view, features in rows.items():
        workspace.save_chunk(features_key(view), chunk, features)


def _quantise(model: onnx.ModelProto, pictures: list[Bytes], path: Path) -> None:
    from onnxruntime import quantization

    class Calibration:
        feeds = ({"image": picture} for picture in pictures)

        def get_next(self) -> dict[str, Bytes] | None:
            return next(self.feeds, None)

    with quietly():
        quantization.quantize_static(
            onnx.ModelProto.FromString(model.SerializeToString()),  # a copy: the quantiser rewrites its input
            path,
            Calibration(),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # eight-bit weights overflow on processors without VNNI
        )


def _features(model: bytes, pictures: list[Bytes]) -> Floats32:
    session = _session(model)
    return np.concatenate([session.run(None, {"image": picture})[0] for picture in pictures])


@lru_cache(maxsize=1)
def _shared_session(path: Path) -> onnxruntime.InferenceSession:
    return _session(path.read_bytes())


def _session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # jobs run side by side instead
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
