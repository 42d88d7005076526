"""A trained classifier as one ONNX file, from pixels to logits, that needs nothing of gazeshot."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch

from gazeshot.stream.storage import replacing
from gazeshot.training.attention.networks.export import to_onnx
from gazeshot.training.attention.networks.fit import trained_classifier
from gazeshot.training.attention.runs.training import Training
from gazeshot.training.attention.runs.views import Scene, Whole, features_key
from gazeshot.training.attention.runs.workspace import Workspace

FORMAT_VERSION = 1
_CHECKED_IMAGES = 4


def export_classifier(workspace: Workspace, training: Training, path: Path) -> float:
    """Returns the largest gap between the file's logits and the trained classifier's, on a few images."""
    settings, dataset = workspace.settings, workspace.dataset
    checked = dataset.test[:_CHECKED_IMAGES].tolist()
    pictures = np.concatenate([Scene(workspace, index).render(Whole()) for index in checked])
    classifier = trained_classifier(workspace, training)
    if settings.frozen:
        inputs = torch.from_numpy(np.concatenate([workspace.row(features_key(Whole()), i) for i in checked]))
        head = to_onnx(classifier.head, inputs, ("features", "logits"), {0: "images"})
        # The encoder that made the features, so that the file is the classifier that was tested.
        model = _joined(onnx.load(workspace.encoder_file), head)
    else:
        inputs = torch.from_numpy(pictures)
        network = torch.nn.Sequential(classifier.branches[0], classifier.head)
        model = to_onnx(network, inputs, ("image", "logits"), {0: "images"})
    onnx.helper.set_model_props(
        model,
        {
            "format_version": str(FORMAT_VERSION),
            "classes": json.dumps(dataset.classes),
            "image_px": str(settings.image_px),
        },
    )
    content = model.SerializeToString()
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    with torch.no_grad():
        gap = np.abs(session.run(None, {"image": pictures})[0] - classifier(inputs).numpy()).max()
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return float(gap)


def _joined(encoder: onnx.ModelProto, head: onnx.ModelProto) -> onnx.ModelProto:
    head = onnx.compose.add_prefix(head, "head/", rename_outputs=False)
    return onnx.compose.merge_models(encoder, head, [("features", "head/features")])
