"""The screens of a five-point Tobii calibration."""

from collections.abc import Callable

import pygame

from gazeshot.lab.accuracy import Validation
from gazeshot.lab.rig import Rig
from gazeshot.lab.stage import Stage
from gazeshot.lab.validation import INSTRUCTION, draw_gaze, validate
from gazeshot.lab.window import BLACK, RED, Stopped
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.screen import Geometry
from gazeshot.stream.tobii.bridge import TobiiBridge
from gazeshot.stream.tobii.calibration import POINTS, Calibration, Fit, Point

_TRIES_A_POINT = 2


def calibrate(bridge: TobiiBridge, display: int, say: Callable[[str], object]) -> None:
    """Calibrate, then validate on other points, until the operator accepts both."""
    with Rig(display, Geometry(), bridge.source_id) as rig, rig.window() as window:
        window.badge = "Gaze is being sent over LSL"
        try:
            _until_accepted(Stage(window, rig.feed), bridge, lambda result: say(result.summary()))
        except Stopped:
            raise GazeshotError("The calibration was stopped before it was accepted. Run it again.") from None


def _until_accepted(stage: Stage, bridge: TobiiBridge, on_validation: Callable[[Validation], object]) -> None:
    while True:
        stage.prompt(
            "Calibration", f"Sit about 65 cm from the screen.\n\n{INSTRUCTION}", "Press Space to start."
        )
        with Calibration(bridge.sdk, bridge.device, stage.window.pump) as calibration:
            points = list(POINTS)
            while points:
                for point in points:
                    _collect(stage, calibration, point)
                points = _review(stage, calibration.apply())
        if validate(stage, on_validation, can_calibrate=True):
            return


def _collect(stage: Stage, calibration: Calibration, point: Point) -> None:
    for _ in range(_TRIES_A_POINT):
        stage.draw_eyes_to(point, "calibration_dot")
        if calibration.collect(point):
            return


def _review(stage: Stage, fit: Fit) -> list[Point]:
    """Show the fit, and return the points that the operator wants measured again."""
    window = stage.window
    window.clear()
    choices = {pygame.K_r: list(POINTS)}
    for number, point in enumerate(POINTS, 1):
        gaze = fit.gaze[point]
        colour = BLACK if gaze else RED
        draw_gaze(window, gaze)
        pygame.draw.aacircle(window.canvas, colour, window.px(point), 0.012 * window.size_px[1], 2)
        window.text(str(number) if gaze else f"{number}: no gaze", (point[0], point[1] + 0.05), 0.036, colour)
        choices[pygame.K_0 + number] = [point]
    hint = "1 to 5: repeat that point      R: repeat all      Esc: stop"
    if fit.applied:
        choices[pygame.K_SPACE] = []
        window.text("Calibrated. The blue points should lie in the rings.", (0.5, 0.28))
        hint = f"Space: accept      {hint}"
    else:
        window.text("The calibration failed. Check the seating, glasses and light.", (0.5, 0.28), colour=RED)
    window.text(hint, (0.5, 0.72), 0.036)
    stage.show("prompt", title="Calibrated" if fit.applied else "Calibration failed")
    return choices[window.wait(keys=choices) or pygame.K_r]
