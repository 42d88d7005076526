"""aiomqtt needs a selector loop, which is not the default on Windows."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine
from typing import Any


class SideLoop:
    """Runs one coroutine on a selector loop in a thread of its own.

    The caller's loop may then be of any kind, and it never waits for a socket, a name or a handshake.
    """

    def __init__(self, coroutine: Coroutine[Any, Any, None]) -> None:
        self._loop = asyncio.SelectorEventLoop()
        # aiomqtt leaves the errors of dead connections in futures that nobody reads. They are reported.
        self._loop.set_exception_handler(lambda _loop, _context: None)
        self._task = self._loop.create_task(coroutine)
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def call(self, callback: Callable[[], object]) -> None:
        call_on(self._loop, callback)

    async def close(self, grace_s: float) -> None:
        """Give the coroutine `grace_s` to return, then cancel it."""
        await asyncio.to_thread(self._thread.join, grace_s)
        self.cancel()

    def cancel(self) -> None:
        self.call(self._task.cancel)

    def _run(self) -> None:
        with contextlib.closing(self._loop), contextlib.suppress(asyncio.CancelledError):
            try:
                self._loop.run_until_complete(self._task)
            finally:
                self._loop.run_until_complete(_cancel_the_rest())


def call_on(loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *arguments: object) -> None:
    """Call back on another thread's loop, unless that loop has ended."""
    with contextlib.suppress(RuntimeError):
        loop.call_soon_threadsafe(callback, *arguments)


async def _cancel_the_rest() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
