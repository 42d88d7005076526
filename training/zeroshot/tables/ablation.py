"""From gaze to bubbles, taking away one of gaze's advantages at a time."""

import numpy as np

from gazeshot.stream.arrays import Bools, Floats
from gazeshot.stream.embeddings.encodings import embed_trials
from gazeshot.stream.trials.trial import Trial, X, Y
from gazeshot.training.results.result import Bars, Cell, Table
from gazeshot.training.zeroshot.side_info import Unavailable, side_info_source
from gazeshot.training.zeroshot.sources import Source
from gazeshot.training.zeroshot.tables.job import Job, Section
from gazeshot.training.zeroshot.tables.published import GAZE_TO_BUBBLES

_STEPS = (
    "Gaze",
    "Gaze on the clicked images",
    "Gaze inside the bubbles",
    "Its mean in each bubble",
    "One point in each bubble",
    "Bubbles",
)


def bubbles_table(job: Job) -> Section:
    dataset, settings, seed = job.protocol.dataset, job.recipe.embedding, job.protocol.seed
    bubbles = side_info_source("bubbles", dataset, settings, seed, job.clicks)
    clicks = {image.name: rows for image, rows in job.clicks.by_image.items()} if job.clicks else {}
    random = np.random.default_rng(seed)
    thinned = [_thinned(trial, clicks.get(trial.image), random) for trial in dataset.trials]
    sources = [dataset.gaze(settings)]
    for scanpaths in zip(*thinned, strict=True):
        kept = np.flatnonzero([len(scanpath) for scanpath in scanpaths])
        if not len(kept):
            raise Unavailable(
                "No fixation falls in a bubble. Give clicks on the images that the trials name."
            )
        sources.append(
            Source(dataset.tally(embed_trials(scanpaths, settings), kept), settings.view_sizes, is_gaze=True)
        )
    ours = job.protocol.accuracies([(job.recipe, [source]) for source in [*sources, bubbles]])
    rows: list[list[Cell]] = [
        [step, accuracy, published if job.is_cub_vw else None]
        for step, accuracy, published in zip(_STEPS, ours, GAZE_TO_BUBBLES, strict=True)
    ]
    values = dict(zip(_STEPS, ours, strict=True))
    chart = Bars(
        "From gaze to bubbles", "Step", "Accuracy (%)", values, references={"chance": job.protocol.chance}
    )
    caption = "The published figures are for other clicks." if job.is_cub_vw else ""
    return Table("From gaze to bubbles", ["Step", "Accuracy (%)", "Published"], rows, caption), [chart]


def _thinned(trial: Trial, clicks: Floats | None, random: np.random.Generator) -> list[Floats]:
    """The trial's fixations at each of the four middle steps."""
    fixations = trial.fixations
    if clicks is None:
        return [fixations[:0]] * 4
    inside = in_bubbles(trial, clicks)
    groups = [fixations[rows] for rows in inside if rows.any()]
    means = np.reshape([group.mean(axis=0) for group in groups], (-1, fixations.shape[1]))
    picks = np.reshape([random.choice(group) for group in groups], (-1, fixations.shape[1]))
    return [fixations, fixations[inside.any(axis=0)], means, picks]


def in_bubbles(trial: Trial, clicks: Floats) -> Bools:
    """(bubbles, fixations). Bubbles are round on the screen."""
    width_px, height_px = trial.shown_px or (1.0, 1.0)
    across = trial.fixations[:, X] - clicks[:, :1]
    down = (trial.fixations[:, Y] - clicks[:, 1:2]) * (height_px / width_px)
    inside: Bools = np.hypot(across, down) <= clicks[:, 2:]
    return inside
