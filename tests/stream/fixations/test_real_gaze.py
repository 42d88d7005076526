"""The detectors on real recordings."""

import numpy as np
import pytest

from gazeshot.stream.fixations.methods import detect_fixations
from gazeshot.stream.formats.read import read_recording
from support.experts import (
    HOOGE_SCREEN,
    degraded,
    f1,
    held_out,
    hooge_coders,
    hooge_trials,
    pro_lab_match,
    spans,
)


@pytest.fixture(scope="module")
def trials(data_dir):
    return hooge_trials(data_dir)


def agreement(trials, data_dir):
    found = {name: spans(detect_fixations(samples, HOOGE_SCREEN)) for name, samples in trials.items()}
    coders = hooge_coders(data_dir)
    return f1(found, coders, 0.5), f1(found, coders, 0.8)


def test_f1_by_hand():
    coder = {"a": [(0, 1), (2, 3)], "b": [(0, 1)]}
    found = {"a": [(0, 0.9), (2, 2.6), (5, 6)], "b": []}
    assert (f1(found, [coder], 0.5), f1(found, [coder], 0.8)) == pytest.approx((4 / 6, 2 / 6))


def test_the_default_agrees_with_experts(trials, data_dir):
    for chosen in (trials, held_out(trials)):
        loose, strict = agreement(chosen, data_dir)
        assert loose >= 0.90
        assert strict >= 0.82


@pytest.mark.parametrize("damage", [{"every": 2}, {"every": 5}, {"every": 10}, {"noise_deg": 0.3}])
def test_agreement_survives_a_worse_tracker(trials, data_dir, damage):
    loose, strict = agreement(degraded(trials, **damage), data_dir)
    assert loose >= 0.88
    assert strict >= 0.77


@pytest.mark.parametrize("every", [1, 2, 5])
def test_ends_are_reported_promptly(trials, every):
    found = [each for samples in trials.values() for each in detect_fixations(samples[::every], HOOGE_SCREEN)]
    median_s, late_s = np.percentile([each.detected_s - each.offset_s for each in found], [50, 95])
    assert median_s <= 0.06
    assert late_s <= 0.12


def test_ivt_matches_pro_lab(data_dir):
    assert pro_lab_match(data_dir) >= 0.97


@pytest.mark.parametrize(
    "name",
    [
        "prolab_300hz_normal.tsv",
        "prolab_120hz_strict_average.tsv",
        "studio_legacy_50hz.tsv",
        "sdk_dict_dump_4c_90hz.csv",
        "tx300_analytics_sdk_300hz.tsv",
        "spectrum_validation_600hz.tsv",
    ],
)
def test_other_trackers_give_plausible_fixations(data_dir, name):
    recording = read_recording(data_dir / "formats" / name)
    durations_s = [each.duration_s for each in detect_fixations(recording.samples, recording.screen)]
    seen_s = np.isfinite(recording.samples.x_px).mean() * np.ptp(recording.samples.time_s)
    assert 0.15 < np.median(durations_s) < 1
    assert 0.7 < sum(durations_s) / seen_s < 1.05
