"""A model, run by ONNX Runtime."""

from pathlib import Path

import numpy as np

from gazeshot.inference.model.contents import Contents
from gazeshot.inference.model.file import build_graph, read_model
from gazeshot.inference.model.odds import softmax
from gazeshot.stream.arrays import Floats, Floats32
from gazeshot.stream.errors import GazeshotError


class Model:
    """Scores images against class embeddings: `scores == image_codes @ class_codes.T`."""

    def __init__(self, contents: Contents) -> None:
        import onnxruntime

        self.contents, self.card = contents, contents.card
        # A call takes microseconds: worker threads would only spin, and take a core from acquisition.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.inter_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            build_graph(contents).SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
        self._no_images = np.zeros((0, self.card.feature_size), np.float32)
        self._no_classes = np.zeros((0, self.card.embedding_size), np.float32)

    @classmethod
    def load(cls, path: Path | str) -> "Model":
        return cls(read_model(Path(path)))

    @property
    def seen_class_features(self) -> Floats32:
        """The mean image features of each of the card's `seen_classes`."""
        return self.contents.seen_class_features.astype(np.float32)

    def scores(self, features: Floats | Floats32, class_embeddings: Floats | Floats32) -> Floats32:
        """(images, classes)"""
        return self._run("scores", features, class_embeddings)

    def image_codes(self, features: Floats | Floats32) -> Floats32:
        return self._run("image_codes", features, self._no_classes)

    def class_codes(self, class_embeddings: Floats | Floats32) -> Floats32:
        return self._run("class_codes", self._no_images, class_embeddings)

    def confidences(self, scores: Floats | Floats32) -> Floats:
        """Probabilities along the last axis, calibrated on classes held out of training."""
        return softmax(np.asarray(scores, np.float64) * self.card.calibration.teaching)

    def _run(self, output: str, features: Floats | Floats32, embeddings: Floats | Floats32) -> Floats32:
        inputs = {
            "features": _rows(features, self._no_images.shape[1], "image features"),
            "class_embeddings": _rows(embeddings, self._no_classes.shape[1], "class embeddings"),
        }
        values: Floats32 = self._session.run([output], inputs)[0]
        return values


def _rows(values: Floats | Floats32, size: int, what: str) -> Floats32:
    rows = np.asarray(values, np.float32)
    if rows.shape[1:] != (size,):
        raise GazeshotError(
            f"The model takes {what} as rows of {size} numbers, but these have the shape {rows.shape}. "
            "Use a model that was trained on this study."
        )
    return rows
