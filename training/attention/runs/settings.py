"""What a run is made of, and the three presets."""

import hashlib

import msgspec
from msgspec import Struct, structs

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.attention.gaze.crops import WINDOW_SETS, CropCounts
from gazeshot.training.attention.gaze.maps import SIGMA_DEG

EXPLANATIONS = ("cam", "gradcam", "ixg", "ig")
BUILT_IN_MAPS = ("gaze", "centre", "random", *EXPLANATIONS)
ABLATION_COUNTS: tuple[CropCounts, ...] = ((2, 2, 2), (2, 3, 2), (2, 3, 3), (2, 3, 4))
MAX_CROPS_A_SCALE = 16


class Recipe(Struct, frozen=True):
    """SGD with momentum 0.9. The rate falls to a tenth after one third of the epochs, and again after two."""

    epochs: int
    batch: int
    learning_rate: float
    weight_decay: float


class Settings(Struct, frozen=True, kw_only=True):
    """The defaults are the `cpu` preset. Crops are resized to half of `image_px`, as in the paper."""

    preset: str = "cpu"
    backbone: str = "microsoft/resnet-18"
    image_px: int = 224
    frozen: bool = True
    int8: bool = True  # for a frozen backbone only
    recipe: Recipe = Recipe(epochs=30, batch=64, learning_rate=0.1, weight_decay=0.03)
    seeds: tuple[int, ...] = (0, 1, 2)
    max_classes: int | None = None
    max_class_images: int | None = None
    sigma_deg: float = SIGMA_DEG
    windows: str = "cub"
    crop_counts: CropCounts = (2, 3, 4)
    maps: tuple[str, ...] = BUILT_IN_MAPS
    percents: tuple[float, ...] = (5, 10, 15, 20, 25, 30, 50, 70, 90)
    ig_steps: int = 4  # Gauss-Legendre; smoothed maps hardly change with more

    def __post_init__(self) -> None:
        for name, values, low, high in (
            ("The image size in pixels", [self.image_px], 32, 1024),
            ("The number of epochs", [self.recipe.epochs], 1, 10_000),
            ("The batch size", [self.recipe.batch], 1, 4096),
            ("The number of seeds", [len(self.seeds)], 1, 100),
            ("A seed", self.seeds, 0, 2**32),
            ("The number of classes", [] if self.max_classes is None else [self.max_classes], 2, 100_000),
            ("The number of crops of a scale", self.crop_counts, 0, MAX_CROPS_A_SCALE),
            ("The number of crops", [sum(self.crop_counts)], 1, 3 * MAX_CROPS_A_SCALE),
            ("The number of percentages", [len(self.percents)], 1, 100),
            ("A percentage of pixels kept", self.percents, 0.1, 100),
            ("The number of Integrated Gradients steps", [self.ig_steps], 2, 1000),
        ):
            for value in values:
                if not low <= value <= high:
                    raise GazeshotError(f"{name} is {value}. Give {low} to {high:,}.")
        if self.windows not in WINDOW_SETS:
            raise GazeshotError(
                f"There is no window set {self.windows!r}. Choose {' or '.join(WINDOW_SETS)}."
            )
        for name in self.maps:
            if name not in BUILT_IN_MAPS:
                raise GazeshotError(
                    f"There is no built-in map {name!r}. Choose from {', '.join(BUILT_IN_MAPS)}."
                )


PRESETS = {
    "quick": Settings(
        preset="quick",
        max_classes=20,
        max_class_images=60,
        maps=("gaze", "centre", "random"),
        percents=(5, 20),
    ),
    "cpu": Settings(),
    "paper": Settings(
        preset="paper",
        backbone="microsoft/resnet-50",
        image_px=448,
        frozen=False,
        int8=False,
        recipe=Recipe(epochs=150, batch=6, learning_rate=0.001, weight_decay=1e-4),
        ig_steps=50,
    ),
}


def preset(name: str = "quick", *, epochs: int | None = None, **changes: object) -> Settings:
    """A preset, with those of the `changes` to its fields that are not None."""
    settings = PRESETS.get(name.strip().lower())
    if settings is None:
        raise GazeshotError(f"There is no preset {name!r}. Choose from {', '.join(PRESETS)}.")
    if epochs is not None:
        changes["recipe"] = structs.replace(settings.recipe, epochs=epochs)
    stated = {field: value for field, value in changes.items() if value is not None}
    return Settings(**{**structs.asdict(settings), **stated})


def digest(*parts: object) -> str:
    """A file name for whatever is computed from `parts`."""
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()[:16]
