"""A session of the experiment, from a folder of images to a study that `train` takes as it is."""

import contextlib
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from msgspec import Struct, structs

from gazeshot.inference.commands import SaveTaught
from gazeshot.inference.events import Summary
from gazeshot.inference.images import images_by_class, open_image
from gazeshot.inference.mqtt.broker import Broker
from gazeshot.inference.process import PipelineProcess
from gazeshot.inference.settings import PipelineSettings
from gazeshot.lab.experiment import Experiment
from gazeshot.lab.overseer import Overseer
from gazeshot.lab.plan import PlannedTrial, plan_trials
from gazeshot.lab.rig import Rig
from gazeshot.lab.sessions import Sessions
from gazeshot.lab.settings import CollectSettings
from gazeshot.lab.stage import Stage
from gazeshot.lab.trial import Outcome, TrialRunner
from gazeshot.lab.window import Stopped
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.lsl.outlets import MarkerOutlet
from gazeshot.stream.screen import Geometry
from gazeshot.stream.storage import check_output
from gazeshot.training.studies.folder import IMAGES, SETTINGS, write_study_file
from gazeshot.training.studies.own.names import class_called
from gazeshot.training.studies.own.settings import StudySettings, read_settings

Say = Callable[[str], object]
_CONNECT_S = 60.0
_SETTLE_S = 3.0


class Collected(Struct, frozen=True, omit_defaults=True):
    """`trials` were recorded in this session, and `left` are still to do. `live` is from the pipeline."""

    observer: str
    trials: int
    left: int
    recording: str | None = None
    correct_percent: float | None = None
    live: Summary | None = None

    def in_words(self) -> str:
        if self.live is None:
            return f"No trial of {self.observer} was recorded."
        words = (
            f"{self.trials} trials of {self.observer}{' (simulated gaze)' * self.live.simulated} are in "
            f"{self.recording}. The observer answered {self.correct_percent:.0f}% correctly."
        )
        if self.live.accuracy is not None:
            words += f" The model scores {self.live.accuracy:.1f}%, where chance is {self.live.chance:.1f}%."
        return words


def collect(settings: CollectSettings, consented: Callable[[str], bool], say: Say) -> Collected:
    """Run the observer's remaining trials. No gaze is read unless `consented` agrees to the question."""
    if settings.taught:
        if settings.model is None:
            raise GazeshotError("Only a model can be taught. Pass --model too.")
        check_output(settings.taught, overwrite=False)
    broker = (
        f", and to their fixations being sent to {Broker(settings.mqtt).address}" if settings.mqtt else ""
    )
    sessions = Sessions(settings.folder, settings.observer)
    study_file = settings.folder / SETTINGS
    study = read_settings(study_file) if study_file.is_file() else StudySettings()
    # The resolution is the stream's or the window's to tell, unless the user overrules them now.
    geometry = settings.geometry.over(structs.replace(study.geometry, screen_px=None))
    channels = settings.channels or (None if settings.mouse else study.channels)
    settings = replace(settings, geometry=geometry, channels=channels)
    images = _images(settings.folder / IMAGES, say)
    families = {
        class_called(n, list(images), SETTINGS): f for f, names in study.families.items() for n in names
    }

    def progress(of: Sessions) -> tuple[list[PlannedTrial], list[PlannedTrial]]:
        seed = f"{settings.procedure.seed} {of.observer}"
        planned, done = plan_trials(images, families, seed, settings.procedure.per_class), of.images_done(say)
        return planned, [trial for trial in planned if trial.target.image not in done]

    if settings.observer is None and sessions.latest_observer:
        planned, trials = progress(Sessions(settings.folder, sessions.latest_observer))
        if trials:
            # Either guess could file one person's gaze under another's name.
            raise GazeshotError(
                f"{sessions.latest_observer} has {len(trials)} of {len(planned)} trials left. Pass --observer "
                f"{sessions.latest_observer} to resume, or --observer {sessions.observer} for a new person."
            )
    planned, trials = progress(sessions)
    # A broken file must stop the session now, and not once the observer is halfway through.
    for name in sorted({picture.image for t in trials for picture in (t.target, t.left, t.right)}):
        open_image(settings.folder / IMAGES / name, at_least_px=1)
    if not trials:
        say(
            f"{sessions.observer} has done all {len(planned)} trials. Pass another --observer, or add images."
        )
        return Collected(sessions.observer, 0, 0)
    say(f"Observer {sessions.observer}: {len(trials)} of {len(planned)} trials to do.")
    if not consented(f"Has the observer consented to their gaze being stored in {settings.folder}{broker}?"):
        raise GazeshotError(
            "Nothing was recorded, as consent was not confirmed. Answer y, or pass --consent."
        )
    outcomes, summary = _run(settings, sessions, trials, len(planned) - len(trials), say)
    if left := len(trials) - len(outcomes):
        say(f"{left} trials are left. To resume, run the same command with --observer {sessions.observer}")
    if not outcomes:
        return Collected(sessions.observer, 0, left)
    correct = sum(outcome.response == trial.target.label for trial, outcome in outcomes.items())
    return Collected(
        sessions.observer,
        len(outcomes),
        left,
        str(sessions.recording),
        100 * correct / len(outcomes),
        summary,
    )


def _images(folder: Path, say: Say) -> dict[str, list[str]]:
    if not folder.is_dir():
        raise GazeshotError(
            f"There is no folder {folder}. Put the pictures in it, in one sub-folder a class."
        )
    images: dict[str, list[str]] = {}
    for name, label, path in images_by_class(folder):
        if label is None:
            say(f"{path} is in no class's folder, so it is left out.")
        else:
            images.setdefault(label, []).append(name)
    return images


def _run(
    settings: CollectSettings, sessions: Sessions, trials: Sequence[PlannedTrial], already_done: int, say: Say
) -> tuple[dict[PlannedTrial, Outcome], Summary | None]:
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
            PipelineProcess(_pipeline(settings, rig, markers_id, sessions.recording))
        )
        overseer = Overseer(pipeline, say)
        if not overseer.wait_until(lambda: "markers_joined" in overseer.codes and overseer.badge, _CONNECT_S):
            raise GazeshotError("The recorder cannot reach the markers. Let gazeshot through the firewall.")
        with rig.window() as window:
            window.while_waiting.append(lambda: overseer.poll_for(window))
            stage = Stage(window, rig.feed, markers.push)
            runner = TrialRunner(stage, settings.procedure, settings.folder / IMAGES, sessions.observer)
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


def _pipeline(settings: CollectSettings, rig: Rig, markers: str, recording: Path) -> PipelineSettings:
    return PipelineSettings(
        stream=rig.feed.stream,
        markers=markers,
        geometry=rig.feed.geometry,
        channels=settings.channels,
        model=settings.model,
        images=settings.folder / IMAGES if settings.model else None,
        record=recording,
        mqtt=settings.mqtt,
        station=settings.station,
        wait_s=_CONNECT_S / 2,
    )
