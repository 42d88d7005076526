"""Sends a pipeline's events to a broker without ever making it wait."""

import asyncio
import socket
import uuid
from collections import deque
from collections.abc import Callable
from functools import partial

import aiomqtt

from gazeshot.inference.events import Event, Health, Setup
from gazeshot.inference.mqtt import messages
from gazeshot.inference.mqtt.broker import Broker
from gazeshot.inference.mqtt.loop import SideLoop, call_on
from gazeshot.stream.events import Status

BACKLOG_EVENTS = 10_000
_IN_FLIGHT = 20  # what Mosquitto accepts unacknowledged by default
_FLUSH_S = 3.0

_ONLINE = Status("station_online", "info", "The station is sending.")
_OFFLINE = Status("station_offline", "info", "The station has finished.")
_LOST = Status("station_lost", "error", "The station went silent. Check its computer and its network.")


class MqttPublisher:
    """Use with `async with`, on any kind of loop. `on_status` is called on that loop.

    Events wait in a backlog until the broker acknowledges them. When it is full, the oldest are dropped.
    """

    def __init__(
        self,
        url: str,
        station: str | None,
        on_status: Callable[[Status], None],
        *,
        backlog_events: int = BACKLOG_EVENTS,
    ) -> None:
        self._broker = Broker(url)
        self.station = socket.gethostname() if station is None else station
        messages.check_station(self.station)
        self.destination = self._broker.address
        self._on_status = on_status
        self._run = uuid.uuid4().hex[:12]
        self._backlog: deque[tuple[int, Event]] = deque(maxlen=backlog_events)
        self._in_flight: list[tuple[int, Event]] = []
        self._setup: tuple[int, Event] | None = None
        self._accepted = self._taken = self._acknowledged = 0
        self._connected = self._closed = False
        self._wake, self._closing = asyncio.Event(), asyncio.Event()

    @property
    def dropped(self) -> int:
        """Events that were pushed out of the backlog or, after the end, left in it."""
        if self._closed:
            return self._accepted - self._acknowledged
        # Read in the order that the sender writes them, so that an event in transit is not counted.
        return max(0, self._accepted - len(self._backlog) - self._taken)

    async def __aenter__(self) -> "MqttPublisher":
        self._report = partial(call_on, asyncio.get_running_loop(), self._on_status)
        will = aiomqtt.Will(*self._message(0, _LOST), qos=1, retain=True)
        self._side = SideLoop(
            self._broker.stay_connected(self._send, self._report, will=will, give_up=self._closing)
        )
        self._side.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._side.call(self._closing.set)
        self._side.call(self._wake.set)
        await self._side.close(_FLUSH_S)
        self._closed = True
        if self.dropped:
            message = f"{self.dropped:,} events did not reach the broker at {self.destination}."
            self._on_status(Status("mqtt_dropped", "warning", message))

    def publish(self, event: Event) -> None:
        # Health is soon stale, so it takes no room in the backlog while there is no broker.
        if isinstance(event, messages.PRIVATE_EVENTS) or (isinstance(event, Health) and not self._connected):
            return
        self._backlog.append((self._accepted + 1, event))
        self._accepted += 1
        if isinstance(event, Setup):
            self._setup = (self._accepted, event)
        if self._connected and not self._wake.is_set():
            self._side.call(self._wake.set)

    async def _send(self, client: aiomqtt.Client) -> None:
        # Nothing is subscribed to, so this ends only when the connection does.
        hung_up = asyncio.ensure_future(anext(client.messages))
        hung_up.add_done_callback(lambda _: self._wake.set())
        self._connected = True
        try:
            await self._greet(client)
            while True:
                self._wake.clear()
                await self._drain(client)
                if hung_up.done():
                    hung_up.result()
                if self._closing.is_set() and not self._backlog:
                    break
                await self._wake.wait()
            await client.publish(*self._message(0, _OFFLINE), qos=1, retain=True)
        finally:
            self._connected = False
            hung_up.cancel()

    async def _greet(self, client: aiomqtt.Client) -> None:
        await client.publish(*self._message(0, _ONLINE), qos=1, retain=True)
        # A restarted broker has forgotten the setup, and a full backlog may have dropped it.
        if self._setup and self._setup not in self._backlog.copy():
            await client.publish(*self._message(*self._setup), qos=1, retain=True)
        message = f"Sending fixations and predictions to {self.destination} as station {self.station}."
        if self._broker.exposed:
            self._report(Status("mqtt_connected", "warning", f"{message} Use mqtts:// to encrypt them."))
        else:
            self._report(Status("mqtt_connected", "info", message))

    async def _drain(self, client: aiomqtt.Client) -> None:
        while self._backlog or self._in_flight:
            while self._backlog and len(self._in_flight) < _IN_FLIGHT:
                self._taken += 1
                self._in_flight.append(self._backlog.popleft())
            await asyncio.gather(
                *(
                    client.publish(*self._message(sequence, event), qos=1, retain=isinstance(event, Setup))
                    for sequence, event in self._in_flight
                )
            )
            self._acknowledged += len(self._in_flight)
            self._in_flight.clear()

    def _message(self, sequence: int, event: Event) -> tuple[str, bytes]:
        envelope = messages.Envelope(messages.FORMAT_VERSION, self.station, self._run, sequence)
        topic = messages.topic(self._broker.prefix, self.station, messages.kind_of(event))
        return topic, messages.encode(event, envelope)
