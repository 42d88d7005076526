"""The model file. It is read as numbers and text: the graph that runs is always the one built here."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from gazeshot.inference.model.card import FORMAT_VERSION, ModelCard
from gazeshot.inference.model.contents import Contents, graph_shapes, metadata_shapes
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import replacing

if TYPE_CHECKING:
    import onnx

MAX_MODEL_BYTES = 500_000_000

_CARD, _CHECKSUM, _ARRAY = "gazeshot.card", "gazeshot.sha256", "gazeshot.array."
_NODES: tuple[tuple[str, list[str], list[str], dict[str, Any]], ...] = (
    ("Sub", ["features", "feature_mean"], ["centred"], {}),
    ("Gemm", ["centred", "image_factor", "image_offset"], ["image_codes"], {}),
    ("MatMul", ["class_embeddings", "class_factor"], ["class_codes"], {}),
    ("Gemm", ["image_codes", "class_codes"], ["scores"], {"transB": 1}),
)
_REMEDY = "Make a model with: gazeshot train STUDY -o M.onnx"


class _Versioned(msgspec.Struct):
    format_version: int


def build_graph(contents: Contents) -> "onnx.ModelProto":
    """The bilinear model alone, without metadata."""
    from onnx import TensorProto, helper, numpy_helper

    def port(name: str, rows: str, columns: str | int) -> "onnx.ValueInfoProto":
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, (rows, columns))

    card = contents.card
    graph = helper.make_graph(
        [helper.make_node(kind, inputs, outputs, **options) for kind, inputs, outputs, options in _NODES],
        "sje",
        [
            port("features", "images", card.feature_size),
            port("class_embeddings", "classes", card.embedding_size),
        ],
        [
            port("scores", "images", "classes"),
            port("image_codes", "images", card.rank),
            port("class_codes", "classes", card.rank),
        ],
        [
            numpy_helper.from_array(array.astype(np.float32), name)
            for name, array in vars(contents.weights).items()
        ],
    )
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8, producer_name="gazeshot"
    )


def write_model(path: Path, contents: Contents) -> None:
    from onnx import helper

    model, arrays = build_graph(contents), contents.arrays()
    metadata = {_CARD: msgspec.json.encode(contents.card).decode()}
    for name in metadata_shapes(contents.card):
        metadata[_ARRAY + name] = base64.b64encode(arrays[name].astype("<f8").tobytes()).decode()
    helper.set_model_props(model, metadata | {_CHECKSUM: _checksum(model, metadata)})
    content = model.SerializeToString()
    if len(content) > MAX_MODEL_BYTES:
        raise GazeshotError(
            f"The model would be over {MAX_MODEL_BYTES // 10**6} MB. Use fewer classes or observers."
        )
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def read_model(path: Path) -> Contents:
    model = _parse(path)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    if _CARD not in metadata:
        raise GazeshotError(f"{path} is not a gazeshot model, or it is cut short. {_REMEDY}")
    try:
        version = msgspec.json.decode(metadata[_CARD], type=_Versioned).format_version
        if version <= FORMAT_VERSION:
            return _contents(model, metadata)
    except (ValueError, TypeError, KeyError, msgspec.DecodeError, GazeshotError) as error:
        raise GazeshotError(
            f"{path} is damaged ({str(error)[:120]}). Copy it again, or train it again."
        ) from None
    raise GazeshotError(f"{path} has model format {version}, from a newer gazeshot. Upgrade to open it.")


def _parse(path: Path) -> "onnx.ModelProto":
    import onnx
    from google.protobuf.message import DecodeError

    if not path.is_file():
        raise GazeshotError(f"There is no model file {path}. {_REMEDY}")
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise GazeshotError(
            f"{path} is too large for a model: the limit is {MAX_MODEL_BYTES // 10**6} MB. {_REMEDY}"
        )
    try:
        return onnx.load_model_from_string(path.read_bytes())
    except (DecodeError, UnicodeError):
        raise GazeshotError(f"{path} is damaged, or is not an ONNX model. {_REMEDY}") from None


def _contents(model: "onnx.ModelProto", metadata: Mapping[str, str]) -> Contents:
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    if any(tensor.external_data or tensor.data_location for tensor in tensors.values()):
        raise ValueError("it points to external data, which is never read")
    if metadata.get(_CHECKSUM) != _checksum(model, metadata):
        raise ValueError("its checksum does not match")
    if [(node.op_type, list(node.input), list(node.output)) for node in model.graph.node] != [
        node[:3] for node in _NODES
    ]:
        raise ValueError("its graph has been changed")
    card = msgspec.json.decode(metadata[_CARD], type=ModelCard)
    arrays = {
        name: np.frombuffer(tensors[name].raw_data, "<f4").reshape(shape).astype(np.float64)
        for name, shape in graph_shapes(card).items()
    } | {
        name: np.frombuffer(base64.b64decode(metadata[_ARRAY + name]), "<f8").reshape(shape)
        for name, shape in metadata_shapes(card).items()
    }
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("it holds numbers that are not finite")
    return Contents.of(card, arrays)


def _checksum(model: "onnx.ModelProto", metadata: Mapping[str, str]) -> str:
    digest = hashlib.sha256()
    for tensor in model.graph.initializer:
        digest.update(tensor.raw_data)
    for key in sorted(key for key in metadata if key == _CARD or key.startswith(_ARRAY)):
        digest.update(str.encode(metadata[key]))
    return digest.hexdigest()
