"""Bubbles: mouse clicks on what tells an image's class apart, from a user's table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeshot.inference.model.tally import Tally
from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.studies.own.names import ImageIndex, closest
from gazeshot.training.studies.study import Study, StudyImage
from gazeshot.training.zeroshot.dataset import Dataset
from gazeshot.training.zeroshot.sources import Source

_COLUMNS = ("x", "y", "radius")
_MOST_CLICKS = 16
_FORM = "Give the columns image, x, y and radius, as shares of the image from 0 to 1."


@dataclass(frozen=True, eq=False)
class Clicks:
    """Each image's clicks in order, as rows of x, y and radius. The radius is a share of the width."""

    by_image: dict[StudyImage, Floats]

    def source(self, dataset: Dataset) -> Source:
        """The paper's bubble features with sequence: an image's first clicks, padded with zeros."""
        index = dict(zip(dataset.names(dataset.classes), dataset.classes.tolist(), strict=True))
        if missing := set(index) - {image.label for image in self.by_image}:
            raise GazeshotError(f"There are no clicks on {min(missing)!r}. Give clicks for every class.")
        images = [image for image in self.by_image if image.label in index]
        vectors = np.zeros((len(images), _MOST_CLICKS, len(_COLUMNS)))
        for vector, image in zip(vectors, images, strict=True):
            clicks = self.by_image[image][:_MOST_CLICKS]
            vector[: len(clicks)] = clicks
        classes = np.array([index[image.label] for image in images])
        shape = len(dataset.study.classes), 1
        tally = Tally.of(vectors.reshape(len(images), -1), classes, np.zeros_like(classes), shape)
        return Source(tally, (vectors[0].size,), is_gaze=True)


def read_clicks(path: Path, study: Study) -> Clicks:
    from gazeshot.stream.formats.table import read_table

    table = read_table(path, lambda names: "image" in names and len(names) > 2)
    if missing := [name for name in _COLUMNS if name not in table.columns]:
        raise GazeshotError(f"{path} has no column {missing[0]}. {_FORM}")
    clicks = np.column_stack([table.numbers(name) for name in _COLUMNS])
    plausible = ((clicks >= 0) & (clicks <= 1)).all(axis=1)
    if not plausible.all():
        line = table.line(int(plausible.argmin()))
        raise GazeshotError(f"{path}, line {line:,}: a value is missing or outside 0 to 1. {_FORM}")
    looked_at = [StudyImage(trial.image, trial.label) for trial in study.trials if trial.label is not None]
    index = ImageIndex([*looked_at, *study.images])
    rows: dict[StudyImage, list[int]] = {}
    for row, name in enumerate(table.texts("image")):
        if len(matches := index.candidates(name)) != 1:
            raise GazeshotError(
                f"{path}, line {table.line(row):,}: {name!r} is not one image of {study.name}."
                f"{closest(name, index.by_name)} Write <class>/<file>."
            )
        rows.setdefault(matches[0], []).append(row)
    return Clicks({image: clicks[own] for image, own in rows.items()})
