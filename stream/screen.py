"""Screen geometry: what is known of it, and what must be assumed."""

import math

from msgspec import Struct, structs

from gazeshot.stream.errors import GazeshotError


class Screen(Struct, frozen=True):
    """A screen and the viewer's distance from it. Pixels count from the top left, y down."""

    width_px: int = 1920
    height_px: int = 1080
    width_mm: float = 509.0
    height_mm: float = 286.0
    distance_mm: float = 650.0

    @property
    def px_per_deg(self) -> tuple[float, float]:
        """Pixels in one degree of visual angle at the centre, across and down."""
        mm_per_deg = 2 * self.distance_mm * math.tan(math.radians(0.5))
        return mm_per_deg * self.width_px / self.width_mm, mm_per_deg * self.height_px / self.height_mm


class Geometry(Struct, frozen=True, forbid_unknown_fields=True):
    """The parts of a `Screen` that a user or a source has stated."""

    screen_px: tuple[int, int] | None = None
    screen_mm: tuple[float, float] | None = None
    distance_mm: float | None = None

    def __post_init__(self) -> None:
        limits = {"screen_px": (16, 100_000), "screen_mm": (20, 50_000), "distance_mm": (100, 50_000)}
        for name, (low, high) in limits.items():
            stated = getattr(self, name)
            values = stated if isinstance(stated, tuple) else (stated,)
            if stated is not None and not all(low <= value <= high for value in values):
                raise GazeshotError(f"{name} is {stated}, outside {low} to {high}. Check the value's unit.")

    @classmethod
    def of(cls, screen: Screen) -> "Geometry":
        return cls(
            (screen.width_px, screen.height_px), (screen.width_mm, screen.height_mm), screen.distance_mm
        )

    def over(self, fallback: "Geometry") -> "Geometry":
        """This geometry, with its unknown parts taken from `fallback`."""
        known = {name: value for name, value in structs.asdict(self).items() if value is not None}
        return structs.replace(fallback, **known)

    def screen(self) -> Screen:
        """The screen, with a Tobii TX300's measures for whatever is unknown."""
        usual = Screen()
        width_px, height_px = self.screen_px or (usual.width_px, usual.height_px)
        # Pixels are square, so an unknown height follows from the resolution.
        size_mm = self.screen_mm or (usual.width_mm, round(usual.width_mm * height_px / width_px))
        return Screen(
            width_px, height_px, float(size_mm[0]), float(size_mm[1]), self.distance_mm or usual.distance_mm
        )

    def assumptions(self) -> list[str]:
        """A sentence for the user on what `screen` had to assume, or nothing."""
        screen = self.screen()
        options = (
            (self.screen_px, f"--screen-px {screen.width_px}x{screen.height_px}"),
            (self.screen_mm, f"--screen-mm {screen.width_mm:g}x{screen.height_mm:g}"),
            (self.distance_mm, f"--distance-mm {screen.distance_mm:g}"),
        )
        assumed = " ".join(option for stated, option in options if stated is None)
        return [f"Assuming {assumed}. Pass your own values if they differ."] if assumed else []
