"""Joins a gaze stream, or the mouse, to a window."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import pygame

from gazeshot.lab.feed import GazeFeed
from gazeshot.lab.pointer import SOURCE_PREFIX, PointerStream
from gazeshot.lab.window import Window, desktop_px
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.screen import Geometry


class Rig:
    """Within `with`, `feed` holds the gaze. The window opens later, once nothing else can fail."""

    def __init__(
        self,
        display: int,
        geometry: Geometry,
        stream: str | None,
        channels: str | None = None,
        *,
        mouse: bool = False,
    ) -> None:
        if mouse and (stream or channels):
            raise GazeshotError("--mouse takes the place of a stream. Leave out --stream and --channels.")
        self._display = display
        self._pointer: PointerStream | None = None
        size_px = desktop_px(display)
        with ExitStack() as stack:
            if mouse:
                geometry = Geometry(screen_px=size_px).over(geometry)
                self._pointer = stack.enter_context(PointerStream("Mouse", geometry.screen()))
                stream = self._pointer.source_id
            self.feed = stack.enter_context(GazeFeed(stream, geometry, channels, size_px))
            self._stack = stack.pop_all()

    def __enter__(self) -> "Rig":
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @contextmanager
    def window(self) -> Iterator[Window]:
        self.feed.wait_until_joined()
        with Window(self._display, cursor=self.feed.stream.startswith(SOURCE_PREFIX)) as window:
            if pointer := self._pointer:
                window.while_waiting.append(lambda: pointer.move_to(pygame.mouse.get_pos()))
            yield window
