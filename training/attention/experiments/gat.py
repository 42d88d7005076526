"""Gaze augmentation training, beside the baseline and random crops with the same steps and the same test."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from gazeshot.stream.storage import check_output
from gazeshot.training.attention.experiments.examples import add_crop_pictures
from gazeshot.training.attention.experiments.run import Accuracy, Run
from gazeshot.training.attention.gaze.crops import CropCounts, fewer_crops
from gazeshot.training.attention.networks.shipping import export_classifier
from gazeshot.training.attention.runs.jobs import Execution
from gazeshot.training.attention.runs.settings import ABLATION_COUNTS, Settings
from gazeshot.training.attention.runs.training import Assessed, CroppedTest, Outcome, Training
from gazeshot.training.attention.runs.views import Crops, TimesGaze, Whole
from gazeshot.training.results.result import Bars, Result, Table
from gazeshot.training.studies.study import Study

Arms = Mapping[str, Sequence[Assessed]]
Trainings = dict[str, list[Training]]
_CONTROLS = ("baseline", "random_crops")
_COMPARED = (*_CONTROLS, "gaze")


def run_gat(
    study: Study,
    settings: Settings,
    execution: Execution,
    *,
    ablation: bool = True,
    fusion: bool = True,
    test_crops: bool = True,
    output: Path | None = None,
    overwrite: bool = False,
) -> Result:
    """`output` receives, as ONNX, the gaze-trained classifier that did best on its validation images."""
    if output:
        check_output(output, overwrite=overwrite)
    options = {"ablation": ablation, "fusion": fusion, "test_crops": test_crops}
    run = Run(
        study, settings, Result(kind="gat", study=study.name, settings=options, notes=list(study.notes))
    )
    arms, ablated = _arms(settings, ablation=ablation, fusion=fusion)
    if settings.frozen:  # one decoding of each image then serves every arm
        run.plan.train("all arms", [training for trainings in arms.values() for training in trainings])
    for name, trainings in (arms | ablated).items():
        run.plan.train(name, trainings)
    cropped = _plan_cropped_tests(run, arms) if test_crops else {}
    with run.carried_out(execution, lambda: _describe(run, arms, ablated)):
        _add_gains(run, arms, run.result.summary, "whole images")
        add_crop_pictures(run)
        if cropped:
            _add_cropped_tests(run, cropped)
        if output:
            outcomes = run.outcomes(arms["gaze"])
            best = int(np.argmax([outcome.validation_accuracy for outcome in outcomes]))
            gap = export_classifier(run.workspace, arms["gaze"][best], output)
            run.result.summary["export"] = {
                "seed": settings.seeds[best],
                "accuracy": outcomes[best].test_accuracy,
                "logit_gap": gap,
            }
            run.result.notes.append(f"Wrote {output}: seed {settings.seeds[best]}, logits within {gap:.1g}.")
    return run.result


def paired_gain(better: list[Outcome], other: list[Outcome]) -> tuple[float, float, float]:
    """The gain in points, and its 95% interval over test images. Seeds share those, so they are averaged."""
    right, other_right = (
        np.mean([outcome.test_correct for outcome in arm], axis=0) for arm in (better, other)
    )
    gains = 100 * (right - other_right)
    gain, margin = float(gains.mean()), 1.96 * float(gains.std(ddof=1) / np.sqrt(len(gains)))
    return gain, gain - margin, gain + margin


def _arms(settings: Settings, *, ablation: bool, fusion: bool) -> tuple[Trainings, Trainings]:
    ablated_counts = ABLATION_COUNTS if ablation else ()
    large, medium, small = (max(scale) for scale in zip(settings.crop_counts, *ablated_counts, strict=True))
    most = (large, medium, small)

    def with_crops(seed: int, counts: CropCounts, random_seed: int | None = None) -> Training:
        crops = Crops(settings.windows, most, random_seed)
        return Training(seed, crops=crops, crop_rows=tuple(fewer_crops(counts, most)))

    arms = {
        "baseline": [Training(seed) for seed in settings.seeds],
        "random_crops": [with_crops(seed, settings.crop_counts, seed) for seed in settings.seeds],
        "gaze": [with_crops(seed, settings.crop_counts) for seed in settings.seeds],
    }
    if fusion:
        arms["fusion"] = [Training(seed, (Whole(), TimesGaze())) for seed in settings.seeds]
    return arms, {
        ",".join(map(str, counts)): [with_crops(seed, counts) for seed in settings.seeds]
        for counts in ablated_counts
    }


def _plan_cropped_tests(run: Run, arms: Trainings) -> Arms:
    gaze = arms["gaze"][0]
    assert gaze.crops is not None
    tests = {
        name: [CroppedTest(training, gaze.crops, gaze.crop_rows) for training in arms[name]]
        for name in _COMPARED
    }
    for of_arm in tests.values():
        for test in of_arm:
            run.plan.test_cropped(test)
    return tests


def _finished(run: Run, arms: Arms) -> dict[str, Accuracy]:
    return {name: accuracy for name, trainings in arms.items() if (accuracy := run.accuracy(trainings))}


def _table(run: Run, title: str, first_column: str, arms: Arms, caption: str) -> Table:
    return Table(
        title,
        [first_column, "Test", "SD over seeds", "Validation"],
        [
            [name, test.mean, test.deviation, fmean(o.validation_accuracy for o in run.outcomes(arms[name]))]
            for name, test in _finished(run, arms).items()
        ],
        caption,
    )


def _describe(run: Run, arms: Arms, ablated: Arms) -> None:
    finished, result = _finished(run, arms), run.result
    if not finished:
        return
    result.summary = {
        "accuracy": {name: finished[name].mean for name in _COMPARED if name in finished},
        "per_seed": {name: accuracy.seeds for name, accuracy in finished.items()},
        **run.facts,
    }
    caption = f"Mean over {len(arms['gaze'])} seeds, tested on whole images. Chance {run.chance:.1f}."
    if "fusion" in finished:
        result.summary["fusion"] = finished["fusion"].mean
        caption += " Only fusion needs gaze at the test."
    result.tables = [_table(run, "Accuracy (%)", "Training", arms, caption)]
    if counts := _finished(run, ablated):
        result.summary["ablation"] = {name: accuracy.mean for name, accuracy in counts.items()}
        result.tables.append(_table(run, "Accuracy (%) by gaze crops", "Large, medium, small", ablated, ""))
    result.charts = [
        Bars(
            "Gaze augmentation training, with the range over seeds",
            "Training",
            "Test accuracy (%)",
            {name: accuracy.mean for name, accuracy in finished.items()},
            {name: (min(accuracy.seeds), max(accuracy.seeds)) for name, accuracy in finished.items()},
            {"chance": run.chance},
        )
    ]


def _add_gains(run: Run, arms: Arms, summary: dict[str, object], test: str) -> None:
    gains = {name: paired_gain(run.outcomes(arms["gaze"]), run.outcomes(arms[name])) for name in _CONTROLS}
    summary["gain"] = {
        name: {"points": gain, "interval": [low, high]} for name, (gain, low, high) in gains.items()
    }
    run.result.tables.append(
        Table(
            f"Gain of gaze, tested on {test}",
            ["Over", "Points", "95% from", "95% to"],
            [[name, *gain] for name, gain in gains.items()],
            "Paired over the test images.",
        )
    )


def _add_cropped_tests(run: Run, cropped: Arms) -> None:
    caption = (
        "The same classifiers, each also shown the test image's gaze crops. This is not the paper's test."
    )
    run.result.tables.append(
        _table(run, "Accuracy (%) with gaze crops at the test", "Training", cropped, caption)
    )
    summary: dict[str, object] = {
        "accuracy": {name: test.mean for name, test in _finished(run, cropped).items()}
    }
    _add_gains(run, cropped, summary, "images and crops")
    run.result.summary["with_test_crops"] = summary
