"""A measurement as a summary, tables and charts."""

from typing import Any

import msgspec
import numpy as np

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.training.results.result import Bars, Cell, Chart, Matrix, Table
from gazeshot.training.zeroshot.dataset import Dataset
from gazeshot.training.zeroshot.evaluation.measure import Measurement

_MOST_LISTED_CLASSES = 6


def summary_of(measurement: Measurement) -> dict[str, Any]:
    shuffled = {"shuffled_within_families": None} | msgspec.to_builtins(measurement.shuffled)
    return {
        "accuracy": measurement.accuracy,
        "interval": list(measurement.interval),
        "per_split": measurement.per_split,
        "chance": measurement.chance,
        "transductive": measurement.transductive,
        "controls": dict(sorted(shuffled.items()))
        | {"few_shot": {str(images): accuracy for images, accuracy in measurement.few_shot.items()}},
    }


def accuracy_table(measurement: Measurement, name: str, paper: float | None) -> Table:
    low, high = measurement.interval
    rows: list[list[Cell]] = [[name, measurement.accuracy, f"95% interval {low:.1f} to {high:.1f}"]]
    if paper is not None:
        rows.append(["The paper", paper, "Karessli et al. 2017"])
    rows.append(["Chance", measurement.chance, ""])
    for kind, control in measurement.shuffled.items():
        rows.append(
            [_title(kind), control.accuracy, f"p = {control.p_value:.2g}, {control.shuffles} shuffles"]
        )
    for images, accuracy in measurement.few_shot.items():
        rows.append([_few_shot_title(images), accuracy, "few-shot, no side information"])
    rows.append(
        ["With the unlabelled test images", measurement.transductive, "transductive, so not comparable"]
    )
    caption = f"Mean per-class top-1 on unseen classes, over {len(measurement.splits)} splits."
    return Table("Zero-shot accuracy", ["Method", "Accuracy (%)", "Note"], rows, caption)


def splits_table(measurement: Measurement, dataset: Dataset) -> Table:
    rows: list[list[Cell]] = []
    for number, split in enumerate(measurement.splits):
        names, more = dataset.names(split.classes), len(split.classes) - _MOST_LISTED_CLASSES
        listed = ", ".join(names[:_MOST_LISTED_CLASSES]) + (f" and {more} more" if more > 0 else "")
        rows.append([str(number), split.accuracy, listed])
    return Table("Splits", ["Split", "Accuracy (%)", "Test classes"], rows)


def charts_of(measurement: Measurement, dataset: Dataset, name: str) -> list[Chart]:
    controls = {_title(kind): control.accuracy for kind, control in measurement.shuffled.items()}
    controls |= {_few_shot_title(images): accuracy for images, accuracy in measurement.few_shot.items()}
    per_split = {str(number): accuracy for number, accuracy in enumerate(measurement.per_split)}
    chance = {"chance": measurement.chance}
    classes, confusion = confusion_of(measurement)
    return [
        Bars(
            "Accuracy and controls",
            "Method",
            "Accuracy (%)",
            {name: measurement.accuracy} | controls,
            {name: measurement.interval},
            chance,
        ),
        Bars("Accuracy by split", "Split", "Accuracy (%)", per_split, references=chance),
        Matrix(
            "Confusion over all splits (%)",
            "Predicted class",
            "True class",
            dataset.names(classes),
            confusion.round(1).tolist(),
        ),
    ]


def confusion_of(measurement: Measurement) -> tuple[Ints, Floats]:
    """Every class that was tested, and the share of its images given to each. Rows sum to 100."""
    classes = np.unique(np.concatenate([split.classes for split in measurement.splits]))
    counts = np.zeros((len(classes), len(classes)))
    for split in measurement.splits:
        places = np.searchsorted(classes, split.classes)
        np.add.at(counts, (places[split.labels], places[split.scores.argmax(axis=1)]), 1.0)
    return classes, 100 * counts / counts.sum(axis=1, keepdims=True)


def _title(kind: str) -> str:
    return "Shuffled across classes" if kind == "shuffled" else "Shuffled within families"


def _few_shot_title(images: int) -> str:
    return f"{images} labelled image{'s' * (images > 1)} a class"
