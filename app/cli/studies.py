"""The commands `predict`, `encoder` and `data`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazeshot.cli.options import AsJson, Overwrite
from gazeshot.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from gazeshot.inference.predict import Predictions

commands = typer.Typer()
data_commands = typer.Typer()
encoder_commands = typer.Typer(no_args_is_help=True)
commands.add_typer(data_commands, name="data", help="List and fetch the public data.")
commands.add_typer(
    encoder_commands, name="encoder", help="Carry an image encoder to a computer without torch."
)


@commands.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="M.onnx", help="A model with taught classes.")],
    images: Annotated[list[Path], typer.Argument(metavar="IMAGES...", help="Image files or folders.")],
    sort_into: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Also copy each image to FOLDER/<class>.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Classify images with the classes taught into a model. A pipe gets CSV."""
    from gazeshot.inference.model.model import Model
    from gazeshot.inference.predict import find_images, predict_images, sort_copies
    from gazeshot.training.features.progress import progress_bar

    loaded = Model.load(model)
    paths = find_images(images, leave_out=sort_into)
    if sort_into:
        sort_into.mkdir(parents=True, exist_ok=True)
    with progress_bar("Classifying images", len(paths)) as show:
        result = predict_images(loaded, paths, show)
    if loaded.card.simulated:
        say("This model was trained on simulated gaze.")
    if sort_into:
        sort_copies(result, sort_into)
        say(f"Sorted copies are in {sort_into}.")
    if as_json:
        print_json(result)
    else:
        _print_predictions(result)
    if result.skipped:
        from gazeshot.tui.tables import printable

        say(*(f"Skipped: {printable(reason)}" for reason in result.skipped))
        raise typer.Exit(1)


def _print_predictions(result: "Predictions") -> None:
    import csv

    from gazeshot.training.results.export import inert_cell
    from gazeshot.training.results.result import Cell, Table

    columns = ["image", "class", "confidence"]
    rows: list[list[Cell]] = [[one.image, one.label, round(one.confidence, 4)] for one in result.predictions]
    if sys.stdout.isatty():
        chance = f"{len(result.classes)} classes: chance is {1 / len(result.classes):.2f}."
        print_table(Table("Predictions", columns, rows, chance, decimals=2))
    else:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(map(inert_cell, row) for row in rows)


@encoder_commands.command("export")
def export_encoder(
    source: Annotated[
        str,
        typer.Argument(metavar="M.onnx|NAME", help="A model, or a backbone's Hugging Face name or folder."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="F.onnx", help="The file to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Write an image encoder to one ONNX file."""
    from gazeshot.training.features.extract import export_encoder

    name = export_encoder(source, output, overwrite=overwrite)
    say(
        f"Wrote the encoder {name!r} to {output}.",
        f"On the other computer, run: gazeshot encoder add {output.name}",
    )


@encoder_commands.command("add")
def add_encoder(
    file: Annotated[Path, typer.Argument(metavar="F.onnx", help="A file from `gazeshot encoder export`.")],
    overwrite: Overwrite = False,
) -> None:
    """Install an exported encoder, for `live`, `predict` and `train`."""
    from gazeshot.inference.encoders.transfer import add_encoder

    say(f"Added the encoder {add_encoder(file, overwrite=overwrite)!r}.")


@data_commands.callback(invoke_without_command=True)
def list_data(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand:
        return
    from gazeshot.stream.storage import data_folder
    from gazeshot.training.results.result import Cell, Table
    from gazeshot.training.studies.public.inventory import inventory

    holdings = inventory()
    if as_json:
        print_json({"folder": str(data_folder()), "sources": holdings})
        return
    rows: list[list[Cell]] = [
        [one.folder, one.content, ", ".join(one.studies), f"{one.files:,} of {one.of:,}"] for one in holdings
    ]
    print_table(Table("Public data", ["Folder", "Content", "Studies", "Files"], rows))
    say(f"The data folder is {data_folder()}; GAZESHOT_DATA changes it.")
    say(*(f"{one.folder}: {one.to_add}" for one in holdings if one.to_add))


@data_commands.command()
def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Studies or folders; all if none is named."),
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Fetch from a web copy of a data folder instead.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that differ from the published ones.")
    ] = False,
) -> None:
    """Download public data, checked by SHA-256, and say how to add the rest."""
    from gazeshot.training.studies.public.fetch import fetch_data

    fetch_data(names or [], say, mirror=mirror, overwrite=overwrite)
