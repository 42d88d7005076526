"""Gaze augmentation training, beside the baseline and random crops with the same steps and the same test."""

from pathlib import Path
from statistics import fmean

import numpy as np

from gazeshot.stream.storage import check_output
from gazeshot.training.attention.experiments.run import Accuracy, Run
from gazeshot.training.attention.gaze.crops import CropCounts, fewer_crops
from gazeshot.training.attention.networks.shipping import export_classifier
from gazeshot.training.attention.runs.jobs import Execution
from gazeshot.training.attention.runs.settings import ABLATION_COUNTS, Settings
from gazeshot.training.attention.runs.training import Outcome, Training
from gazeshot.training.attention.runs.views import Crops, TimesGaze, Whole
from gazeshot.training.results.result import Bars, Result, Table
from gazeshot.training.studies.study import Study

Arms = dict[str, list[Training]]
_CONTROLS = ("baseline", "random_crops")
_COMPARED = (*_CONTROLS, "gaze")


def run_gat(
    study: Study,
    settings: Settings,
    execution: Execution,
    *,
    ablation: bool = True,
    fusion: bool = True,
    output: Path | None = None,
    overwrite: bool = False,
) -> Result:
    """`output` receives, as ONNX, the gaze-trained classifier that did best on its validation images."""
    if output:
        check_output(output, overwrite=overwrite)
    options = {"ablation": ablation, "fusion": fusion}
    run = Run(
        study, settings, Result(kind="gat", study=study.name, settings=options, notes=list(study.notes))
    )
    arms, ablated = _arms(settings, ablation=ablation, fusion=fusion)
    if settings.frozen:  # one decoding of each image then serves every arm
        run.plan.train("all arms", [training for trainings in arms.values() for training in trainings])
    for name, trainings in (arms | ablated).items():
        run.plan.train(name, trainings)
    with run.carried_out(execution, lambda: _describe(run, arms, ablated)):
        _compare(run, arms)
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


def _arms(settings: Settings, *, ablation: bool, fusion: bool) -> tuple[Arms, Arms]:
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


def _compare(run: Run, arms: Arms) -> None:
    gains = {name: paired_gain(run.outcomes(arms["gaze"]), run.outcomes(arms[name])) for name in _CONTROLS}
    run.result.summary["gain"] = {
        name: {"points": gain, "interval": [low, high]} for name, (gain, low, high) in gains.items()
    }
    table = Table(
        "Gain of gaze crops (points)",
        ["Over", "Gain", "95% from", "95% to"],
        [[name, *gain] for name, gain in gains.items()],
        "Paired over the test images.",
    )
    run.result.tables.insert(1, table)
