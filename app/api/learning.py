"""Studies, training, evaluation and prediction."""

from collections.abc import Sequence
from pathlib import Path

from gazeshot.inference.model.card import ModelCard
from gazeshot.inference.model.model import Model
from gazeshot.inference.predict import Predictions, find_images, predict_images
from gazeshot.stream.fixations.methods import detector_settings
from gazeshot.stream.screen import Geometry
from gazeshot.training.results.result import Result
from gazeshot.training.studies.study import Study
from gazeshot.training.zeroshot import evaluate as evaluation
from gazeshot.training.zeroshot import train as training
from gazeshot.training.zeroshot.opening import OpenStudy, open_study
from gazeshot.training.zeroshot.recipe import recipe_called


def load_study(study: str | Path, *, method: str | None = None, geometry: Geometry | None = None) -> Study:
    """A named study or a study's folder: its classes, images and trials."""
    return _opened(study, None, method, geometry).study


def train(
    study: str | Path,
    output: str | Path,
    *,
    hold_out: Sequence[str] = (),
    split: int | None = None,
    teach: bool = False,
    recipe: str | None = None,
    encoder: str | None = None,
    method: str | None = None,
    geometry: Geometry | None = None,
    seed: int = 0,
    overwrite: bool = False,
) -> ModelCard:
    """Write an ONNX model. `hold_out` or `split` keeps classes unseen, and `teach` then teaches them."""
    return training.train(
        _opened(study, encoder, method, geometry),
        Path(output),
        hold_out=[hold_out] if isinstance(hold_out, str) else hold_out,
        split=split,
        teach=teach,
        recipe=recipe_called(recipe),
        seed=seed,
        overwrite=overwrite,
    )


def evaluate(
    study: str | Path,
    *,
    splits: str | Path | int | None = None,
    side_info: str | Sequence[str] = "gaze",
    recipe: str | None = None,
    encoder: str | None = None,
    method: str | None = None,
    geometry: Geometry | None = None,
    seed: int = 0,
    store: bool = False,
) -> Result:
    """Zero-shot accuracy with its controls, in `summary`. `splits` is a file, or a number of random ones."""
    return evaluation.evaluate(
        _opened(study, encoder, method, geometry),
        splits=Path(splits) if isinstance(splits, str) else splits,
        side_info=side_info,
        recipe=recipe_called(recipe),
        seed=seed,
        store=store,
    )


def predict(model: str | Path, *images: str | Path) -> Predictions:
    """Sort image files, or the images in folders, into the classes that a model has been taught."""
    return predict_images(Model.load(model), find_images(map(Path, images)))


def _opened(
    study: str | Path, encoder: str | None, method: str | None, geometry: Geometry | None
) -> OpenStudy:
    detector = None if method is None else detector_settings(method)
    return open_study(study, encoder=encoder, detector=detector, geometry=geometry)
