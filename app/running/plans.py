"""The slow preparation of `demo` and `live`. Imports are late, as the display's process never runs it."""

from dataclasses import replace
from pathlib import Path

from gazeshot.cli.output import say
from gazeshot.inference.settings import PipelineSettings


def demo_plan(study_name: str, split: int, seed: int, settings: PipelineSettings) -> PipelineSettings:
    from gazeshot.stream.lsl.library import keep_discovery_local
    from gazeshot.training.demo import prepare_demo
    from gazeshot.training.zeroshot.opening import open_study

    keep_discovery_local()
    demo = prepare_demo(open_study(study_name), model=settings.model, split=split, seed=seed, announce=say)
    return replace(
        settings,
        model=demo.model,
        images=demo.gallery,
        replay=demo.recording,
        notes=demo.notes,
        controls=demo.controls,
    )


def live_plan(images: str | Path | None, replay: Path | None, settings: PipelineSettings) -> PipelineSettings:
    if replay is not None:
        from gazeshot.stream.formats.read import read_recording

        recording = read_recording(replay, settings.geometry, settings.channels)
        settings = replace(settings, replay=recording, notes=recording.notes, channels=None)
    if images is None or settings.model is None or Path(images).is_dir():
        return replace(settings, images=None if images is None else Path(images))
    from gazeshot.inference.model.model import Model
    from gazeshot.training.demo import gallery_for
    from gazeshot.training.zeroshot.opening import open_study

    return replace(settings, images=gallery_for(open_study(images).study, Model.load(settings.model).card))
