"""Which classes are trained on, validated on and tested on."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.studies.own.names import class_called
from gazeshot.training.studies.study import Split, Study

MAX_SPLITS = 1000
_USUAL_SPLITS = 10
_LEAST_CLASSES = 4
_MAX_FILE_BYTES = 20_000_000
_EXAMPLE = '[{"train": [0, 1, 2, 3], "validation": [4, 5], "test": [6, 7]}]'


class _WrittenSplit(msgspec.Struct, forbid_unknown_fields=True):
    train: list[int | str]
    test: list[int | str]
    validation: list[int | str] = []


def usual_splits(study: Study) -> tuple[Split, ...]:
    """The study's published splits, or else ten random ones that are the same on every run."""
    return study.splits or random_splits(study, _USUAL_SPLITS, seed=0)


def random_splits(study: Study, count: int, seed: int) -> tuple[Split, ...]:
    """Training, validation and test classes as 2:1:1, drawn from those with both images and gaze."""
    if not 1 <= count <= MAX_SPLITS:
        raise GazeshotError(f"{count} splits were asked for. Give 1 to {MAX_SPLITS}.")
    usable = {image.label for image in study.images} & {
        trial.label for trial in study.trials if len(trial.fixations)
    }
    classes = [index for index, label in enumerate(study.classes) if label in usable]
    if len(classes) < _LEAST_CLASSES:
        raise GazeshotError(
            f"Testing on unseen classes needs at least {_LEAST_CLASSES} classes with both images and gaze, "
            f"and {study.name} has {len(classes)}. Add classes, or record gaze on those that lack it."
        )
    tested = max(2, len(classes) // 4)
    held = 2 * tested if len(classes) >= 2 * tested + 2 else tested
    random = np.random.default_rng(seed)
    orders = [tuple(random.permutation(classes).tolist()) for _ in range(count)]
    return tuple(Split(order[held:], order[tested:held], order[:tested]) for order in orders)


def read_splits(path: Path, classes: Sequence[str]) -> tuple[Split, ...]:
    """A JSON list of splits, which give classes by name or by index from 0."""
    if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
        raise GazeshotError(
            f"{path} is not a file of up to {_MAX_FILE_BYTES // 10**6} MB. Give JSON such as {_EXAMPLE}"
        )
    try:
        # The standard parser takes bytes in any UTF encoding, as Windows editors and shells save them.
        parsed = json.loads(
            path.read_bytes(), object_hook=lambda keys: {key.lower(): keys[key] for key in keys}
        )
        written = msgspec.convert(parsed if isinstance(parsed, list) else [parsed], list[_WrittenSplit])
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise GazeshotError(
            f"{path} is not a list of splits ({error}). Give JSON such as {_EXAMPLE}"
        ) from None
    if not 1 <= len(written) <= MAX_SPLITS:
        raise GazeshotError(f"{path} has {len(written)} splits. Give 1 to {MAX_SPLITS}.")

    def indices(entries: list[int | str]) -> tuple[int, ...]:
        return tuple(
            classes.index(class_called(entry, classes, str(path))) if isinstance(entry, str) else entry
            for entry in entries
        )

    return tuple(
        Split(indices(split.train), indices(split.validation), indices(split.test)) for split in written
    )


def check_splits(splits: Sequence[Split], classes: Sequence[str], usable: Sequence[int]) -> None:
    for number, split in enumerate(splits):
        named = [*split.train, *split.validation, *split.test]
        for index in named:
            if not 0 <= index < len(classes):
                raise GazeshotError(
                    f"Split {number} names class {index}. Use 0 to {len(classes) - 1}, or names."
                )
        if repeated := [index for index, times in Counter(named).items() if times > 1]:
            raise GazeshotError(
                f"Split {number} has {classes[repeated[0]]!r} twice. Keep each class in one part."
            )
        if lacking := sorted(set(named) - set(usable)):
            raise GazeshotError(
                f"Split {number} has {classes[lacking[0]]!r}, which lacks images or gaze. Leave it out."
            )
        if len(split.train) < 2 or len(split.test) < 2:
            raise GazeshotError(f"Split {number} is too small. Give at least 2 training and 2 test classes.")
