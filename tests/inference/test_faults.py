"""Faults on real LSL streams. Each test accounts for every sample sent."""

import asyncio
import time

import numpy as np
import pylsl
import pytest
import pyxdf

from gazeshot.inference.commands import ListStreams, PickStream, StartRecording, StopRecording
from gazeshot.inference.events import Setup, Streams, TrialEnded
from gazeshot.inference.pipeline import Pipeline
from gazeshot.inference.settings import PipelineSettings
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Fixation, FixationStart
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.lsl.outlets import MarkerOutlet
from gazeshot.stream.lsl.source import GazeSource
from gazeshot.stream.screen import Geometry
from gazeshot.stream.trials.markers import TrialEnd, TrialStart, format_marker
from support.live import GEOMETRY, Follower, Sender, unique_name


def watching(name, **settings):
    return Pipeline(PipelineSettings(stream=name, **{"geometry": GEOMETRY, "wait_s": 60, **settings}))


async def test_a_sender_that_dies_is_reported_and_joined_again(tmp_path):
    first = Sender()
    async with watching(first.name, record=tmp_path / "a.xdf") as pipeline:
        follower = Follower(pipeline)
        await first.connected()
        first.look(0.2, 0.2, 1)
        await follower.health(lambda health: health.samples == 300)
        first.close()
        await follower.status("lost")
        assert len(follower.of(Fixation)) == 1
        second = Sender(first.name)
        second.time_s = first.time_s + 5
        await second.connected()
        second.look(0.2, 0.2, 1)
        await follower.status("reconnected")
        summary = await follower.summary(600)
    assert (summary.samples, summary.samples_lost, summary.fixations) == (600, 0, 2)
    assert len(read_recording(tmp_path / "a.xdf").samples) == 600


async def test_a_stall_ends_the_fixation_and_is_recovered_from():
    sender = Sender()
    async with watching(sender.name) as pipeline:
        follower = Follower(pipeline)
        await sender.connected()
        sender.look(0.5, 0.5, 1)
        await follower.until(lambda event: isinstance(event, FixationStart))
        await follower.status("stalled")
        assert len(follower.of(Fixation)) == 1
        sender.time_s += 1
        sender.look(0.5, 0.5, 1)
        await follower.status("recovered")
        summary = await follower.summary(900)
    assert (summary.samples, summary.fixations) == (600, 2)
    assert summary.samples_lost == pytest.approx(300, abs=1)


@pytest.mark.parametrize("jump_s", [-60, 3600])
async def test_a_clock_jump_ends_the_fixation_and_loses_nothing(jump_s):
    sender = Sender()
    async with watching(sender.name) as pipeline:
        follower = Follower(pipeline)
        await sender.connected()
        sender.look(0.5, 0.5, 1)
        await follower.health(lambda health: health.samples == 300)
        sender.time_s += jump_s
        sender.look(0.5, 0.5, 1)
        await follower.status("clock_jump")
        summary = await follower.summary(600)
    assert (summary.samples, summary.samples_lost, summary.fixations) == (600, 0, 2)


async def test_wild_values_and_a_burst_lose_nothing():
    sender = Sender()
    async with watching(sender.name) as pipeline:
        follower = Follower(pipeline)
        await sender.connected()
        for x in (0.25, np.nan, np.inf, -np.inf, 1e30, -4.0):
            sender.look(x, 0.5, 0.5)
        sender.look(0.75, 0.5, 100)
        summary = await follower.summary(sender.sent)
    assert (summary.samples, summary.samples_lost) == (sender.sent, 0)
    fixations = follower.of(Fixation)
    assert [fixations[0].x_px, fixations[-1].x_px] == pytest.approx([480, 1440], abs=2)
    assert all(np.isfinite(fixation.x_px) for fixation in fixations)


async def test_an_overflow_is_counted_and_the_recording_stays_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("gazeshot.stream.lsl.source.MAX_BACKLOG_SAMPLES", 1000)
    sender = Sender()
    async with watching(sender.name, record=tmp_path / "a.xdf") as pipeline:
        follower = Follower(pipeline)
        await sender.connected()
        sender.look(0.5, 0.5, 20)
        while pipeline._source.watchdog.lost == 0:
            time.sleep(0.05)  # noqa: ASYNC251 - the fault is a blocked event loop
        await follower.status("overflow")
        await follower.health(lambda health: health.samples + health.samples_lost == 6000)
        sender.look(0.2, 0.2, 1)
        summary = await follower.summary(6300)
    assert summary.samples_lost > 0
    assert summary.samples + summary.samples_lost == 6300
    assert follower.of(Fixation)[-1].x_px == pytest.approx(384, abs=2)
    assert len(read_recording(tmp_path / "a.xdf").samples) == 6300


async def test_a_consumer_that_never_reads_stalls_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("gazeshot.inference.pipeline.MAX_WAITING_EVENTS", 10)
    sender = Sender()
    async with watching(sender.name, record=tmp_path / "a.xdf") as pipeline:
        await sender.connected()
        for look in range(20):
            sender.look(0.2 + 0.5 * (look % 2), 0.5, 0.3)
        while pipeline._session.samples < sender.sent:
            await asyncio.sleep(0.02)
    *_, summary = [event async for event in pipeline.events()]
    assert (summary.samples, summary.fixations) == (sender.sent, 20)
    assert summary.events_dropped > 40
    assert len(read_recording(tmp_path / "a.xdf").samples) == sender.sent


async def test_two_streams_with_one_name_are_refused_until_one_is_picked():
    name, chosen_id = unique_name(), unique_name()
    other, chosen = Sender(name), Sender(name, chosen_id)
    async with watching(name, attended=True) as pipeline:
        follower = Follower(pipeline)
        assert chosen_id in (await follower.status("no_stream")).message
        pipeline.send(ListStreams())
        listed = await follower.until(lambda event: isinstance(event, Streams))
        assert chosen_id in [choice.name for choice in listed.streams]
        pipeline.send(PickStream(chosen_id))
        await chosen.connected()
        other.look(0.1, 0.1, 1)
        chosen.look(0.5, 0.5, 0.5)
        assert (await follower.summary(150)).samples == 150


async def test_a_missing_stream_names_the_others_and_leaves_no_file(tmp_path):
    other = Sender()
    async with watching("absent", wait_s=2, record=tmp_path / "a.xdf") as pipeline:
        with pytest.raises(
            GazeshotError, match=rf"No LSL stream named 'absent'.*{other.name}.*gazeshot replay"
        ):
            await Follower(pipeline).status("connected")
    assert not list(tmp_path.iterdir())


async def test_markers_that_appear_later_are_followed_and_recorded_with_the_geometry(tmp_path):
    sender, path = Sender(), tmp_path / "a.xdf"
    async with watching(sender.name, geometry=Geometry((800, 600))) as pipeline:
        follower = Follower(pipeline)
        await sender.connected()
        pipeline.send(StartRecording(str(path)))
        await follower.status("recording_started")
        markers = MarkerOutlet(unique_name())
        await follower.status("markers_joined")
        markers.push(format_marker(TrialStart("a.png")), sender.time_s + 0.1)
        markers.push(b"not \xff UTF-8", sender.time_s + 0.2)
        markers.push(format_marker(TrialEnd()), sender.time_s + 0.4)
        sender.look(0.2, 0.2, 0.5)
        sender.look(0.8, 0.8, 0.5)
        assert (await follower.until(lambda event: isinstance(event, TrialEnded))).fixations == 1
        await follower.health(lambda health: health.samples == 300 and health.recording == str(path))
        pipeline.send(StopRecording())
        await follower.status("recording_stopped")
        pipeline.send(StartRecording(str(path)))
        assert "already exists" in (await follower.status("command_failed")).message
        markers.close()
    assert "--screen-mm" in " ".join(follower.of(Setup)[0].notes)
    streams = {stream["info"]["type"][0]: stream for stream in pyxdf.load_xdf(path)[0]}
    assert streams["Gaze"]["time_series"].shape == (300, 6)
    assert len(streams["Markers"]["time_series"]) == 3
    assert streams["Gaze"]["clock_values"]
    assert read_recording(path).screen.width_px == 800


async def test_the_plain_source_gives_samples_on_the_lsl_clock():
    sender = Sender()
    async with GazeSource(sender.name, GEOMETRY) as source:
        await sender.connected()
        sender.look(0.5, 0.25, 0.2)
        samples = await anext(aiter(source))
    assert samples.time_s[0] == pytest.approx(sender.time_s - 0.2, abs=1e-3)
    assert samples.time_s[0] < pylsl.local_clock()
    assert samples.y_px[0] == pytest.approx(270, abs=3)
