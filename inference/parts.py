"""Builds a pipeline's parts from its settings."""

from pathlib import Path

from gazeshot.inference.model.model import Model
from gazeshot.inference.settings import PipelineSettings
from gazeshot.inference.teaching.gallery import gallery_from_folder
from gazeshot.inference.teaching.teacher import Teacher
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.fixations.methods import DetectorSettings, detector_settings
from gazeshot.stream.lsl.player import Player
from gazeshot.stream.lsl.watchdog import SourceSettings


def teacher_for(settings: PipelineSettings) -> Teacher | None:
    if settings.model is None:
        if settings.images is not None or settings.save is not None or settings.few_shot:
            raise GazeshotError("--images, --save and --few-shot need a model. Pass --model too.")
        return None
    model, images = Model.load(settings.model), settings.images
    gallery = gallery_from_folder(images, model.card.encoder) if isinstance(images, Path) else images
    return Teacher(model, gallery, few_shot=settings.few_shot)


def detector_for(settings: PipelineSettings, teacher: Teacher | None) -> DetectorSettings:
    if teacher is None:
        return detector_settings(settings.method)
    trained = teacher.model.card.detector
    if settings.method is not None and detector_settings(settings.method) != trained:
        raise GazeshotError("The model was trained with another fixation detector. Leave out --method.")
    return trained


def source_settings(
    settings: PipelineSettings, detector: DetectorSettings, player: Player | None
) -> SourceSettings:
    return SourceSettings(
        stream=player.source_id if player else settings.stream,
        markers=settings.markers,
        geometry=settings.geometry,
        channels=settings.channels,
        detector=detector,
        wait_s=settings.wait_s,
        patient=settings.attended,
    )
