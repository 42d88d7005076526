"""A study's image features."""

import hashlib
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from filelock import FileLock

from gazeshot.inference.encoder import BUILT_IN_NAMES, DEFAULT_ENCODER, Encoder, load_encoder
from gazeshot.inference.encoders.backbone import exported_path
from gazeshot.stream.errors import GazeshotError, require_extra
from gazeshot.stream.storage import check_output, replacing
from gazeshot.training.features.progress import progress_bar
from gazeshot.training.studies.study import ImageFeatures, Study


def image_features(study: Study, encoder: str | None = None) -> ImageFeatures:
    """The study's own features, or else a backbone's. An image without a file gets a row of NaN."""
    return _features(study, encoder, prepare_encoder)


def features_for_model(study: Study, encoder: str) -> ImageFeatures:
    """The same, for the encoder that a model file names. That is not the user's word: nothing is fetched."""
    return _features(study, encoder, load_encoder)


def _features(study: Study, encoder: str | None, get_encoder: Callable[[str], Encoder]) -> ImageFeatures:
    if study.features is not None and encoder in (None, study.features.encoder):
        return study.features
    paths = {at: image.path for at, image in enumerate(study.images) if image.path is not None}
    if not paths:
        raise GazeshotError(
            f"{study.name} has no image files here to compute features from. To add them, see: gazeshot data"
        )
    backbone = get_encoder(encoder or DEFAULT_ENCODER)
    values = np.full((len(study.images), backbone.feature_size), np.nan, np.float32)
    with progress_bar("Image features", len(paths)) as show:
        values[list(paths)] = backbone.encode(list(paths.values()), show)
    return ImageFeatures(backbone.name, values)


def prepare_encoder(source: str) -> Encoder:
    """The encoder that a user named, by hub name or folder. Its first use downloads and exports it."""
    name = _folder_name(Path(source)) if Path(source, "config.json").is_file() else source
    path = exported_path(name)
    if name not in BUILT_IN_NAMES and not path.is_file():
        require_extra("torch", f"Unless `gazeshot encoder add` brings it, the image encoder {source!r}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.is_file():
                print(f"Preparing the image encoder {source}. This is done once.", file=sys.stderr)
                from gazeshot.training.features.export import export_backbone

                export_backbone(source, name, path)
    return load_encoder(name)


def export_encoder(source: str, output: Path, *, overwrite: bool = False) -> str:
    """Write a backbone, or the encoder of a model file, to one file. Gives the encoder's name."""
    from gazeshot.inference.model.model import Model

    check_output(output, overwrite=overwrite)
    is_model = source.lower().endswith(".onnx") or Path(source).is_file()
    encoder = load_encoder(Model.load(Path(source)).card.encoder) if is_model else prepare_encoder(source)
    if encoder.name in BUILT_IN_NAMES:
        raise GazeshotError(f"The encoder {encoder.name!r} is part of gazeshot. Copy the model alone.")
    with replacing(output) as scratch:
        shutil.copyfile(exported_path(encoder.name), scratch)
    return encoder.name


def _folder_name(folder: Path) -> str:
    """A name that changes with the weights, and keeps this computer's paths out of model files."""
    digest = hashlib.sha256()
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("*config.json")]):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return f"{folder.resolve().name}@{digest.hexdigest()[:12]}"
