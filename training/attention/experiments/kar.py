"""Keep and retrain: a map is good if a new classifier does well on only the pixels that it ranks highest."""

from collections.abc import Mapping

import numpy as np

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.attention.experiments.examples import add_mask_pictures
from gazeshot.training.attention.experiments.run import Accuracy, Run
from gazeshot.training.attention.runs.jobs import Execution
from gazeshot.training.attention.runs.own_maps import OwnMap, store_own_maps
from gazeshot.training.attention.runs.settings import BUILT_IN_MAPS, EXPLANATIONS, Settings
from gazeshot.training.attention.runs.training import Training
from gazeshot.training.attention.runs.views import Kept
from gazeshot.training.results.result import Curves, Result, Table
from gazeshot.training.studies.study import Study

Grid = dict[str, dict[float, list[Training]]]


def run_kar(
    study: Study, settings: Settings, execution: Execution, own_maps: Mapping[str, OwnMap] | None = None
) -> Result:
    """`own_maps` are judged beside `settings.maps`. A function takes an image's path and returns its map."""
    own_maps = own_maps or {}
    if taken := sorted(set(own_maps) & set(BUILT_IN_MAPS)):
        raise GazeshotError(f"{taken[0]!r} is the name of a built-in map. Call yours something else.")
    if not settings.maps and not own_maps:
        raise GazeshotError(f"There is no map to judge. Choose from {', '.join(BUILT_IN_MAPS)}.")
    run = Run(study, settings, Result(kind="kar", study=study.name, settings={}, notes=list(study.notes)))
    own_keys = {name: store_own_maps(run.workspace, name, source) for name, source in own_maps.items()}
    run.result.settings["own_maps"] = own_keys
    whole = [Training(seed) for seed in settings.seeds]
    run.plan.train("whole images", whole)
    grid: Grid = {}
    sources = {name: name for name in settings.maps if name not in EXPLANATIONS} | own_keys
    for name, source in sources.items():
        grid |= _plan_curves(run, {name: source})
    if methods := [name for name in settings.maps if name in EXPLANATIONS]:
        explained = run.plan.explain(methods)
        grid |= _plan_curves(run, explained)
        sources |= explained
    with run.carried_out(execution, lambda: _describe(run, grid, whole)):
        add_mask_pictures(run, sources)
    return run.result


def curve_area(curve: Mapping[float, float]) -> float:
    """The area under a curve, divided by the span of its percentages: its mean height."""
    percents, heights = np.array(sorted(curve.items())).T
    return float(np.trapezoid(heights, percents) / np.ptp(percents) if len(curve) > 1 else heights[0])


def _plan_curves(run: Run, sources: Mapping[str, str]) -> Grid:
    settings = run.workspace.settings
    percents = sorted(set(map(float, settings.percents)))
    grid = {
        name: {p: [Training(seed, (Kept(source, p),)) for seed in settings.seeds] for p in percents}
        for name, source in sources.items()
    }
    trainings = [training for curve in grid.values() for seeds in curve.values() for training in seeds]
    run.plan.train(", ".join(grid), trainings)
    return grid


def _describe(run: Run, grid: Grid, whole: list[Training]) -> None:
    finished: dict[str, dict[float, Accuracy]] = {}
    for name, points in grid.items():
        curve = {percent: accuracy for percent, seeds in points.items() if (accuracy := run.accuracy(seeds))}
        if len(curve) == len(points):
            finished[name] = curve
    unmasked = run.accuracy(whole)
    if not finished or not unmasked:
        return
    areas = {
        name: curve_area({p: point.mean for p, point in curve.items()}) for name, curve in finished.items()
    }
    columns = ["Map", *(f"{percent:g}%" for percent in next(iter(finished.values())))]
    run.result.summary = {
        "curves": {
            name: {f"{p:g}": point.mean for p, point in curve.items()} for name, curve in finished.items()
        },
        "area": areas,
        "per_seed": {
            name: {f"{p:g}": point.seeds for p, point in curve.items()} for name, curve in finished.items()
        },
        "whole_images": unmasked.mean,
        **run.facts,
    }
    run.result.tables = [
        Table(
            "Test accuracy (%) by share of pixels kept",
            [*columns, "Area"],
            [
                [name, *(point.mean for point in curve.values()), areas[name]]
                for name, curve in finished.items()
            ],
            f"Mean over {len(whole)} seeds. Whole images {unmasked.mean:.1f}, chance {run.chance:.1f}. "
            "Area is the curve's mean height.",
        )
    ]
    if len(whole) > 1:
        run.result.tables.append(
            Table(
                "Standard deviation over seeds",
                columns,
                [[name, *(point.deviation for point in curve.values())] for name, curve in finished.items()],
            )
        )
    run.result.charts = [
        Curves(
            "Keep and retrain",
            "Pixels kept (%)",
            "Test accuracy (%)",
            {name: [(p, point.mean) for p, point in curve.items()] for name, curve in finished.items()},
            {"whole images": unmasked.mean, "chance": run.chance},
        )
    ]
