"""Real MQTT brokers on loopback, each in its own process so that it can be killed and started again."""

import asyncio
import contextlib
import getpass
import shutil
import socket
import subprocess
import sys
import time

from support.needs import skip_outside_ci

_AMQTT = """
import asyncio, sys
from amqtt.broker import Broker

async def serve():
    await Broker({
        "listeners": {"default": {"type": "tcp", "bind": f"127.0.0.1:{sys.argv[1]}"}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }).start()
    await asyncio.Event().wait()

asyncio.run(serve())
"""


def need_program(name):
    if shutil.which(name) is None:
        skip_outside_ci(f"needs the {name} program on the PATH")


class Broker:
    """`kind` is amqtt or mosquitto. `settings` are lines for mosquitto.conf."""

    def __init__(self, kind, folder, settings="allow_anonymous true"):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.process = None
        if kind == "amqtt":
            self._command = [sys.executable, "-c", _AMQTT, str(self.port)]
            return
        need_program("mosquitto")
        config = folder / "mosquitto.conf"
        config.write_text(f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\n{settings}\n")
        self._command = ["mosquitto", "-c", str(config)]

    def start(self):
        self.process = subprocess.Popen(self._command, stderr=subprocess.DEVNULL)
        while True:
            assert self.process.poll() is None, "the broker did not start"
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)
