"""What the three experiments share: a stored result that follows its jobs, and a way to report progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import fmean, stdev

import msgspec
import torch
from threadpoolctl import threadpool_limits

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.attention.networks.frozen import encoder_precision
from gazeshot.training.attention.runs.dataset import dataset_of
from gazeshot.training.attention.runs.jobs import Execution, Progress, run_jobs
from gazeshot.training.attention.runs.plan import Plan
from gazeshot.training.attention.runs.settings import Settings, digest
from gazeshot.training.attention.runs.training import Assessed, Outcome
from gazeshot.training.attention.runs.workspace import Workspace
from gazeshot.training.results.liveness import is_running, mark_running
from gazeshot.training.results.result import Result
from gazeshot.training.results.store import folder_of, save_result
from gazeshot.training.studies.study import Study


@dataclass(frozen=True)
class Accuracy:
    """Test accuracies in percent, one a seed."""

    seeds: list[float]

    @property
    def mean(self) -> float:
        return fmean(self.seeds)

    @property
    def deviation(self) -> float | None:
        return stdev(self.seeds) if len(self.seeds) > 1 else None


class Run:
    def __init__(self, study: Study, settings: Settings, result: Result) -> None:
        dataset, notes = dataset_of(study, settings)
        self.workspace = Workspace.create(dataset, settings)
        self.plan = Plan(self.workspace)
        self.result = result
        self.chance = 100 / len(dataset.classes)
        result.settings = {**msgspec.to_builtins(settings), **result.settings}
        result.notes += notes
        self.facts = {
            "classes": len(dataset.classes),
            "test_images": len(dataset.test),
            "chance": self.chance,
        }

    def outcomes(self, trainings: Sequence[Assessed]) -> list[Outcome]:
        """Of all the trainings, or nothing while one is unfinished."""
        outcomes = [outcome for training in trainings if (outcome := training.outcome(self.workspace))]
        return outcomes if len(outcomes) == len(trainings) else []

    def accuracy(self, trainings: Sequence[Assessed]) -> Accuracy | None:
        outcomes = self.outcomes(trainings)
        return Accuracy([outcome.test_accuracy for outcome in outcomes]) if outcomes else None

    @contextmanager
    def carried_out(
        self, execution: Execution, describe: Callable[[], None] = lambda: None
    ) -> Iterator[None]:
        """Run the plan, then the block, and store the result. `describe` fills in what is known so far."""
        result = self.result
        # The same command has the same id, so a resumed run takes the place of the one that was stopped.
        result.id = f"{result.kind}-{digest(self.workspace.folder.name, result.settings)[:10]}"
        folder = folder_of(result)
        if is_running(folder):
            raise GazeshotError(f"This run is already in progress as {result.id}. See: gazeshot results")

        def report(progress: Progress) -> None:
            describe()
            result.state, result.progress, result.seconds_left = (
                "running",
                progress.share,
                progress.seconds_left,
            )
            save_result(result)
            execution.on_progress(progress)

        threads = torch.get_num_threads()
        try:
            with threadpool_limits(1, "blas"):
                workers = execution.local_workers() if self.workspace.settings.frozen else 1
                run_jobs(self.plan.jobs, report, workers=workers, cluster=execution.cluster)
                describe()
                yield
            result.notes.append(self._set_up())
            result.state, result.progress, result.seconds_left = "done", 1.0, None
            save_result(result)
        finally:
            mark_running(folder, False)
            torch.set_num_threads(threads)

    def _set_up(self) -> str:
        settings, dataset = self.workspace.settings, self.workspace.dataset
        training, validation = dataset.split(settings.seeds[0])
        how = f"frozen, in {encoder_precision(self.workspace)}" if settings.frozen else "fully trained"
        return (
            f"{settings.backbone} at {settings.image_px} px, {how}. {len(dataset.classes)} classes; "
            f"{len(training):,} training, {len(validation):,} validation and {len(dataset.test):,} test "
            "images. Each checkpoint is chosen on the validation images."
        )
