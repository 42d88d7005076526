"""The paper's choice of the dispersion filter's threshold and window, by an SVM on single trials."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.stream.embeddings.encodings import EmbeddingSettings, embed_trials
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.fixations.settings import IdtSettings
from gazeshot.stream.trials.trial import Trial
from gazeshot.training.results.result import Cell, Chart, Curves, Table
from gazeshot.training.studies.folder import RECORDINGS, load_folder, read_outline
from gazeshot.training.zeroshot.dataset import class_accuracy, draw
from gazeshot.training.zeroshot.side_info import Unavailable
from gazeshot.training.zeroshot.tables.job import Job, Section

# The paper tried 5 to 50 px, which is 0.12 to 1.2 degrees, and 1 to 100 ms. It chose 25 px and 10 ms.
_DISPERSIONS_DEG = (0.12, 0.23, 0.35, 0.58, 0.8, 1.2, 2.0)
_WINDOWS_MS = (1.0, 5.0, 10.0, 25.0, 50.0, 100.0)
_PAPER = (0.58, 10.0)
_SVM_SPLITS = 10
_GFS = EmbeddingSettings("gfs", features=6, position_scale=10.0)


def filter_table(job: Job) -> Section:
    folder, study = job.folder, job.protocol.dataset.study
    if folder is None or RECORDINGS not in read_outline(folder).parts:
        raise Unavailable(f"The filter sweep needs raw samples, and {study.name} has no recordings.")

    @cache
    def accuracy(dispersion_deg: float, window_ms: float) -> float | None:
        try:
            trials = load_folder(folder, IdtSettings(dispersion_deg, window_ms / 1000), job.geometry).trials
        except GazeshotError:
            return None  # the study has loaded once, so this setting finds no fixation at all
        return svm_accuracy(trials, job.protocol.seed)

    best_deg = max(_DISPERSIONS_DEG, key=lambda degrees: accuracy(degrees, _PAPER[1]) or 0.0)
    best_ms = max(_WINDOWS_MS, key=lambda window_ms: accuracy(best_deg, window_ms) or 0.0)
    sweeps = {
        "Dispersion (deg)": [(degrees, (degrees, _PAPER[1])) for degrees in _DISPERSIONS_DEG],
        "Window (ms)": [(window_ms, (best_deg, window_ms)) for window_ms in _WINDOWS_MS],
    }
    tried = dict.fromkeys(setting for sweep in sweeps.values() for _, setting in sweep)
    remarks = {_PAPER: "the paper's", (best_deg, best_ms): "best"}
    rows: list[list[Cell]] = [
        [f"{setting[0]:g} deg, {setting[1]:g} ms", accuracy(*setting), remarks.get(setting, "")]
        for setting in tried
    ]
    charts: list[Chart] = [
        Curves(
            f"Filter sweep: {name.lower()}",
            name,
            "Accuracy (%)",
            {
                "SVM": [
                    (value, found) for value, setting in sweep if (found := accuracy(*setting)) is not None
                ]
            },
            {"chance": 100 / len(job.protocol.dataset.classes)},
        )
        for name, sweep in sweeps.items()
    ]
    caption = (
        f"A trial's class from its GFS, over {_SVM_SPLITS} random splits of the trials of all classes. "
        f"To use the best, pass --dispersion-deg {best_deg:g} --window-ms {best_ms:g}."
    )
    return Table("Filter sweep", ["Setting", "SVM accuracy (%)", "Note"], rows, caption), charts


def svm_accuracy(trials: Sequence[Trial], seed: int) -> float | None:
    """Mean per-class accuracy on a quarter of the trials. None if no class has a trial to spare."""
    labels = np.unique([str(trial.label) for trial in trials], return_inverse=True)[1].astype(np.int64)
    vectors = embed_trials([trial.fixations for trial in trials], _GFS)
    random, accuracies = np.random.default_rng(seed), []
    for _ in range(_SVM_SPLITS):
        spare = np.setdiff1d(np.arange(len(labels)), draw(random, labels, 1))
        tested = random.permutation(spare)[: len(labels) // 4]
        if not len(tested):
            return None
        trained = np.setdiff1d(np.arange(len(labels)), tested)
        rows = np.column_stack([vectors - vectors[trained].mean(axis=0), np.ones(len(labels))])
        accuracies.append(
            class_accuracy(rows[tested] @ _fit_svm(rows[trained], labels[trained]), labels[tested])
        )
    return float(np.mean(accuracies))


def _fit_svm(rows: Floats, labels: Ints) -> Floats:
    """Linear one-vs-rest SVMs with the squared hinge loss and C = 1, a column each."""
    from scipy.optimize import minimize

    signs = np.where(labels[:, None] == np.arange(labels.max() + 1), 1.0, -1.0)
    shape = rows.shape[1], signs.shape[1]

    def loss(flat: Floats) -> tuple[float, Floats]:
        slack = np.maximum(1 - signs * (rows @ flat.reshape(shape)), 0.0)
        return 0.5 * flat @ flat + np.square(slack).sum(), flat - 2 * (rows.T @ (signs * slack)).ravel()

    solution = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    weights: Floats = solution.x.reshape(shape)
    return weights
