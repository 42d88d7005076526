"""The detectors' settings. Model files store them, so a field keeps its name and meaning."""

from msgspec import Struct

from gazeshot.stream.errors import GazeshotError


class _Settings(Struct, frozen=True, tag_field="method", forbid_unknown_fields=True):
    def _check(self, **limits: tuple[float, float]) -> None:
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise GazeshotError(
                    f"Detector setting {name} is {getattr(self, name)}, outside {low} to {high}."
                )


class DefaultSettings(_Settings, frozen=True, tag="default"):
    """The default detector adapts to the rate and the noise by itself."""

    min_duration_s: float = 0.06

    def __post_init__(self) -> None:
        self._check(min_duration_s=(0, 1))


class IvtSettings(_Settings, frozen=True, tag="ivt"):
    """Tobii's velocity filter. The defaults are those of Pro Lab's "Tobii I-VT (Fixation)"."""

    threshold_deg_per_s: float = 30.0
    window_s: float = 0.02
    merge_gap_s: float = 0.075
    merge_deg: float = 0.5
    min_duration_s: float = 0.06

    def __post_init__(self) -> None:
        self._check(
            threshold_deg_per_s=(1, 1000),
            window_s=(0, 0.1),
            merge_gap_s=(0, 1),
            merge_deg=(0, 10),
            min_duration_s=(0, 1),
        )


class IdtSettings(_Settings, frozen=True, tag="idt"):
    """The dispersion filter. Dispersion is the width plus the height of the box around the samples."""

    dispersion_deg: float = 2.0
    min_duration_s: float = 0.1
    max_gap_s: float = 0.075

    def __post_init__(self) -> None:
        self._check(dispersion_deg=(0.001, 50), min_duration_s=(0, 1), max_gap_s=(0.001, 10))
