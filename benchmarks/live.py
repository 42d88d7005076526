"""The live pipeline beside mne-lsl and a bare pylsl-to-asyncio hop, on simulated gaze over loopback."""

import multiprocessing
import os
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import live_parts
import numpy as np
from report import Row, keep_lsl_local, show

from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.inference.settings import PipelineSettings
from gazeshot.inference.teaching.gallery import Gallery
from gazeshot.stream.fixations.methods import detector_settings
from gazeshot.stream.simulator.session import simulate_recording
from gazeshot.training.demo import prepare_demo
from gazeshot.training.studies.study import ImageFeatures, Study, StudyImage
from gazeshot.training.zeroshot.opening import open_study
from gazeshot.training.zeroshot.train import train_model

# A 99th percentile needs some hundreds of predictions.
SECONDS = float(os.environ.get("BENCHMARK_SECONDS", 180))
SPAWN = multiprocessing.get_context("spawn")


def _report(results, job, arguments):
    results.put(job(*arguments))


def alone(job, *arguments):
    """Run a job in a fresh process, so that its CPU time and memory are its own."""
    results = SPAWN.Queue()
    process = SPAWN.Process(target=_report, args=(results, job, arguments))
    process.start()
    result = results.get(timeout=600)
    process.join()
    return result


@contextmanager
def sender(recording, rate_hz=300, seconds=SECONDS + 10):
    name, first_stamp_s, sent = f"bench-{uuid.uuid4().hex[:8]}", SPAWN.RawValue("d"), SPAWN.RawValue("q")
    recording = replace(recording, samples=recording.samples[: int(rate_hz * seconds)])
    process = SPAWN.Process(
        target=live_parts.send, args=(name, recording, rate_hz, seconds, first_stamp_s, sent)
    )
    process.start()
    try:
        yield name, first_stamp_s, sent
    finally:
        process.kill()


def reading(reader, recording, *arguments, seconds=SECONDS):
    with sender(recording) as (name, first_stamp_s, _):
        return alone(reader, name, seconds, first_stamp_s, *arguments)


def large_job(study, folder):
    """A model of 150 seen classes with 200 more already taught, and 12,000 images of those."""
    rng, classes = np.random.default_rng(0), tuple(f"class {number}" for number in range(350))
    images = tuple(StudyImage(f"{label}/{n}", label) for label in classes for n in range(60))
    values = (rng.normal(size=(350, 384)).repeat(60, axis=0) + rng.normal(size=(21_000, 384))).astype("f4")
    trials = [
        replace(study.trials[rng.integers(len(study.trials))], label=label, image=f"{label}/{n}")
        for label in classes
        for n in range(20)
    ]
    large = Study("large", classes, images, tuple(trials), simulated=True)
    features, path = ImageFeatures("random", values), folder / "large.onnx"
    train_model(large, features, path, seen=range(150), detector=detector_settings())
    book = ClassBook(Model.load(path))
    for trial in trials[150 * 20 :]:
        book.add(trial)
    book.save(folder / "taught.onnx")
    names, labels = zip(*((image.name, image.label) for image in images[9000:]), strict=True)
    gallery = Gallery(names, labels, (None,) * 12_000, values[9000:], "random")
    shown = [trials[index] for index in rng.integers(150 * 20, len(trials), 200)]
    return simulate_recording(shown, study.screen), PipelineSettings(
        model=folder / "taught.onnx", images=gallery
    )


def eight_streams_lose(recording, settings):
    with ExitStack() as stack:
        senders = [stack.enter_context(sender(recording, 1200, 20)) for _ in range(8)]
        received = alone(live_parts.read_many, [name for name, _, _ in senders], 25, settings)
        return sum(sent.value for _, _, sent in senders) - sum(received)


def measure() -> list[Row]:
    keep_lsl_local()
    opened = open_study("synthetic")
    study, demo = opened.study, prepare_demo(opened)
    settings = PipelineSettings(model=demo.model, images=demo.gallery)
    bare = reading(live_parts.read_bare, demo.recording)
    mne = reading(live_parts.read_mne, demo.recording, seconds=SECONDS / 3)
    ours = reading(live_parts.read_pipeline, demo.recording, settings)
    drawn = reading(live_parts.read_with_tui, demo.recording, settings)
    with tempfile.TemporaryDirectory() as folder:
        large = reading(live_parts.read_pipeline, *large_job(study, Path(folder)))
    unseen = [trial for trial in study.trials if trial.label in demo.gallery.labels]
    repeats = int(8 * 3600 / demo.recording.samples.time_s[-1]) + 1
    day = replace(settings, replay=simulate_recording(unseen * repeats, study.screen), speed=None)
    speed, lost, early_mb, late_mb = alone(live_parts.replay_fast, day)
    hop, delay = "pylsl to asyncio", "Deciding sample to prediction"
    return [
        Row(
            "Whole pipeline at 300 Hz",
            "% of a core",
            ours["cpu"],
            "mne-lsl, reading only",
            mne["cpu"],
            "≤ 0.5×",
        ),
        Row("Whole pipeline at 300 Hz", "% of a core", ours["cpu"], hop, bare["cpu"]),
        Row(f"{delay}, median", "ms", ours["median"], hop, bare["median"]),
        Row(f"{delay}, 99th percentile", "ms", ours["p99"], hop, bare["p99"], "≤ 2×"),
        Row("The same with 200 classes and 12,000 images", "ms", large["p99"], target="< 3.3"),
        Row("The same with the TUI open", "ms", drawn["p99"], target="< 3.3"),
        Row("Deciding sample to all images scored again, 99th percentile", "ms", ours["taught_p99"]),
        Row("The same with 200 classes and 12,000 images", "ms", large["taught_p99"]),
        Row("Lost with the TUI open", "samples", drawn["lost"], target="0"),
        Row(
            "Lost of eight 1200 Hz streams",
            "samples",
            eight_streams_lose(demo.recording, settings),
            target="0",
        ),
        Row("Eight hours replayed, with predictions", "× real time", speed, target="≥ 500"),
        Row("Lost in that replay", "samples", lost, target="0"),
        Row("Memory gained after its first two hours", "MB", late_mb - early_mb, target="flat"),
    ]


if __name__ == "__main__":
    show(measure())
