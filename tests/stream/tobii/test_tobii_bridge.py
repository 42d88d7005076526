import contextlib
import sys
import threading
import time
import uuid

import numpy as np
import pylsl
import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.layouts.description import StreamDescription
from gazeshot.stream.layouts.layout import recognise
from gazeshot.stream.lsl.library import clock_s
from gazeshot.stream.samples import DISTANCE, LEFT_PUPIL, LEFT_X, LEFT_Y, RIGHT_X
from gazeshot.stream.screen import Geometry, Screen
from gazeshot.stream.tobii.bridge import BridgeSettings, TobiiBridge
from gazeshot.stream.tobii.calibration import (
    POINTS,
    Calibration,
    read_calibration,
    restore_calibration,
    save_calibration,
)
from gazeshot.stream.tobii.sdk import call, load_sdk
from gazeshot.stream.tobii.tracker import Display, choose_rate_hz, find_device, to_samples
from support.tobii import Hardware, eye, make_sdk, steady_gaze, system_time_stamp, tx300_gaze


@pytest.fixture
def hardware(monkeypatch):
    monkeypatch.setattr("gazeshot.stream.tobii.bridge._CHECK_EVERY_S", 0.02)
    hardware = Hardware(serial=uuid.uuid4().hex)
    yield hardware
    hardware.unplug()


@contextlib.contextmanager
def bridged(hardware, *others, address=None):
    statuses = []
    settings = BridgeSettings(address=address, geometry=Geometry(screen_px=(1920, 1080)))
    with TobiiBridge(make_sdk(hardware, *others), settings, statuses.append) as bridge:
        inlet = pylsl.StreamInlet(pylsl.resolve_byprop("source_id", bridge.source_id, timeout=30)[0])
        inlet.open_stream(30)
        yield inlet, statuses
        inlet.close_stream()
    assert not any(hardware.subscribers.values())


def pull(inlet, count):
    values, stamps_s = zip(*(inlet.pull_sample(30) for _ in range(count)), strict=True)
    return np.array(values), np.array(stamps_s)


def wait_for(statuses, code):
    while code not in [status.code for status in statuses]:
        time.sleep(0.01)


def test_real_tx300_samples_arrive_whole_and_at_their_capture_times(hardware, data_dir):
    gaze = tx300_gaze(data_dir)
    with bridged(hardware) as (inlet, _):
        description = StreamDescription.from_xml(inlet.info(30).as_xml())
        hardware.play(gaze)
        values, stamps_s = pull(inlet, len(gaze))
    layout = recognise(description, Geometry())
    samples = layout.decode(values, stamps_s)

    assert (hardware.rate_hz, description.rate_hz, description.simulated) == (300, 300, False)
    assert layout.screen == Screen(1920, 1080, 509.2, 286.4, 650)
    assert all(
        channel.label and channel.eye and channel.type and channel.unit for channel in description.channels
    )
    expected = np.array([eyes["left_gaze_point_on_display_area"] for _, eyes in gaze]) * (1920, 1080)
    np.testing.assert_array_equal(samples.values[:, [LEFT_X, LEFT_Y]], expected)
    assert 550 < np.nanmedian(samples.values[:, DISTANCE]) < 650
    started_s = clock_s() - (system_time_stamp() - hardware.started_us) / 1e6
    np.testing.assert_allclose(stamps_s - stamps_s[0], [offset_us / 1e6 for offset_us, _ in gaze], atol=1e-5)
    assert stamps_s[0] == pytest.approx(started_s, abs=0.1)


def test_a_lost_eye_and_a_lost_pupil_are_independent():
    sample = (
        {"system_time_stamp": 2_000_000} | eye("left", (1.25, 0.5), origin_mm=(0, 300, 400)) | eye("right")
    )
    sample |= {"left_pupil_validity": 0, "right_gaze_point_on_display_area": (0.0, 0.0)}
    row = to_samples([sample], Screen(), Display((509, 286), (0, 0, 0)), 10.0).values[0]
    assert (row[0], row[LEFT_X], row[LEFT_Y], row[DISTANCE]) == (12, 2400, 540, 500)
    assert np.isnan(row[[LEFT_PUPIL, RIGHT_X]]).all()


@pytest.mark.parametrize("notify", [True, False])
def test_the_same_stream_resumes_after_unplugging(hardware, monkeypatch, notify):
    monkeypatch.setattr("gazeshot.stream.tobii.bridge._SILENCE_S", 0.1)
    neighbour = Hardware("next door")
    neighbour.plugged = False
    with bridged(hardware, neighbour) as (inlet, statuses):
        hardware.play(steady_gaze())
        pull(inlet, 10)
        neighbour.plugged = True
        hardware.unplug(notify)
        wait_for(statuses, "tracker_lost")
        time.sleep(0.1)
        hardware.plugged = True
        wait_for(statuses, "tracker_restored")
        restored_s = clock_s()
        hardware.play(steady_gaze())
        while pull(inlet, 1)[1][0] < restored_s:
            pass
        assert hardware.rate_hz == 300
        assert not neighbour.subscribers


def test_a_tracker_that_sees_no_eyes_is_not_called_lost(hardware, monkeypatch):
    monkeypatch.setattr("gazeshot.stream.tobii.bridge._SILENCE_S", 0.03)
    with bridged(hardware, address=hardware.address) as (inlet, statuses):
        time.sleep(0.2)
        hardware.play(steady_gaze())
        assert pull(inlet, 1)[0][0, 0] == 480
        while not statuses:
            hardware.notify("EYETRACKER_NOTIFICATION_DEVICE_FAULTS")
            time.sleep(0.05)
    assert {status.code for status in statuses} == {"tracker_notice"}


def test_rates():
    assert choose_rate_hz((60, 300, 600), None) == (300, [])
    rate_hz, notes = choose_rate_hz((60, 120, 250), None)
    assert rate_hz == 250
    assert "60, 120, 250 Hz" in notes[0]
    with pytest.raises(GazeshotError, match="offers 60, 120 Hz"):
        choose_rate_hz((60, 120), 300)


@pytest.mark.parametrize(
    ("sdk", "address", "message"),
    [
        (make_sdk(version="2.1.0"), None, "(?s)No Tobii.*TX300.*tobii-research==1.11.0"),
        (make_sdk(), "stand-in://typo", "Could not connect.*cable"),
        (make_sdk(Hardware("a"), Hardware("b")), None, "(?s)--address stand-in://a.*--address stand-in://b"),
    ],
)
def test_finding_says_what_to_do(sdk, address, message):
    with pytest.raises(GazeshotError, match=message):
        find_device(sdk, address)


def test_a_missing_sdk_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "tobii_research", None)
    with pytest.raises(GazeshotError, match=r"uvx --python 3\.10 .* gazeshot bridge"):
        load_sdk()


def test_a_call_that_hangs_is_given_up(monkeypatch):
    monkeypatch.setattr("gazeshot.stream.tobii.sdk.CALL_TIMEOUT_S", 0.05)
    never = threading.Event()
    with pytest.raises(GazeshotError, match="does not answer"):
        call("wait", never.wait)
    never.set()


def test_a_repeated_point_replaces_its_data_and_the_mode_is_always_left(hardware):
    sdk = make_sdk(hardware)
    hardware.misses = [POINTS[1]]
    with (
        pytest.raises(KeyboardInterrupt),
        Calibration(sdk, find_device(sdk, None), lambda: None) as calibration,
    ):
        assert not calibration.apply().applied
        assert [calibration.collect(point) for point in POINTS] == [True, False, True, True, True]
        calibration.collect(POINTS[0])
        fit = calibration.apply()
        raise KeyboardInterrupt
    assert fit.applied
    assert [len(fit.gaze[point]) for point in POINTS] == [1, 0, 1, 1, 1]
    assert not hardware.calibrating


def test_calibration_files(hardware, tmp_path):
    device, path = find_device(make_sdk(hardware), None), tmp_path / "p01.json"
    with pytest.raises(GazeshotError, match="no calibration"):
        save_calibration(device, path)
    hardware.calibration = bytes(range(256))
    save_calibration(device, path)
    hardware.calibration = b""
    restore_calibration(device, read_calibration(path))
    assert hardware.calibration == bytes(range(256))

    path.write_text(
        '{"format_version":1,"model":"m","serial_number":"other","saved":"2027-01-02","data":"/wA="}'
    )
    assert read_calibration(path).data == b"\xff\x00"
    with pytest.raises(GazeshotError, match="of tracker other"):
        restore_calibration(device, read_calibration(path))
    for content, message in (('{"format_version":2}', "newer"), ("[1", "not a calibration")):
        path.write_text(content)
        with pytest.raises(GazeshotError, match=message):
            read_calibration(path)
