"""Classifying image files with the classes taught into a model, and sorting copies of them."""

import filecmp
import itertools
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from gazeshot.inference.encoder import Encoder, load_encoder
from gazeshot.inference.images import ImageError, image_files
from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.stream.arrays import Floats32
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import replacing

RANKED_CLASSES = 5
_BATCH = 64
_NOT_IN_FOLDER_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class ImagePrediction(Struct, frozen=True, rename={"label": "class"}):
    """`ranked` holds the likeliest classes, best first. Confidences run from 0 to 1."""

    image: str
    label: str
    confidence: float
    ranked: dict[str, float]


class Predictions(Struct, frozen=True):
    """`skipped` says what was wrong with each file that could not be read."""

    classes: list[str]
    predictions: list[ImagePrediction]
    skipped: list[str]


def find_images(places: Iterable[Path], *, leave_out: Path | None = None) -> list[Path]:
    """The files named, and the images in the folders named, each once."""
    paths = []
    for place in places:
        if not place.exists():
            raise GazeshotError(f"There is no file or folder {place}. Check the path.")
        found = image_files(place) if place.is_dir() else [place]
        if leave_out is not None and place.resolve() in leave_out.resolve().parents:
            inner = place / leave_out.resolve().relative_to(place.resolve())
            found = [path for path in found if inner not in path.parents]
        if not found:
            raise GazeshotError(
                f"{place} holds no images. JPEG, PNG, BMP, GIF, TIFF and WebP files are read."
            )
        paths += found
    return list(dict.fromkeys(paths))


def predict_images(
    model: Model, paths: Sequence[Path], on_progress: Callable[[int], None] | None = None
) -> Predictions:
    labels, embeddings = ClassBook(model).embeddings()
    if len(labels) < 2:
        raise GazeshotError(
            f"This model has been taught {'only one class' if labels else 'no class'}, and predict needs two "
            "or more. Teach it with `gazeshot live --model`, save the classes, and give the saved model. "
            "See docs/studies.md."
        )
    encoder = load_encoder(model.card.encoder)
    if encoder.feature_size != model.card.feature_size:
        raise GazeshotError(
            f"The model expects {model.card.feature_size} features, but its encoder here gives "
            f"{encoder.feature_size}. Bring the encoder from where it was trained: gazeshot encoder export"
        )
    result = Predictions(list(labels), [], [])

    def report(done_in_batch: int) -> None:
        if on_progress:
            on_progress(len(result.predictions) + len(result.skipped) + done_in_batch)

    for start in range(0, len(paths), _BATCH):
        read, features = _encode_readable(encoder, paths[start : start + _BATCH], result.skipped, report)
        confidences = model.confidences(model.scores(features, embeddings))
        for path, row in zip(read, confidences, strict=True):
            best = np.argsort(-row, kind="stable")[:RANKED_CLASSES]
            ranked = {labels[at]: float(row[at]) for at in best}
            result.predictions.append(
                ImagePrediction(str(path), labels[best[0]], float(row[best[0]]), ranked)
            )
    return result


def _encode_readable(
    encoder: Encoder,
    paths: Sequence[Path],
    skipped: list[str],
    on_progress: Callable[[int], None] | None = None,
) -> tuple[list[Path], Floats32]:
    try:
        return list(paths), encoder.encode(paths, on_progress)
    except ImageError as error:
        if len(paths) == 1:
            skipped.append(str(error))
            return [], np.empty((0, encoder.feature_size), np.float32)
    read, features = zip(*(_encode_readable(encoder, [path], skipped) for path in paths), strict=True)
    return list(itertools.chain(*read)), np.concatenate(features)


def sort_copies(result: Predictions, folder: Path) -> None:
    """Copy each image into its class's sub-folder. No file is replaced, and none is copied twice."""
    names = _folder_names(result.classes)
    for prediction in result.predictions:
        source = Path(prediction.image)
        for number in itertools.count(1):
            target = folder / names[prediction.label] / f"{_numbered(source.stem, number)}{source.suffix}"
            if not target.exists():
                with replacing(target) as scratch:
                    shutil.copyfile(source, scratch)
                break
            if filecmp.cmp(source, target, shallow=False):
                break


def _folder_names(labels: Sequence[str]) -> dict[str, str]:
    """A distinct name for each class that is one plain folder on every system."""
    names: dict[str, str] = {}
    taken = set()
    for label in labels:
        plain = _NOT_IN_FOLDER_NAMES.sub("_", label)[:60].strip(" .") or "_"
        if _WINDOWS_DEVICE.fullmatch(plain):
            plain = f"_{plain}"
        candidates = (_numbered(plain, number) for number in itertools.count(1))
        names[label] = next(name for name in candidates if name.casefold() not in taken)
        taken.add(names[label].casefold())
    return names


def _numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name} ({number})"
