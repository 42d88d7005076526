"""The default detector: a network judges each frame, and runs of fixation frames become fixations."""

from gazeshot.stream.arrays import Floats
from gazeshot.stream.fixations.compiled import CompiledDetector, States, new_state, state_type
from gazeshot.stream.fixations.frames import (
    AHEAD,
    FRAMES,
    MAX_GAP_S,
    MEASURED,
    add_sample,
    describe_next,
    end_run,
    stays_away,
)
from gazeshot.stream.fixations.gaze import CLOCK_JUMPED, SEEN, SKIPPED, read_sample
from gazeshot.stream.fixations.jit import Record, floats, kernel, part
from gazeshot.stream.fixations.log import FULL, SPAN, extend, report_end, report_lost, report_start
from gazeshot.stream.fixations.network import NETWORK, fixation_log_odds, load_network
from gazeshot.stream.fixations.settings import DefaultSettings
from gazeshot.stream.screen import Screen

# Log-odds. A fixation's first and last frames are above the one, and a frame below the other ends it.
_FIXATING = 0.0
_MOVING = -0.5
# Whatever the network says, gaze that settles this far from a fixation's mean has left it.
_REACH_DEG = 2.0

_STATE = state_type(
    *floats("min_duration_s onset_s steady_x steady_y"),
    ("span", SPAN),
    ("frames", FRAMES),
    ("network", NETWORK),
    ("open", "?"),
)


def default_detector(settings: DefaultSettings, screen: Screen) -> CompiledDetector:
    state = new_state(_STATE, screen, min_duration_s=settings.min_duration_s, network=load_network())
    return CompiledDetector(_run, state)


@kernel
def _run(states: States, values: Floats, row: int) -> tuple[int, int, bool]:
    state: Record = states[0]
    gaze, log = state.gaze, state.log
    log.count = 0
    if len(values) == 0:
        _finish(state)
    while row < len(values) and log.count < FULL:
        found = read_sample(gaze, values, row)
        if found == CLOCK_JUMPED:
            return row, log.count, True
        row += 1
        if found != SKIPPED and gaze.time_s - gaze.unseen_since_s > MAX_GAP_S:
            _finish(state)
            report_lost(log, gaze.unseen_since_s, gaze.time_s)
        if found == SEEN:
            log.lost = False
            add_sample(state.frames, gaze)
            _judge(state)
    return row, log.count, False


@part
def _finish(state: Record) -> None:
    end_run(state.frames)
    _judge(state)
    report_end(state.log, state.span, state.gaze.time_s)
    state.open = False


@part
def _judge(state: Record) -> None:
    frames, span, log, now_s = state.frames, state.span, state.log, state.gaze.time_s
    while frames.next + AHEAD < frames.end:
        frame = describe_next(frames)
        log_odds = fixation_log_odds(state.network, frames.inputs)
        left = span.count > 0 and stays_away(frames, state.steady_x, state.steady_y, _REACH_DEG)
        if left or log_odds < _MOVING:
            report_end(log, span, now_s)
            state.open = False
        elif log_odds > _FIXATING:
            if not state.open:
                state.open, state.onset_s = True, frame.time_s
            # Joined frames place a fixation's edges between samples, but add nothing to its position.
            if frame.kind == MEASURED:
                extend(span, state.onset_s, frame)
                state.steady_x += (frame.steady_x - state.steady_x) / span.count
                state.steady_y += (frame.steady_y - state.steady_y) / span.count
            span.offset_s = frame.time_s
            if not log.fixating and span.count > 1 and frame.time_s - state.onset_s >= state.min_duration_s:
                report_start(log, span, now_s)
