"""A scripted observer: simulated gaze over real LSL, and key presses, in answer to what is shown.

Run as a program, it sits through a gazeshot command: python -m support.observer HABITS_JSON collect ...
"""

import json
import os
import subprocess
import sys
import threading
import uuid
from pathlib import Path

import numpy as np

from gazeshot.lab import stage as stage_module
from gazeshot.lab import trial as trial_module
from gazeshot.lab.stage import Stage
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.lsl.outlets import GazeOutlet
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen
from gazeshot.training.studies.synthetic.birds import PARTS, SPECIES

SCREEN = Screen(2048, 1536, 400.0, 300.0, 600.0)  # twice the pixels of SDL's dummy screen
_RATE_HZ = 300
_SACCADE_S = 0.03


def glance_at_marks(image):
    """Rows of duration_s, x and y on the image: from the dot to the two parts that mark a synthetic bird."""
    marks = next((species.marks for species in SPECIES if image.startswith(species.name)), (0, 6))
    return [(0.05, 0.5, 0.5), *((0.17, *PARTS[mark].place) for mark in marks)]


def post_key(name):
    import pygame

    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.key.key_code(name)))


class Observer:
    """`answers` maps a prompt's title to the keys for its first showings; otherwise Space is pressed.

    `lapses` maps the number of a dot, from 1, to what goes wrong in that trial.
    """

    def __init__(
        self, screen=SCREEN, press=post_key, scanpath=glance_at_marks, answers=(), lapses=(), error_px=0
    ):
        self.name = f"observer {uuid.uuid4().hex}"
        self.seen = []
        self._screen, self._press, self._scanpath, self._error_px = screen, press, scanpath, error_px
        self._answers, self._lapses = dict(answers), {int(dot): what for dot, what in dict(lapses).items()}
        self._dots = 0
        self._route = np.array([[0.0, screen.width_px / 2, screen.height_px / 2]])  # time_s, x_px, y_px
        self._key_due = None
        self._eyes_shut = False
        self._outlet = GazeOutlet(self.name, screen, _RATE_HZ, source_id=self.name, simulated=True)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._live, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()
        self._outlet.close()

    def see(self, text, time_s):
        marker = json.loads(text)
        self.seen.append(marker)
        self._eyes_shut = False
        size_px = np.array([self._screen.width_px, self._screen.height_px])
        match marker["event"]:
            case "prompt":
                self._press((self._answers.get(marker["title"]) or ["space"]).pop(0))
            case "end":
                self._press("space")
            case "validation_dot" | "calibration_dot":
                self._look(time_s, [(1, *(marker["position"] * size_px))])
            case "dot":
                self._dots += 1
                self._look(time_s, [(1, *(size_px * (0.2 if self._lapse == "misses the dot" else 0.5)))])
            case "trial_start":
                self._classify(marker, time_s)

    @property
    def _lapse(self):
        return self._lapses.get(self._dots)

    def _classify(self, marker, time_s):
        if self._lapse == "crash":
            os._exit(9)
        self._eyes_shut = self._lapse == "shuts the eyes"
        left, top, width, height = marker["rect_px"]
        self._look(
            time_s, [(s, left + x * width, top + y * height) for s, x, y in self._scanpath(marker["image"])]
        )
        exemplars = next(seen for seen in reversed(self.seen) if seen["event"] == "exemplars")
        side = "left" if exemplars["left"].startswith(f"{marker['class']}/") else "right"
        if self._lapse != "does not answer":
            self._key_due = (self._route[-1, 0], "escape" if self._lapse == "escapes" else side)

    def _look(self, time_s, fixations):
        route = [(time_s, *self._at(time_s))]
        for duration_s, x_px, y_px in fixations:
            landed_s = route[-1][0] + _SACCADE_S
            route += [(landed_s, x_px, y_px), (landed_s + duration_s, x_px, y_px)]
        self._route = np.array(route)

    def _at(self, time_s):
        route = self._route
        return np.interp(time_s, route[:, 0], route[:, 1]), np.interp(time_s, route[:, 0], route[:, 2])

    def _live(self):
        rng = np.random.default_rng(0)
        sent = int(clock_s() * _RATE_HZ)
        while not self._stopping.wait(0.01):
            time_s = np.arange(sent, sent := int(clock_s() * _RATE_HZ)) / _RATE_HZ
            x_px, y_px = rng.normal(
                self._at(time_s), np.nan if self._eyes_shut else 0.04 * self._screen.px_per_deg[0]
            )
            self._outlet.push(Samples.from_points(time_s, x_px + self._error_px, y_px, 3.2))
            if self._key_due and clock_s() >= self._key_due[0]:
                key, self._key_due = self._key_due[1], None
                self._press(key)


def seat(observer, patch=setattr):
    """Let the observer see every stage, since SDL's dummy screen cannot be seen from outside."""
    build = Stage.__init__

    def build_watched(stage, window, feed, push_marker=lambda *_: None):
        build(
            stage, window, feed, lambda text, time_s: (push_marker(text, time_s), observer.see(text, time_s))
        )

    patch(Stage, "__init__", build_watched)
    # A loaded computer must not pass for a tracker that lost the eyes.
    patch(stage_module, "LATE_S", 60.0)
    patch(trial_module, "_DOT_PATIENCE_S", 60.0)


def sit_through(*arguments, expect=0, **habits):
    done = subprocess.run(
        [sys.executable, "-m", "support.observer", json.dumps(habits), *map(str, arguments)],
        cwd=Path(__file__).parents[1],
        env={**os.environ, "SDL_VIDEODRIVER": "dummy"},
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == expect, done.stderr
    return done


if __name__ == "__main__":
    from gazeshot.cli.main import main

    with Observer(**json.loads(sys.argv.pop(1))) as seated:
        seat(seated)
        sys.argv += ["--stream", seated.name]
        main()
