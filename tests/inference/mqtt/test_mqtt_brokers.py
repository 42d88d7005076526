import asyncio
import contextlib
import json
import logging
import socket
import subprocess
import sys

import aiomqtt
import pytest

from gazeshot.inference.events import Setup, Trace
from gazeshot.inference.mqtt.loop import SideLoop
from gazeshot.inference.mqtt.publisher import MqttPublisher
from gazeshot.inference.mqtt.subscriber import subscribe
from gazeshot.stream.events import Fixation, Status
from gazeshot.stream.screen import Screen
from support.brokers import Broker, need_program, until

SETUP = Setup("gaze", "gazeshot", Screen(), "default", None, True, [], {})


def fixation(number):
    return Fixation(number, number + 0.2, 0.2, 960.0, 540.0, None, number + 0.24)


def codes(events):
    return [event.code for event in events if isinstance(event, Status)]


def onsets(events):
    return [event.onset_s for event in events if isinstance(event, Fixation)]


@pytest.fixture(params=["amqtt", "mosquitto"])
def broker(request, tmp_path):
    with Broker(request.param, tmp_path) as running:
        yield running


@contextlib.asynccontextmanager
async def following(url, station=None):
    events = []

    async def listen():
        async for _, event in subscribe(url, station):
            events.append(event)

    task = asyncio.create_task(listen())
    await until(lambda: "mqtt_connected" in codes(events))
    yield events
    task.cancel()


async def test_any_client_reads_versioned_json_and_no_raw_gaze(broker):
    received = []

    async def listen():
        async with aiomqtt.Client("127.0.0.1", broker.port) as client:
            await client.subscribe("gazeshot/#")
            await client.publish("gazeshot/ready", "{}")
            async for message in client.messages:
                received.append((message.topic.value, json.loads(message.payload)))

    listener = SideLoop(listen())
    listener.start()
    await until(lambda: received)
    async with MqttPublisher(broker.url, "lab/#1", lambda _: None) as publisher:
        publisher.publish(Trace([0.0], [1.0], [2.0], [3.0]))
        publisher.publish(fixation(1))
    await until(lambda: received[-1][1].get("code") == "station_offline")
    listener.cancel()

    assert [topic.removeprefix("gazeshot/lab%2F%231/") for topic, _ in received[1:]] == [
        "status",
        "fixation",
        "status",
    ]
    expected = {"type": "fixation", "version": 1, "station": "lab/#1", "sequence": 1, "x_px": 960}
    assert received[2][1].items() >= expected.items()


async def test_a_restart_mid_run_loses_nothing(broker):
    statuses = []
    async with MqttPublisher(broker.url, "booth", statuses.append) as publisher:
        async with following(broker.url) as before:
            publisher.publish(SETUP)
            for number in range(50):
                publisher.publish(fixation(number))
            await until(lambda: len(onsets(before)) == 50)
            broker.kill()
            await until(lambda: "mqtt_disconnected" in codes(statuses))
            for number in range(50, 100):
                publisher.publish(fixation(number))
            broker.start()
            await until(lambda: codes(statuses).count("mqtt_connected") == 2)
            await until(lambda: codes(before).count("mqtt_connected") == 2)
            publisher.publish(fixation(100))
            await until(lambda: 100 in onsets(before))
        async with following(broker.url, "booth") as late:
            await until(lambda: SETUP in late and "station_online" in codes(late))

    assert onsets(before)[:50] == list(range(50))
    assert len(set(onsets(before))) == len(onsets(before))
    assert publisher.dropped == 0  # so the broker acknowledged all, whether or not the follower was back


async def test_a_full_backlog_drops_the_oldest_and_counts_them(broker):
    statuses = []
    publisher = MqttPublisher(broker.url, "booth", statuses.append, backlog_events=30)
    for number in range(100):
        publisher.publish(fixation(number))
    assert publisher.dropped == 70
    async with following(broker.url) as events:
        async with publisher:
            await until(lambda: len(onsets(events)) == 30)
        assert onsets(events) == list(range(70, 100))
    assert "70 events did not reach" in statuses[-1].message


async def test_a_killed_station_is_reported_by_its_will(broker):
    script = (
        "import asyncio, sys; from gazeshot.inference.mqtt.publisher import MqttPublisher\n"
        "async def main():\n"
        "    async with MqttPublisher(sys.argv[1], 'booth', lambda _: None): await asyncio.sleep(300)\n"
        "asyncio.run(main())"
    )
    async with following(broker.url) as events:
        station = await asyncio.to_thread(subprocess.Popen, [sys.executable, "-c", script, broker.url])
        await until(lambda: "station_online" in codes(events))
        station.kill()
        station.wait()
        await until(lambda: "station_lost" in codes(events))
    async with following(broker.url) as late:
        await until(lambda: len(late) > 1)
    assert codes(late)[1] == "station_lost"


async def test_a_broker_that_never_answers_holds_nothing_up(monkeypatch):
    monkeypatch.setattr("gazeshot.inference.mqtt.publisher._FLUSH_S", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"mqtt://127.0.0.1:{silent.getsockname()[1]}"
        async with MqttPublisher(url, "booth", lambda _: None) as publisher:
            for number in range(25_000):
                publisher.publish(fixation(number))
            assert publisher.dropped == 15_000
    assert publisher.dropped == 25_000


def test_the_callers_loop_needs_no_socket_support(tmp_path):
    class WindowsLikeLoop(asyncio.SelectorEventLoop):
        def add_reader(self, *_):
            raise NotImplementedError

        add_writer = add_reader

    async def round_trip(url):
        async with following(url) as events, MqttPublisher(url, "booth", lambda _: None) as publisher:
            publisher.publish(fixation(7))
            await until(lambda: onsets(events))
        await asyncio.sleep(0.01)
        return onsets(events)

    with Broker("amqtt", tmp_path) as broker, contextlib.closing(WindowsLikeLoop()) as loop:
        assert loop.run_until_complete(round_trip(broker.url)) == [7]


@pytest.fixture
def guarded_broker(tmp_path):
    need_program("openssl")
    need_program("mosquitto_passwd")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    for command in (
        f"openssl {request} -addext subjectAltName=IP:127.0.0.1",
        "mosquitto_passwd -b -c passwords booth right-secret",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    files = {"certfile": "cert.pem", "keyfile": "key.pem", "password_file": "passwords"}
    settings = "\n".join(f"{key} {tmp_path / name}" for key, name in files.items())
    with Broker("mosquitto", tmp_path, settings) as running:
        yield running


@pytest.mark.parametrize(
    ("trusted", "password", "expected"),
    [
        (True, "right-secret", "Sending fixations"),
        (True, "wrong-secret", "GAZESHOT_MQTT_PASSWORD"),
        (False, "right-secret", "GAZESHOT_MQTT_CA"),
    ],
)
async def test_tls_and_passwords(guarded_broker, tmp_path, monkeypatch, caplog, trusted, password, expected):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("GAZESHOT_MQTT_USERNAME", "booth")
    monkeypatch.setenv("GAZESHOT_MQTT_PASSWORD", password)
    monkeypatch.setenv("GAZESHOT_MQTT_CA", str(tmp_path / "cert.pem") if trusted else "")
    statuses = []
    async with MqttPublisher(f"mqtts://127.0.0.1:{guarded_broker.port}", "booth", statuses.append):
        await until(lambda: statuses)
    assert expected in statuses[0].message
    assert "secret" not in f"{statuses} {caplog.text}"
