"""One screen from what the user and the source each state."""

from msgspec import structs

from gazeshot.stream.layouts.description import geometry_texts
from gazeshot.stream.screen import Geometry, Screen


def settle_screen(stated: Geometry, source: Geometry) -> tuple[Screen, list[str]]:
    """The screen, and notes on what was assumed or overruled. The user's word wins."""
    geometry = stated.over(source)
    used, own = geometry_texts(geometry), geometry_texts(source)
    overruled = [
        f"Using --{name.replace('_', '-')} {used[name]} although the source says {own[name]}."
        for name, value in structs.asdict(source).items()
        if value is not None and value != getattr(geometry, name)
    ]
    return geometry.screen(), [*overruled, *geometry.assumptions()]
