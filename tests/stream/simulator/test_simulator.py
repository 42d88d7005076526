import math

import numpy as np
import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.fixations.methods import METHODS, detect_fixations
from gazeshot.stream.samples import LEFT_X, RIGHT_X
from gazeshot.stream.simulator.samples import SimulatorSettings
from gazeshot.stream.simulator.session import simulate_recording
from gazeshot.stream.trials.markers import TrialEnd, TrialStart, parse_marker
from gazeshot.stream.trials.trial import Trial
from support.scanpaths import SCANPATH, SCREEN, scanpath_samples


def trial(durations_s, points, shown_px=None):
    rows = [(0, duration_s, x, y, 3) for duration_s, (x, y) in zip(durations_s, points, strict=True)]
    return Trial("ann", "wren/1.jpg", "wren", np.reshape(np.array(rows, dtype=float), (-1, 5)), shown_px)


def test_a_seed_fixes_the_samples():
    np.testing.assert_array_equal(scanpath_samples(seed=1).values, scanpath_samples(seed=1).values)
    assert not np.array_equal(scanpath_samples(seed=1).values, scanpath_samples(seed=2).values)


def test_a_perfect_tracker_follows_the_scanpath():
    samples = scanpath_samples(noise_deg=0, drift_deg=0, pupil_noise_mm=0)
    np.testing.assert_allclose(samples.time_s, np.arange(505) / 300)
    gaze = np.column_stack([samples.x_px, samples.y_px, samples.pupil_mm])
    for onset_s, duration_s, *expected in SCANPATH:
        inside = (onset_s < samples.time_s) & (samples.time_s < onset_s + duration_s)
        assert np.allclose(gaze[inside], expected)
    speeds = np.diff(samples.x_px[120:136])
    assert speeds.min() > 0
    assert speeds.argmax() == 7


def test_noise_drift_and_the_eyes_offset_are_as_set():
    look, px_per_deg = np.array([[0, 120, 900, 500, 3]]), SCREEN.px_per_deg[0]
    values = scanpath_samples(look, noise_deg=0.2, eye_offset_deg=1).values
    apart_deg = (values[:, RIGHT_X] - values[:, LEFT_X]) / px_per_deg
    assert (apart_deg.mean(), apart_deg.std()) == pytest.approx((1, 0.2 * math.sqrt(2)), rel=0.03)
    drift_deg = scanpath_samples(look, noise_deg=0, drift_deg=0.1).x_px / px_per_deg
    assert 0.06 < drift_deg.std() < 0.1
    assert np.abs(np.diff(drift_deg)).max() < 0.02


def test_a_long_pause_is_a_blink():
    samples = scanpath_samples(np.array([[0, 0.3, 100, 100, 3], [0.5, 0.3, 200, 100, 3]]))
    assert samples.time_s[np.isnan(samples.x_px)][[0, -1]] == pytest.approx([0.3, 0.5], abs=0.004)


def test_fixations_may_touch_overlap_or_take_no_time():
    rows = [[0, 0.01, 100, 0, 3], [0.01, 0, 101, 0, 3], [0.01, 0.05, 101, 0, 3], [0.03, 0.01, 120, 0, 3]]
    samples = scanpath_samples(np.array(rows))
    assert len(samples) == 13
    assert np.isfinite(samples.values).all()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[0, 1, math.nan, 0, 3]], "lacks"),
        ([[1, 1, 0, 0, 3], [0, 1, 0, 0, 3]], "in order"),
        ([[0, -1, 0, 0, 3]], "negative"),
        ([[0, 1e9, 0, 0, 3]], "in seconds"),
    ],
)
def test_impossible_fixations_are_refused(rows, cause):
    with pytest.raises(GazeshotError, match=cause):
        scanpath_samples(np.array(rows))


def test_impossible_settings_are_refused():
    with pytest.raises(GazeshotError, match="Hz"):
        SimulatorSettings(rate_hz=0)


def test_a_recording_keeps_each_trial_between_its_markers():
    shown = trial([0.2, 0.4, 0.3], [(0.1, 0.1), (0.9, 0.2), (0.5, 0.8)], (600, 400))
    recording = simulate_recording([shown] * 40, SCREEN)
    assert recording.simulated
    assert 0 < np.isnan(recording.samples.x_px).mean() < 0.1
    found = detect_fixations(recording.samples, SCREEN)
    assert len(recording.markers) == 80
    for start, end in zip(recording.markers[::2], recording.markers[1::2], strict=True):
        assert parse_marker(start.text) == TrialStart("wren/1.jpg", "wren", "ann", (660, 340, 600, 400))
        assert parse_marker(end.text) == TrialEnd()
        inside = [each for each in found if each.offset_s > start.time_s and each.onset_s < end.time_s]
        np.testing.assert_allclose([each.duration_s for each in inside], [0.2, 0.4, 0.3], atol=0.025)
        points_px = [(each.x_px, each.y_px) for each in inside]
        np.testing.assert_allclose(points_px, [(720, 380), (1200, 420), (960, 660)], atol=6)


def test_brief_close_fixations_like_the_papers_and_empty_trials():
    brief = trial([0.01] * 20, [(0.1 + 0.04 * step, 0.5) for step in range(20)])
    recording = simulate_recording([trial([], []), brief], SCREEN, settings=SimulatorSettings(blinks_per_s=0))
    _, _, start, end = recording.markers
    found = detect_fixations(recording.samples, SCREEN, METHODS["idt-paper"])
    assert 15 <= sum(start.time_s < each.onset_s < end.time_s for each in found) <= 20
    assert len(simulate_recording([], SCREEN).samples) == 0
