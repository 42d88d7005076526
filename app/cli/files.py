"""Commands on a gaze file: `fixations` and `inspect`."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from gazeshot.cli import options
from gazeshot.cli.output import print_json, print_table, say
from gazeshot.stream.errors import GazeshotError

if TYPE_CHECKING:
    from gazeshot.stream.events import Fixation
    from gazeshot.stream.inspection import Inspection
    from gazeshot.stream.recording import Recording
    from gazeshot.stream.screen import Geometry
    from gazeshot.training.results.result import Cell, Table

commands = typer.Typer()

GazeFile = Annotated[
    Path,
    typer.Argument(
        metavar="FILE", help="XDF, a Tobii export, an SDK dump, EyeLink ASC, BIDS or a plain table."
    ),
]
_ROWS_SHOWN = 100
_PLOT_SUFFIXES = (".png", ".pdf", ".svg")
_BARS = " ▁▂▃▄▅▆▇█"


@commands.command()
def fixations(
    file: GazeFile,
    method: options.Method = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="F.csv", help="Write CSV here.")
    ] = None,
    overwrite: options.Overwrite = False,
    channels: options.Channels = None,
    screen_px: options.ScreenPx = None,
    screen_mm: options.ScreenMm = None,
    distance_mm: options.DistanceMm = None,
    settings: options.SettingsFile = None,
) -> None:
    """Find the fixations in a gaze file: CSV to a pipe, a table on a terminal."""
    from gazeshot.stream.fixations.methods import detector_settings
    from gazeshot.stream.inspection import why_no_fixations
    from gazeshot.stream.storage import replacing
    from gazeshot.stream.timeline import fixations_of

    _check_output(output, file, overwrite=overwrite)
    detector = detector_settings(method)
    recording = _read(file, options.geometry_from(screen_px, screen_mm, distance_mm, settings), channels)
    found = fixations_of(recording, detector)
    if not found:
        say(why_no_fixations(recording))
    if output:
        with replacing(output) as scratch, scratch.open("w", encoding="utf-8", newline="") as target:
            _write_csv(found, target)
        say(f"Wrote {len(found):,} fixations to {output}.")
    elif not sys.stdout.isatty():
        _write_csv(found, sys.stdout)
    elif found:
        print_table(_fixation_table(found, file))


@commands.command()
def inspect(
    file: GazeFile,
    plot: Annotated[
        Path | None, typer.Option("--plot", "-o", metavar="F.png", help="Save plots as PNG, PDF or SVG.")
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
    method: options.Method = None,
    channels: options.Channels = None,
    screen_px: options.ScreenPx = None,
    screen_mm: options.ScreenMm = None,
    distance_mm: options.DistanceMm = None,
    settings: options.SettingsFile = None,
) -> None:
    """Report a gaze file's rate, data loss, gaps and precision, and plot it."""
    from gazeshot.stream.fixations.methods import detector_settings
    from gazeshot.stream.inspection import inspect_recording
    from gazeshot.stream.storage import replacing

    if plot and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise GazeshotError(
            f"Plots cannot be saved as {plot.name!r}. End the name in {', '.join(_PLOT_SUFFIXES)}."
        )
    _check_output(plot, file, overwrite=overwrite)
    detector = detector_settings(method)
    recording = _read(file, options.geometry_from(screen_px, screen_mm, distance_mm, settings), channels)
    inspection = inspect_recording(recording, detector)
    if as_json:
        print_json(inspection.summary)
    else:
        print_table(_quality_table(inspection, file))
    if plot:
        from gazeshot.plots import inspection_figure

        with replacing(plot) as scratch:
            inspection_figure(inspection, file.name).savefig(scratch)
        say(f"Wrote {plot}.")
    elif not as_json:
        say("For plots, add --plot F.png.")


def _check_output(output: Path | None, file: Path, *, overwrite: bool) -> None:
    from gazeshot.stream.storage import check_output

    if output is not None:
        if output.exists() and file.exists() and output.samefile(file):
            raise GazeshotError(f"{output} is the file being read. Choose another name.")
        check_output(output, overwrite=overwrite)


def _read(file: Path, geometry: "Geometry", channels: str | None) -> "Recording":
    from gazeshot.stream.formats.read import read_recording

    recording = read_recording(file, geometry, channels)
    say(*["This recording is simulated."] * recording.simulated, *recording.notes)
    return recording


def _write_csv(found: list["Fixation"], target: TextIO) -> None:
    from msgspec.structs import astuple

    from gazeshot.stream.events import Fixation

    writer = csv.writer(target, lineterminator="\n")
    writer.writerow(Fixation.__struct_fields__)
    writer.writerows([value and round(value, 6) for value in astuple(one)] for one in found)


def _fixation_table(found: list["Fixation"], file: Path) -> "Table":
    from gazeshot.stream.events import Fixation
    from gazeshot.training.results.result import Table

    rows: list[list[Cell]] = [
        [
            one.onset_s,
            one.offset_s,
            one.duration_s,
            round(one.x_px),
            round(one.y_px),
            one.pupil_mm,
            one.detected_s,
        ]
        for one in found[:_ROWS_SHOWN]
    ]
    caption = f"The first {_ROWS_SHOWN} are shown. For all, add -o F.csv." if len(found) > _ROWS_SHOWN else ""
    return Table(f"{len(found):,} fixations in {file.name}", [*Fixation.__struct_fields__], rows, caption, 3)


def _quality_table(inspection: "Inspection", file: Path) -> "Table":
    from gazeshot.training.results.result import Table

    def shown(value: float | None, pattern: str) -> str:
        return "unknown" if value is None else pattern.format(value)

    summary, screen = inspection.summary, inspection.summary.screen
    shares = inspection.tracked_shares(max(min(48, summary.samples // 16), 1))
    measures = {
        "Format": summary.format + " (simulated)" * summary.simulated,
        "Screen": f"{screen.width_px}x{screen.height_px} px, {screen.width_mm:g}x{screen.height_mm:g} mm, "
        f"at {screen.distance_mm:g} mm",
        "Samples": f"{summary.samples:,} in {summary.duration_s:,.2f} s",
        "Rate": shown(summary.rate_hz, "{:.1f} Hz"),
        "Data loss": f"{summary.loss_percent:.1f}% (left eye {summary.left_loss_percent:.1f}%, "
        f"right eye {summary.right_loss_percent:.1f}%)",
        "Tracked over time": "".join(_BARS[round(share * (len(_BARS) - 1))] for share in shares),
        "Gaps in time": f"{summary.gaps:,}"
        + f", the longest {summary.longest_gap_s:.3f} s" * bool(summary.gaps),
        "Clock jumps": f"{summary.clock_jumps:,}",
        "Off the screen": f"{summary.off_screen_percent:.1f}%",
        "Precision, RMS-S2S": shown(summary.rms_deg, "{:.3f} deg"),
        "Precision, SD": shown(summary.sd_deg, "{:.3f} deg"),
        "Fixations": f"{summary.fixations:,}"
        + shown(summary.median_fixation_s, ", median {:.3f} s") * bool(summary.fixations),
        "Markers": f"{summary.markers:,}",
    }
    return Table(file.name, ["Measure", "Value"], [[name, value] for name, value in measures.items()])
