"""The full-screen window that the observer sees."""

import math
import os
from collections.abc import Callable, Collection
from functools import cache

import pygame
from pygame._sdl2 import Renderer, Texture

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.lsl.library import clock_s

Colour = tuple[int, int, int]
Point = tuple[float, float]  # shares of the screen's width and height, from its top left

# One mid grey throughout, so that the pupil does not change between calibration and trials.
GREY: Colour = (128, 128, 128)
BLACK: Colour = (16, 16, 16)
WHITE: Colour = (245, 245, 245)
FAINT: Colour = (48, 48, 48)
RED: Colour = (120, 0, 0)
BLUE: Colour = (20, 60, 190)
CENTRE: Point = (0.5, 0.5)

_POLL_MS = 5


class Stopped(Exception):
    """Escape was pressed, or the window was closed."""


def desktop_px(display: int) -> tuple[int, int]:
    """The resolution of a monitor, counted from 1."""
    remedy = "Run this on the desktop of the observer's computer."
    try:
        pygame.display.init()
    except pygame.error as error:
        raise GazeshotError(f"No window can be opened: {error}. {remedy}") from None
    # Without a desktop, SDL would carry on with a screen that nobody sees.
    if pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get("SDL_VIDEODRIVER"):
        raise GazeshotError(f"No window can be opened, as there is no screen. {remedy}")
    sizes = pygame.display.get_desktop_sizes()
    if not 1 <= display <= len(sizes):
        choices = ", ".join(f"{number} ({width}x{height})" for number, (width, height) in enumerate(sizes, 1))
        raise GazeshotError(f"There is no display {display}. Choose from: {choices}.")
    return sizes[display - 1]


def desktop_pointer(display: int) -> Callable[[], Point]:
    """A function that tells where the mouse is on a monitor, with no window open."""
    width_px, height_px = desktop_px(display)
    if pygame.display.get_driver() == "wayland":
        raise GazeshotError(
            "Wayland shows the mouse only to the window under it. Use: gazeshot collect --mouse"
        )
    probe = pygame.Window(size=(width_px, height_px), position=_centre_of(display), hidden=True)
    left_px, top_px = probe.position
    probe.destroy()

    def position() -> Point:
        pygame.event.pump()
        x_px, y_px = pygame.mouse.get_pos(desktop=True)
        return (x_px - left_px) / width_px, (y_px - top_px) / height_px

    return position


def _centre_of(display: int) -> tuple[int, int]:
    """SDL's way to name a monitor in a window's position."""
    place = pygame.WINDOWPOS_CENTERED | (display - 1)
    return place, place


class Window:
    """Draw on `canvas`, then `show` it. `while_waiting` is called every few milliseconds of a `wait`."""

    def __init__(self, display: int = 1, *, cursor: bool = False) -> None:
        self.size_px = desktop_px(display)
        self.badge = ""  # says on every screen where gaze is going
        self.while_waiting: list[Callable[[], object]] = []
        pygame.font.init()
        self._font = cache(lambda size: pygame.font.Font(None, round(1.2 * size * min(self.size_px))))
        self._window = pygame.Window("gazeshot", self.size_px, _centre_of(display), fullscreen_desktop=True)
        self._window.focus()
        self._renderer = Renderer(self._window, vsync=True)
        self._texture = Texture(self._renderer, self.size_px, depth=32, streaming=True)
        self._texture.blend_mode = pygame.BLENDMODE_NONE
        self.canvas = pygame.Surface(self.size_px, depth=32)
        pygame.mouse.set_visible(cursor)

    def __enter__(self) -> "Window":
        return self

    def __exit__(self, *_: object) -> None:
        del self._texture, self._renderer
        self._window.destroy()
        pygame.mouse.set_visible(True)

    def px(self, point: Point) -> tuple[float, float]:
        return point[0] * self.size_px[0], point[1] * self.size_px[1]

    def clear(self) -> None:
        self.canvas.fill(GREY)

    def text(
        self, text: str, centre: Point, size: float = 0.04, colour: Colour = BLACK, *, is_list: bool = False
    ) -> None:
        """`size` is a line's share of the screen's height. A list's lines start below one another."""
        font = self._font(size)
        font.align = pygame.FONT_LEFT if is_list else pygame.FONT_CENTER
        drawn = font.render(text, True, colour, wraplength=round(0.9 * self.size_px[0]))
        self.canvas.blit(drawn, drawn.get_rect(center=self.px(centre)))

    def dot(self, point: Point, scale: float = 1.0) -> None:
        radius_px = 0.009 * self.size_px[1]
        pygame.draw.aacircle(self.canvas, BLACK, self.px(point), radius_px * scale)
        pygame.draw.aacircle(self.canvas, WHITE, self.px(point), radius_px / 3)

    def show(self) -> float:
        """Put the canvas on the screen, and return the time of the flip on LSL's clock."""
        self.text(self.badge, (0.5, 0.982), 0.02, FAINT)
        self._texture.update(self.canvas)
        self._present()
        # Presenting only queues the flip. Reading a pixel of the next frame waits until it has happened.
        self._renderer.to_surface(area=pygame.Rect(0, 0, 1, 1))
        return clock_s()

    def wait(self, until_s: float = math.inf, keys: Collection[int] = ()) -> int | None:
        """The first of `keys` that is pressed, or None at `until_s`. Other keys are forgotten."""
        while True:
            left_ms = (until_s - clock_s()) * 1000
            event = pygame.event.wait(int(min(left_ms, _POLL_MS))) if left_ms >= 1 else pygame.event.poll()
            key: int | None = event.key if event.type == pygame.KEYDOWN else None
            if key == pygame.K_ESCAPE or event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
                raise Stopped
            if key in keys:
                return key
            if event.type == pygame.WINDOWEXPOSED:
                self._present()
            for callback in self.while_waiting:
                callback()
            if event.type == pygame.NOEVENT and clock_s() >= until_s:
                return None

    def pump(self) -> None:
        """Stay responsive, and forget the keys pressed so far."""
        self.wait(0.0)

    def _present(self) -> None:
        self._texture.draw()
        self._renderer.present()
