"""Commands on live streams."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gazeshot.cli import options
from gazeshot.cli.output import print_json, print_table, say
from gazeshot.stream.errors import GazeshotError

commands = typer.Typer()

Headless = Annotated[bool, typer.Option("--headless", help="Write JSON Lines instead of drawing.")]
Speed = Annotated[str, typer.Option(metavar="N|max", help="Times real time, or max.")]
Duration = Annotated[float | None, typer.Option(min=0, metavar="S", help="Stop after this many seconds.")]
Record = Annotated[Path | None, typer.Option(metavar="F.xdf", help="Store the gaze and markers.")]
Mqtt = Annotated[
    str | None, typer.Option(metavar="URL", help="Publish events, but no raw gaze, to a broker.")
]
FewShot = Annotated[
    bool, typer.Option("--few-shot", help="Also predict from gaze with the images shown, reported apart.")
]
Save = Annotated[
    Path | None, typer.Option(metavar="M.onnx", help="At the end, save the model with its taught classes.")
]
Station = Annotated[str | None, typer.Option(metavar="NAME", help="This station's name in MQTT topics.")]


def _speed(text: str) -> float | None:
    if text.strip().lower() == "max":
        return None
    try:
        speed = float(text.lower().removesuffix("x").replace(",", "."))
    except ValueError:
        speed = 0.0
    if not speed > 0:
        raise GazeshotError(f"--speed is {text!r}. Give a number above 0, or max.")
    return speed


@commands.command()
def demo(
    study: options.StudyName = "synthetic",
    headless: Headless = False,
    speed: Speed = "1",
    model: Annotated[
        Path | None, typer.Option(metavar="M.onnx", help="Use this model instead of training.")
    ] = None,
    split: Annotated[int, typer.Option(min=0, metavar="N", help="Which split's test classes to teach.")] = 0,
    seed: options.Seed = 0,
    few_shot: FewShot = False,
    save: Save = None,
    duration: Duration = None,
    record: Record = None,
    overwrite: options.Overwrite = False,
    mqtt: Mqtt = None,
    station: Station = None,
) -> None:
    """Watch unseen classes being learnt from gaze, over real LSL."""
    from gazeshot.inference.settings import PipelineSettings
    from gazeshot.running.front import run_live
    from gazeshot.running.plans import demo_plan

    settings = PipelineSettings(
        model=model,
        speed=_speed(speed),
        few_shot=few_shot,
        save=save,
        duration_s=duration,
        record=record,
        overwrite=overwrite,
        mqtt=mqtt,
        station=station,
    )
    run_live(partial(demo_plan, study, split, seed), settings, headless=headless)


@commands.command()
def live(
    model: Annotated[Path | None, typer.Option(metavar="M.onnx", help="Without one, only monitor.")] = None,
    images: Annotated[
        str | None,
        typer.Option("--images", "--study", metavar="FOLDER|STUDY", help="The images that markers name."),
    ] = None,
    stream: Annotated[str | None, typer.Option(metavar="NAME", help="A gaze stream's name or id.")] = None,
    markers: Annotated[str | None, typer.Option(metavar="NAME", help="A marker stream's name or id.")] = None,
    record: Record = None,
    overwrite: options.Overwrite = False,
    mqtt: Mqtt = None,
    station: Station = None,
    few_shot: FewShot = False,
    save: Save = None,
    duration: Duration = None,
    wait: Annotated[float, typer.Option(min=0, metavar="S", help="How long to look for the stream.")] = 8.0,
    headless: Headless = False,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Play this recording as the stream.")
    ] = None,
    speed: Speed = "1",
    method: options.Method = None,
    channels: options.Channels = None,
    screen_px: options.ScreenPx = None,
    screen_mm: options.ScreenMm = None,
    distance_mm: options.DistanceMm = None,
    settings_file: options.SettingsFile = None,
) -> None:
    """Monitor, record and predict on a live gaze stream."""
    from gazeshot.inference.settings import PipelineSettings
    from gazeshot.running.front import run_live
    from gazeshot.running.plans import live_plan

    settings = PipelineSettings(
        stream=stream,
        markers=markers,
        geometry=options.geometry_from(screen_px, screen_mm, distance_mm, settings_file),
        channels=channels,
        method=method,
        model=model,
        record=record,
        overwrite=overwrite,
        mqtt=mqtt,
        station=station,
        few_shot=few_shot,
        save=save,
        duration_s=duration,
        wait_s=wait,
        speed=_speed(speed),
    )
    run_live(partial(live_plan, images, replay), settings, headless=headless)


@commands.command()
def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Any recording that gazeshot reads.")],
    speed: Speed = "1",
    name: Annotated[str, typer.Option("--name", "--stream", help="The stream's name.")] = "gazeshot replay",
    wait: Annotated[bool, typer.Option(help="Start only once a reader has connected.")] = True,
    channels: options.Channels = None,
    screen_px: options.ScreenPx = None,
    screen_mm: options.ScreenMm = None,
    distance_mm: options.DistanceMm = None,
    settings_file: options.SettingsFile = None,
) -> None:
    """Send a recording, with its markers, over LSL."""
    from gazeshot.stream.formats.read import read_recording
    from gazeshot.stream.lsl.player import Player

    geometry = options.geometry_from(screen_px, screen_mm, distance_mm, settings_file)
    pace = _speed(speed)
    recording = read_recording(file, geometry, channels)
    player = Player(recording, name, pace)
    say(*recording.notes, f"Sending gaze as the LSL stream {name!r}, which the local network can read.")
    if wait:
        say("It starts when a reader connects, such as: gazeshot live")
    player.play(wait=wait)
    say(f"Sent {player.sent:,} samples and {len(recording.markers):,} markers.")


@commands.command()
def streams(
    wait: Annotated[float, typer.Option(min=0, max=600, metavar="S", help="How long to listen.")] = 1.0,
    channels: options.Channels = None,
    as_json: options.AsJson = False,
) -> None:
    """List the LSL streams, and how each is understood."""
    from gazeshot.stream.lsl.discovery import list_streams
    from gazeshot.stream.screen import Geometry
    from gazeshot.training.results.result import Table

    rows = [offer.facts() for offer in list_streams(Geometry(), channels, wait)]
    if as_json:
        print_json({"streams": rows})
    elif rows:
        columns = [key.replace("_", " ") for key in rows[0]]
        print_table(Table("LSL streams", columns, [list(row.values()) for row in rows], decimals=0))
    else:
        say("No LSL stream was found. Start a sender, `gazeshot bridge` or `gazeshot replay FILE`.")
