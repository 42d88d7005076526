"""Known answers, and the faults that users of other detectors report."""

import math

import msgspec
import numpy as np
import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Fixation, FixationStart, Saccade, TrackingLost
from gazeshot.stream.fixations.methods import (
    METHODS,
    DefaultSettings,
    DetectorSettings,
    IdtSettings,
    IvtSettings,
    detect_fixations,
    detector_settings,
)
from gazeshot.stream.samples import LEFT_PUPIL, LEFT_X, RIGHT_PUPIL, RIGHT_X, TIME, Samples
from support.experts import spans
from support.scanpaths import SCANPATH, SCREEN, events_of, only, scanpath_samples

each_method = pytest.mark.parametrize("method", ["default", "ivt", "idt"])
TRUE_SPANS = np.cumsum(SCANPATH[:, :2], axis=1)


def assert_finds_scanpath(method, samples, within_s=0.015):
    found = only(Fixation, events_of(method, samples))
    np.testing.assert_allclose(spans(found), TRUE_SPANS, atol=within_s, rtol=0)
    np.testing.assert_allclose([(each.x_px, each.y_px) for each in found], SCANPATH[:, 2:4], atol=10)
    return found


def samples_for(method, rate_hz):
    # I-DT spends its dispersion on a saccade's tail, after which any noise may split the fixation.
    calm = {"noise_deg": 0, "drift_deg": 0} if method == "idt" else {}
    return scanpath_samples(rate_hz=rate_hz, **calm)


def between(samples, start_s, end_s):
    return (start_s <= samples.time_s) & (samples.time_s < end_s)


@each_method
@pytest.mark.parametrize("rate_hz", [30, 50, 60, 90, 120, 250, 300, 500, 600, 1000, 1200, 2000])
def test_any_rate_needs_no_tuning(method, rate_hz):
    found = assert_finds_scanpath(method, samples_for(method, rate_hz), 0.015 + 1.1 / rate_hz)
    np.testing.assert_allclose([each.pupil_mm for each in found], SCANPATH[:, 4], atol=0.03)


@each_method
@pytest.mark.parametrize("rate_hz", [60, 300, 1000])
@pytest.mark.parametrize("noise_px", [0, 2])
def test_a_point_that_jumps_like_a_mouse(method, rate_hz, noise_px):
    time_s = np.arange(2 * rate_hz) / rate_hz
    x_px = np.array([300, 700, 790, 200])[(time_s * 2).astype(int)]
    samples = Samples.from_points(time_s, np.random.default_rng(0).normal(x_px, noise_px), 500)
    found = spans(only(Fixation, events_of(method, samples)))
    np.testing.assert_allclose(found, [(0, 0.5), (0.5, 1), (1, 1.5), (1.5, 2)], atol=0.015 + 1 / rate_hz)


@pytest.mark.parametrize("noise_deg", [0, 0.15, 0.3, 0.6])
def test_the_default_adapts_to_noise(noise_deg):
    assert_finds_scanpath("default", scanpath_samples(noise_deg=noise_deg), 0.025)


@pytest.mark.parametrize("deg_per_s", [3, 8, 20])
def test_the_default_never_calls_a_long_pursuit_one_fixation(deg_per_s):
    time_s = np.arange(600) / 300
    samples = Samples.from_points(time_s, 100 + time_s * deg_per_s * SCREEN.px_per_deg[0], 500)
    assert all(each.duration_s * deg_per_s < 4.5 for each in detect_fixations(samples, SCREEN))


def test_the_default_ignores_spikes():
    values = scanpath_samples(noise_deg=0.1).values
    values[20::47, [LEFT_X, RIGHT_X]] += 100
    assert_finds_scanpath("default", Samples(values), 0.025)


@each_method
def test_onset_and_detection_time_are_separate(method):
    events = events_of(method, scanpath_samples())
    for start, (onset_s, _) in zip(only(FixationStart, events), TRUE_SPANS, strict=True):
        assert start.onset_s == pytest.approx(onset_s, abs=0.015)
        assert 0.05 < start.detected_s - start.onset_s < 0.12


@each_method
def test_saccades_join_the_fixations(method):
    events = events_of(method, scanpath_samples())
    fixations, saccades = only(Fixation, events), only(Saccade, events)
    assert [each.onset_s for each in saccades] == [each.offset_s for each in fixations[:-1]]
    amplitudes_deg = np.hypot(*(np.diff(SCANPATH[:, 2:4], axis=0) / SCREEN.px_per_deg).T)
    np.testing.assert_allclose([each.amplitude_deg for each in saccades], amplitudes_deg, atol=0.2)


@each_method
def test_a_blink_ends_the_fixation_and_is_no_saccade(method):
    samples = scanpath_samples()
    samples.values[between(samples, 1.0, 1.2), LEFT_X:] = math.nan
    events = events_of(method, samples)
    (lost,) = only(TrackingLost, events)
    assert (lost.onset_s, lost.detected_s) == pytest.approx((1.0, 1.075), abs=0.005)
    before, after = events[events.index(lost) - 1], events[events.index(lost) + 1]
    assert (type(before), type(after)) == (Fixation, FixationStart)
    assert (before.offset_s, after.onset_s) == pytest.approx((1.0, 1.2), abs=0.015)


@each_method
@pytest.mark.parametrize(("gap_s", "count"), [(0.03, 4), (0.2, 5)])
def test_a_gap_in_time_is_like_invalid_samples(method, gap_s, count):
    samples = scanpath_samples()
    gap = between(samples, 1.0, 1.0 + gap_s)
    dropped = only(Fixation, events_of(method, Samples(samples.values[~gap])))
    samples.values[gap, LEFT_X:] = math.nan
    assert spans(dropped) == spans(only(Fixation, events_of(method, samples)))
    assert len(dropped) == count


@each_method
@pytest.mark.parametrize("resolution_s", [0.001, 0.01])
def test_rounded_and_repeated_stamps(method, resolution_s):
    samples = scanpath_samples()
    samples.values[:, TIME] = np.round(samples.time_s / resolution_s) * resolution_s
    assert_finds_scanpath(method, samples, 0.02)


@each_method
def test_stamps_taken_on_arrival(method):
    samples = samples_for(method, 120)
    samples.values[:, TIME] += np.random.default_rng(0).exponential(0.004, len(samples))
    assert_finds_scanpath(method, samples, 0.03)


@each_method
def test_a_clock_that_jumps_back_ends_the_fixation(method):
    samples = scanpath_samples()
    samples.values[300:, TIME] -= 100
    onsets_s = [each.onset_s for each in only(Fixation, events_of(method, samples))]
    np.testing.assert_allclose(onsets_s, [0, 0.45, 0.78, -99, -98.57], atol=0.015, rtol=0)


@each_method
def test_gaze_does_not_depend_on_the_pupil(method):
    samples = scanpath_samples()
    expected = spans(only(Fixation, events_of(method, samples)))
    samples.values[np.ix_(np.arange(len(samples)) % 3 > 0, [LEFT_PUPIL, RIGHT_PUPIL])] = -1
    samples.values[between(samples, 1.39, 2), LEFT_PUPIL::3] = math.nan
    found = only(Fixation, events_of(method, samples))
    assert spans(found) == expected
    assert [each.pupil_mm for each in found] == pytest.approx([3.0, 3.2, 3.4, None], abs=0.02)


@each_method
@pytest.mark.parametrize("eye", [LEFT_X, RIGHT_X])
def test_one_eye_is_enough(method, eye):
    samples = scanpath_samples()
    samples.values[:, eye : eye + 3] = math.nan
    assert_finds_scanpath(method, samples)


@each_method
def test_position_holds_while_an_eye_is_lost(method):
    samples = scanpath_samples(eye_offset_deg=2, noise_deg=0, drift_deg=0)
    samples.values[between(samples, 0.5, 2), LEFT_X] = math.nan
    assert_finds_scanpath(method, samples)


@each_method
def test_gaze_beside_the_screen_counts_and_nonsense_does_not(method):
    time_s = np.arange(150) / 300
    (beside,) = only(Fixation, events_of(method, Samples.from_points(time_s, 2100, -50)))
    assert (beside.x_px, beside.y_px) == pytest.approx((2100, -50))
    assert [type(each) for each in events_of(method, Samples.from_points(time_s, 1e6, 0))] == [TrackingLost]
    assert events_of(method, Samples.join([])) == []


def test_the_papers_filter_keeps_fixations_of_ten_milliseconds():
    samples = Samples.from_points(np.arange(12) / 300, np.repeat([100, 130, 160], 4), 500)
    found = only(Fixation, events_of("idt-paper", samples))
    np.testing.assert_allclose(
        [(each.x_px, each.duration_s) for each in found], [(100, 0.01), (130, 0.01), (160, 0.01)]
    )


def test_idt_equals_the_textbook_algorithm():
    points_px = 500 + np.cumsum(np.random.default_rng(0).normal(0, 3, (5000, 2)), axis=0)
    points_deg, expected, start = points_px / SCREEN.px_per_deg, [], 0
    while start + 30 < len(points_deg):
        end = start + 30
        while end < len(points_deg) and np.ptp(points_deg[start : end + 1], axis=0).sum() <= 1:
            end += 1
        if end > start + 30:
            expected.append((start / 300, (end - 1) / 300))
        start = end if end > start + 30 else start + 1
    samples = Samples.from_points(np.arange(len(points_px)) / 300, *points_px.T)
    assert len(expected) > 50
    assert spans(detect_fixations(samples, SCREEN, IdtSettings(dispersion_deg=1))) == expected


def test_ivt_merges_close_fixations_only():
    samples = Samples.from_points(np.arange(300) / 300, np.repeat([900, 915, 990], 100), 540)
    counts = [
        len(detect_fixations(samples, SCREEN, IvtSettings(threshold_deg_per_s=10, merge_deg=merge_deg)))
        for merge_deg in (0.1, 0.5, 3)
    ]
    assert counts == [3, 2, 1]


@pytest.mark.parametrize("kind", [DefaultSettings, IvtSettings, IdtSettings])
def test_shorter_fixations_than_asked_for_are_dropped(kind):
    assert len(detect_fixations(scanpath_samples(), SCREEN, kind(min_duration_s=0.35))) == 2
    with pytest.raises(GazeshotError, match="min_duration_s is 60"):
        kind(min_duration_s=60)


def test_settings_are_named_and_stored():
    assert detector_settings(None) == DefaultSettings()
    assert detector_settings(" I-VT") == IvtSettings()
    for settings in METHODS.values():
        assert msgspec.json.decode(msgspec.json.encode(settings), type=DetectorSettings) == settings
    with pytest.raises(GazeshotError, match="default, ivt, idt"):
        detector_settings("hmm")
