"""Options that several commands share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazeshot.stream.errors import GazeshotError

if TYPE_CHECKING:
    from gazeshot.stream.screen import Geometry

ScreenPx = Annotated[str | None, typer.Option(metavar="WxH", help="Screen resolution, such as 1920x1080.")]
ScreenMm = Annotated[str | None, typer.Option(metavar="WxH", help="Screen size in mm, such as 509x286.")]
DistanceMm = Annotated[float | None, typer.Option(metavar="MM", help="Distance from the eyes to the screen.")]
SettingsFile = Annotated[
    Path | None,
    typer.Option(
        "--settings",
        metavar="F.toml",
        envvar="GAZESHOT_SETTINGS",
        help="A TOML file with screen_px, screen_mm and distance_mm.",
    ),
]
Channels = Annotated[
    str | None,
    typer.Option(metavar="MAP", help="Name the channels or columns by hand; see docs/formats.md."),
]
Method = Annotated[
    str | None, typer.Option(metavar="M", help="Fixation detector: default, ivt, idt or idt-paper.")
]
StudyName = Annotated[
    str,
    typer.Argument(
        metavar="STUDY", help="A study's folder, or synthetic, cub-vw, cub-vwsw, pets or cub-gha."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="Seed for everything random.")]


def geometry_from(
    screen_px: str | None, screen_mm: str | None, distance_mm: float | None, settings: Path | None
) -> "Geometry":
    """The geometry that the user stated. Options win over the settings file."""
    import msgspec

    from gazeshot.stream.screen import Geometry

    pixels = _size("--screen-px", screen_px)
    stated = Geometry(
        (round(pixels[0]), round(pixels[1])) if pixels else None, _size("--screen-mm", screen_mm), distance_mm
    )
    if settings is None:
        return stated
    try:
        return stated.over(msgspec.toml.decode(settings.read_text(encoding="utf-8-sig"), type=Geometry))
    except (msgspec.DecodeError, UnicodeError) as error:
        raise GazeshotError(
            f"{settings} cannot be read: {error}. It takes lines such as screen_px = [1920, 1080]."
        ) from None


def _size(option: str, text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d+(?:[.,]\d+)?)\s*[xX×*]\s*(\d+(?:[.,]\d+)?)\s*", text)
    if match is None:
        raise GazeshotError(f"{option} is {text!r}. Give the width and the height, as in 1920x1080.")
    return float(match[1].replace(",", ".")), float(match[2].replace(",", "."))
