import asyncio
import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from gazeshot.inference import commands
from gazeshot.inference.events import (
    Classes,
    Health,
    Prediction,
    Setup,
    Summary,
    Teaching,
    Trace,
    TrialStarted,
)
from gazeshot.inference.model.model import Model
from gazeshot.inference.pipeline import Pipeline
from gazeshot.inference.process import PipelineProcess
from gazeshot.inference.session import Session, run_offline
from gazeshot.inference.teaching.scoreboard import Scoreboard
from gazeshot.inference.teaching.teacher import Teacher
from gazeshot.stream.clock import retimed
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status
from gazeshot.stream.fixations.methods import make_detector
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.timeline import Timeline
from gazeshot.stream.trials.markers import Marker, TrialStart, format_marker, parse_marker
from support.demo import demo_settings, short_demo
from support.live import Follower


def new_teacher(model=None):
    return Teacher(Model.load(model or short_demo().model), short_demo().gallery)


def offline(recording):
    teacher = new_teacher()
    return run_offline(recording, teacher.model.card.detector, teacher)


def results(events):
    return [event for event in events if not isinstance(event, Health | Classes | Setup | Status | Trace)]


async def test_live_replayed_and_offline_results_are_equal(tmp_path):
    async with Pipeline(demo_settings(record=tmp_path / "live.xdf")) as pipeline:
        live = results([event async for event in pipeline.events()])
    recorded = read_recording(tmp_path / "live.xdf")
    async with Pipeline(demo_settings(replay=recorded, speed=60)) as pipeline:
        replayed = results([event async for event in pipeline.events()])
    assert live == replayed == results(offline(recorded)) == results(offline(short_demo().recording))
    summary = live[-1]
    assert (summary.samples, summary.samples_lost, summary.trials) == (len(recorded.samples), 0, 40)
    assert summary.simulated
    assert {event.mode for event in live if isinstance(event, Prediction)} == {"image", "gaze"}
    assert summary.accuracy > 1.5 * summary.chance


@settings(max_examples=5)
@given(st.integers(1, 2000))
def test_chunking_never_changes_a_prediction_or_an_embedding(size):
    recording = retimed(short_demo().recording)
    recording = replace(recording, samples=recording.samples[:4000])
    teacher = new_teacher()
    session, timeline = (
        Session(teacher),
        Timeline(make_detector(teacher.model.card.detector, recording.screen)),
    )
    session.tracker.screen = recording.screen
    events = [event for marker in recording.markers for event in session.mark(marker)]
    for start in range(0, 4000, size):
        samples, found = timeline.push(recording.samples[start : start + size])
        events += session.push(found, len(samples), timeline.clock.latest_s)
    events += [*session.push(timeline.flush(), 0, timeline.clock.latest_s), *session.finish()]
    assert events == offline(recording)[:-1]


def test_an_image_is_predicted_before_its_label_is_used():
    recording = short_demo().recording
    last = parse_marker(recording.markers[-2].text)
    wrong = next(label for label in short_demo().gallery.labels if label != last.label)
    relabelled = format_marker(TrialStart(last.image, wrong, last.observer, last.rect_px))
    markers = (
        *recording.markers[:-2],
        Marker(recording.markers[-2].time_s, relabelled),
        recording.markers[-1],
    )
    rankings = [
        [e.ranking for e in offline(version) if isinstance(e, Prediction) and e.mode == "image"][-1]
        for version in (recording, replace(recording, markers=markers))
    ]
    assert rankings[0] == rankings[1]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 999)), max_size=20))
def test_rescoring_one_class_equals_rescoring_all(changes):
    rng = np.random.default_rng(0)
    images, codes = rng.normal(size=(60, 4)).astype("f4"), rng.normal(size=(6, 4)).astype("f4")
    labels = list("abcdef")
    board = Scoreboard(images, labels * 10)
    board.update(labels, codes)
    for row, seed in changes:
        codes = codes.copy()
        codes[row] = np.random.default_rng(seed).normal(size=4)
        board.update(labels, codes)
    assert board.accuracy() == pytest.approx(100 * np.mean((images @ codes.T).argmax(1) == np.arange(60) % 6))


async def test_an_operator_can_pause_step_undo_reset_and_save(tmp_path):
    async with Pipeline(demo_settings(speed=1, attended=True)) as pipeline:
        follower = Follower(pipeline)
        await follower.until(lambda event: isinstance(event, TrialStarted))
        pipeline.send(commands.Pause(True))
        await asyncio.sleep(0.3)
        paused = await follower.health(lambda health: health.replay.paused)
        pipeline.send(commands.Step())
        await follower.health(lambda health: health.time_s >= paused.time_s + 0.2)
        for command in (commands.SetSpeed(None), commands.Pause(False)):
            pipeline.send(command)
        await follower.health(lambda health: health.state == "finished" and not health.backlog)
        pipeline.send(commands.SaveTaught(str(tmp_path / "taught.onnx")))
        await follower.status("taught_saved")
        taught = follower.of(Teaching)[-1]
        pipeline.send(commands.UndoTrial())
        await follower.status("trial_undone")
        assert follower.of(Teaching)[-1].trials == taught.trials - 1 == 39
        pipeline.send(commands.ResetClass(taught.label))
        pipeline.send(commands.AddClass("[new] 鳥"))
        listed = await follower.until(lambda event: isinstance(event, Classes) and len(event.classes) == 6)
        assert {one.label for one in listed.classes if not one.trials} == {taught.label, "[new] 鳥"}
    assert new_teacher(tmp_path / "taught.onnx").board.accuracy() == pytest.approx(taught.accuracy)


def test_a_display_that_freezes_does_not_stall_the_recording(tmp_path):
    path, sent = tmp_path / "a.xdf", len(short_demo().recording.samples)
    with PipelineProcess(demo_settings(speed=50, record=path, attended=True)) as process:
        while path.stat().st_size < 64 * sent:
            time.sleep(0.1)
        events = process.stop()
    assert isinstance(events[-1], Summary)
    assert (process.summary.samples, process.summary.samples_lost) == (sent, 0)
    assert any(isinstance(event, Trace) for event in events)


def test_an_error_in_the_pipelines_process_reaches_the_caller(tmp_path):
    (tmp_path / "bad.onnx").write_bytes(b"not a model")
    with pytest.raises(GazeshotError, match=r"bad\.onnx"):
        PipelineProcess(demo_settings(model=tmp_path / "bad.onnx")).__enter__()


def test_few_shot_is_reported_apart_and_changes_no_zero_shot_figure():
    demo = short_demo()
    teacher = Teacher(Model.load(demo.model), demo.gallery, few_shot=True)
    *events, summary = run_offline(demo.recording, teacher.model.card.detector, teacher)
    scored = [event.image for event in events if isinstance(event, Prediction) and event.few_shot]
    assert len(scored) == len(set(scored)) > 20
    assert summary.few_shot_accuracy > summary.chance
    assert structs.replace(summary, few_shot_accuracy=None) == offline(demo.recording)[-1]


def test_a_stranger_is_pointed_out_once():
    recording = short_demo().recording
    known = parse_marker(recording.markers[0].text).observer
    markers = tuple(Marker(one.time_s, one.text.replace(known, "guest")) for one in recording.markers)
    statuses = [event for event in offline(replace(recording, markers=markers)) if isinstance(event, Status)]
    assert [status.code for status in statuses] == ["new_observer"]


def test_images_from_another_encoder_are_refused():
    with pytest.raises(GazeshotError, match="does not fit"):
        Teacher(Model.load(short_demo().model), replace(short_demo().gallery, encoder="other"))
