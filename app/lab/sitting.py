"""One sitting: joins the window, the markers and the pipeline that records and predicts."""

import contextlib
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from gazeshot.inference.commands import SaveTaught
from gazeshot.inference.events import Summary
from gazeshot.inference.process import PipelineProcess
from gazeshot.inference.settings import PipelineSettings
from gazeshot.lab.experiment import Experiment
from gazeshot.lab.overseer import Overseer
from gazeshot.lab.plan import PlannedTrial
from gazeshot.lab.rig import Rig
from gazeshot.lab.sessions import Sessions
from gazeshot.lab.settings import CollectSettings
from gazeshot.lab.stage import Stage
from gazeshot.lab.trial import Outcome, TrialRunner
from gazeshot.lab.window import Stopped
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.lsl.outlets import MarkerOutlet
from gazeshot.stream.screen import Geometry
from gazeshot.training.studies.folder import SETTINGS, write_study_file

_CONNECT_S = 60.0
_SETTLE_S = 3.0


def sit(
    settings: CollectSettings,
    images: Path,
    sessions: Sessions,
    trials: Sequence[PlannedTrial],
    already_done: int,
    say: Callable[[str], object],
) -> tuple[dict[PlannedTrial, Outcome], Summary]:
    """Returns the trials that count, however many the observer got through."""
    experiment: Experiment | None = None

    def remove_if_empty() -> None:
        if experiment is None or not experiment.shown:
            sessions.recording.unlink(missing_ok=True)
        if experiment is None:
            log.close()
            sessions.log.unlink()

    with ExitStack() as stack:
        rig = stack.enter_context(
            Rig(settings.display, settings.geometry, settings.stream, settings.channels, mouse=settings.mouse)
        )
        # A new file keeps what the user stated. An existing one is checked against the screen in use.
        is_new = not (settings.folder / SETTINGS).exists()
        write_study_file(settings.folder, settings.geometry if is_new else Geometry.of(rig.feed.screen))
        # Creating the log claims the session's number, and so the recording's name.
        log = stack.enter_context(closing(sessions.begin(rig.feed.screen, settings.procedure)))
        stack.callback(remove_if_empty)
        markers_id = f"gazeshot-collect-{uuid.uuid4().hex}"
        markers = stack.enter_context(closing(MarkerOutlet("gazeshot collect", source_id=markers_id)))
        pipeline = stack.enter_context(
            PipelineProcess(_pipeline(settings, images, rig, markers_id, sessions.recording))
        )
        overseer = Overseer(pipeline, say)
        if not overseer.wait_until(lambda: "markers_joined" in overseer.codes and overseer.badge, _CONNECT_S):
            raise GazeshotError("The recorder cannot reach the markers. Let gazeshot through the firewall.")
        with rig.window() as window:
            window.while_waiting.append(lambda: overseer.poll_for(window))
            stage = Stage(window, rig.feed, markers.push)
            runner = TrialRunner(stage, settings.procedure, images, sessions.observer)
            experiment = Experiment(stage, runner, settings.procedure, log, say)
            with contextlib.suppress(Stopped, KeyboardInterrupt):
                experiment.run(trials, already_done)
        outcomes = experiment.outcomes
        # The last trial closes only once gaze from after it has been seen.
        overseer.wait_until(lambda: overseer.trials_kept >= len(outcomes), _SETTLE_S)
        if settings.taught and outcomes:
            pipeline.send(SaveTaught(str(settings.taught)))
            overseer.wait_until(lambda: overseer.codes & {"taught_saved", "command_failed"}, _CONNECT_S)
        overseer.take(event for event in pipeline.stop() if experiment.shown)
    if pipeline.summary is None:
        raise GazeshotError(f"{pipeline.failure} Run the same command again to resume.")
    return outcomes, pipeline.summary


def _pipeline(
    settings: CollectSettings, images: Path, rig: Rig, markers: str, recording: Path
) -> PipelineSettings:
    return PipelineSettings(
        stream=rig.feed.stream,
        markers=markers,
        geometry=rig.feed.geometry,
        channels=settings.channels,
        model=settings.model,
        images=images if settings.model else None,
        record=recording,
        mqtt=settings.mqtt,
        station=settings.station,
        wait_s=_CONNECT_S / 2,
    )
