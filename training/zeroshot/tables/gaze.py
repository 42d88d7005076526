"""The paper's comparisons of gaze embeddings and of gaze features, by its own recipe."""

from dataclasses import replace
from typing import get_args

import numpy as np

from gazeshot.inference.model.mean_space import Fusion
from gazeshot.stream.embeddings.encodings import EmbeddingKind
from gazeshot.training.results.result import Bars, Cell, Chart, Curves, Table
from gazeshot.training.zeroshot.recipe import paper_recipe
from gazeshot.training.zeroshot.tables.job import Job, Section
from gazeshot.training.zeroshot.tables.published import GFS

_KINDS: tuple[EmbeddingKind, ...] = ("gh", "gfg", "gfs")
_FUSIONS: tuple[Fusion, ...] = get_args(Fusion)
_FEATURE_SETS = {
    2: "x, y",
    3: "x, y, duration",
    5: "x, y, duration, angles",
    6: "x, y, duration, angles, pupil",
}


def embeddings_table(job: Job) -> Section:
    dataset = job.protocol.dataset
    runs = []
    for kind in _KINDS:
        recipe = paper_recipe(kind, features=6)
        gaze = dataset.gaze(recipe.embedding)
        for slot in range(len(dataset.observers)):
            runs.append((recipe, [replace(gaze, tally=gaze.tally.observers(np.array([slot])))]))
        runs += [(paper_recipe(kind, fusion, features=6), [gaze]) for fusion in _FUSIONS]
    accuracies = np.reshape(job.protocol.accuracies(runs), (len(_KINDS), -1))
    names = [*dataset.observers, *(fusion.upper() for fusion in _FUSIONS)]
    published = [None] * len(dataset.observers) + [
        GFS[fusion, 6] if job.is_cub_vw else None for fusion in _FUSIONS
    ]
    rows: list[list[Cell]] = [
        [name, *ours, theirs]
        for name, ours, theirs in zip(names, accuracies.T.tolist(), published, strict=True)
    ]
    chance = {"chance": job.protocol.chance}
    charts: list[Chart] = [
        Bars(
            kind.upper(),
            "Observer or fusion",
            "Accuracy (%)",
            dict(zip(names, ours, strict=True)),
            references=chance,
        )
        for kind, ours in zip(_KINDS, accuracies.tolist(), strict=True)
    ]
    columns = ["Observer or fusion", "GH", "GFG", "GFS", "GFS, published"]
    return Table("Gaze embeddings", columns, rows, "The paper's recipe, with all six gaze features."), charts


def features_table(job: Job) -> Section:
    runs = []
    for count in _FEATURE_SETS:
        gaze = job.protocol.dataset.gaze(paper_recipe(features=count).embedding)
        runs += [(paper_recipe("gfs", fusion, count), [gaze]) for fusion in _FUSIONS]
    accuracies = np.reshape(job.protocol.accuracies(runs), (-1, len(_FUSIONS)))
    rows: list[list[Cell]] = [
        [name, *ours, GFS.get(("early", count)) if job.is_cub_vw else None]
        for (count, name), ours in zip(_FEATURE_SETS.items(), accuracies.tolist(), strict=True)
    ]
    series = {
        fusion.upper(): list(zip(map(float, _FEATURE_SETS), ours, strict=True))
        for fusion, ours in zip(_FUSIONS, accuracies.T.tolist(), strict=True)
    }
    chart = Curves("Gaze features", "Features used", "Accuracy (%)", series, {"chance": job.protocol.chance})
    columns = ["Features", *series, "EARLY, published"]
    caption = "GFS by the paper's recipe. Its x and y are pixels, which outweigh the other features."
    return Table("Gaze features", columns, rows, caption), [chart]
