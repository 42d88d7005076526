"""Validation: nine dots, then a picture of how well the tracker followed them."""

import contextlib
import random
from collections.abc import Callable, Iterable

import pygame

from gazeshot.lab.accuracy import PointQuality, Validation, degrees, measure_point
from gazeshot.lab.rig import Rig
from gazeshot.lab.stage import Stage
from gazeshot.lab.window import BLACK, BLUE, CENTRE, RED, WHITE, Point, Stopped, Window
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen

# Only the centre is also a calibration point, where the fit would flatter the result.
POINTS: tuple[Point, ...] = tuple((x, y) for y in (0.2, 0.5, 0.8) for x in (0.2, 0.5, 0.8))
INSTRUCTION = (
    "A dot will appear in several places.\nLook at its centre until it goes, and keep your head still."
)
_MEASURE_S = 0.6


def validate(stage: Stage, on_result: Callable[[Validation], object], *, can_calibrate: bool = False) -> bool:
    """Validate until the operator accepts. False if the operator asks for a new calibration instead."""
    choices = {pygame.K_SPACE: "Space: accept", pygame.K_v: "V: validate again"}
    if can_calibrate:
        choices[pygame.K_c] = "C: calibrate again"
    while True:
        stage.prompt("Checking the tracker", INSTRUCTION, "Press Space to start.")
        looks = _follow_dots(stage)
        screen = stage.feed.screen
        points = [measure_point(looks[point], _MEASURE_S, point, screen) for point in POINTS]
        result = Validation.of(points, simulated=stage.feed.simulated)
        on_result(result)
        stage.window.clear()
        for quality in result.points:
            _draw_point(stage.window, quality, looks[quality.target], screen)
        stage.window.text(result.summary(), (0.5, 0.06), 0.036)
        stage.window.text("      ".join([*choices.values(), "Esc: stop"]), (0.5, 0.94), 0.036)
        stage.show("prompt", title="Validation")
        if (key := stage.window.wait(keys=choices)) != pygame.K_v:
            return key == pygame.K_SPACE


def validate_stream(rig: Rig, say: Callable[[str], object]) -> Validation:
    """The last validation that was completed before the operator accepted or stopped."""
    results: list[Validation] = []
    for note in rig.feed.notes:
        say(note)
    with rig.window() as window, contextlib.suppress(Stopped):
        validate(Stage(window, rig.feed), results.append)
    if not results:
        raise GazeshotError("The validation was stopped before its last dot. Run it again for a result.")
    return results[-1]


def draw_gaze(window: Window, gaze: Iterable[Point]) -> None:
    for x, y in gaze:
        if -1 < x < 2 and -1 < y < 2:  # which NaN is not
            pygame.draw.circle(window.canvas, BLUE, window.px((x, y)), 2)


def _follow_dots(stage: Stage) -> dict[Point, Samples]:
    others = [point for point in POINTS if point != CENTRE]
    looks = {}
    for point in (CENTRE, *random.sample(others, len(others))):
        start_s = stage.draw_eyes_to(point, "validation_dot")
        looks[point] = stage.look(start_s, start_s + _MEASURE_S)
    return looks


def _draw_point(window: Window, quality: PointQuality, samples: Samples, screen: Screen) -> None:
    colour = BLACK if quality.is_good else RED
    draw_gaze(window, zip(samples.x_px / screen.width_px, samples.y_px / screen.height_px, strict=True))
    label = "no gaze"
    if quality.gaze is not None:
        pygame.draw.line(window.canvas, WHITE, window.px(quality.target), window.px(quality.gaze), 2)
        label = (
            f"{degrees(quality.accuracy_deg)} off, {quality.loss_percent:.0f}% lost\n"
            f"RMS {degrees(quality.rms_deg)}, SD {degrees(quality.sd_deg)}"
        )
    pygame.draw.aacircle(window.canvas, colour, window.px(quality.target), 0.012 * window.size_px[1], 2)
    window.text(label, (quality.target[0], quality.target[1] + 0.065), 0.028, colour)
