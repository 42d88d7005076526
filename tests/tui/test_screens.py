"""States that a replay never reaches, from scripted events."""

import pytest
from msgspec.structs import replace
from PIL import Image

from gazeshot.inference.events import Classes, TaughtClass
from gazeshot.stream.events import Status
from gazeshot.tui.app import GazeshotApp
from gazeshot.tui.drawing.canvas import Canvas
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.theme import DARK, LIGHT
from support.screens import HEALTH, LABELS, SETUP, SIZES, Scripted, shown, trial_events

pytestmark = pytest.mark.usefixtures("patient")


@pytest.fixture
def picture(tmp_path):
    Image.new("RGB", (60, 50), (200, 30, 40)).save(tmp_path / "red.png")
    return str(tmp_path / "red.png")


def papers(app):
    strips = app.screen._compositor.render_strips()
    return {segment.style.bgcolor.triplet.hex for strip in strips for segment in strip if segment.style}


@pytest.mark.parametrize("size", SIZES)
async def test_the_live_screen_is_complete_in_both_themes(size, picture):
    health = replace(HEALTH, time_s=4.0, recording="/data/p01.xdf", publishing="broker:1883")
    app = GazeshotApp(Scripted(SETUP, *trial_events(1), *trial_events(2, [picture]), health))
    parts = [
        "SIMULATED",
        "● REC",
        "↑ MQTT",
        "Streaming",
        "300 Hz",
        "0.04°",
        "0.4 ms",
        "Trial 2",
        "pupil",
        "GFS",
    ]
    parts += ["This image", "Gaze alone", "chance 33", "shuffled gaze 41", "r Rec", "q Quit", *LABELS]
    async with app.run_test(size=size) as pilot:
        await shown(pilot, *parts)
        assert {"#c81e28", f"#{DARK.paper:06x}"} <= papers(app)
        await pilot.press("t")
        await shown(pilot, *parts)
        assert f"#{LIGHT.paper:06x}" in papers(app)
        assert f"#{DARK.paper:06x}" not in papers(app)
        await pilot.press("2")
        await shown(pilot, "Best images", "✓ best0", "80% right", *LABELS)
        await pilot.press("question_mark")
        await shown(pilot, "Undo the last trial")
        await pilot.press("escape", "ctrl+c")
        assert app.return_code == 0


async def test_every_panel_draws_at_every_small_size(picture):
    app = GazeshotApp(Scripted(SETUP, *trial_events(1, [picture])))
    async with app.run_test(size=(200, 50)) as pilot:
        await shown(pilot, "Trial 1", "best0")
        for panel in app.query(LivePanel):
            for width in (1, 5, 7, 9, 12, 21):
                for height in (1, 2, 3, 4, 6, 9):
                    canvas = Canvas.blank(width, height, DARK)
                    panel.paint(canvas)
                    assert canvas.strip(height - 1).cell_length == width


async def test_without_images_it_says_so_and_lists_names(tmp_path):
    connection = Scripted(replace(SETUP, simulated=False), *trial_events(1))
    async with GazeshotApp(connection).run_test() as pilot:
        await shown(pilot, "no picture", absent=["SIMULATED"])
        await pilot.press("2")
        await shown(pilot, "✓ birds/best0.png")
        connection.feed(*trial_events(2, [str(tmp_path / "gone.png")]))
        await shown(pilot, "no file")
        connection.feed(Classes([TaughtClass(f"bird {index}", 0, None, []) for index in range(200)]))
        await shown(pilot, "1–3 of 200")
        await pilot.press("pagedown", "down")
        await shown(pilot, "7–9 of 200", "bird 6")


async def test_an_error_is_seen_on_every_tab_and_a_dead_pipeline_is_not_recording():
    connection = Scripted(SETUP, replace(HEALTH, recording="a.xdf"))
    async with GazeshotApp(connection).run_test() as pilot:
        await shown(pilot, "● REC")
        await pilot.press("3")
        connection.feed(Status("pipeline_failed", "error", "It [b]broke\x1b[2J."), None)
        await shown(pilot, "No results yet", "✗ It [b]broke [2J.", absent=["REC"])
        await pilot.press("escape", "4")
        await shown(pilot, "stopped reporting", "It [b]broke", absent=["dismisses"])


async def test_an_absurd_value_costs_one_panel_and_not_the_session():
    connection = Scripted(replace(SETUP, screen=replace(SETUP.screen, width_mm=0.0)), *trial_events(1))
    async with GazeshotApp(connection).run_test() as pilot:
        await shown(pilot, "Cannot draw this", "Streaming", "62%")
        connection.feed(SETUP)
        await shown(pilot, "Trial 1", absent=["Cannot draw"])
