"""A model file, run by ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnxruntime

from gazeshot.inference.model.file import read_model
from gazeshot.stream.arrays import Floats, Floats32


class Model:
    """Scores images against class embeddings: `scores == image_codes @ class_codes.T`."""

    def __init__(self, path: Path) -> None:
        self.card, self.arrays, content = read_model(path)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        self._no_images = np.zeros((0, self.card.feature_size), np.float32)
        self._no_classes = np.zeros((0, len(self.arrays["class_factor"])), np.float32)

    @classmethod
    def load(cls, path: Path | str) -> "Model":
        return cls(Path(path))

    def scores(self, features: Floats | Floats32, class_embeddings: Floats | Floats32) -> Floats32:
        return self._run("scores", features, class_embeddings)

    def image_codes(self, features: Floats | Floats32) -> Floats32:
        return self._run("image_codes", features, self._no_classes)

    def class_codes(self, class_embeddings: Floats | Floats32) -> Floats32:
        return self._run("class_codes", self._no_images, class_embeddings)

    def confidences(self, scores: Floats | Floats32) -> Floats:
        logits = np.asarray(scores, np.float64) / self.card.temperature
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def _run(self, output: str, features: Floats | Floats32, embeddings: Floats | Floats32) -> Floats32:
        inputs = {
            "features": np.asarray(features, np.float32),
            "class_embeddings": np.asarray(embeddings, np.float32),
        }
        return self._session.run([output], inputs)[0]
