"""Commands that show stored results and other computers' pipelines."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazeshot.cli.options import AsJson, Overwrite
from gazeshot.cli.output import print_json, print_result, print_table, say
from gazeshot.stream.errors import GazeshotError

if TYPE_CHECKING:
    from gazeshot.training.results.result import Result

commands = typer.Typer()


def _on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@commands.command()
def results(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RUN [RUN]]",
            help="A run's id or a part of it, `latest`, or a kind such as `kar`. Two runs are compared.",
        ),
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the run's tables, charts and pictures here.")
    ] = None,
    formats: Annotated[str, typer.Option("--format", metavar="F,F", help="What to export.")] = "csv,png,svg",
    plain: Annotated[bool, typer.Option("--plain", help="Print tables, as it does in a pipe.")] = False,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
) -> None:
    """Browse, compare and export stored results."""
    from gazeshot.training.results.compare import compare_results
    from gazeshot.training.results.runs import find_result, run_of

    if len(names or ()) > 2:
        raise GazeshotError("Name one run to show, or two to compare.")
    found = [find_result(name) for name in names or (["latest"] if export else [])]
    if _on_terminal() and not (export or plain or as_json):
        from gazeshot.tui.app import GazeshotApp

        GazeshotApp(result_ids=tuple(result.id for result in found)).run()
        return
    if not found:
        _list(as_json)
        return
    from gazeshot.tui.results.wording import caveat

    say(*(f"{result.id}: {text}" for result in found if (text := caveat(run_of(result.id)))))
    result = compare_results(*found) if len(found) > 1 else found[0]
    if export:
        _export(result, export, formats, as_json, overwrite)
    else:
        _show(result, as_json)


def _list(as_json: bool) -> None:
    from gazeshot.training.results.result import Cell, Table
    from gazeshot.training.results.runs import NO_RESULTS, list_runs
    from gazeshot.tui.results.wording import state_of

    runs = list_runs()
    say(*(run.problem for run in runs if run.problem), *([] if runs else [NO_RESULTS]))
    if as_json:
        print_json({"runs": runs})
    elif runs:
        rows: list[list[Cell]] = [[run.id, run.study, state_of(run)[0][2:], run.accuracy] for run in runs]
        print_table(Table("Runs, newest first", ["Run", "Study", "State", "Accuracy"], rows))


def _show(result: "Result", as_json: bool) -> None:
    print_result(result, as_json=as_json)
    if not as_json and (result.charts or result.pictures):
        say("Its charts and pictures are in the browser, or in the files that --export FOLDER writes.")


def _export(result: "Result", folder: Path, formats: str, as_json: bool, overwrite: bool) -> None:
    from gazeshot.training.results.export import export_result

    wanted = [name.lstrip(".") for name in formats.lower().replace(",", " ").split()]
    paths = [str(path) for path in export_result(result, folder, wanted, overwrite=overwrite)]
    if as_json:
        print_json({"files": paths})
    else:
        print(*paths, sep="\n")


@commands.command()
def watch(
    url: Annotated[str, typer.Argument(metavar="URL", help="The broker, such as mqtt://localhost:1883.")],
    station: Annotated[str | None, typer.Option(metavar="NAME", help="Follow this station alone.")] = None,
    headless: Annotated[
        bool, typer.Option("--headless", help="Write JSON Lines, as it does in a pipe.")
    ] = False,
    duration: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Write JSON Lines for so many seconds.")
    ] = None,
) -> None:
    """Watch the pipelines that publish to an MQTT broker."""
    import asyncio
    import contextlib

    import msgspec

    from gazeshot.inference.mqtt.subscriber import BROKER, subscribe
    from gazeshot.stream.events import Status

    events = subscribe(url, station)

    async def write_lines() -> None:
        async for name, event in events:
            if name == BROKER and isinstance(event, Status):
                say(event.message)
            else:
                print_json(msgspec.to_builtins(event) | {"station": name})

    if headless or duration is not None or not _on_terminal():
        with contextlib.suppress(KeyboardInterrupt, asyncio.TimeoutError):
            asyncio.run(asyncio.wait_for(write_lines(), duration))
    else:
        from gazeshot.tui.app import GazeshotApp

        GazeshotApp(stations=events).run()
