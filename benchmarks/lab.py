"""What the Tobii bridge and MQTT add, beside the plainest code that does the same, on loopback."""

import asyncio
import sys
import time
import uuid
from pathlib import Path
from statistics import median

import aiomqtt
import msgspec
import pylsl
from report import Row, show

from gazeshot.inference.mqtt.loop import SideLoop
from gazeshot.inference.mqtt.publisher import MqttPublisher
from gazeshot.stream.events import Fixation
from gazeshot.stream.lsl.library import keep_discovery_local
from gazeshot.stream.tobii.bridge import BridgeSettings, TobiiBridge

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.brokers import Broker, until
from support.tobii import Hardware, make_sdk, steady_gaze

EVENTS, SAMPLES = 2000, 1500
FIXATION = Fixation(1.0, 1.2, 0.2, 960.0, 540.0, 3.1, 1.24)


async def _mqtt(broker: Broker) -> list[Row]:
    plain_s = []

    async def await_each() -> None:
        async with aiomqtt.Client("127.0.0.1", broker.port) as client:
            for _ in range(EVENTS // 4):
                start_s = time.perf_counter()
                await client.publish("plain", msgspec.json.encode(FIXATION), qos=1)
                plain_s.append(time.perf_counter() - start_s)

    plain = SideLoop(await_each())
    plain.start()
    await plain.close(60)
    statuses, ours_s = [], []
    async with MqttPublisher(broker.url, "benchmark", statuses.append) as publisher:
        await until(lambda: statuses)
        for _ in range(EVENTS):
            start_s = time.perf_counter()
            publisher.publish(FIXATION)
            ours_s.append(time.perf_counter() - start_s)
            await asyncio.sleep(0.002)
    assert not publisher.dropped
    job = "Pipeline's wait to publish an event, median"
    return [Row(job, "µs", 1e6 * median(ours_s), "aiomqtt, awaited at QoS 1", 1e6 * median(plain_s))]


def _delay_ms(hardware: Hardware, source_id: str) -> float:
    """From the stand-in's callback to an inlet."""
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("source_id", source_id, timeout=10)[0])
    inlet.open_stream(10)
    delays_s = []
    for _, (_, eyes) in zip(range(SAMPLES), steady_gaze(), strict=False):
        start_s = time.perf_counter()
        hardware.notify("EYETRACKER_GAZE_DATA", {"system_time_stamp": 1} | eyes)
        inlet.pull_sample(10)
        delays_s.append(time.perf_counter() - start_s)
        time.sleep(1 / 300)
    inlet.close_stream()
    return 1e3 * median(delays_s)


def _bridge() -> list[Row]:
    hardware = Hardware(uuid.uuid4().hex)
    with TobiiBridge(make_sdk(hardware), BridgeSettings(), print) as bridge:
        ours_ms = _delay_ms(hardware, bridge.source_id)
    outlet = pylsl.StreamOutlet(pylsl.StreamInfo("plain", "Plain", 2, 300, "double64", hardware.serial))
    hardware.subscribers["EYETRACKER_GAZE_DATA"] = [
        lambda sample: outlet.push_sample(sample["left_gaze_point_on_display_area"])
    ]
    floor_ms = _delay_ms(hardware, hardware.serial)
    job = "Bridge, from a stand-in SDK's callback to an inlet, median"
    return [Row(job, "ms", ours_ms, "The floor: pylsl inside the callback", floor_ms)]


def measure() -> list[Row]:
    keep_discovery_local()
    with Broker("amqtt", Path()) as broker:
        return asyncio.run(_mqtt(broker)) + _bridge()


if __name__ == "__main__":
    show(measure())
