import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeshot.inference.events import Classes, Health, RankedImage, Setup, TaughtClass, TrialStarted
from gazeshot.inference.mqtt import messages
from gazeshot.inference.mqtt.broker import Broker
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Fixation, Status
from gazeshot.stream.screen import Screen

ENVELOPE = messages.Envelope(1, "booth", "run", 1)


@pytest.mark.parametrize("path", ["/home/jane doe/my own data/a.xdf", r"C:\Users\jane doe\data\a.xdf"])
def test_no_folder_leaves_the_station(path):
    for event in (
        Status("recording", "info", f"Storing gaze in {path}. See docs/formats.md."),
        Setup("gaze", "own", Screen(), "default", path, False, [f"Read {path}"], {}),
        Health("streaming", "gaze", 0, 0, 0, 0, None, None, path, None, 0),
        TrialStarted(1, 0, path, None, "p01", (0, 0, 1, 1), path),
        Classes([TaughtClass("wren", 1, None, [RankedImage("wren/a.xdf", "wren", path)])]),
    ):
        payload = messages.encode(event, ENVELOPE).decode()
        assert "a.xdf" in payload
        assert not any(word in payload for word in ("jane", "doe", "data"))


def test_a_message_without_paths_is_kept():
    status = Status("lost", "warning", "No broker at mqtt://localhost:1883. See docs/mqtt.md.")
    assert messages.decode(messages.encode(status, ENVELOPE)) == (ENVELOPE, status)


def test_a_version_1_payload_is_read():
    payload = (
        b'{"type":"fixation","onset_s":1,"offset_s":1.5,"duration_s":0.5,"x_px":3,"y_px":4,"pupil_mm":null,'
        b'"detected_s":1.6,"version":1,"station":"booth","run":"run","sequence":1}'
    )
    assert messages.decode(payload) == (ENVELOPE, Fixation(1, 1.5, 0.5, 3, 4, None, 1.6))


def test_a_newer_version_asks_for_an_update():
    payload = json.dumps({"type": "new", "version": 2, "station": "booth", "run": "r", "sequence": 4})
    assert "Update gazeshot" in messages.decode(payload.encode())[1].message


@given(st.binary())
def test_other_peoples_messages_are_ignored(payload):
    assert messages.decode(payload) is None


@given(st.text(min_size=1))
def test_a_station_is_one_topic_level(station):
    topic = messages.topic("gazeshot", station, "status")
    assert topic.count("/") == 2
    assert not set(topic) & set("+#\0")


@pytest.mark.parametrize(
    ("url", "address", "prefix", "exposed"),
    [
        ("mqtt://localhost", "mqtt://localhost:1883", "gazeshot", False),
        (" MQTT://[::1]:2000/site/room-2/ ", "mqtt://[::1]:2000", "site/room-2", False),
        ("mqtt://broker.invalid", "mqtt://broker.invalid:1883", "gazeshot", True),
        ("mqtts://broker.invalid", "mqtts://broker.invalid:8883", "gazeshot", False),
    ],
)
def test_addresses(url, address, prefix, exposed):
    broker = Broker(url)
    assert (broker.address, broker.prefix, broker.exposed) == (address, prefix, exposed)


@pytest.mark.parametrize(
    "url",
    ["", "localhost", "http://a:80", "mqtt://", "mqtt://a:secret", "mqtt://me:secret@a", "mqtt://a?p=secret"],
)
def test_a_bad_address_is_refused_without_repeating_it(url):
    with pytest.raises(GazeshotError, match="MQTT address") as refusal:
        Broker(url)
    assert "secret" not in str(refusal.value)
