"""What holds for every detector, whatever the samples."""

import math
import tracemalloc
from itertools import pairwise

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeshot.stream.events import Fixation, FixationStart, Saccade
from gazeshot.stream.fixations.methods import METHODS, make_detector
from gazeshot.stream.samples import LEFT_PUPIL, LEFT_X, LEFT_Y, RIGHT_X, RIGHT_Y, TIME, Samples
from support.scanpaths import SCANPATH, SCREEN, events_of, only, scanpath_samples

pytestmark = pytest.mark.parametrize("method", METHODS)

rates_hz = st.sampled_from([30, 60, 120, 250, 300, 600, 1200, 2000]) | st.floats(30, 2000)
seeds = st.integers(0, 2**32 - 1)
ODD_VALUES = [math.nan, math.inf, -math.inf, -1.0, 0.0, -1280.0, 2500.0, 1e9, 1e308, -1e308]
COLUMN_SETS = [[LEFT_X], [RIGHT_Y], [LEFT_X, LEFT_Y], [LEFT_X, RIGHT_X], [LEFT_PUPIL], list(range(1, 8))]


@st.composite
def damaged_samples(draw):
    noise_deg = draw(st.sampled_from([0, 0.05, 0.4]))
    values = scanpath_samples(seed=draw(seeds), rate_hz=draw(rates_hz), noise_deg=noise_deg).values
    rng = np.random.default_rng(draw(seeds))
    values[:, TIME] += rng.normal(0, draw(st.sampled_from([0, 0.0005, 0.01])), len(values))
    for fault in draw(st.lists(st.sampled_from(["values", "repeat", "jump", "stamp", "drop"]), max_size=8)):
        start = rng.integers(len(values))
        rows = slice(start, start + rng.integers(1, 3 + len(values) // 8))
        if fault == "values":
            values[rows, draw(st.sampled_from(COLUMN_SETS))] = draw(st.sampled_from(ODD_VALUES))
        elif fault == "repeat":
            values[rows, TIME] = values[start, TIME]
        elif fault == "jump":
            values[start:, TIME] += draw(st.sampled_from([-1e6, -1, -0.1, -0.005, 0.05, 0.3, 1e6]))
        elif fault == "stamp":
            values[start, TIME] = draw(st.sampled_from(ODD_VALUES))
        else:
            values = np.delete(values, rows, axis=0)
    return Samples(values)


@given(damaged_samples(), st.lists(st.floats(0, 1), max_size=12))
def test_chunking_never_changes_an_event(method, samples, shares):
    cuts = [0, *sorted(int(share * len(samples)) for share in shares), len(samples)]
    whole = events_of(method, samples)
    assert events_of(method, *(samples[start:end] for start, end in pairwise(cuts))) == whole
    assert events_of(method, *(samples[row : row + 1] for row in range(len(samples)))) == whole


@given(damaged_samples())
def test_events_are_finite_and_paired(method, samples):
    before = samples.values.copy()
    events = events_of(method, samples)
    for event in events:
        assert all(value is None or math.isfinite(value) for value in msgspec.structs.astuple(event))
        assert event.onset_s <= getattr(event, "offset_s", event.onset_s) <= event.detected_s
    edges = only((FixationStart, Fixation), events)
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        assert (type(start), type(end)) == (FixationStart, Fixation)
        assert start.onset_s == end.onset_s
        assert end.duration_s == end.offset_s - end.onset_s > 0
    for event, following in pairwise(events):
        if isinstance(event, Saccade):
            assert following.onset_s == event.offset_s
    np.testing.assert_array_equal(samples.values, before)


EXTREME_SETTINGS = {
    "default": {"min_duration_s": 0},
    "ivt": {"window_s": 0.1, "merge_gap_s": 0, "merge_deg": 0, "min_duration_s": 0, "threshold_deg_per_s": 1},
    "idt": {"min_duration_s": 1, "dispersion_deg": 50, "max_gap_s": 10},
    "idt-paper": {"min_duration_s": 0, "max_gap_s": 0.001},
}


@given(damaged_samples())
def test_extreme_settings_are_as_safe(method, samples):
    detector = make_detector(msgspec.structs.replace(METHODS[method], **EXTREME_SETTINGS[method]), SCREEN)
    whole = detector.push(samples) + detector.flush()
    singly = [event for row in range(len(samples)) for event in detector.push(samples[row : row + 1])]
    assert singly + detector.flush() == whole


@given(damaged_samples())
def test_a_flush_leaves_nothing_behind(method, samples):
    detector, clean = make_detector(METHODS[method], SCREEN), scanpath_samples()
    detector.push(samples)
    detector.flush()
    assert detector.flush() == []
    assert detector.push(clean) + detector.flush() == events_of(method, clean)


@given(rates_hz, seeds, st.floats(0.5, 3), st.lists(st.floats(0, 1), min_size=1, max_size=6), st.data())
def test_losing_an_eye_is_no_saccade(method, rate_hz, seed, offset_deg, shares, data):
    look = np.array([[0, 2, 900, 500, 3]])
    values = scanpath_samples(look, seed, rate_hz=rate_hz, noise_deg=0.01, eye_offset_deg=offset_deg).values
    for start, end in pairwise([0, *sorted(int(share * len(values)) for share in shares), len(values)]):
        values[start:end, data.draw(st.sampled_from([[LEFT_X, LEFT_Y], [RIGHT_X, RIGHT_Y], []]))] = math.nan
    (fixation,) = only(Fixation, events_of(method, Samples(values)))
    assert fixation.duration_s > 1.9


def long_recording():
    scanpath = np.tile(SCANPATH, (200, 1))
    scanpath[:, 0] += np.repeat(np.arange(200) * 1.75, len(SCANPATH))
    return scanpath_samples(scanpath)


def test_a_chunk_may_hold_any_number_of_events(method):
    samples = long_recording()
    whole = events_of(method, samples)
    assert len(only(Fixation, whole)) >= 800
    assert events_of(method, *(samples[row : row + 100] for row in range(0, len(samples), 100))) == whole


def test_memory_stays_flat(method):
    samples, detector = long_recording(), make_detector(METHODS[method], SCREEN)
    tracemalloc.start()
    for row in range(0, len(samples), 50):
        detector.push(samples[row : row + 50])
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 100_000
