"""Real keys, over a real replay in its own process, as `gazeshot demo` runs it."""

import pytest

from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.inference.process import PipelineProcess
from gazeshot.inference.settings import PipelineSettings
from gazeshot.stream.formats.read import read_recording
from gazeshot.tui.app import GazeshotApp
from support.brokers import until
from support.demo import demo_settings
from support.live import GEOMETRY, Sender
from support.screens import answer, shown


async def test_a_whole_session_by_keys(tmp_path):
    with PipelineProcess(demo_settings(speed=1.0, attended=True)) as process:
        app = GazeshotApp(process)
        state = app.state
        async with app.run_test() as pilot:
            await shown(pilot, "SIMULATED", "Streaming", "Trial ", "space Pause")
            await answer(pilot, "r", str(tmp_path / "session.xdf"))
            await shown(pilot, "● REC")

            await pilot.press("space")
            await until(lambda: [each.replay.paused for each in state.healths][-4:] == [True] * 4)
            await shown(pilot, "Paused")
            paused_s = state.time_s
            await pilot.press("full_stop")
            await until(lambda: state.time_s > paused_s + 0.2)
            assert state.time_s == pytest.approx(paused_s + 0.25, abs=0.05)

            await pilot.press("minus")
            await shown(pilot, "replay 0.5×")
            await pilot.press(*["plus"] * 6)
            await shown(pilot, "replay max")
            await pilot.press("space")
            await shown(pilot, "Finished", "40 trials taught", "chance", absent=["Pause"])
            await pilot.press("r")
            await shown(pilot, "The recording is saved", absent=["● REC"])

            await pilot.press("u")
            await shown(pilot, "39 trials taught")
            await answer(pilot, "w", str(tmp_path / "taught.onnx"))
            await shown(pilot, "taught classes are saved")
            await answer(pilot, "w", str(tmp_path / "taught.onnx"))
            await shown(pilot, "exists")

            first = state.classes[0]
            await pilot.press("x")
            await shown(pilot, "Reset a class", first.label)
            await pilot.press("enter")
            await shown(pilot, f"{39 - first.trials} trials taught")
            await answer(pilot, "a", "[q] 鳥")
            await pilot.press("2", "pagedown", "pagedown")
            await shown(pilot, "[q] 鳥")
            await pilot.press("q")
            assert app.return_code == 0
    assert process.summary.samples_lost == 0
    assert len(read_recording(tmp_path / "session.xdf").samples) > process.summary.samples / 4
    book = ClassBook(Model.load(tmp_path / "taught.onnx"))
    assert sum(map(book.trial_count, book.labels)) == 39


async def test_a_monitor_picks_a_stream_and_raises_the_alarm_when_it_stalls():
    first, second = Sender(), Sender()
    with PipelineProcess(PipelineSettings(stream=first.name, geometry=GEOMETRY, attended=True)) as process:
        async with GazeshotApp(process).run_test() as pilot:
            await first.connected()
            first.look(0.5, 0.5, 1.0)
            await shown(pilot, first.name, "Screen", "s Stream", absent=["This image", "Undo"])
            await shown(pilot, "Stalled", "Check the tracker", "loss –")
            await pilot.press("s")
            screen = await shown(pilot, "Pick a stream", second.name)
            await pilot.press(
                "end" if screen.rindex(second.name) > screen.rindex(first.name) else "home", "enter"
            )
            await second.connected()
            await shown(pilot, second.name, absent=[first.name])
