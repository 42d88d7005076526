"""What the three bird studies share. A CUB class is known by its folder, such as 036.Northern_Flicker."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.storage import data_folder
from gazeshot.training.studies.public.location import reading

CUB_FOLDER = "CUB_200_2011"
_ATTRIBUTES = f"{CUB_FOLDER}/attributes/class_attribute_labels_continuous.txt"


def class_number(folder: str) -> int:
    return int(folder.partition(".")[0])


def class_name(folder: str) -> str:
    return folder.partition(".")[2].replace("_", " ")


def families(folders: Sequence[str]) -> dict[str, str]:
    """Each bird's family, taken from the last word of its name. A flicker is a woodpecker."""
    return {name: name.split()[-1].replace("Flicker", "Woodpecker") for name in map(class_name, folders)}


def attributes(folders: Sequence[str]) -> Floats | None:
    """The share of each class's images that have each of the 312 attributes."""
    path = data_folder() / _ATTRIBUTES
    if not path.is_file():
        return None
    with reading(path) as text:
        lines = text.splitlines()
        return np.loadtxt([lines[class_number(folder) - 1] for folder in folders], ndmin=2) / 100


def articles(folders: Sequence[str]) -> dict[str, Path]:
    by_number = {path.name[:3]: path for path in (data_folder() / "wikipedia-cub").glob("*.txt")}
    return {class_name(folder): by_number[folder[:3]] for folder in folders if folder[:3] in by_number}
