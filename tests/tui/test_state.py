import numpy as np
import pytest
from msgspec.structs import replace

from gazeshot.inference.events import ReplayState, Teaching
from gazeshot.stream.events import Status
from gazeshot.tui.live import state as limits
from gazeshot.tui.live.readings import alarm, condition
from gazeshot.tui.live.state import LiveState
from support.screens import HEALTH, QUALITY, trial_events


def state_after(*events):
    state = LiveState()
    for event in events:
        state.apply(event)
    return state


def test_histories_stay_bounded_and_the_curve_keeps_its_span():
    state = state_after(*(event for number in range(1, 101) for event in trial_events(number)))
    for trials in range(101, 20_000):
        state.apply(Teaching(200.0, "a", trials, 50.0, 33.3))
        state.apply(Status("gap", "info", "A gap."))
    assert np.ptp(state.trace[:, 0]) <= limits.TRACE_S
    assert len(state.fixations) == limits.MAX_FIXATIONS
    assert len(state.messages) == limits.MAX_MESSAGES
    assert 200 < len(state.curve) <= limits.MAX_CURVE_POINTS
    assert state.curve[0][0] < 100
    assert state.curve[-1][0] == 19_999


def test_an_undone_trial_leaves_the_curve():
    steps = [(1, 40.0), (2, 50.0), (2, 55.0), (3, 10.0), (2, 55.0)]
    state = state_after(*(Teaching(0.0, "a", trials, accuracy, 33.3) for trials, accuracy in steps))
    assert state.curve == [(1, 40.0), (2, 55.0)]


def test_a_pipeline_that_starts_again_clears_the_old_gaze():
    state = state_after(*trial_events(30), HEALTH)
    assert (state.time_s, len(state.trace), len(state.fixations), state.trial) == (0.0, 0, 0, None)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"state": "searching"}, "gazeshot bridge"),
        ({"state": "stalled"}, "Check the tracker"),
        ({"state": "lost"}, "Restart its sender"),
        ({"quality": replace(QUALITY, loss_percent=70.0)}, "eyes are lost 70%"),
        ({"quality": replace(QUALITY, right_loss_percent=90.0)}, "right eye is lost 90%"),
        ({"quality": replace(QUALITY, rms_deg=1.5)}, "1.50°"),
        ({"latency_ms": 900.0}, "late"),
        ({"backlog": 5000}, "5,000 samples wait"),
    ],
)
def test_lasting_trouble_is_an_alarm_until_it_ends(changes, words):
    state = state_after(*[replace(HEALTH, **changes)] * 8)
    assert words in alarm(state)[0]
    state.apply(HEALTH)
    assert alarm(state) is None


def test_a_blink_or_a_paused_replay_is_no_alarm():
    blink = replace(HEALTH, quality=replace(QUALITY, loss_percent=60.0))
    assert alarm(state_after(*[HEALTH] * 8, blink, blink)) is None
    assert alarm(state_after(replace(HEALTH, state="stalled", replay=ReplayState(True, 1.0, 0.5)))) is None


def test_missing_samples_are_an_alarm():
    assert "12 samples" in alarm(state_after(*[HEALTH] * 8, replace(HEALTH, samples_lost=12)))[0]


def test_a_silent_pipeline_no_longer_claims_to_record():
    state = state_after(replace(HEALTH, recording="a.xdf"))
    state.heard_at -= limits.SILENT_AFTER_S + 1
    assert state.health is None
    assert "Silent" in condition(state)[0]


def test_an_error_stays_until_its_remedy():
    state = state_after(Status("no_stream", "error", "None found."), Status("gap", "info", "A gap."), HEALTH)
    assert alarm(state) == ("None found.", "error")
    state.apply(Status("connected", "info", "Reading."))
    assert alarm(state) is None
