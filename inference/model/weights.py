"""SJE's matrix, in two factors."""

from dataclasses import dataclass

from gazeshot.stream.arrays import Floats, Floats32


@dataclass(frozen=True, eq=False)
class Weights:
    """score = ((image - feature_mean) @ image_factor + image_offset) . (embedding @ class_factor)"""

    feature_mean: Floats
    image_factor: Floats
    image_offset: Floats
    class_factor: Floats

    def image_codes(self, features: Floats | Floats32) -> Floats:
        return (features - self.feature_mean) @ self.image_factor + self.image_offset

    def scores(self, features: Floats | Floats32, embeddings: Floats) -> Floats:
        """The trainer's own arithmetic, in double precision, which the ONNX graph must match."""
        codes = (embeddings @ self.class_factor).T
        return (features - self.feature_mean) @ (self.image_factor @ codes) + self.image_offset @ codes
