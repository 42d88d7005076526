import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeshot.stream.clock import Clock, retimed
from gazeshot.stream.events import Fixation, Status
from gazeshot.stream.fixations.methods import detector_settings, make_detector
from gazeshot.stream.loss import LossCounter
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen
from gazeshot.stream.timeline import Timeline, gaze_events_of
from gazeshot.stream.trials.markers import Marker

SECOND = np.arange(300) / 300


def staring(time_s):
    return Samples.from_points(time_s, 500.0, 500.0)


def test_times_do_not_depend_on_where_the_clock_began():
    early, late = (Clock().retime(staring(SECOND + start))[0].time_s for start in (0.0, 987_654.321))
    assert early.tolist() == late.tolist()
    assert early[150] == 0.5


@pytest.mark.parametrize(("step_s", "code"), [(-500, "clock_jump"), (1e9, "clock_jump"), (3, "gap")])
def test_a_break_ends_the_fixation_and_time_runs_on(step_s, code):
    recording = Recording(staring(1000 + np.r_[SECOND, SECOND + 1 + step_s]))
    events = gaze_events_of(recording, detector_settings())
    assert [event.code for event in events if isinstance(event, Status)] == [code]
    first, second = (event for event in events if isinstance(event, Fixation))
    assert first.offset_s < 1.01 < second.onset_s < 4.1
    assert second.duration_s == pytest.approx(1, abs=0.03)


def test_markers_follow_the_samples_across_a_jump():
    markers = (Marker(100.25, "before"), Marker(100.9, "still before"), Marker(100.6, "after"))
    recording = retimed(Recording(staring(np.r_[100 + SECOND, 100.5 + SECOND]), markers=markers))
    after_s = recording.samples.time_s[330]
    assert [marker.time_s for marker in recording.markers] == pytest.approx([0.25, 0.9, after_s])


@given(
    st.lists(st.sampled_from([1 / 300] * 20 + [0.0, -0.01, 0.3, 2.0, -7.0, np.nan, np.inf]), max_size=400),
    st.sets(st.integers(0, 400)),
)
def test_chunking_never_changes_an_event(steps, cuts):
    steps = np.array(steps)
    samples = staring(np.where(np.isfinite(steps), np.cumsum(np.nan_to_num(steps, posinf=0)), steps))
    timeline = Timeline(make_detector(detector_settings(), Screen()))
    spans = itertools.pairwise([0, *sorted(cuts), 400])
    chunked = [event for start, end in spans for event in timeline.push(samples[start:end])[1]]
    assert chunked + timeline.flush() == gaze_events_of(Recording(samples), detector_settings())


def lost_in(time_s, chunk=15):
    counter = LossCounter()
    for start in range(0, len(time_s), chunk):
        counter.push(time_s[start : start + chunk])
    counter.flush()
    return counter.lost


@pytest.mark.parametrize("chunk", [1, 15, 3000])
def test_missing_samples_are_counted(chunk):
    time_s = np.arange(3000) / 300 + np.random.default_rng(0).normal(0, 3e-5, 3000)
    assert lost_in(np.delete(time_s, [100, *range(250, 290), 1000, 1003, 2995]), chunk) == 44


def test_samples_that_were_only_stamped_late_are_not_lost():
    time_s = np.arange(3000) / 300
    time_s[240:280] = time_s[280] - 1e-5
    assert lost_in(time_s) == 0
    assert lost_in(np.sort(np.arange(3000) / 60 + np.random.default_rng(0).uniform(0, 0.03, 3000))) == 0
