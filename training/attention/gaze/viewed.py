"""The images of a study that have both a file and gaze."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gazeshot.inference.images import open_image
from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.trials.trial import Trial
from gazeshot.training.attention.gaze.maps import spots_of
from gazeshot.training.studies.study import Study

SIGMA_LIMITS_DEG = (0.1, 20.0)


@dataclass(frozen=True, eq=False)
class ViewedImage:
    name: str
    label: str
    path: Path
    spots: Floats


def trials_by_image(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    grouped = defaultdict(list)
    for trial in trials:
        grouped[trial.image].append(trial)
    return dict(grouped)


def viewed_images(study: Study, sigma_deg: float) -> list[ViewedImage]:
    """In the study's order. Every observer's fixations count, whatever their duration."""
    low, high = SIGMA_LIMITS_DEG
    if not low <= sigma_deg <= high:
        raise GazeshotError(f"Sigma is {sigma_deg:g}. Give {low:g} to {high:g} degrees of visual angle.")
    grouped = trials_by_image(study.trials)
    viewed = []
    for image in study.images:
        if image.path and (trials := grouped.get(image.name)):
            sizes = [trial.shown_px for trial in trials if trial.shown_px]
            size_px = sizes[0] if len(sizes) == len(trials) else open_image(image.path).size
            if len(spots := spots_of(trials, study.screen, size_px, sigma_deg)):
                viewed.append(ViewedImage(image.name, image.label, image.path, spots))
    return viewed


def no_viewed_images(study: Study) -> GazeshotError:
    return GazeshotError(
        f"{study.name} has no image with both a file and fixations, and a map needs both. Use cub-gha "
        "with its images (see: gazeshot data), synthetic, or a study folder whose trials name its images."
    )
