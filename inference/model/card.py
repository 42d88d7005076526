"""What a model file says about itself."""

from msgspec import Struct

from gazeshot.stream.embeddings.encodings import EmbeddingSettings
from gazeshot.stream.fixations.methods import DetectorSettings

FORMAT_VERSION = 1


class ModelCard(Struct, frozen=True, kw_only=True):
    """Everything that the live path must share with training."""

    study: str
    simulated: bool
    detector: DetectorSettings
    embedding: EmbeddingSettings
    encoder: str
    feature_size: int
    seen_classes: tuple[str, ...]
    observers: tuple[str, ...]
    temperature: float = 1.0
    validation_accuracy: float | None = None
    validation_chance: float | None = None
    taught_classes: tuple[str, ...] = ()
    format_version: int = FORMAT_VERSION
