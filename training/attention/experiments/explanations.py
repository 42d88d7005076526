"""The four explanations of a trained classifier, compared with gaze on the test images."""

from collections.abc import Mapping

import numpy as np

from gazeshot.stream.arrays import Floats, Floats32
from gazeshot.training.attention.experiments.examples import add_explanation_pictures
from gazeshot.training.attention.experiments.run import Run
from gazeshot.training.attention.gaze import similarity
from gazeshot.training.attention.gaze.maps import centre_map, gaze_map, resized
from gazeshot.training.attention.runs.jobs import Execution
from gazeshot.training.attention.runs.settings import EXPLANATIONS, Settings
from gazeshot.training.attention.runs.workspace import Workspace
from gazeshot.training.results.result import Result, Table
from gazeshot.training.studies.study import Study

COMPARED_PX = 64
# Grad-CAM is exactly zero in places, where KL and information gain would measure only their epsilon.
UNIFORM_SHARE = 0.01
MEASURES = {
    "kl": "KL",
    "cc": "CC",
    "sim": "SIM",
    "rank": "Rank",
    "sauc": "sAUC",
    "information_gain": "Info. gain",
}


def add_explanations(result: Result, study: Study, settings: Settings, execution: Execution) -> None:
    """Train the baseline, explain it, compare, and store the result."""
    run = Run(study, settings, result)
    keys = run.plan.explain(EXPLANATIONS, first_image=run.workspace.dataset.known)
    with run.carried_out(execution):
        scores = _mean_scores(run.workspace, keys)
        result.summary |= {"similarity": scores, **run.facts}
        result.tables.append(
            Table(
                "Similarity to gaze",
                ["Map", *MEASURES.values()],
                [[name, *values.values()] for name, values in scores.items()],
                "Means over the test images. Lower is better for KL alone. Information gain is in bits a "
                "fixation, over the training images' mean gaze map.",
                decimals=3,
            )
        )
        add_explanation_pictures(run, keys)


def _mean_scores(workspace: Workspace, keys: Mapping[str, str]) -> dict[str, dict[str, float]]:
    dataset, side = workspace.dataset, COMPARED_PX
    usual_gaze, all_fixations = np.zeros((side, side), np.float32), np.zeros((side, side), np.int64)
    for image in dataset.images[: dataset.known]:
        usual_gaze += similarity.density(gaze_map(image.spots, side, side))
        all_fixations += similarity.fixation_counts(image.spots, side)
    baseline = _with_floor(usual_gaze)
    totals = {name: np.zeros(len(MEASURES)) for name in (*keys, "centre")}
    compared = 0
    for index in dataset.test.tolist():
        spots = dataset.images[index].spots
        fixated = similarity.fixation_counts(spots, side)
        if not fixated.any() or not all_fixations.any():
            continue
        compared += 1
        gaze = similarity.density(gaze_map(spots, side, side))
        maps = {name: resized(workspace.row(key, index), side, side) for name, key in keys.items()}
        for name, values in (maps | {"centre": centre_map(side, side)}).items():
            model, floored = similarity.density(values), _with_floor(values)
            totals[name] += (
                similarity.kl_divergence(floored, gaze),
                similarity.correlation(model, gaze),
                similarity.intersection(model, gaze),
                similarity.rank_correlation(model, gaze),
                similarity.shuffled_auc(model, fixated, all_fixations),
                similarity.information_gain(floored, baseline, fixated),
            )
    if not compared:
        return {}
    return {
        name: dict(zip(MEASURES, (total / compared).tolist(), strict=True)) for name, total in totals.items()
    }


def _with_floor(values: Floats32) -> Floats:
    return (1 - UNIFORM_SHARE) * similarity.density(values) + UNIFORM_SHARE / values.size
