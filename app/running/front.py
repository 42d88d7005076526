"""Runs a pipeline behind the TUI, or behind JSON Lines."""

import asyncio
import signal
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import msgspec

from gazeshot.cli.output import say
from gazeshot.inference.events import Event, Setup, Summary
from gazeshot.inference.settings import PipelineSettings
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status
from gazeshot.stream.storage import check_output

Planner = Callable[[PipelineSettings], PipelineSettings]


def run_live(plan: Planner, settings: PipelineSettings, *, headless: bool) -> None:
    """`plan` does the slow preparation, in whichever process runs the pipeline."""
    for output in filter(None, (settings.record, settings.save)):
        check_output(output, overwrite=settings.overwrite)
    if headless or not sys.stdout.isatty():
        asyncio.run(_write_lines(plan(settings)))
    else:
        _show(partial(plan, replace(settings, attended=True)))


def _show(plan: Callable[[], PipelineSettings]) -> None:
    from gazeshot.inference.process import DISPLAY_CORES, PipelineProcess, on_cores

    process = PipelineProcess(plan)
    from gazeshot.tui.app import GazeshotApp  # loads while the pipeline does

    with process, on_cores(DISPLAY_CORES):
        GazeshotApp(process).run()
    if process.summary is None:
        raise GazeshotError(process.failure)
    say(_in_words(process.summary))


async def _write_lines(settings: PipelineSettings) -> None:
    from gazeshot.inference.pipeline import Pipeline

    loop = asyncio.get_running_loop()

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends it at once
        loop.call_soon_threadsafe(pipeline.stop)

    async with Pipeline(settings) as pipeline:
        signal.signal(signal.SIGINT, stop)
        signal.signal(signal.SIGTERM, stop)
        async for events in pipeline.batches():
            await asyncio.to_thread(_write, events)  # a full pipe must not hold up the pipeline


def _write(events: list[Event]) -> None:
    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(events))
    sys.stdout.buffer.flush()
    for event in events:
        if isinstance(event, Setup):
            say(*event.notes)
        elif isinstance(event, Status) and (
            event.level != "info" or event.code.startswith(("rec", "mqtt", "taught"))
        ):
            say(event.message)


def _in_words(summary: Summary) -> str:
    words = (
        f"{summary.samples:,} {'simulated ' * summary.simulated}samples ({summary.samples_lost:,} lost), "
        f"{summary.fixations:,} fixations, {summary.trials:,} trials."
    )
    if summary.accuracy is not None:
        words += f" Accuracy {summary.accuracy:.1f}%, where chance is {summary.chance:.1f}%."
    return words
