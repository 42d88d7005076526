"""Zero-shot training and the live class embeddings, on CUB-VW. Run: python benchmarks/zeroshot.py"""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from report import Row, show
from threadpoolctl import threadpool_limits

from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.stream.arrays import Floats
from gazeshot.training.zeroshot.dataset import Dataset
from gazeshot.training.zeroshot.evaluation.protocol import Protocol
from gazeshot.training.zeroshot.opening import OpenStudy, open_study
from gazeshot.training.zeroshot.paper import SCHEDULES, fit_paper
from gazeshot.training.zeroshot.recipe import DEFAULT_RECIPE, Recipe, paper_recipe
from gazeshot.training.zeroshot.seen import SeenImages
from gazeshot.training.zeroshot.train import fit_model

PLAIN_LOOP = "plain loop over a dense W"


def cpu_s(work: Callable[[], object]) -> float:
    started_s = time.process_time()
    work()
    return time.process_time() - started_s


def plain_loop(seen: SeenImages, embeddings: Floats, rate: float, epochs: int) -> Floats:
    """SJE as it is usually written: one image at a time, with an outer product for each violation."""
    weights, random = np.zeros((seen.images.shape[1], embeddings.shape[1])), np.random.default_rng(0)
    for _ in range(epochs):
        for row in random.permutation(len(seen.images)):
            image, label = seen.images[row], seen.labels[row]
            losses = embeddings @ (image @ weights) + 1.0
            losses[label] -= 1.0
            if (worst := losses.argmax()) != label:
                weights += rate * np.outer(image, embeddings[label] - embeddings[worst])
    return weights


def protocol_rows(opened: OpenStudy) -> list[Row]:
    dataset = Dataset(opened.study, opened.features)
    protocol = Protocol(dataset, opened.study.splits, seed=0)

    def one_pass_s(recipe: Recipe) -> float:
        run = recipe, [dataset.gaze(recipe.embedding)]
        return min(cpu_s(lambda: protocol.accuracies([run])) for _ in range(3))

    # The plain loop would take many minutes. Its time an image is measured on one split, for each step
    # size, and multiplied by the steps that the choice of schedule takes; its refit is left out.
    gaze = dataset.gaze(paper_recipe().embedding)
    seen = next(protocol.folds()).validation[0].seen
    embeddings = fit_paper(seen, [gaze], "early", SCHEDULES[0], 0).embed([gaze.tally.classes(seen.classes)])
    timed_epochs = 25
    step_s = {
        rate: cpu_s(lambda rate=rate: plain_loop(seen, embeddings, rate, timed_epochs))
        / timed_epochs
        / len(seen.images)
        for rate in dict(SCHEDULES)
    }
    images = sum(len(fold.validation[0].seen.images) for fold in protocol.folds())
    plain_s = images * sum(step_s[rate] * epochs for rate, epochs in SCHEDULES)
    peer, target = f"{PLAIN_LOOP}, extrapolated", "1/200 of the peer"
    return [
        Row(
            "Ten splits of CUB-VW, the paper's recipe",
            "CPU s",
            one_pass_s(paper_recipe()),
            peer,
            plain_s,
            target,
        ),
        Row(
            "Ten splits of CUB-VW, the default recipe",
            "CPU s",
            one_pass_s(DEFAULT_RECIPE),
            peer,
            plain_s,
            target,
        ),
    ]


def live_rows(opened: OpenStudy) -> list[Row]:
    study, split = opened.study, opened.study.splits[0]
    seen = split.train + split.validation

    def fit() -> Model:
        return Model(fit_model(study, opened.features, seen=seen, detector=opened.detector))

    model = fit()
    rows = [Row("Train and calibrate on 11 classes", "CPU s", cpu_s(fit))]
    for classes, target in ((3, "0.3 ms"), (200, "1 ms")):
        trials = [
            replace(trial, label=str(number % classes)) for number, trial in enumerate(study.trials[::3])
        ]
        book = ClassBook(model)
        book.add(*trials[:classes])
        times_s = []
        for trial in trials[classes : classes + 200]:
            for count in range(1, len(trial.fixations) + 1):
                so_far = replace(trial, fixations=trial.fixations[:count])
                started_s = time.perf_counter()
                model.class_codes(book.embeddings(so_far)[1])
                times_s.append(time.perf_counter() - started_s)
            book.add(trial)
        job = f"A fixation to the codes of {classes} classes, median"
        rows.append(Row(job, "ms", 1000 * float(np.median(times_s)), target=target))
    return rows


def measure() -> list[Row]:
    opened = open_study("cub-vw")
    with threadpool_limits(1):
        return protocol_rows(opened) + live_rows(opened)


if __name__ == "__main__":
    show(measure())
