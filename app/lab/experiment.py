"""A session from the observer's side: questionnaire, validation, instructions, trials and breaks."""

from collections import deque
from collections.abc import Callable, Sequence

import pygame
from msgspec import structs

from gazeshot.lab.accuracy import Validation
from gazeshot.lab.plan import PlannedTrial
from gazeshot.lab.sessions import SessionLog
from gazeshot.lab.settings import Procedure
from gazeshot.lab.stage import Stage
from gazeshot.lab.trial import Outcome, TrialRunner
from gazeshot.lab.validation import validate
from gazeshot.lab.window import CENTRE

# Bands and choices, never free text, so that the answers do not identify anyone.
QUESTIONS = {
    "age": ("How old are you?", ("under 18", "18 to 29", "30 to 44", "45 to 59", "60 or over")),
    "gender": ("What is your gender?", ("woman", "man", "another")),
    "eyesight": ("What are you wearing for your eyesight now?", ("nothing", "glasses", "contact lenses")),
    "expertise": ("How well do you know what these pictures show?", ("not at all", "a little", "very well")),
}
_INSTRUCTIONS = (
    "First you see two examples, each of a different kind. Find what tells them apart.\n\n"
    "Then look at the dot until a new picture appears.\n\n"
    "Press the left or the right arrow key, for the example that is of the same kind."
)
_THANKS_S = 2.0
_HINT = "Space: go on      V: check the tracker      Esc: stop"


class Experiment:
    """`outcomes` holds the trials that count, also when `run` is stopped early."""

    def __init__(
        self,
        stage: Stage,
        runner: TrialRunner,
        procedure: Procedure,
        log: SessionLog,
        say: Callable[[str], object],
    ) -> None:
        self.outcomes: dict[PlannedTrial, Outcome] = {}
        self.shown = 0
        self._stage = stage
        self._runner = runner
        self._procedure = procedure
        self._log = log
        self._say = say

    def run(self, trials: Sequence[PlannedTrial], already_done: int) -> None:
        if self._procedure.questionnaire and not already_done:
            answers = {name: self._stage.choose(*question) for name, question in QUESTIONS.items()}
            self._log.write("questionnaire", **answers)
        if self._procedure.validation:
            validate(self._stage, self._note_validation)
        self._pause("Which kind is it?", _INSTRUCTIONS)
        waiting, repeated = deque(trials), set()
        total = already_done + len(trials)
        while waiting:
            trial = waiting.popleft()
            outcome = self._run_trial(trial)
            self.shown += 1
            if not outcome.discarded:
                self.outcomes[trial] = outcome
            elif trial not in repeated:
                repeated.add(trial)
                waiting.append(trial)
            done = already_done + len(self.outcomes)
            self._say(f"{done}/{total} {trial.target.image}: {_in_words(trial, outcome)}")
            if waiting and outcome.discarded:
                self._pause("The tracker lost your eyes", "Please sit as you did at the start.")
            elif waiting and self._procedure.break_every and self.shown % self._procedure.break_every == 0:
                self._pause("Take a break", f"{done} of {total} pictures are done.")
        self._stage.window.clear()
        self._stage.window.text("That was the last one. Thank you!", CENTRE, 0.06)
        self._stage.window.wait(self._stage.show("end") + _THANKS_S, [pygame.K_SPACE])

    def _run_trial(self, trial: PlannedTrial) -> Outcome:
        check_dot = True
        while (outcome := self._runner.run(trial, check_dot=check_dot)) is None:
            self._say(
                "Gaze did not reach the dot. Press V to validate, or S to skip the check for this trial."
            )
            key = self._pause("Please look at the dot", "The picture appears only when you do.", pygame.K_s)
            check_dot = key != pygame.K_s
        self._log.write(
            "trial",
            image=trial.target.image,
            **{"class": trial.target.label},
            left=trial.left.image,
            right=trial.right.image,
            dot_checked=check_dot and bool(self._procedure.dot_deg),
            **structs.asdict(outcome),
        )
        return outcome

    def _pause(self, title: str, text: str, *more_keys: int) -> int:
        keys = (pygame.K_SPACE, pygame.K_v, *more_keys)
        while (key := self._stage.prompt(title, text, _HINT, keys)) == pygame.K_v:
            validate(self._stage, self._note_validation)
        return key

    def _note_validation(self, result: Validation) -> None:
        self._log.write("validation", **structs.asdict(result))
        self._say(result.summary())


def _in_words(trial: PlannedTrial, outcome: Outcome) -> str:
    if outcome.discarded:
        return f"discarded, as {outcome.loss_percent:.0f}% of the gaze was lost"
    if outcome.response is None:
        return "no answer in time"
    return f"{'correct' if outcome.response == trial.target.label else 'wrong'} in {outcome.response_s:.1f} s"
