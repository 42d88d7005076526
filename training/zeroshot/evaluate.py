"""Zero-shot accuracy on a study, as a stored result."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from threadpoolctl import threadpool_limits

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.features.progress import progress_bar
from gazeshot.training.results.result import Result
from gazeshot.training.results.store import folder_of, save_result
from gazeshot.training.studies.study import Split
from gazeshot.training.zeroshot import splits as splitting
from gazeshot.training.zeroshot.bubbles import read_clicks
from gazeshot.training.zeroshot.dataset import Dataset
from gazeshot.training.zeroshot.evaluation import best_images, report
from gazeshot.training.zeroshot.evaluation.measure import measure, usual_shuffles
from gazeshot.training.zeroshot.evaluation.protocol import Protocol
from gazeshot.training.zeroshot.opening import OpenStudy
from gazeshot.training.zeroshot.recipe import DEFAULT_RECIPE, Recipe
from gazeshot.training.zeroshot.side_info import side_info_names, side_info_source, side_info_title
from gazeshot.training.zeroshot.tables.catalog import make_tables, table_names
from gazeshot.training.zeroshot.tables.job import Job
from gazeshot.training.zeroshot.tables.published import side_info_figure

MAX_SHUFFLES = 10_000


def evaluate(
    opened: OpenStudy,
    *,
    splits: Path | int | Sequence[Split] | None = None,
    side_info: str | Sequence[str] = "gaze",
    recipe: Recipe = DEFAULT_RECIPE,
    seed: int = 0,
    shuffles: int | None = None,
    tables: str | Sequence[str] = (),
    clicks: Path | None = None,
    store: bool = True,
    on_table: Callable[[str], None] = lambda name: None,
) -> Result:
    """`splits` is a file, a number of random splits or the splits themselves; by default, the usual ones.

    `Result.summary` is what `gazeshot evaluate --json` prints. Pictures are drawn only for a stored result.
    """
    study, names, wanted = opened.study, side_info_names(side_info), table_names(tables)
    if shuffles is not None and not 1 <= shuffles <= MAX_SHUFFLES:
        raise GazeshotError(f"{shuffles} shuffles were asked for. Give 1 to {MAX_SHUFFLES:,}.")
    chosen, origin = _splits(opened, splits, seed)
    clicked = read_clicks(clicks, study) if clicks else None
    dataset = Dataset(study, opened.features)
    protocol = Protocol(dataset, chosen, seed)
    job = Job(protocol, recipe, clicked, opened.encoder, opened.folder, opened.geometry)
    shuffles = shuffles or usual_shuffles(protocol, recipe)
    # The matrices are small: more threads would only wait for each other.
    with threadpool_limits(1):
        sources = [side_info_source(name, dataset, recipe.embedding, seed, clicked) for name in names]
        sections, left_out = make_tables(job, wanted, on_table)
        with progress_bar("Splits", len(chosen)) as show:
            measurement = measure(protocol, recipe, sources, shuffles, show)

    settings = {
        "side_info": list(names),
        "recipe": msgspec.to_builtins(recipe),
        "encoder": dataset.encoder,
        "splits": origin,
        "shuffles": shuffles,
        "seed": seed,
    } | ({"detector": msgspec.to_builtins(opened.detector)} if opened.folder else {})
    title, ranking = side_info_title(names), best_images.best_images(measurement, dataset)
    published = None if opened.folder or splits is not None else side_info_figure(study.name, names)
    result = Result(
        kind="evaluate",
        study=study.name,
        settings=settings,
        summary=report.summary_of(measurement)
        | {"published": published, "study": study.name, "simulated": study.simulated, "settings": settings}
        | {"tables": {name: msgspec.to_builtins(table) for name, (table, _) in sections.items()}},
        tables=[
            report.accuracy_table(measurement, title, published),
            *(table for table, _ in sections.values()),
            report.splits_table(measurement, dataset),
            best_images.ranking_table(ranking),
        ],
        charts=[
            *report.charts_of(measurement, dataset, title),
            *(chart for _, charts in sections.values() for chart in charts),
        ],
        notes=[*study.notes, *left_out],
    )
    if store:
        result.pictures = best_images.draw_ranking(ranking, folder_of(result))
        save_result(result)
    return result


def _splits(
    opened: OpenStudy, splits: Path | int | Sequence[Split] | None, seed: int
) -> tuple[Sequence[Split], str]:
    """The splits, and where they came from."""
    study = opened.study
    if splits is None:
        return splitting.usual_splits(study), "the study's own" if study.splits else "the usual random ten"
    if isinstance(splits, int):
        return splitting.random_splits(study, splits, seed), f"{splits} random"
    if isinstance(splits, Path):
        return splitting.read_splits(splits, study.classes), splits.name
    return splits, f"{len(splits)} given"
