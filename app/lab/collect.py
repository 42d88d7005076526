"""A session of the experiment, from a folder of images to a study that `train` takes as it is."""

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

from msgspec import Struct, structs

from gazeshot.inference.events import Summary
from gazeshot.inference.images import open_image
from gazeshot.inference.mqtt.broker import Broker
from gazeshot.lab.plan import PlannedTrial, plan_trials
from gazeshot.lab.sessions import Sessions
from gazeshot.lab.settings import CollectSettings, Procedure
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import check_output
from gazeshot.training.studies.folder import Outline, read_outline

Say = Callable[[str], object]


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
    question = _consent_question(settings)
    study = read_outline(settings.folder)
    settings = _completed(settings, study)
    for note in study.notes:
        say(note)
    sessions = Sessions(settings.folder, settings.observer)
    observer = sessions.observer
    if settings.observer is None and (latest := sessions.latest_observer):
        planned, trials = _progress(study, settings.procedure, Sessions(settings.folder, latest), say)
        if trials:
            # Either guess could file one person's gaze under another's name.
            raise GazeshotError(
                f"{latest} has {len(trials)} of {planned} trials left. "
                f"Pass --observer {latest} to resume, or --observer {observer} for a new person."
            )
    planned, trials = _progress(study, settings.procedure, sessions, say)
    if not trials:
        say(f"{observer} has done all {planned} trials. Pass another --observer, or add images.")
        return Collected(observer, 0, 0)
    # A broken file must stop the session now, and not once the observer is halfway through.
    for name in sorted({picture.image for t in trials for picture in (t.target, t.left, t.right)}):
        open_image(study.images_folder / name, at_least_px=1)
    say(f"Observer {observer}: {len(trials)} of {planned} trials to do.")
    if not consented(question):
        raise GazeshotError("Nothing was recorded: consent was not confirmed. Answer y, or pass --consent.")
    from gazeshot.lab.sitting import sit

    outcomes, summary = sit(settings, study.images_folder, sessions, trials, planned - len(trials), say)
    if left := len(trials) - len(outcomes):
        say(f"Trials left: {left}. To resume, run the same command with --observer {observer}")
    if not outcomes:
        return Collected(observer, 0, left)
    correct_percent = 100 * fmean(outcome.response == t.target.label for t, outcome in outcomes.items())
    return Collected(observer, len(outcomes), left, str(sessions.recording), correct_percent, summary)


def _consent_question(settings: CollectSettings) -> str:
    question = f"Has the observer consented to their gaze being stored in {settings.folder}"
    if settings.mqtt:
        question += f", and to their fixations being sent to {Broker(settings.mqtt).address}"
    return f"{question}?"


def _completed(settings: CollectSettings, study: Outline) -> CollectSettings:
    """The settings, checked, with what they leave open taken from the study's own."""
    if settings.taught:
        if settings.model is None:
            raise GazeshotError("Only a model can be taught. Pass --model too.")
        check_output(settings.taught, overwrite=False)
    # The resolution is the stream's or the window's to tell, unless the user overrules them now.
    geometry = settings.geometry.over(structs.replace(study.settings.geometry, screen_px=None))
    channels = settings.channels or (None if settings.mouse else study.settings.channels)
    return replace(settings, geometry=geometry, channels=channels)


def _progress(
    study: Outline, procedure: Procedure, sessions: Sessions, say: Say
) -> tuple[int, list[PlannedTrial]]:
    """How many trials the observer has in all, and those that are left."""
    images: dict[str, list[str]] = {}
    for image in study.images:
        images.setdefault(image.label, []).append(image.name)
    planned = plan_trials(
        images, study.families, f"{procedure.seed} {sessions.observer}", procedure.per_class
    )
    done = sessions.images_done(say)
    return len(planned), [trial for trial in planned if trial.target.image not in done]
