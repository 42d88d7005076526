"""A simulated recording of trials, with their markers."""

from collections.abc import Sequence

import numpy as np

from gazeshot.stream.arrays import Floats
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen
from gazeshot.stream.simulator.samples import (
    DEFAULT_SETTINGS,
    SHORTEST_BLINK_S,
    SimulatorSettings,
    saccade_durations_s,
    simulate_samples,
)
from gazeshot.stream.trials.markers import Marker, TrialEnd, TrialStart, format_marker
from gazeshot.stream.trials.trial import DURATION, ONSET, PUPIL, Trial, X, Y

DEFAULT_SHOWN_PX = (500.0, 500.0)
REST_S = 0.2


def simulate_recording(
    trials: Sequence[Trial], screen: Screen, *, seed: int = 0, settings: SimulatorSettings = DEFAULT_SETTINGS
) -> Recording:
    """Show the trials one after another, each centred. Durations are kept and onsets laid out afresh.

    Before and after each trial the viewer rests near the screen's lower edge. Markers fall halfway
    through the saccades from and to that point, so no fixation straddles one.
    """
    if not trials:
        return Recording(Samples.join([]), screen, format="simulated", simulated=True)
    rects = [_centred(trial.shown_px or DEFAULT_SHOWN_PX, screen) for trial in trials]
    rest = np.array([[0, REST_S, 0.5 * screen.width_px, 0.95 * screen.height_px, np.nan]])
    parts = [rest]
    for trial, (left, top, width, height) in zip(trials, rects, strict=True):
        parts += [trial.fixations * (1, 1, width, height, 1) + (0, 0, left, top, 0), rest]
    fixations = np.concatenate(parts)
    rests = np.cumsum([0, *(len(trial.fixations) + 1 for trial in trials)])
    fixations[rests[:-1], PUPIL] = fixations[rests[:-1] + 1, PUPIL]
    fixations[-1, PUPIL] = fixations[-2, PUPIL]

    pauses_s = lay_out(fixations, screen, np.random.default_rng([seed, 1]), settings)
    halfway_s = fixations[1:, ONSET] - pauses_s / 2
    markers = []
    for trial, rect, before, after in zip(trials, rects, rests[:-1], rests[1:], strict=True):
        start = TrialStart(trial.image, trial.label, trial.observer, rect)
        markers.append(Marker(float(halfway_s[before]), format_marker(start)))
        markers.append(Marker(float(halfway_s[after - 1]), format_marker(TrialEnd())))
    samples = simulate_samples(fixations, screen, seed=seed, settings=settings)
    return Recording(samples, screen, tuple(markers), format="simulated", simulated=True)


def lay_out(
    fixations: Floats,
    screen: Screen,
    rng: np.random.Generator,
    settings: SimulatorSettings = DEFAULT_SETTINGS,
) -> Floats:
    """Set the onsets so that a saccade, or now and then a blink, fits in between. Return those pauses."""
    durations_s = fixations[:-1, DURATION]
    pauses_s = saccade_durations_s(fixations[:, [X, Y]], screen)
    blinks = rng.random(len(pauses_s)) < settings.blinks_per_s * (durations_s + pauses_s)
    pauses_s[blinks] += SHORTEST_BLINK_S * rng.uniform(1.05, 2, blinks.sum())
    fixations[:, ONSET] = np.concatenate([[0], np.cumsum(durations_s + pauses_s)])
    return pauses_s


def _centred(size_px: tuple[float, float], screen: Screen) -> tuple[float, float, float, float]:
    width, height = float(size_px[0]), float(size_px[1])
    return (screen.width_px - width) / 2, (screen.height_px - height) / 2, width, height
