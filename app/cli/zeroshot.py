"""The commands `train` and `evaluate`."""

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
    Seed,
    SettingsFile,
    StudyName,
    geometry_from,
)
from gazeshot.cli.output import print_json, print_result, print_table, say
from gazeshot.stream.errors import GazeshotError

if TYPE_CHECKING:
    from gazeshot.inference.model.card import ModelCard
    from gazeshot.stream.fixations.methods import DetectorSettings

commands = typer.Typer()

RecipeName = Annotated[str | None, typer.Option(metavar="R", help="ensemble (the default), or paper.")]
Embedding = Annotated[str | None, typer.Option(metavar="E", help="The paper's recipe with gh, gfg or gfs.")]
Fusion = Annotated[str | None, typer.Option(metavar="F", help="The paper's recipe with avg, early or late.")]
Encoder = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Image backbone. Default: the study's features, or facebook/dinov2-small."
    ),
]
DispersionDeg = Annotated[float | None, typer.Option(metavar="DEG", help="Use idt with this threshold.")]
WindowMs = Annotated[float | None, typer.Option(metavar="MS", help="Use idt with this shortest fixation.")]


@commands.command()
def train(
    study: StudyName,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="M.onnx", help="The model file to write.")
    ],
    hold_out: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASSES", help="Keep these classes unseen; separate them by commas."),
    ] = None,
    split: Annotated[
        int | None, typer.Option(metavar="N", help="Keep the test classes of split N (from 0) unseen.")
    ] = None,
    teach: Annotated[
        bool, typer.Option("--teach", help="Teach the unseen classes from the study's gaze, for predict.")
    ] = False,
    recipe: RecipeName = None,
    embedding: Embedding = None,
    fusion: Fusion = None,
    encoder: Encoder = None,
    seed: Seed = 0,
    method: Method = None,
    dispersion_deg: DispersionDeg = None,
    window_ms: WindowMs = None,
    screen_px: ScreenPx = None,
    screen_mm: ScreenMm = None,
    distance_mm: DistanceMm = None,
    settings: SettingsFile = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Fit a model on a study, and export it to ONNX."""
    from gazeshot.stream.storage import check_output
    from gazeshot.training.zeroshot import train as training
    from gazeshot.training.zeroshot.opening import open_study
    from gazeshot.training.zeroshot.recipe import recipe_called

    check_output(output, overwrite=overwrite)
    chosen = recipe_called(recipe, embedding, fusion)
    geometry = geometry_from(screen_px, screen_mm, distance_mm, settings)
    opened = open_study(
        study, encoder=encoder, detector=_detector(method, dispersion_deg, window_ms), geometry=geometry
    )
    say(*opened.study.notes)
    names = [
        name
        for written in hold_out or []
        for name in ([written] if written in opened.study.classes else written.split(","))
        if name.strip()
    ]
    card = training.train(
        opened,
        output,
        hold_out=names,
        split=split,
        teach=teach,
        recipe=chosen,
        seed=seed,
        overwrite=overwrite,
    )
    if as_json:
        print_json(card)
    else:
        _print_card(
            card, str(chosen), [label for label in opened.study.classes if label not in card.seen_classes]
        )
    say(f"Wrote {output}.")


@commands.command()
def evaluate(
    study: StudyName,
    splits: Annotated[Path | None, typer.Option(metavar="F.json", help="The splits to test on.")] = None,
    random_splits: Annotated[
        int | None, typer.Option(metavar="N", help="Test on N random splits instead.")
    ] = None,
    side_info: Annotated[
        str,
        typer.Option(
            metavar="LIST", help="One or more of gaze, attributes, words, bubbles, saliency, random, centre."
        ),
    ] = "gaze",
    table: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Add a table: filter, embeddings, features, baselines, bubbles or studies "
            "(paper: those six), observers, teaching, or all.",
        ),
    ] = None,
    clicks: Annotated[Path | None, typer.Option(metavar="F.csv", help="Clicks, for bubbles.")] = None,
    shuffles: Annotated[int | None, typer.Option(metavar="N", help="Shuffles for each control.")] = None,
    recipe: RecipeName = None,
    embedding: Embedding = None,
    fusion: Fusion = None,
    encoder: Encoder = None,
    seed: Seed = 0,
    method: Method = None,
    dispersion_deg: DispersionDeg = None,
    window_ms: WindowMs = None,
    screen_px: ScreenPx = None,
    screen_mm: ScreenMm = None,
    distance_mm: DistanceMm = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
) -> None:
    """Zero-shot accuracy on unseen classes, with controls."""
    from gazeshot.training.zeroshot import evaluate as evaluation
    from gazeshot.training.zeroshot.opening import open_study
    from gazeshot.training.zeroshot.recipe import recipe_called

    if splits is not None and random_splits is not None:
        raise GazeshotError("--splits and --random-splits both choose the splits. Give one of them.")
    chosen = recipe_called(recipe, embedding, fusion)
    geometry = geometry_from(screen_px, screen_mm, distance_mm, settings)
    result = evaluation.evaluate(
        open_study(
            study, encoder=encoder, detector=_detector(method, dispersion_deg, window_ms), geometry=geometry
        ),
        splits=splits or random_splits,
        side_info=side_info,
        recipe=chosen,
        seed=seed,
        shuffles=shuffles,
        tables=table or (),
        clicks=clicks,
        on_table=lambda name: say(f"Making the table {name!r}."),
    )
    print_result(result, as_json=as_json)
    say(f"Stored as {result.id}. For its charts and pictures, run: gazeshot results")


def _detector(
    method: str | None, dispersion_deg: float | None, window_ms: float | None
) -> "DetectorSettings | None":
    from gazeshot.stream.fixations.methods import detector_settings
    from gazeshot.stream.fixations.settings import IdtSettings

    if dispersion_deg is None and window_ms is None:
        return None if method is None else detector_settings(method)
    usual = detector_settings(method or "idt")
    if not isinstance(usual, IdtSettings):
        raise GazeshotError("--dispersion-deg and --window-ms belong to --method idt. Leave out --method.")
    return IdtSettings(
        usual.dispersion_deg if dispersion_deg is None else dispersion_deg,
        usual.min_duration_s if window_ms is None else window_ms / 1000,
    )


def _print_card(card: "ModelCard", recipe: str, unseen: list[str]) -> None:
    from gazeshot.training.results.result import Cell, Table

    checked = card.calibration
    rows: list[list[Cell]] = [
        ["Study", card.study + (" (simulated)" if card.simulated else "")],
        ["Recipe", recipe],
        ["Image features", f"{card.encoder} ({card.feature_size})"],
        ["Fixation detector", str(card.detector.__struct_config__.tag)],
        ["Observers", ", ".join(card.observers)],
        ["Seen classes", str(len(card.seen_classes))],
        ["Unseen classes", ", ".join(unseen) or "none"],
        ["Taught classes", str(len(card.taught_classes))],
        [
            "Validation",
            "none: under 4 seen classes, so confidences are too high"
            if checked.accuracy is None
            else f"{checked.accuracy:.1f}% on held-out seen classes (chance {checked.chance:.1f}%)",
        ],
    ]
    print_table(Table("Model", ["Part", "Value"], rows))
