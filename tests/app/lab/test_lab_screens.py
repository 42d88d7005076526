"""The window's procedures, in this process, on SDL's dummy screen."""

import json
import sys
import uuid

import numpy as np
import pygame
import pylsl
import pytest
from PIL import Image
from typer.testing import CliRunner

from gazeshot.cli.main import app
from gazeshot.lab.feed import GazeFeed
from gazeshot.lab.plan import Picture, PlannedTrial
from gazeshot.lab.rig import Rig
from gazeshot.lab.settings import Procedure
from gazeshot.lab.stage import Stage
from gazeshot.lab.trial import TrialRunner
from gazeshot.lab.window import Stopped
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.lsl.discovery import list_streams
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.screen import Geometry
from gazeshot.stream.tobii.calibration import POINTS
from support.observer import SCREEN, Observer, seat
from support.tobii import Hardware, make_sdk, steady_gaze


@pytest.fixture(autouse=True)
def quick_dummy_screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("gazeshot.lab.stage._SHRINK_S", 0.04)
    monkeypatch.setattr("gazeshot.lab.validation._MEASURE_S", 0.1)
    monkeypatch.setattr("gazeshot.lab.stage.LATE_S", 60.0)
    monkeypatch.setattr("signal.signal", lambda *_: None)


def invoke(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


def test_validation_finds_a_known_error(monkeypatch):
    with Observer(error_px=1.5 * SCREEN.px_per_deg[0]) as observer:
        seat(observer, monkeypatch.setattr)
        result = json.loads(invoke("validate", "--stream", observer.name, "--json").stdout)
    assert result["simulated"]
    assert result["points"][4]["accuracy_deg"] == pytest.approx(1.5, abs=0.05)
    assert all(1.35 < point["accuracy_deg"] < 1.55 for point in result["points"])


def test_the_bridge_calibrates_with_retries_then_saves_and_restores(monkeypatch, tmp_path):
    hardware, saved = Hardware(uuid.uuid4().hex), tmp_path / "p01.json"
    hardware.misses = [POINTS[1]] * 2 + [POINTS[2]] * 2 + [POINTS[3]]
    monkeypatch.setitem(sys.modules, "tobii_research", make_sdk(hardware))
    operator = Observer(answers={"Calibration failed": ["2"], "Calibrated": ["3"]})
    seat(operator, monkeypatch.setattr)
    hardware.play(steady_gaze())
    try:
        said = invoke("bridge", "--calibrate", "--save-calibration", saved, "--duration", 0).stderr
        calibration, hardware.calibration = hardware.calibration, b""
        invoke("bridge", "--load-calibration", saved, "--duration", 0)
    finally:
        hardware.unplug()
    titles = [seen["title"] for seen in operator.seen if seen["event"] == "prompt"]
    assert titles[:4] == ["Calibration", "Calibration failed", "Calibrated", "Calibrated"]
    assert sorted(hardware.points) == sorted(POINTS)
    assert hardware.calibration == calibration != b""
    assert all(words in said for words in ("Tobii AB", "Sending gaze", "300 Hz", "Accuracy"))


def test_markers_say_where_and_when_the_image_was(tmp_path, monkeypatch):
    monkeypatch.setattr("gazeshot.lab.trial._DOT_PATIENCE_S", 0.2)
    for label, colour in (("a", "red"), ("b", "blue")):
        (tmp_path / label).mkdir()
        Image.new("RGB", (300, 100), colour).save(tmp_path / label / "1.png")
    red, blue = Picture("a/1.png", "a"), Picture("b/1.png", "b")
    procedure = Procedure(exemplars_s=0.05, dot_s=0.3, image_s=0.5)
    flips, shots = [], {}
    with (
        Observer(lapses={1: "misses the dot", 2: "does not answer", 3: "escapes"}) as observer,
        Rig(1, Geometry(), observer.name) as rig,
        rig.window() as window,
    ):
        flip = window.show
        monkeypatch.setattr(window, "show", lambda: flips.append(flip()) or flips[-1])

        def mark(text, time_s):
            assert time_s == flips[-1] or "discard" in text
            shots[json.loads(text)["event"]] = pygame.surfarray.array3d(window.canvas)
            observer.see(text, time_s)
            if "dot" in text:
                pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_LEFT))  # too early

        runner = TrialRunner(Stage(window, rig.feed, mark), procedure, tmp_path, "p01")
        assert runner.run(PlannedTrial(red, blue, red)) is None
        assert "trial_start" not in shots
        monkeypatch.setattr("gazeshot.lab.trial._DOT_PATIENCE_S", 60.0)
        outcome = runner.run(PlannedTrial(red, blue, red))
        with pytest.raises(Stopped):
            TrialRunner(
                Stage(window, rig.feed, mark),
                Procedure(exemplars_s=0.05, dot_s=0.2, image_s=50),
                tmp_path,
                "p01",
            ).run(PlannedTrial(red, blue, red))

    assert observer.seen[-1] == {"event": "trial_end", "discard": True}
    assert (outcome.response, outcome.discarded) == (None, False)
    assert outcome.shown_s >= 0.49
    x, y = np.nonzero((shots["trial_start"] == (255, 0, 0)).all(axis=2))
    drawn_px = [2 * side for side in (x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1)]
    assert observer.seen[-2]["rect_px"] == drawn_px
    assert [tuple(shots["exemplars"][across, 360]) for across in (266, 758)] == [(0, 0, 255), (255, 0, 0)]


def test_the_mouse_becomes_simulated_gaze(monkeypatch):
    monkeypatch.setattr("pygame.mouse.get_pos", lambda: (100, 200))
    with Rig(1, Geometry(), None, mouse=True) as rig, rig.window() as window:
        window.pump()
        samples = Stage(window, rig.feed).look(clock_s() + 0.1, clock_s() + 0.4)
    assert rig.feed.simulated
    assert (np.median(samples.x_px), np.median(samples.y_px)) == pytest.approx((100, 200), abs=1)


def test_a_foreign_stream_takes_the_windows_resolution_and_is_not_guessed_across_computers(monkeypatch):
    info = pylsl.StreamInfo(uuid.uuid4().hex, "Gaze", 6, 600, "float32", uuid.uuid4().hex)
    info.set_channel_labels([f"{eye}_{part}" for eye in ("left", "right") for part in ("x", "y", "pupil")])
    outlet = pylsl.StreamOutlet(info)
    name = outlet.get_info().name()
    feed = GazeFeed(name, Geometry(), None, (2560, 1600))
    assert Geometry.of(feed.screen).screen_px == feed.geometry.screen_px == (2560, 1600)

    while not (
        ours := [offer for offer in list_streams(Geometry(), wait_s=0.6) if offer.info.name() == name]
    ):
        pass
    monkeypatch.setattr("gazeshot.lab.feed.list_streams", lambda *_, **__: ours)
    monkeypatch.setattr("socket.gethostname", lambda: "another room")
    with pytest.raises(GazeshotError, match="from another computer"):
        GazeFeed(None, Geometry(), None, (2560, 1600))
