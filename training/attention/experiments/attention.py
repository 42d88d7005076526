"""Where people looked: maps, body parts, and how like a network's explanations that is."""

import time
from collections.abc import Sequence
from pathlib import Path

from gazeshot.inference.images import open_image
from gazeshot.stream.errors import GazeshotError, require_extra
from gazeshot.training.attention.experiments.body_parts import add_body_parts
from gazeshot.training.attention.gaze.cub import is_cub
from gazeshot.training.attention.gaze.maps import gaze_map, sigma_px
from gazeshot.training.attention.gaze.pictures import check_map_folder, overlay, write_maps
from gazeshot.training.attention.gaze.viewed import ViewedImage, no_viewed_images, viewed_images
from gazeshot.training.attention.runs.dataset import TooFewImages
from gazeshot.training.attention.runs.jobs import Execution, Progress
from gazeshot.training.attention.runs.settings import Settings
from gazeshot.training.results.result import Picture, Result, Table
from gazeshot.training.results.store import folder_of, save_result
from gazeshot.training.studies.study import Study

_PICTURED_IMAGES = 6
_PICTURE_PX = 640


def run_attention(
    study: Study,
    settings: Settings,
    execution: Execution,
    *,
    explanations: bool | None = None,
    pairs: Path | None = None,
    min_fixation_ms: float = 0.0,
    output: Path | None = None,
    overwrite: bool = False,
) -> Result:
    """Explanations need torch and enough images to train on. Unless stated, they are made if they can be."""
    if output:
        check_map_folder(output, overwrite=overwrite)
    if explanations:
        require_extra("torch", "Comparing explanations")
    if not 0 <= min_fixation_ms <= 60_000:
        raise GazeshotError(f"The shortest fixation is {min_fixation_ms:g} ms. Give 0 to 60,000.")
    if (pairs or min_fixation_ms) and not is_cub(study):
        raise GazeshotError("Only cub-gha has body parts. Leave out --pairs and --min-fixation-ms.")
    images = viewed_images(study, settings.sigma_deg)
    if not images and (output or not is_cub(study)):
        raise no_viewed_images(study)
    result = Result(
        kind="attention",
        study=study.name,
        settings={"sigma_deg": settings.sigma_deg},
        notes=list(study.notes),
    )
    _add_maps(result, study, images, settings.sigma_deg)
    if is_cub(study):
        add_body_parts(result, study, pairs, min_fixation_ms)
    if output:
        _write(images, output, execution)
        result.notes.append(f"Wrote {len(images):,} arrays and overlays to {output}.")
    if explanations is not False:
        _try_explanations(result, study, settings, execution, required=bool(explanations))
    _add_pictures(result, images)
    save_result(result)
    return result


def _add_maps(result: Result, study: Study, images: Sequence[ViewedImage], sigma_deg: float) -> None:
    sigma, fixations = sigma_px(study.screen, sigma_deg)[0], sum(len(image.spots) for image in images)
    result.summary |= {"maps": len(images), "fixations": fixations, "sigma_deg": sigma_deg, "sigma_px": sigma}
    result.tables.append(
        Table(
            "Attention maps",
            ["Study", "Maps", "Fixations", "Sigma (deg)", "Sigma (screen px)"],
            [[study.name, len(images), fixations, sigma_deg, sigma]],
        )
    )


def _write(images: Sequence[ViewedImage], folder: Path, execution: Execution) -> None:
    started_s = time.monotonic()

    def on_written(count: int) -> None:
        share = count / len(images)
        execution.on_progress(
            Progress("Writing maps", share, (time.monotonic() - started_s) * (1 / share - 1))
        )

    write_maps(images, folder, execution.local_workers(), on_written)


def _try_explanations(
    result: Result, study: Study, settings: Settings, execution: Execution, *, required: bool
) -> None:
    try:
        require_extra("torch", "Comparing explanations")
    except GazeshotError as error:
        result.notes.append(str(error))
        return
    from gazeshot.training.attention.experiments.explanations import add_explanations

    try:
        add_explanations(result, study, settings, execution)
    except TooFewImages as error:
        if required:
            raise
        result.notes.append(f"No explanations were made. {error}")


def _add_pictures(result: Result, images: Sequence[ViewedImage]) -> None:
    for number, viewed in enumerate(images[:: -(-len(images) // _PICTURED_IMAGES) or 1]):
        image = open_image(viewed.path, at_least_px=_PICTURE_PX)
        image.thumbnail((_PICTURE_PX, _PICTURE_PX))
        file = f"gaze-{number + 1}.png"
        overlay(image, gaze_map(viewed.spots, *image.size)).save(folder_of(result) / file)
        result.pictures.append(Picture(f"Gaze: {viewed.name}", file, f"{len(viewed.spots)} fixations."))
