import asyncio
import json
import subprocess

import pytest
from msgspec.structs import replace

from gazeshot.inference.mqtt.publisher import MqttPublisher
from gazeshot.inference.mqtt.subscriber import subscribe
from gazeshot.stream.events import Status
from gazeshot.tui.app import GazeshotApp
from gazeshot.tui.stations import MAX_STATIONS, Stations
from support.brokers import Broker
from support.cli import GAZESHOT, run_cli
from support.screens import HEALTH, LABELS, SETUP, shown, trial_events

pytestmark = pytest.mark.usefixtures("patient")


@pytest.fixture
def broker(tmp_path):
    with Broker("amqtt", tmp_path) as running:
        yield running


async def test_the_overview_follows_stations_and_opens_one(broker):
    async with GazeshotApp(stations=subscribe(broker.url)).run_test() as pilot:
        await shown(pilot, "No station has published", "Following")
        async with MqttPublisher(broker.url, "booth [a]", lambda _: None) as first:
            await shown(pilot, "booth [a]")
            first.publish(replace(HEALTH, state="stalled", recording="p01.xdf"))
            await shown(pilot, "booth [a]", "Stalled", "● REC", "1 in trouble", "Check the tracker")
            async with MqttPublisher(broker.url, "実験室", lambda _: None) as second:
                await shown(pilot, "実験室")
                for event in (SETUP, *trial_events(1)):
                    second.publish(event)
                await shown(pilot, "実験室", "2 heard", "41%")
                await pilot.press("down", "enter")
                await shown(pilot, "SIMULATED", "Trial 1", "Gaze alone", *LABELS, absent=["r Rec", "Undo"])
        await pilot.press("1")
        await shown(pilot, "Offline", absent=["REC", "in trouble"])
        broker.kill()
        await shown(pilot, "No connection to the broker")


async def test_a_gone_station_makes_room_for_a_new_one():
    async def heard():
        for index in range(MAX_STATIONS):
            yield f"s{index}", HEALTH
        yield "refused", HEALTH
        yield "s9", Status("station_lost", "error", "Gone.")
        yield "admitted", HEALTH

    stations = Stations(heard())
    await stations.listen()
    assert len(stations.states) == MAX_STATIONS
    assert {"refused", "s9", "admitted"} & set(stations.states) == {"admitted"}


async def test_watch_writes_json_lines_to_a_pipe(broker):
    watch = await asyncio.create_subprocess_exec(*GAZESHOT, "watch", broker.url, stdout=subprocess.PIPE)
    try:
        async with MqttPublisher(broker.url, "booth", lambda _: None) as publisher:
            publisher.publish(SETUP)
            while (line := json.loads(await watch.stdout.readline()))["type"] != "setup":
                pass
    finally:
        watch.kill()
        await watch.wait()
    assert (line["station"], line["stream"]) == ("booth", "TX300")


def test_watch_refuses_a_bad_url():
    assert "mqtt://" in run_cli("watch", "http://127.0.0.1", expect=1).stderr
