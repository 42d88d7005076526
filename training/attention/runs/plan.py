"""The jobs that a set of trainings and explanations needs, each listed once and in a workable order."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import torch

from gazeshot.training.attention.networks.explain import explain_chunk, explanation_key
from gazeshot.training.attention.networks.fit import run_cropped_test, run_training
from gazeshot.training.attention.networks.frozen import encode_chunk, prepare_encoder
from gazeshot.training.attention.runs.jobs import Job
from gazeshot.training.attention.runs.training import CroppedTest, Training
from gazeshot.training.attention.runs.views import Crops, Kept, View, features_key, images_with
from gazeshot.training.attention.runs.workspace import CHUNK_IMAGES, Workspace, chunks_of

# Costs, measured against one pass of ResNet-18 in int8. They only steer the estimate of the time left.
_PREPARATION_COST = 1000.0
_HEAD_STEP_COST = 0.03
_FORWARD_COST = 2.0
_GRADIENT_COST = 4.5
_TRAINING_PASS_COST = 7.0


class Plan:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.jobs: list[Job] = []
        self._trainings: dict[Training, Job] = {}
        self._encodings: dict[View, dict[int, Job]] = defaultdict(dict)
        self._map_jobs: dict[str, dict[int, Job]] = {}
        self._preparation: tuple[Job, ...] = ()
        if workspace.settings.frozen:
            call, outputs = self._call(prepare_encoder), (workspace.encoder_file,)
            self._preparation = (self._add(Job("Preparing the backbone", call, outputs, _PREPARATION_COST)),)

    def train(self, title: str, trainings: Sequence[Training]) -> None:
        """Views that are new in one call are encoded together, from one decoding of each image."""
        settings = self.workspace.settings
        if settings.frozen:
            views = dict.fromkeys(view for training in trainings for view in training.all_views)
            self._encode(title, list(views))
        for training in trainings:
            if training in self._trainings:
                continue
            images = self.workspace.dataset.known * settings.recipe.epochs
            if settings.frozen:
                needs = [job for view in training.all_views for job in self._encodings[view].values()]
                cost = _HEAD_STEP_COST * images / settings.recipe.batch
            else:
                needs = [job for view in training.views for job in self._maps_for(view).values()]
                cost = _TRAINING_PASS_COST * images * sum(map(_pixel_share, training.all_views))
            output, progress = (training.file(self.workspace, suffix) for suffix in ("json", "progress"))
            call = self._call(run_training, training)
            job = Job(f"Training: {title}", call, (output,), cost, tuple(needs), progress)
            self._trainings[training] = self._add(job)

    def test_cropped(self, test: CroppedTest) -> None:
        """Its training must be planned already."""
        if self.workspace.settings.frozen:
            self._encode("test crops", [test.crops], test_crops=True)
        needs = (self._trainings[test.training], *self._encodings[test.crops].values())
        passes = (
            _HEAD_STEP_COST
            if self.workspace.settings.frozen
            else _FORWARD_COST * (1 + _pixel_share(test.crops))
        )
        call, outputs = self._call(run_cropped_test, test), (test.file(self.workspace, "json"),)
        self._add(Job("Testing with crops", call, outputs, passes * len(self.workspace.dataset.test), needs))

    def explain(self, methods: Sequence[str], first_image: int = 0) -> dict[str, str]:
        """Explain the first seed's baseline. Returns the key of each method's stored maps."""
        workspace, settings = self.workspace, self.workspace.settings
        baseline = Training(settings.seeds[0])
        self.train("whole images", [baseline])
        keys = {method: explanation_key(workspace, baseline, method) for method in methods}
        gradients = ("ixg" in methods) + ("ig" in methods) * settings.ig_steps
        cost = CHUNK_IMAGES * (_FORWARD_COST + _GRADIENT_COST * gradients)
        jobs = {}
        for chunk in chunks_of(first_image, len(workspace.dataset.images)):
            outputs = tuple(workspace.chunk_file(key, chunk) for key in keys.values())
            call = self._call(explain_chunk, baseline, methods, chunk)
            jobs[chunk] = self._add(Job("Explaining", call, outputs, cost, (self._trainings[baseline],)))
        self._map_jobs.update(dict.fromkeys(keys.values(), jobs))
        return keys

    def _encode(self, title: str, views: list[View], *, test_crops: bool = False) -> None:
        chunks = {
            view: chunks_of(0, images_with(view, self.workspace, test_crops=test_crops)) for view in views
        }
        for chunk in chunks_of(0, len(self.workspace.dataset.images)):
            wanted = [view for view in views if chunk in chunks[view] and chunk not in self._encodings[view]]
            if not wanted:
                continue
            maps = {jobs[chunk] for view in wanted if (jobs := self._maps_for(view))}
            job = Job(
                f"Encoding: {title}",
                self._call(encode_chunk, wanted, chunk),
                tuple(self.workspace.chunk_file(features_key(view), chunk) for view in wanted),
                CHUNK_IMAGES * sum(map(_pixel_share, wanted)),
                (*self._preparation, *maps),
            )
            self._add(job)
            for view in wanted:
                self._encodings[view][chunk] = job

    def _maps_for(self, view: View) -> dict[int, Job]:
        return self._map_jobs.get(view.source, {}) if isinstance(view, Kept) else {}

    def _call(self, work: Callable[..., None], *arguments: object) -> Callable[[], None]:
        return partial(_work, work, self.workspace, *arguments)

    def _add(self, job: Job) -> Job:
        self.jobs.append(job)
        return job


def _work(work: Callable[..., None], workspace: Workspace, *arguments: object) -> None:
    if workspace.settings.frozen:
        # Jobs run side by side, and with one thread each their sums are the same on any number of cores.
        torch.set_num_threads(1)
    work(workspace, *arguments)


def _pixel_share(view: View) -> float:
    return sum(view.counts) / 4 if isinstance(view, Crops) else 1.0
