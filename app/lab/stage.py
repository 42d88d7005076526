"""What every procedure works with: the window, the observer's gaze, and somewhere to mark events."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
import pygame

from gazeshot.lab.accuracy import median_distance_mm
from gazeshot.lab.feed import GazeFeed
from gazeshot.lab.window import FAINT, RED, Point, Window
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.samples import LEFT_X, RIGHT_X, Samples

_SHRINK_S = 0.9  # long enough for the eyes to land and settle
_REDRAW_S = 0.25
LATE_S = 0.5  # samples that take longer than this to arrive count as missing


@dataclass(frozen=True)
class Stage:
    window: Window
    feed: GazeFeed
    push_marker: Callable[[str, float], None] = lambda _text, _time_s: None

    def show(self, event: str, **fields: object) -> float:
        """Flip, and stamp a marker with the flip's time."""
        flip_s = self.window.show()
        self.push_marker(msgspec.json.encode({"event": event, **fields}).decode(), flip_s)
        return flip_s

    def prompt(
        self,
        title: str,
        text: str,
        hint: str,
        keys: Collection[int] = (pygame.K_SPACE,),
        *,
        is_list: bool = False,
    ) -> int:
        """A message that stays until one of `keys`, above a live line on whether the eyes are seen."""
        self.window.pump()
        self._draw_prompt(title, text, hint, is_list)
        self.show("prompt", title=title)
        while (key := self.window.wait(clock_s() + _REDRAW_S, keys)) is None:
            self._draw_prompt(title, text, hint, is_list)
            self.window.show()
        return key

    def choose(self, question: str, answers: Sequence[str]) -> str | None:
        """One of up to nine answers, by its number. None if the observer would rather not say."""
        by_key = {one + n: answer for one in (pygame.K_1, pygame.K_KP1) for n, answer in enumerate(answers)}
        listed = "\n".join(f"{number}:  {answer}" for number, answer in enumerate(answers, 1))
        hint = "Press a number, or Space if you would rather not say."
        return by_key.get(self.prompt(question, listed, hint, [*by_key, pygame.K_SPACE], is_list=True))

    def draw_eyes_to(self, point: Point, event: str) -> float:
        """A dot that shrinks onto `point`. Returns when it came to rest."""
        self._draw_dot(point, 3.0)
        start_s = self.show(event, position=point)
        while (progress := (clock_s() - start_s) / _SHRINK_S) < 1:
            self.window.wait(clock_s() + 0.01)
            self._draw_dot(point, 3 - 2 * progress)
            self.window.show()
        self._draw_dot(point, 1.0)
        return self.window.show()

    def look(self, start_s: float, end_s: float) -> Samples:
        """The gaze of a span, once its last samples have had the time to arrive."""
        self.window.wait(end_s)
        while self.feed.latest_s < end_s and clock_s() < end_s + LATE_S:
            self.window.wait(clock_s() + 0.005)
        return self.feed.between(start_s, end_s)

    def _draw_dot(self, point: Point, scale: float) -> None:
        self.window.clear()
        self.window.dot(point, scale)

    def _draw_prompt(self, title: str, text: str, hint: str, is_list: bool) -> None:
        self.window.clear()
        self.window.text(title, (0.5, 0.2), 0.06)
        self.window.text(text, (0.5, 0.45), is_list=is_list)
        self.window.text(hint, (0.5, 0.74))
        eyes, seen = self._eyes()
        self.window.text(eyes, (0.5, 0.88), 0.03, FAINT if seen else RED)

    def _eyes(self) -> tuple[str, bool]:
        samples = self.feed.between(clock_s() - 0.6, clock_s())
        if not len(samples):
            return "No gaze is arriving from the tracker.", False
        left, right = np.isfinite(samples.values[:, [LEFT_X, RIGHT_X]]).mean(axis=0) > 0.3
        if not (left or right):
            return "The tracker sees no eyes.", False
        eyes = "both eyes" if left and right else f"only the {'left' if left else 'right'} eye"
        distance_mm = median_distance_mm(samples)
        distance = f", {distance_mm / 10:.0f} cm from the screen" if distance_mm else ""
        return f"The tracker sees {eyes}{distance}.", bool(left and right)
