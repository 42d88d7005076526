"""Follows the stations that publish to a broker."""

import asyncio
from collections import OrderedDict, deque
from collections.abc import AsyncGenerator

import aiomqtt

from gazeshot.inference.events import Event
from gazeshot.inference.mqtt import messages
from gazeshot.inference.mqtt.broker import Broker
from gazeshot.inference.mqtt.loop import SideLoop, call_on
from gazeshot.stream.events import Status

BROKER = ""  # the station of events about the subscriber's own connection
MAX_PAYLOAD_BYTES = 4_000_000
_WAITING_EVENTS = 10_000
_REMEMBERED_MESSAGES = 1000


def subscribe(url: str, station: str | None = None) -> AsyncGenerator[tuple[str, Event], None]:
    """Each event with its station's name, from one station or all, until the caller stops.

    It works on any kind of loop and reconnects by itself. A station that dies gives a `station_lost` status.
    """
    broker = Broker(url)
    if station is None:
        return _follow(broker, f"{broker.prefix}/+/+")
    messages.check_station(station)
    return _follow(broker, messages.topic(broker.prefix, station, "+"))


async def _follow(broker: Broker, topics: str) -> AsyncGenerator[tuple[str, Event], None]:
    loop = asyncio.get_running_loop()
    waiting: deque[tuple[int, str, Event]] = deque(maxlen=_WAITING_EVENTS)
    arrived = asyncio.Event()
    seen: OrderedDict[messages.Envelope, None] = OrderedDict()
    received = 0

    def deliver(station: str, event: Event) -> None:
        nonlocal received
        received += 1
        waiting.append((received, station, event))
        if not arrived.is_set():
            call_on(loop, arrived.set)

    async def listen(client: aiomqtt.Client) -> None:
        await client.subscribe(topics)
        deliver(BROKER, Status("mqtt_connected", "info", f"Following {topics} at {broker.address}."))
        async for message in client.messages:
            decoded = messages.decode(message.payload) if len(message.payload) <= MAX_PAYLOAD_BYTES else None
            if decoded is None or decoded[0] in seen:
                continue
            envelope, event = decoded
            # A publisher sends again what was not acknowledged. Sequence 0 is presence, which may repeat.
            if envelope.sequence:
                seen[envelope] = None
                if len(seen) > _REMEMBERED_MESSAGES:
                    seen.popitem(last=False)
            deliver(envelope.station, event)

    side = SideLoop(broker.stay_connected(listen, lambda status: deliver(BROKER, status)))
    side.start()
    try:
        previous = 0
        while True:
            arrived.clear()
            while waiting:
                number, station, event = waiting.popleft()
                if number > previous + 1:
                    message = f"{number - previous - 1:,} events were dropped, as they were read too slowly."
                    yield BROKER, Status("mqtt_dropped", "warning", message)
                previous = number
                yield station, event
            await arrived.wait()
    finally:
        side.cancel()
