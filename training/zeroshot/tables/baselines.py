"""Gaze beside other side information: on one study, and on the paper's three."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.features.extract import image_features
from gazeshot.training.results.result import Bars, Cell, Table
from gazeshot.training.studies.catalog import load_study
from gazeshot.training.zeroshot.dataset import Dataset
from gazeshot.training.zeroshot.evaluation.protocol import Protocol
from gazeshot.training.zeroshot.recipe import DEFAULT_RECIPE, Recipe, paper_recipe
from gazeshot.training.zeroshot.side_info import SIDE_INFO, Unavailable, side_info_source, side_info_title
from gazeshot.training.zeroshot.splits import usual_splits
from gazeshot.training.zeroshot.tables.job import Job, Section
from gazeshot.training.zeroshot.tables.published import SIZES, side_info_figure

_COLUMNS = ["Default", "Paper's recipe", "Published"]
# One draw of random points can land ten points from chance on so few classes.
_RANDOM_DRAWS = 8
_ACROSS_STUDIES = (("random",), ("bubbles",), ("words",), ("gaze",), ("attributes",))


def baselines_table(job: Job) -> Section:
    compared = [*((name,) for name in SIDE_INFO), ("attributes", "gaze")]
    rows, reasons = _rows(job, compared)
    values = {str(row[0]): row[1] for row in rows if isinstance(row[1], float)}
    chart = Bars(
        "Baselines", "Side information", "Accuracy (%)", values, references={"chance": job.protocol.chance}
    )
    caption = " ".join(["Saliency is computed from the test images themselves.", *reasons])
    return Table("Baselines", ["Side information", *_COLUMNS], rows, caption), [chart]


def studies_table(job: Job) -> Section:
    rows: list[list[Cell]] = []
    sizes = []
    for name, (images, _, tracks) in SIZES.items():
        try:
            own = job if job.protocol.dataset.study.name == name else _job_on(name, job)
        except GazeshotError as error:
            sizes.append(f"{name} was left out: {error}")
            continue
        dataset = own.protocol.dataset
        sizes.append(
            f"{name}: {len(dataset.classes)} classes, {len(dataset.images):,} images (published {images:,}), "
            f"{len(dataset.trials):,} gaze tracks ({tracks:,}), {dataset.encoder} features."
        )
        found = [row for row in _rows(own, _ACROSS_STUDIES)[0] if any(row[1:])]
        rows += [[f"{name}: {row[0]}", *row[1:], own.protocol.chance] for row in found]
    return Table("Studies", ["Study and side information", *_COLUMNS, "Chance"], rows, " ".join(sizes)), []


def _job_on(name: str, job: Job) -> Job:
    study = load_study(name)
    dataset = Dataset(study, image_features(study, None if study.features else job.encoder))
    return Job(Protocol(dataset, usual_splits(study), job.protocol.seed), job.recipe)


def _rows(job: Job, compared: Sequence[tuple[str, ...]]) -> tuple[list[list[Cell]], list[str]]:
    """A row for each, with our figures left empty where the study lacks it; and the reasons for those."""
    protocol, recipes = job.protocol, (DEFAULT_RECIPE, paper_recipe())
    runs, reasons = {}, []
    for names in compared:
        draws = range(_RANDOM_DRAWS if names == ("random",) else 1)
        try:
            for recipe, draw in product(recipes, draws):
                runs[names, recipe, draw] = [
                    side_info_source(
                        name, protocol.dataset, recipe.embedding, protocol.seed + draw, job.clicks
                    )
                    for name in names
                ]
        except Unavailable as error:
            reasons.append(str(error))
    measured = protocol.accuracies([(recipe, sources) for (_, recipe, _), sources in runs.items()])
    ours: dict[tuple[tuple[str, ...], Recipe], float] = defaultdict(float)
    for (names, recipe, _), accuracy in zip(runs, measured, strict=True):
        ours[names, recipe] += accuracy / (_RANDOM_DRAWS if names == ("random",) else 1)
    rows: list[list[Cell]] = [
        [
            side_info_title(names),
            *(ours.get((names, recipe)) for recipe in recipes),
            side_info_figure(protocol.dataset.study.name, names),
        ]
        for names in compared
    ]
    return rows, list(dict.fromkeys(reasons))
