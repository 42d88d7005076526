"""Commands for a lab with an observer in the chair."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from gazeshot.cli import options
from gazeshot.cli.live import Duration, Mqtt, Station
from gazeshot.cli.output import print_json, print_table, say
from gazeshot.stream.errors import require_extra

commands = typer.Typer()

Display = Annotated[int, typer.Option(min=1, metavar="N", help="The observer's monitor.")]
Mouse = Annotated[bool, typer.Option("--mouse", help="Let the mouse stand in for a tracker.")]
Stream = Annotated[str | None, typer.Option(metavar="NAME", help="A gaze stream's name or id.")]


@commands.command()
def bridge(
    address: Annotated[str | None, typer.Option(metavar="URI", help="The tracker's address.")] = None,
    rate: Annotated[
        float | None, typer.Option(min=1, metavar="HZ", help="[default: 300, or the nearest]")
    ] = None,
    calibrate: Annotated[bool, typer.Option("--calibrate", help="Calibrate and validate first.")] = False,
    save_calibration: Annotated[
        Path | None, typer.Option(metavar="F.json", help="Store the calibration.")
    ] = None,
    load_calibration: Annotated[
        Path | None, typer.Option(metavar="F.json", help="Restore a stored one.")
    ] = None,
    overwrite: options.Overwrite = False,
    mouse: Mouse = False,
    name: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The stream's name. [default: Tobii]")
    ] = None,
    network: Annotated[
        bool, typer.Option("--network", help="Announce the stream to other computers.")
    ] = False,
    duration: Duration = None,
    display: Display = 1,
    screen_px: options.ScreenPx = None,
    screen_mm: options.ScreenMm = None,
    distance_mm: options.DistanceMm = None,
    settings_file: options.SettingsFile = None,
) -> None:
    """Put a Tobii on LSL, and calibrate it.

    This uses the Tobii Pro SDK, © Tobii AB, which needs Python 3.10 and has its own licence. See docs/lab.md.
    """
    from gazeshot.lab.bridge import BridgeJob, run_mouse, run_tobii
    from gazeshot.stream.tobii.bridge import BridgeSettings

    geometry = options.geometry_from(screen_px, screen_mm, distance_mm, settings_file)
    job = BridgeJob(
        settings=BridgeSettings(name or ("Mouse" if mouse else "Tobii"), address, rate, geometry),
        display=display,
        network=network,
        calibrate=calibrate,
        restore=load_calibration,
        save=save_calibration,
        overwrite=overwrite,
        duration_s=duration,
    )
    _stop_cleanly_when_terminated()
    (run_mouse if mouse else run_tobii)(job, say)


@commands.command()
def validate(
    stream: Stream = None,
    mouse: Mouse = False,
    display: Display = 1,
    as_json: options.AsJson = False,
    channels: options.Channels = None,
    screen_px: options.ScreenPx = None,
    screen_mm: options.ScreenMm = None,
    distance_mm: options.DistanceMm = None,
    settings_file: options.SettingsFile = None,
) -> None:
    """Measure any LSL tracker's accuracy and precision at nine points."""
    require_extra("window", "Validation")
    from gazeshot.lab.rig import Rig
    from gazeshot.lab.validation import validate_stream

    geometry = options.geometry_from(screen_px, screen_mm, distance_mm, settings_file)
    with Rig(display, geometry, stream, channels, mouse=mouse) as rig:
        result = validate_stream(rig, say)
    if as_json:
        print_json(result)
    else:
        print_table(result.table())


@commands.command()
def collect(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A study, with images/<class>/<file>.")],
    observer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A pseudonym. A known one resumes. [default: a new pNN]"),
    ] = None,
    consent: Annotated[
        bool, typer.Option("--consent", help="Confirm the observer's consent in advance.")
    ] = False,
    model: Annotated[
        Path | None, typer.Option(metavar="M.onnx", help="Predict live, for the operator.")
    ] = None,
    save_taught: Annotated[
        Path | None, typer.Option(metavar="M.onnx", help="Save the model with the classes just taught.")
    ] = None,
    mouse: Mouse = False,
    stream: Stream = None,
    display: Display = 1,
    questionnaire: Annotated[bool, typer.Option("--questionnaire", help="Ask four questions first.")] = False,
    validation: Annotated[bool, typer.Option(help="Check the tracker first.")] = True,
    per_class: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Show only N images a class.")
    ] = None,
    break_every: Annotated[
        int, typer.Option(min=0, metavar="N", help="Trials between breaks; 0: none.")
    ] = 30,
    exemplars_s: Annotated[
        float, typer.Option(min=0, max=600, metavar="S", help="Time on the examples.")
    ] = 6,
    dot_s: Annotated[float, typer.Option(min=0, max=600, metavar="S", help="Least time on the dot.")] = 1,
    image_s: Annotated[float, typer.Option(min=0.1, max=50, metavar="S", help="Most time on the image.")] = 5,
    dot_deg: Annotated[
        float, typer.Option(min=0, metavar="DEG", help="How near the dot gaze must be; 0: no check.")
    ] = 2,
    image_percent: Annotated[
        float, typer.Option(min=5, max=95, metavar="P", help="The image's share of the screen.")
    ] = 70,
    seed: options.Seed = 0,
    mqtt: Mqtt = None,
    station: Station = None,
    as_json: options.AsJson = False,
    channels: options.Channels = None,
    screen_px: options.ScreenPx = None,
    screen_mm: options.ScreenMm = None,
    distance_mm: options.DistanceMm = None,
    settings_file: options.SettingsFile = None,
) -> None:
    """Run the experiment in a full-screen window, and store it as a study."""
    require_extra("window", "The experiment")
    from gazeshot.lab.collect import collect
    from gazeshot.lab.settings import CollectSettings, Procedure

    settings = CollectSettings(
        folder=folder,
        observer=observer,
        procedure=Procedure(
            exemplars_s=exemplars_s,
            dot_s=dot_s,
            image_s=image_s,
            dot_deg=dot_deg,
            image_percent=image_percent,
            break_every=break_every,
            per_class=per_class,
            seed=seed,
            validation=validation,
            questionnaire=questionnaire,
        ),
        display=display,
        mouse=mouse,
        stream=stream,
        channels=channels,
        geometry=options.geometry_from(screen_px, screen_mm, distance_mm, settings_file),
        model=model,
        taught=save_taught,
        mqtt=mqtt,
        station=station,
    )
    _stop_cleanly_when_terminated()
    collected = collect(settings, lambda question: consent or _confirmed(question), say)
    if as_json:
        print_json(collected)
    else:
        print(collected.in_words())


def _confirmed(question: str) -> bool:
    try:
        return typer.confirm(question, err=True)
    except typer.Abort:  # no one is there to answer
        say("")
        return False


def _stop_cleanly_when_terminated() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
