"""Where a broker is, how to sign in to it, and how to stay connected."""

import asyncio
import contextlib
import ipaddress
import logging
import os
import random
import re
import socket
import ssl
import uuid
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

import aiomqtt

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status

FIRST_RETRY_S, LONGEST_RETRY_S = 0.25, 10.0
_KEEPALIVE_S = 10  # the broker sends the will after one and a half of these
_ANSWER_TIMEOUT_S = 5.0
_PORTS = {"mqtt": 1883, "mqtts": 8883}

# The client's own log would reach standard error and spoil a TUI. Failures become status events.
_silent = logging.Logger("gazeshot.mqtt")
_silent.addHandler(logging.NullHandler())


class Broker:
    """A checked `mqtt[s]://host[:port][/prefix]`, with credentials from the environment."""

    def __init__(self, url: str) -> None:
        # No message repeats the URL: it might hold a password.
        if "@" in url:
            raise GazeshotError(
                "The MQTT address holds a user name or password, which other users of this computer could "
                "read. Set GAZESHOT_MQTT_USERNAME and GAZESHOT_MQTT_PASSWORD instead."
            )
        unreadable = GazeshotError(
            "The MQTT address cannot be read. Write it as mqtt://localhost:1883, or as mqtts://HOST for TLS. "
            "A path of letters, digits, - and _ replaces the topic prefix."
        )
        try:
            parts = urlsplit(url.strip())
            self._port = parts.port or _PORTS[parts.scheme]
            self._host = (parts.hostname or "").encode("idna").decode()
        except (ValueError, KeyError):
            raise unreadable from None
        self.prefix = parts.path.strip("/") or "gazeshot"
        known = parts.scheme in _PORTS and self._host and not (parts.query or parts.fragment)
        if not known or not re.fullmatch(r"[\w./-]{1,256}", self.prefix):
            raise unreadable
        host = f"[{self._host}]" if ":" in self._host else self._host
        self.address = f"{parts.scheme}://{host}:{self._port}"
        self._tls = _tls_context() if parts.scheme == "mqtts" else None
        # One identifier for all attempts: a new connection then replaces a dead one, whose will would
        # otherwise arrive later and call a live station lost.
        self._identifier = f"gazeshot{uuid.uuid4().hex[:15]}"

    @property
    def exposed(self) -> bool:
        """Whether messages cross a network unencrypted."""
        with contextlib.suppress(ValueError):
            if ipaddress.ip_address(self._host).is_loopback:
                return False
        return self._tls is None and self._host != "localhost"

    async def stay_connected(
        self,
        work: Callable[[aiomqtt.Client], Awaitable[None]],
        on_status: Callable[[Status], None],
        *,
        will: aiomqtt.Will | None = None,
        give_up: asyncio.Event | None = None,
    ) -> None:
        """Run `work` on one connection after another until it returns.

        Once `give_up` is set, only one more attempt is made, at once.
        """
        give_up = give_up or asyncio.Event()
        loop = asyncio.get_running_loop()
        delay_s, reported = FIRST_RETRY_S, False
        while True:
            last_attempt, connected_s = give_up.is_set(), None
            try:
                async with self._client(will) as client:
                    connected_s, reported = loop.time(), False
                    await work(client)
                    return
            except aiomqtt.MqttError as error:
                if not reported:
                    on_status(self._failure(error))
                reported = True
            if last_attempt:
                return
            # A broker that accepts and then hangs up at once must not reset the back-off.
            if connected_s is not None and loop.time() - connected_s > LONGEST_RETRY_S:
                delay_s = FIRST_RETRY_S
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(give_up.wait(), delay_s * random.uniform(0.7, 1))
            delay_s = min(2 * delay_s, LONGEST_RETRY_S)

    def _client(self, will: aiomqtt.Will | None) -> aiomqtt.Client:
        return aiomqtt.Client(
            self._host,
            self._port,
            username=os.environ.get("GAZESHOT_MQTT_USERNAME") or None,
            password=os.environ.get("GAZESHOT_MQTT_PASSWORD") or None,
            identifier=self._identifier,
            logger=_silent,
            will=will,
            keepalive=_KEEPALIVE_S,
            timeout=_ANSWER_TIMEOUT_S,
            tls_context=self._tls,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )

    def _failure(self, error: aiomqtt.MqttError) -> Status:
        if isinstance(error, aiomqtt.exceptions.MqttConnectError):
            remedy = "Check GAZESHOT_MQTT_USERNAME and GAZESHOT_MQTT_PASSWORD."
        elif "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = "Set GAZESHOT_MQTT_CA to the certificate of the authority that signed the broker's."
        else:
            remedy = "Check that it is running."
        message = f"No connection to the broker at {self.address}: {error}. {remedy} Still trying."
        return Status("mqtt_disconnected", "warning", message)


def _tls_context() -> ssl.SSLContext:
    authority, certificate, key = (os.environ.get(f"GAZESHOT_MQTT_{name}") for name in ("CA", "CERT", "KEY"))
    try:
        context = ssl.create_default_context(cafile=authority or None)
        if certificate:
            context.load_cert_chain(certificate, key or None)
    except OSError as error:
        raise GazeshotError(
            f"The certificates for MQTT cannot be loaded: {error}. GAZESHOT_MQTT_CA, GAZESHOT_MQTT_CERT and "
            "GAZESHOT_MQTT_KEY must name PEM files."
        ) from None
    return context
