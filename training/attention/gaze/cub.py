"""What CUB-200-2011 says of its images beyond their class: the split, the parts and the attributes' names."""

import io

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.training.studies.public.birds import CUB_FOLDER
from gazeshot.training.studies.public.gha import RUNS
from gazeshot.training.studies.public.location import public_file, reading
from gazeshot.training.studies.study import Study

_STUDY = "cub-gha"


def is_cub(study: Study) -> bool:
    """Whether this is the public study, whose images are in the order of CUB's files."""
    return study.name == _STUDY and study.attributes is not None


def published_test_images() -> set[str]:
    in_training = _numbers("train_test_split.txt")[:, 1]
    return {name for name, flag in zip(_names("images.txt"), in_training, strict=True) if not flag}


def landmark_names() -> list[str]:
    return _names("parts/parts.txt")


def attribute_names() -> list[str]:
    return _names("attributes.txt")


def landmarks_px() -> Floats:
    """(images, landmarks, 2) in pixels of the original image, NaN where a landmark is hidden."""
    rows = _numbers("parts/part_locs.txt")
    return np.where(rows[:, 4:] > 0, rows[:, 2:4], np.nan).reshape(-1, len(landmark_names()), 2)


def image_sizes_px() -> Floats:
    """Each image's width and height. The gaze files have them, so absent images are no obstacle."""
    sizes = np.full((len(_names("images.txt")), 2), np.nan)
    for run in RUNS:
        with reading(public_file(_STUDY, f"cub-gha/Fixation_run{run}.txt")) as text:
            heads = np.loadtxt(io.StringIO(text), delimiter=",", usecols=(0, 1, 2), ndmin=2)
            sizes[heads[:, 0].astype(int) - 1] = heads[:, 1:]
    return sizes


def _names(file: str) -> list[str]:
    with reading(public_file(_STUDY, f"{CUB_FOLDER}/{file}")) as text:
        return [line.split(maxsplit=1)[1].strip() for line in text.splitlines()]


def _numbers(file: str) -> Floats:
    with reading(public_file(_STUDY, f"{CUB_FOLDER}/{file}")) as text:
        return np.loadtxt(io.StringIO(text), ndmin=2)
