"""A study, with the detector and the image features that go with it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gazeshot.stream.fixations.methods import DetectorSettings, detector_settings
from gazeshot.stream.screen import Geometry
from gazeshot.training.features.extract import image_features
from gazeshot.training.studies.catalog import NAMED_STUDIES, load_study
from gazeshot.training.studies.study import ImageFeatures, Study
from gazeshot.training.studies.subset import with_image_files
from gazeshot.training.zeroshot.tables.published import SIZES


@dataclass(frozen=True, eq=False)
class OpenStudy:
    """`folder` is None for a named study. Features are computed when first needed, after all cheap checks."""

    study: Study
    detector: DetectorSettings
    encoder: str | None = None
    folder: Path | None = None
    geometry: Geometry = field(default_factory=Geometry)

    @cached_property
    def features(self) -> ImageFeatures:
        return image_features(self.study, self.encoder)


def open_study(
    name_or_folder: str | Path,
    *,
    encoder: str | None = None,
    detector: DetectorSettings | None = None,
    geometry: Geometry | None = None,
) -> OpenStudy:
    """Classes whose images are not at hand are left out."""
    geometry = geometry or Geometry()
    study = with_image_files(load_study(name_or_folder, detector=detector, geometry=geometry))
    is_named = isinstance(name_or_folder, str) and name_or_folder.lower().replace("_", "-") in NAMED_STUDIES
    # The paper's fixations came from its own filter, so live gaze must pass through that one too.
    usual = detector_settings("idt-paper" if is_named and study.name in SIZES else None)
    return OpenStudy(
        study, detector or usual, encoder, None if is_named else Path(name_or_folder).expanduser(), geometry
    )
