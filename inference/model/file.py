"""The ONNX model file."""

from pathlib import Path

import msgspec
import numpy as np
import onnx
from onnx import helper, numpy_helper

from gazeshot.inference.model.card import ModelCard
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import replacing


def write_model(path: Path, card: ModelCard, arrays: dict[str, np.ndarray]) -> None:
    def port(name: str, *shape: str | int) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    size, rank = arrays["class_factor"].shape
    graph = helper.make_graph(
        [
            helper.make_node("Sub", ["features", "feature_mean"], ["centred"]),
            helper.make_node("MatMul", ["centred", "image_factor"], ["image_codes"]),
            helper.make_node("MatMul", ["class_embeddings", "class_factor"], ["class_codes"]),
            helper.make_node("Gemm", ["image_codes", "class_codes"], ["scores"], transB=1),
        ],
        "sje",
        [port("features", "images", card.feature_size), port("class_embeddings", "classes", size)],
        [
            port("scores", "images", "classes"),
            port("image_codes", "images", rank),
            port("class_codes", "classes", rank),
        ],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"gazeshot": msgspec.json.encode(card).decode()})
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())


def read_model(path: Path) -> tuple[ModelCard, dict[str, np.ndarray], bytes]:
    try:
        content = path.read_bytes()
        model = onnx.load_from_string(content)
        card = msgspec.json.decode(model.metadata_props[0].value, type=ModelCard)
    except Exception:
        raise GazeshotError(f"{path} is not a model. Make one with `gazeshot train`.") from None
    return card, {t.name: numpy_helper.to_array(t) for t in model.graph.initializer}, content
