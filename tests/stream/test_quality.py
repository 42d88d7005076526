import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gazeshot.stream.quality import measure_quality
from gazeshot.stream.samples import LEFT_X, LEFT_Y, Samples
from gazeshot.stream.screen import Screen

SCREEN = Screen()


def quality_at(time_s):
    return measure_quality(Samples.from_points(time_s, 500, 500), SCREEN)


@pytest.mark.parametrize("rate_hz", [30, 60, 120, 300, 600, 1200, 2000])
@pytest.mark.parametrize("stamping", ["exact", "whole ms", "late", "bursts"])
def test_the_rate_is_measured_and_rough_stamps_are_not_gaps(rate_hz, stamping):
    count = 4 * rate_hz
    time_s = np.arange(count) / rate_hz
    stamps_s = {
        "exact": time_s,
        "whole ms": np.arange(count) * 1000 // rate_hz / 1000,
        "late": np.maximum.accumulate(time_s + np.random.default_rng(0).exponential(0.25 / rate_hz, count)),
        "bursts": (np.arange(count) // 4 * 4) / rate_hz + np.arange(count) * 1e-8,
    }[stamping]
    quality = quality_at(stamps_s)
    assert quality.rate_hz == pytest.approx(rate_hz, rel=0.03)
    assert (quality.gaps, quality.loss_percent) == (0, 0)


def test_a_gap_in_time_counts_like_invalid_samples():
    time_s, lost = np.arange(1000) / 100, np.r_[100:199, 500]
    marked = Samples.from_points(time_s, 500, 500)
    marked.values[lost, 1:] = np.nan
    skipped = quality_at(np.delete(time_s, lost))
    assert (skipped.gaps, skipped.rate_hz) == (2, pytest.approx(100))
    assert (
        skipped.loss_percent
        == pytest.approx(measure_quality(marked, SCREEN).loss_percent)
        == pytest.approx(10)
    )


def test_samples_dropped_at_random_are_counted():
    kept = np.random.default_rng(0).random(6000) > 0.1
    quality = quality_at(np.flatnonzero(kept) / 300)
    assert quality.rate_hz == pytest.approx(300, rel=0.001)
    assert quality.loss_percent == pytest.approx(100 * (1 - kept.mean()), abs=0.1)


def test_each_eye_has_its_own_loss():
    samples = Samples.from_points(np.arange(100) / 100, 500, 500)
    samples.values[:25, [LEFT_X, LEFT_Y]] = np.nan
    quality = measure_quality(samples, SCREEN)
    assert (quality.loss_percent, quality.left_loss_percent, quality.right_loss_percent) == (0, 25, 0)


@pytest.mark.parametrize("fixation_samples", [6000, 80])
def test_precision_is_that_of_the_noise_whatever_the_saccades(fixation_samples):
    random = np.random.default_rng(1)
    targets = np.repeat(random.uniform(0, 20, (100, 2)), fixation_samples, axis=0)[:6000]
    x_px, y_px = ((targets + random.normal(0, 0.1, (6000, 2))) * SCREEN.px_per_deg).T
    quality = measure_quality(Samples.from_points(np.arange(6000) / 300, x_px, y_px), SCREEN)
    assert quality.rms_deg == pytest.approx(0.2, rel=0.05)
    assert quality.sd_deg == pytest.approx(0.1 * np.sqrt(2), rel=0.05)


def test_a_step_back_in_time_is_no_gap():
    quality = quality_at(np.r_[100 + np.arange(300) / 300, np.arange(300) / 300])
    assert (quality.gaps, quality.rate_hz) == (0, pytest.approx(300))


@pytest.mark.filterwarnings("error")
@given(arrays(np.float64, st.tuples(st.integers(0, 40), st.just(8)), elements=st.floats(width=32)))
def test_any_samples_give_finite_measures(values):
    values[:, 1:][np.isinf(values[:, 1:])] = np.nan
    quality = measure_quality(Samples(values), SCREEN)
    assert 0 <= quality.loss_percent <= 100
    assert all(one is None or np.isfinite(one) for one in (quality.rate_hz, quality.rms_deg, quality.sd_deg))
