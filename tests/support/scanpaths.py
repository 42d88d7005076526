"""Gaze with a known answer."""

import numpy as np

from gazeshot.stream.fixations.methods import detector_settings, make_detector
from gazeshot.stream.screen import Screen
from gazeshot.stream.simulator.samples import SimulatorSettings, simulate_samples

SCREEN = Screen()
# onset_s, duration_s, x_px, y_px, pupil_mm
SCANPATH = np.array(
    [
        [0.00, 0.40, 400, 300, 3.0],
        [0.45, 0.30, 900, 350, 3.2],
        [0.78, 0.60, 1000, 450, 3.4],
        [1.43, 0.25, 1400, 800, 3.6],
    ]
)


def scanpath_samples(scanpath=SCANPATH, seed=0, **settings):
    return simulate_samples(scanpath, SCREEN, seed=seed, settings=SimulatorSettings(**settings))


def events_of(method, *chunks):
    detector = make_detector(detector_settings(method), SCREEN)
    return [event for chunk in chunks for event in detector.push(chunk)] + detector.flush()


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]
