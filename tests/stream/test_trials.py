import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Fixation, FixationStart, Status
from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.markers import Marker, TrialEnd, TrialStart, format_marker, parse_marker
from gazeshot.stream.trials.tracker import MAX_TRIAL_FIXATIONS, Closed, TrialTracker

START = format_marker(TrialStart("a.png", "wren", "P1", (100, 200, 400, 200)))
OTHER = format_marker(TrialStart("b.png", "tit"))
END = format_marker(TrialEnd())


def run(markers, *, late_s=0.0, seconds=4):
    """Fixations of 0.4 s every half second, all at one point."""
    tracker, updates = TrialTracker(Screen()), []
    waiting = [Marker(*marker) for marker in markers]
    for onset in np.arange(0, seconds, 0.5):
        for event in (
            FixationStart(onset, 200, 300, onset + 0.1),
            Fixation(onset, onset + 0.4, 0.4, 200, 300, 3.0, onset + 0.45),
        ):
            while waiting and not waiting[0].time_s + late_s > event.detected_s:
                updates += tracker.mark(waiting.pop(0))
            updates += tracker.advance(event.detected_s) + tracker.observe(event)
    updates += tracker.finish(seconds)
    trials = [u.trial for u in updates if isinstance(u, Closed) and not u.open.discard]
    return trials, [u.message for u in updates if isinstance(u, Status)]


@pytest.mark.parametrize("late_s", [0.0, 0.3, 2.0])
def test_fixations_are_cut_to_the_trial_and_mapped_onto_the_image_however_late_the_markers(late_s):
    (trial,), complaints = run([(0.2, START), (1.1, END)], late_s=late_s)
    assert (trial.observer, trial.image, trial.label, trial.shown_px) == ("P1", "a.png", "wren", (400, 200))
    expected = [[0, 0.2, 0.25, 0.5, 3], [0.3, 0.4, 0.25, 0.5, 3], [0.8, 0.1, 0.25, 0.5, 3]]
    np.testing.assert_allclose(trial.fixations, expected)
    assert not complaints


def test_one_fixation_can_span_two_trials():
    (first, second), _ = run([(0.0, START), (0.6, END), (0.7, OTHER), (1.45, END)])
    np.testing.assert_allclose(first.fixations[:, 1], [0.4, 0.1])
    np.testing.assert_allclose(second.fixations[:, 1], [0.2, 0.4])


@pytest.mark.parametrize(
    ("markers", "images", "complaint"),
    [
        ([(0, START), (0, START), (1, END)], ["a.png"], "twice"),
        ([(0, START), (1, OTHER), (2, END)], ["a.png", "b.png"], "no trial_end"),
        ([(0, START), (1, END), (1, END)], ["a.png"], "no trial under way"),
        ([(0, '{"event": "trial_start"}'), (1, OTHER), (2, END)], ["b.png"], "`image`"),
        ([(0, START[:-3]), (1, OTHER), (2, END)], ["b.png"], "cannot be read"),
        ([(0, "x" * 100_000)], [], "limit"),
        ([(float("nan"), START)], [], "time stamp"),
    ],
)
def test_bad_markers_are_named_and_spoil_no_other_trial(markers, images, complaint):
    trials, (message,) = run(markers)
    assert [trial.image for trial in trials] == images
    assert complaint in message


def test_discarded_unfinished_and_endless_trials_are_left_out():
    assert run([(0, START), (1, format_marker(TrialEnd(discard=True))), (2, OTHER)]) == ([], [])
    trials, (message,) = run([(0, START)], seconds=MAX_TRIAL_FIXATIONS // 2 + 2)
    assert not trials
    assert "discarded" in message


@pytest.mark.parametrize("text", ["", "stimulus 3", '{"event": "block"}', '{"note": "trial_start"}', "[1]"])
def test_an_experiments_own_markers_are_ignored(text):
    assert parse_marker(text) is None


@given(st.integers(0, len(START)), st.integers(0, 9), st.text(max_size=9))
def test_a_damaged_marker_is_read_or_refused_but_never_crashes(at, removed, inserted):
    with contextlib.suppress(GazeshotError):
        event = parse_marker(START[:at] + inserted + START[at + removed :])
        assert event is None or parse_marker(format_marker(event)) == event
