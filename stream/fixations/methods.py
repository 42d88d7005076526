"""Choosing a fixation detector, and running one over a whole recording."""

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Fixation
from gazeshot.stream.fixations.detector import Detector
from gazeshot.stream.fixations.settings import DefaultSettings, IdtSettings, IvtSettings
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen

DetectorSettings = DefaultSettings | IvtSettings | IdtSettings

METHODS: dict[str, DetectorSettings] = {
    "default": DefaultSettings(),
    "ivt": IvtSettings(),
    "idt": IdtSettings(),
    # Karessli et al. chose 25 and 10 ms. They call the 25 degrees, but only pixels fit their fixations.
    "idt-paper": IdtSettings(dispersion_deg=0.58, min_duration_s=0.01),
}


def detector_settings(method: str | None = None) -> DetectorSettings:
    """The usual settings of a method, named in any letter case, with or without hyphens."""
    wanted = (method or "default").strip().lower().replace("-", "").replace("_", "")
    for name, settings in METHODS.items():
        if name.replace("-", "") == wanted:
            return settings
    raise GazeshotError(f"There is no fixation method {method!r}. Choose one of: {', '.join(METHODS)}.")


def make_detector(settings: DetectorSettings, screen: Screen) -> Detector:
    # Imported late, so that reading settings does not load Numba.
    from gazeshot.stream.fixations import default, idt, ivt

    if isinstance(settings, IdtSettings):
        return idt.idt_detector(settings, screen)
    if isinstance(settings, IvtSettings):
        return ivt.ivt_detector(settings, screen)
    return default.default_detector(settings, screen)


def detect_fixations(
    samples: Samples, screen: Screen, settings: DetectorSettings = METHODS["default"]
) -> list[Fixation]:
    """All fixations, on the samples' own clock."""
    detector = make_detector(settings, screen)
    return [event for event in detector.push(samples) + detector.flush() if isinstance(event, Fixation)]
