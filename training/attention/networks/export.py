"""From PyTorch to ONNX: the frozen backbone for speed, and the trained classifier for use elsewhere."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import onnx
import torch
from torch import Tensor, nn


@contextmanager
def quietly() -> Iterator[None]:
    """The exporter and the quantiser warn of things that a user can do nothing about."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)


def to_onnx(
    module: nn.Module, example: Tensor, names: tuple[str, str], free_axes: dict[int, str]
) -> onnx.ModelProto:
    """`names` are those of the input and the output."""
    with quietly():
        program = torch.onnx.export(
            module.eval(),
            (example,),
            input_names=names[:1],
            output_names=names[1:],
            dynamic_shapes=[free_axes],
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of this computer
    return model
