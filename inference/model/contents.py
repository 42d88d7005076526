"""What a model consists of, and how that maps to named arrays."""

from dataclasses import dataclass, field

import numpy as np

from gazeshot.inference.model.card import ModelCard
from gazeshot.inference.model.mean_space import MeanSpace
from gazeshot.inference.model.view_space import ViewSpace
from gazeshot.inference.model.weights import Weights
from gazeshot.stream.arrays import Floats

Space = MeanSpace | ViewSpace
Shapes = dict[str, tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class Contents:
    """`taught` and `shown` follow the card's `taught_by` and `shown_classes`: a sum, then a count."""

    card: ModelCard
    weights: Weights
    space: Space
    seen_class_features: Floats
    taught: Floats = field(default_factory=lambda: np.zeros(0))
    shown: Floats = field(default_factory=lambda: np.zeros(0))

    def arrays(self) -> dict[str, Floats]:
        parts = vars(self) | vars(self.weights) | vars(self.space)
        shapes = graph_shapes(self.card) | metadata_shapes(self.card)
        return {name: np.asarray(parts[name], np.float64).reshape(shape) for name, shape in shapes.items()}

    @classmethod
    def of(cls, card: ModelCard, arrays: dict[str, Floats]) -> "Contents":
        space: Space
        if card.recipe == "paper":
            space = MeanSpace(arrays["profiles"], card.fusion, len(card.observers))
        else:
            ridge, enough_trials = float(arrays["ridge"]), float(arrays["enough_trials"])
            if ridge < 1e-6 or enough_trials < 1 or (arrays["view_weights"] < 0).any():
                raise ValueError("a setting is out of range")
            space = ViewSpace(
                arrays["profiles"],
                card.embedding.view_sizes,
                arrays["view_scales"],
                arrays["view_weights"],
                arrays["prototype_gram"],
                ridge,
                float(arrays["curved_share"]),
                enough_trials,
            )
        if (arrays["taught"][:, -1] < 1).any() or (arrays["shown"][:, -1] < 1).any():
            raise ValueError("a count is below one")
        if not {label for label, _ in card.taught_by}.issuperset(card.taught_classes):
            raise ValueError("a taught class has no trials")
        if len(set(card.observers)) < len(card.observers) or len(set(card.seen_classes)) < len(
            card.seen_classes
        ):
            raise ValueError("a name is repeated")
        weights = Weights(**{name: arrays[name] for name in graph_shapes(card)})
        return cls(card, weights, space, arrays["seen_class_features"], arrays["taught"], arrays["shown"])


def graph_shapes(card: ModelCard) -> Shapes:
    """The arrays that the ONNX graph uses."""
    return {
        "feature_mean": (card.feature_size,),
        "image_factor": (card.feature_size, card.rank),
        "image_offset": (card.rank,),
        "class_factor": (card.embedding_size, card.rank),
    }


def metadata_shapes(card: ModelCard) -> Shapes:
    """The arrays in the metadata, most of which turn trials into class embeddings."""
    classes, observers, views = len(card.seen_classes), len(card.observers), len(card.embedding.view_sizes)
    shapes: Shapes = {
        "profiles": (classes, observers, card.embedding.size),
        "seen_class_features": (classes, card.feature_size),
        "taught": (len(card.taught_by), card.embedding.size + 1),
        "shown": (len(card.shown_classes), card.feature_size + 1),
    }
    if card.recipe == "paper":
        return shapes
    return shapes | {
        "view_scales": (views,),
        "view_weights": (views,),
        "prototype_gram": (classes, classes),
        "ridge": (),
        "curved_share": (),
        "enough_trials": (),
    }
