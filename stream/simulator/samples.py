"""Binocular samples that a tracker could have delivered for a sequence of fixations."""

import numpy as np
from msgspec import Struct

from gazeshot.stream.arrays import Floats
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.samples import COLUMNS, DISTANCE, LEFT_X, RIGHT_PUPIL, RIGHT_X, TIME, Samples
from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.trial import DURATION, FIXATION_COLUMNS, ONSET, PUPIL, X, Y

MAX_SAMPLES = 50_000_000
SHORTEST_BLINK_S = 0.1
_DRIFT_STEP_S = 0.25


class SimulatorSettings(Struct, frozen=True):
    """The simulated tracker and viewer. Noise and drift are standard deviations, per eye and axis."""

    rate_hz: float = 300.0
    noise_deg: float = 0.05
    drift_deg: float = 0.03
    eye_offset_deg: float = 0.3
    pupil_noise_mm: float = 0.01
    blinks_per_s: float = 0.15

    def __post_init__(self) -> None:
        spreads = (self.noise_deg, self.drift_deg, self.pupil_noise_mm, self.blinks_per_s)
        if not (1 <= self.rate_hz <= 10_000 and all(0 <= spread < np.inf for spread in spreads)):
            raise GazeshotError(f"Cannot simulate {self}. Use 1 to 10,000 Hz, and no negative amounts.")


DEFAULT_SETTINGS = SimulatorSettings()


def saccade_durations_s(points_px: Floats, screen: Screen) -> Floats:
    """How long the eye takes from each point to the next: the main sequence, 21 ms plus 2.2 ms a degree."""
    amplitudes_deg = np.hypot(*(np.diff(points_px, axis=0) / screen.px_per_deg).T)
    durations_s: Floats = 0.021 + 0.0022 * np.minimum(amplitudes_deg, 30)
    return durations_s


def simulate_samples(
    fixations: Floats, screen: Screen, *, seed: int = 0, settings: SimulatorSettings = DEFAULT_SETTINGS
) -> Samples:
    """Sample rows of onset_s, duration_s, x_px, y_px and pupil_mm, from the first onset to the last offset.

    A saccade fills the time between two fixations. Where that leaves 0.1 s or more to spare, the viewer
    blinks instead.
    """
    fixations = np.asarray(fixations, dtype=np.float64).reshape(-1, len(FIXATION_COLUMNS))
    if not len(fixations):
        return Samples.join([])
    _check(fixations, settings)
    onsets_s, points_px = fixations[:, ONSET], fixations[:, [X, Y]]
    offsets_s = onsets_s + fixations[:, DURATION]
    count = int((offsets_s[-1] - onsets_s[0]) * settings.rate_hz + 1e-6) + 1
    time_s = onsets_s[0] + np.arange(count) / settings.rate_hz

    current = np.searchsorted(onsets_s, time_s, side="right") - 1
    moving = np.flatnonzero((time_s > offsets_s[current]) & (current < len(fixations) - 1))
    left_behind = current[moving]
    pauses_s = onsets_s[1:] - offsets_s[:-1]
    progress = (time_s[moving] - offsets_s[left_behind]) / pauses_s[left_behind]
    minimum_jerk = progress**3 * (10 - 15 * progress + 6 * progress**2)
    gaze = fixations[:, [X, Y, PUPIL]][current]
    gaze[moving, :2] += minimum_jerk[:, None] * np.diff(points_px, axis=0)[left_behind]

    values = _observe(time_s, gaze, screen, settings, np.random.default_rng(seed))
    blinks = pauses_s - saccade_durations_s(points_px, screen) >= SHORTEST_BLINK_S
    values[moving[blinks[left_behind]], LEFT_X:] = np.nan
    return Samples(values)


def _check(fixations: Floats, settings: SimulatorSettings) -> None:
    if not np.isfinite(fixations[:, [ONSET, DURATION, X, Y]]).all():
        raise GazeshotError("A fixation to simulate lacks its time or position. Leave such rows out.")
    if (fixations[:, DURATION] < 0).any() or (np.diff(fixations[:, ONSET]) < 0).any():
        raise GazeshotError("Fixations to simulate must be in order of onset, with no negative duration.")
    span_s = fixations[-1, ONSET] + fixations[-1, DURATION] - fixations[0, ONSET]
    if span_s * settings.rate_hz > MAX_SAMPLES:
        raise GazeshotError(
            f"{span_s:,.0f} s of fixations need over {MAX_SAMPLES:,} samples. "
            "Check that times are in seconds, or simulate fewer at once."
        )


def _observe(
    time_s: Floats, gaze: Floats, screen: Screen, settings: SimulatorSettings, rng: np.random.Generator
) -> Floats:
    """Turn true x, y and pupil into two eyes' readings: a shared drift, an offset, and each eye's noise."""
    px_per_deg = np.array(screen.px_per_deg)
    knots_s = np.arange(time_s[0], time_s[-1] + 2 * _DRIFT_STEP_S, _DRIFT_STEP_S)
    for axis, scale in enumerate(settings.drift_deg * px_per_deg):
        gaze[:, axis] += np.interp(time_s, knots_s, rng.normal(0, scale, len(knots_s)))
    noise = np.array([*(settings.noise_deg * px_per_deg), settings.pupil_noise_mm])
    values = np.empty((len(time_s), len(COLUMNS)))
    values[:, TIME] = time_s
    values[:, DISTANCE] = screen.distance_mm
    for side, eye in ((-0.5, values[:, LEFT_X:RIGHT_X]), (0.5, values[:, RIGHT_X : RIGHT_PUPIL + 1])):
        eye[:] = gaze + noise * rng.standard_normal(gaze.shape, dtype=np.float32)
        eye[:, 0] += side * settings.eye_offset_deg * px_per_deg[0]
    return values
