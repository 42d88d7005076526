"""One trial of the experiment: two exemplars, a dot, an image, a key."""

import math
from pathlib import Path

import pygame
from msgspec import Struct
from PIL import Image

from gazeshot.inference.images import open_image
from gazeshot.lab.accuracy import angle_between_deg, loss_percent, median_gaze
from gazeshot.lab.plan import Picture, PlannedTrial
from gazeshot.lab.settings import Procedure
from gazeshot.lab.stage import LATE_S, Stage
from gazeshot.lab.window import BLACK, CENTRE, Point
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.trials.markers import TrialEnd, TrialStart, format_marker

MAX_LOSS_PERCENT = 50.0
_ON_DOT_S = 0.15
_DOT_PATIENCE_S = 3.0
_HALF_FRAME_S = 0.008  # asking for a flip this early lands it on the nearest frame at 60 Hz
_EXEMPLAR_BOX = (0.44, 0.66)


class Outcome(Struct, frozen=True):
    """`response` is the class of the exemplar chosen, or None if time ran out."""

    response: str | None
    response_s: float | None
    shown_s: float
    loss_percent: float
    discarded: bool


class TrialRunner:
    def __init__(self, stage: Stage, procedure: Procedure, images: Path, observer: str) -> None:
        self._stage = stage
        self._window = stage.window
        self._procedure = procedure
        self._images = images
        self._observer = observer

    def run(self, trial: PlannedTrial, *, check_dot: bool = True) -> Outcome | None:
        """None if gaze did not come to the dot, in which case the image was not shown."""
        share = self._procedure.image_percent / 100
        target = self._load(trial.target, (share, share))
        if self._procedure.exemplars_s:
            self._show_exemplars(trial)
        self._window.clear()
        self._window.dot(CENTRE)
        dot_s = self._stage.show("dot")
        # Drawn now, so that only the flip is left to do when the eyes are on the dot.
        self._window.clear()
        rect = self._place(target, CENTRE)
        self._window.wait(dot_s + self._procedure.dot_s - _HALF_FRAME_S)
        if check_dot and self._procedure.dot_deg and not self._await_gaze_on_dot(dot_s):
            return None
        return self._ask(trial, rect)

    def _show_exemplars(self, trial: PlannedTrial) -> None:
        self._window.clear()
        for picture, x, direction in ((trial.left, 0.26, -1), (trial.right, 0.74, 1)):
            self._place(self._load(picture, _EXEMPLAR_BOX), (x, 0.47))
            centre, size_px = pygame.Vector2(self._window.px((x, 0.88))), 0.02 * self._window.size_px[1]
            corners = ((direction, 0), (-direction, -1), (-direction, 1))
            pygame.draw.polygon(
                self._window.canvas, BLACK, [centre + size_px * pygame.Vector2(c) for c in corners]
            )
        shown_s = self._stage.show("exemplars", left=trial.left.image, right=trial.right.image)
        self._window.wait(shown_s + self._procedure.exemplars_s - _HALF_FRAME_S)

    def _await_gaze_on_dot(self, dot_s: float) -> bool:
        feed = self._stage.feed
        deadline_s = clock_s() + _DOT_PATIENCE_S
        while (now_s := clock_s()) < deadline_s:
            since_s = max(feed.latest_s, now_s - LATE_S) - _ON_DOT_S
            gaze = median_gaze(feed.between(since_s, math.inf), feed.screen) if since_s >= dot_s else None
            if gaze and angle_between_deg(gaze, CENTRE, feed.screen) <= self._procedure.dot_deg:
                return True
            self._window.wait(now_s + 0.02)
        return False

    def _ask(self, trial: PlannedTrial, rect: pygame.Rect) -> Outcome:
        answers = {pygame.K_LEFT: trial.left.label, pygame.K_RIGHT: trial.right.label}
        start = TrialStart(trial.target.image, trial.target.label, self._observer, self._in_stream_px(rect))
        marker = format_marker(start)
        self._window.pump()  # a key pressed before the image is no answer to it
        start_s = self._window.show()
        self._stage.push_marker(marker, start_s)
        self._window.clear()
        try:
            key = self._window.wait(start_s + self._procedure.image_s - _HALF_FRAME_S, answers)
            response, response_s = answers[key] if key else None, clock_s() - start_s
            end_s = self._window.show()
            lost = loss_percent(self._stage.look(start_s, end_s), end_s - start_s, self._stage.feed.screen)
        except BaseException:
            self._stage.push_marker(format_marker(TrialEnd(discard=True)), clock_s())
            raise
        discarded = lost > MAX_LOSS_PERCENT
        self._stage.push_marker(format_marker(TrialEnd(response, discarded)), end_s)
        return Outcome(response, response_s if response else None, end_s - start_s, lost, discarded)

    def _load(self, picture: Picture, box: Point) -> pygame.Surface:
        width, height = map(round, self._window.px(box))
        image = open_image(self._images / picture.image, at_least_px=max(width, height))
        scale = min(width / image.width, height / image.height)
        image = image.resize([max(1, round(side * scale)) for side in image.size], Image.Resampling.BICUBIC)
        return pygame.image.frombytes(image.tobytes(), image.size, "RGB")

    def _place(self, surface: pygame.Surface, centre: Point) -> pygame.Rect:
        return self._window.canvas.blit(surface, surface.get_rect(center=self._window.px(centre)))

    def _in_stream_px(self, rect: pygame.Rect) -> tuple[float, float, float, float]:
        """The window and the stream span the same screen, but may count its pixels differently."""
        screen = self._stage.feed.screen
        across, down = screen.width_px / self._window.size_px[0], screen.height_px / self._window.size_px[1]
        return rect.left * across, rect.top * down, max(1, rect.width * across), max(1, rect.height * down)
