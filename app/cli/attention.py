"""`attention`, `gat` and `kar`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazeshot.cli.options import (
    AsJson,
    DistanceMm,
    Method,
    Overwrite,
    ScreenMm,
    ScreenPx,
    SettingsFile,
    StudyName,
    geometry_from,
)
from gazeshot.cli.output import print_result, say
from gazeshot.stream.errors import GazeshotError, require_extra

if TYPE_CHECKING:
    from gazeshot.training.attention.runs.jobs import Execution
    from gazeshot.training.attention.runs.settings import Settings
    from gazeshot.training.results.result import Result
    from gazeshot.training.studies.study import Study

commands = typer.Typer()

Preset = Annotated[
    str, typer.Option(metavar="NAME", help="quick (minutes), cpu (about an hour) or paper (needs a GPU).")
]
Backbone = Annotated[
    str | None, typer.Option(metavar="NAME", help="A convolutional model's Hugging Face name, or its folder.")
]
ImagePx = Annotated[int | None, typer.Option(metavar="PX", help="The side of the network's input.")]
Epochs = Annotated[int | None, typer.Option(metavar="N", help="Epochs of each training.")]
Classes = Annotated[int | None, typer.Option(metavar="N", help="Train on the first N classes only.")]
FirstSeed = Annotated[int, typer.Option("--seed", metavar="N", help="The first seed.")]
Seeds = Annotated[int, typer.Option(min=1, max=100, metavar="N", help="How many seeds to average.")]
SigmaDeg = Annotated[
    float | None, typer.Option(metavar="DEG", help="Width of a fixation's Gaussian. [default: 2]")
]
Float32 = Annotated[bool, typer.Option("--float32", help="Run a frozen backbone in float32, not int8.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Workers = Annotated[
    int | None,
    typer.Option(min=1, max=256, metavar="N", help="Local jobs at once. [default: the cores, up to 8]"),
]


@commands.command()
def attention(
    study: StudyName,
    preset: Preset = "quick",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Write every map as an array and an overlay."),
    ] = None,
    explanations: Annotated[
        bool | None,
        typer.Option(help="Compare four explanations with gaze. [default: if torch is installed]"),
    ] = None,
    pairs: Annotated[
        Path | None,
        typer.Option(
            metavar="F.csv", help="Compared classes, for cub-gha. [default: 1 with 2, 3 with 4, ...]"
        ),
    ] = None,
    min_fixation_ms: Annotated[
        float, typer.Option(metavar="MS", help="The shortest fixation that counts for a body part.")
    ] = 0,
    sigma_deg: SigmaDeg = None,
    backbone: Backbone = None,
    image_px: ImagePx = None,
    epochs: Epochs = None,
    classes: Classes = None,
    seed: FirstSeed = 0,
    float32: Float32 = False,
    cluster: Cluster = None,
    workers: Workers = None,
    screen_px: ScreenPx = None,
    screen_mm: ScreenMm = None,
    distance_mm: DistanceMm = None,
    settings: SettingsFile = None,
    method: Method = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Draw gaze maps, count body parts, and compare a network's explanations with gaze."""
    from gazeshot.training.attention.experiments.attention import run_attention

    chosen = _settings(preset, backbone, image_px, epochs, classes, seed, 1, sigma_deg, float32)
    loaded = _study(study, screen_px, screen_mm, distance_mm, settings, method)
    with _execution(cluster, workers) as execution:
        result = run_attention(
            loaded,
            chosen,
            execution,
            explanations=explanations,
            pairs=pairs,
            min_fixation_ms=min_fixation_ms,
            output=output,
            overwrite=overwrite,
        )
    _show(result, as_json)


@commands.command()
def gat(
    study: StudyName,
    preset: Preset = "quick",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="M.onnx", help="Export the gaze-trained classifier."),
    ] = None,
    windows: Annotated[str, typer.Option(metavar="SET", help="Window sizes: cub or cxr-eye.")] = "cub",
    crops: Annotated[
        str, typer.Option(metavar="L,M,S", help="Large, medium and small crops an image.")
    ] = "2,3,4",
    ablation: Annotated[bool, typer.Option(help="Also train with the paper's other crop counts.")] = True,
    fusion: Annotated[bool, typer.Option(help="Also train the two-branch fusion network.")] = True,
    test_crops: Annotated[bool, typer.Option(help="Also test every arm with gaze crops added.")] = True,
    sigma_deg: SigmaDeg = None,
    backbone: Backbone = None,
    image_px: ImagePx = None,
    epochs: Epochs = None,
    classes: Classes = None,
    seed: FirstSeed = 0,
    seeds: Seeds = 3,
    float32: Float32 = False,
    cluster: Cluster = None,
    workers: Workers = None,
    screen_px: ScreenPx = None,
    screen_mm: ScreenMm = None,
    distance_mm: DistanceMm = None,
    settings: SettingsFile = None,
    method: Method = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Train a classifier with crops of what people looked at, beside a baseline and random crops."""
    require_extra("torch", "gat")
    counts = _items(crops)
    if len(counts) != 3 or not all(re.fullmatch(r"[0-9]{1,6}", count) for count in counts):
        raise GazeshotError(f"--crops is {crops!r}. Give three whole numbers, as in 2,3,4.")
    own = {"windows": windows.strip().lower(), "crop_counts": tuple(map(int, counts))}
    chosen = _settings(preset, backbone, image_px, epochs, classes, seed, seeds, sigma_deg, float32, **own)
    loaded = _study(study, screen_px, screen_mm, distance_mm, settings, method)
    from gazeshot.training.attention.experiments.gat import run_gat

    with _execution(cluster, workers) as execution:
        result = run_gat(
            loaded,
            chosen,
            execution,
            ablation=ablation,
            fusion=fusion,
            test_crops=test_crops,
            output=output,
            overwrite=overwrite,
        )
    _show(result, as_json)


@commands.command()
def kar(
    study: StudyName,
    preset: Preset = "quick",
    maps: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Any of gaze, centre, random, cam, gradcam, ixg and ig."),
    ] = None,
    own_maps: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="NAME=FOLDER", help="Add your own maps. May be repeated."),
    ] = None,
    percents: Annotated[
        str | None, typer.Option(metavar="LIST", help="Percentages of pixels to keep, such as 5,20.")
    ] = None,
    sigma_deg: SigmaDeg = None,
    backbone: Backbone = None,
    image_px: ImagePx = None,
    epochs: Epochs = None,
    classes: Classes = None,
    seed: FirstSeed = 0,
    seeds: Seeds = 3,
    float32: Float32 = False,
    cluster: Cluster = None,
    workers: Workers = None,
    screen_px: ScreenPx = None,
    screen_mm: ScreenMm = None,
    distance_mm: DistanceMm = None,
    settings: SettingsFile = None,
    method: Method = None,
    as_json: AsJson = False,
) -> None:
    """Keep only the pixels that a map ranks highest, retrain, and test."""
    require_extra("torch", "kar")
    own = {"maps": _map_names(maps), "percents": _percents(percents)}
    chosen = _settings(preset, backbone, image_px, epochs, classes, seed, seeds, sigma_deg, float32, **own)
    folders = _map_folders(own_maps or [])
    loaded = _study(study, screen_px, screen_mm, distance_mm, settings, method)
    from gazeshot.training.attention.experiments.kar import run_kar

    with _execution(cluster, workers) as execution:
        result = run_kar(loaded, chosen, execution, folders)
    _show(result, as_json)


def _settings(
    name: str,
    backbone: str | None,
    image_px: int | None,
    epochs: int | None,
    classes: int | None,
    seed: int,
    seeds: int,
    sigma_deg: float | None,
    float32: bool,
    **changes: object,
) -> "Settings":
    from gazeshot.training.attention.runs.settings import preset

    return preset(
        name,
        backbone=backbone,
        image_px=image_px,
        epochs=epochs,
        max_classes=classes,
        seeds=tuple(range(seed, seed + seeds)),
        sigma_deg=sigma_deg,
        int8=False if float32 else None,
        **changes,
    )


def _study(
    name: str,
    screen_px: str | None,
    screen_mm: str | None,
    distance_mm: float | None,
    settings: Path | None,
    method: str | None,
) -> "Study":
    from gazeshot.stream.fixations.methods import detector_settings
    from gazeshot.training.studies.catalog import load_study

    geometry = geometry_from(screen_px, screen_mm, distance_mm, settings)
    return load_study(name, detector=detector_settings(method), geometry=geometry)


def _items(text: str) -> list[str]:
    return re.findall(r"[^\s,;()\[\]%]+", text)


def _map_names(text: str | None) -> tuple[str, ...] | None:
    if text is None:
        return None
    return tuple(
        dict.fromkeys(name.lower().replace("-", "").replace("center", "centre") for name in _items(text))
    )


def _percents(text: str | None) -> tuple[float, ...] | None:
    try:
        return None if text is None else tuple(map(float, _items(text)))
    except ValueError:
        raise GazeshotError(f"--percents is {text!r}. Give numbers, as in 2.5,5,20.") from None


def _map_folders(options: list[str]) -> dict[str, Path]:
    folders: dict[str, Path] = {}
    for option in options:
        name, _, folder = (part.strip() for part in option.partition("="))
        if not name or not folder or name in folders:
            raise GazeshotError(f"--map is {option!r}. Give each map its own name, as in mine=maps/arrays.")
        folders[name] = Path(folder).expanduser()
        if not folders[name].is_dir():
            raise GazeshotError(f"There is no folder {folder}. Give a folder with a map of each image.")
    return folders


@contextmanager
def _execution(cluster: str | None, workers: int | None) -> Iterator["Execution"]:
    from gazeshot.training.attention.runs.jobs import Execution
    from gazeshot.training.attention.runs.progress import progress_display

    try:
        with progress_display() as show:
            yield Execution(cluster, workers, show)
    except KeyboardInterrupt:
        say("Stopped. Run the same command again to go on from here.")
        raise


def _show(result: "Result", as_json: bool) -> None:
    print_result(result, as_json=as_json)
    say(f"Stored as {result.id}. See: gazeshot results")
