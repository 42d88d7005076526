"""A bounded hand-over from any thread to one asyncio task."""

import asyncio
import threading
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Mailbox(Generic[Item]):
    """`put` never waits: past `capacity` it refuses, and the weight refused is counted in `dropped`."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.weight = 0
        self.dropped = 0
        self._items: list[Item] = []
        self._closed = False
        self._lock = threading.Lock()
        self._loop = asyncio.get_running_loop()
        self._loop_thread = threading.get_ident()
        self._filled = asyncio.Event()

    def put(self, item: Item, weight: int = 1) -> bool:
        """A weight of 0 is for the few items that must arrive."""
        with self._lock:
            if weight and self.weight + weight > self.capacity:
                self.dropped += weight
                return False
            self._items.append(item)
            self.weight += weight
            first = len(self._items) == 1 and not self._closed
        if first:
            self._wake()
        return True

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._wake()

    async def take(self) -> list[Item]:
        """Wait for items and take them all. The list is empty once the mailbox is closed and drained."""
        while not self._items and not self._closed:
            await self._filled.wait()
            self._filled.clear()
        with self._lock:
            items, self._items, self.weight = self._items, [], 0
        return items

    def _wake(self) -> None:
        if threading.get_ident() == self._loop_thread:
            self._filled.set()
        else:
            self._loop.call_soon_threadsafe(self._filled.set)
