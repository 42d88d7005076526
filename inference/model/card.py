"""What a model file says about itself."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from gazeshot.inference.model.mean_space import Fusion
from gazeshot.stream.embeddings.encodings import EmbeddingSettings
from gazeshot.stream.fixations.methods import DetectorSettings

FORMAT_VERSION = 1

RecipeName = Literal["ensemble", "paper"]
_Positive = Annotated[float, Meta(gt=0)]


class Calibration(Struct, frozen=True):
    """Factors that turn scores into log odds, fitted on classes held out of the seen ones.

    `prior_images` is how many shown images the mean of the seen classes counts for. `accuracy` and
    `chance` are those of the held-out classes, and None if there were too few to hold any out.
    """

    teaching: _Positive
    scanpath: _Positive
    gaze_beside_images: _Positive
    images_beside_gaze: _Positive
    prior_images: _Positive
    accuracy: float | None
    chance: float | None


class ModelCard(Struct, frozen=True, kw_only=True):
    """Everything that the live path must share with training."""

    format_version: int = FORMAT_VERSION
    study: str
    simulated: bool
    detector: DetectorSettings
    embedding: EmbeddingSettings
    recipe: RecipeName
    fusion: Fusion
    encoder: str
    feature_size: Annotated[int, Meta(ge=1)]
    seen_classes: Annotated[tuple[str, ...], Meta(min_length=2)]
    observers: Annotated[tuple[str, ...], Meta(min_length=1)]
    seed: int
    calibration: Calibration
    taught_classes: tuple[str, ...] = ()
    taught_by: tuple[tuple[str, str], ...] = ()  # the class and observer of each stored sum of trials
    shown_classes: tuple[str, ...] = ()

    @property
    def embedding_size(self) -> int:
        if self.recipe == "ensemble":
            return len(self.seen_classes) + 1
        return self.embedding.size * (1 if self.fusion == "avg" else len(self.observers))

    @property
    def rank(self) -> int:
        if self.recipe == "ensemble":
            return self.embedding_size
        return len(self.seen_classes) * (len(self.observers) if self.fusion == "late" else 1)
