"""The stimulus, with the heat map, the scanpath and the present gaze over it."""

from functools import lru_cache
from pathlib import PureWindowsPath

import numpy as np

from gazeshot.inference.events import Health, Setup, Trace, TrialEnded, TrialStarted
from gazeshot.stream.arrays import Floats
from gazeshot.stream.events import Fixation, FixationStart
from gazeshot.stream.screen import Screen
from gazeshot.tui.drawing.canvas import BOLD, Canvas
from gazeshot.tui.drawing.marks import cell_of, line_dots
from gazeshot.tui.drawing.pictures import channels_of, draw_pixels, fitted, load_picture, packed, pixels_of
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.live.state import TRACE_S
from gazeshot.tui.theme import Palette

_HEAT_SIGMA_DEG = 0.9
_HEAT_STOPS = np.array([(120, 40, 160), (225, 60, 80), (250, 150, 30), (255, 235, 120)])
_HEAT_LEVELS = 14  # with few levels, a new fixation leaves most cells as they were
_WHITE, _BLACK = 0xFFFFFF, 0x10131A

Spot = tuple[float, float, float]  # shares across and down, and seconds


class StimulusPanel(LivePanel):
    """The image's rectangle during a trial, and otherwise the whole screen's last seconds."""

    SHOWS = (Trace, Fixation, FixationStart, TrialStarted, TrialEnded, Setup, Health)
    show_heat = True

    def paint(self, canvas: Canvas) -> None:
        state, trial = self.state, self.state.trial
        screen = state.setup.screen if state.setup else Screen()
        left, top, width, height = trial.rect_px if trial else (0, 0, screen.width_px, screen.height_px)
        path = trial.image_path if trial else None
        inside = self._frame(canvas, has_picture=bool(path and load_picture(path)))
        area = fitted(inside, max(width, 1) / max(height, 1))
        if not area.ink.size:
            return

        def share(x_px: float, y_px: float) -> tuple[float, float]:
            return (x_px - left) / max(width, 1), (y_px - top) / max(height, 1)

        spots = tuple((*share(each.x_px, each.y_px), each.duration_s) for each in self._fixations())
        sigma = _HEAT_SIGMA_DEG * screen.px_per_deg[0] / max(width, 1) if self.show_heat else None
        area.paste(_scene(path, spots, sigma, trial is not None, area.width, area.height, canvas.palette))
        if point := self._gaze_px():
            _draw_gaze(area, *share(*point))

    def _frame(self, canvas: Canvas, *, has_picture: bool) -> Canvas:
        """The trial and its image's name above, and its class below."""
        palette, trial, end = canvas.palette, self.state.trial, self.state.trial_end
        if trial is None:
            return canvas.frame("Screen", (f"last {TRACE_S:g} s", palette.muted))
        name = PureWindowsPath(trial.image).name
        note = (name if has_picture else f"no picture · {name}", palette.muted)
        discarded = end is not None and end.discarded
        inside = canvas.frame(f"Trial {trial.trial}", ("✗ discarded", palette.warning) if discarded else note)
        label = (f" {trial.label or 'no class'} ", palette.accent + BOLD)
        canvas.part(1, canvas.height - 1, canvas.width - 2).write(0, 0, label)
        return inside

    def _fixations(self) -> list[Fixation]:
        state = self.state
        start_s = state.trial.time_s if state.trial else state.time_s - TRACE_S
        end_s = state.trial_end.time_s if state.trial and state.trial_end else np.inf
        return [each for each in state.fixations if each.offset_s > start_s and each.onset_s < end_s]

    def _gaze_px(self) -> tuple[float, float] | None:
        state = self.state
        if state.health is None or state.health.state != "streaming":
            return None
        if state.fixating:  # steadier than the raw sample, so fewer cells change
            return state.fixating.x_px, state.fixating.y_px
        if len(state.trace) and np.isfinite(state.trace[-1, 1:3]).all():
            return state.trace[-1, 1], state.trace[-1, 2]
        return None


def _draw_gaze(area: Canvas, across: float, down: float) -> None:
    """A cross at the gaze, or an arrow at the edge past which it lies."""
    glyph = "◀" if across < 0 else "▶" if across > 1 else "▲" if down < 0 else "▼" if down > 1 else "+"
    x, y = cell_of(across, area.width), cell_of(down, area.height)
    area.write(x, y, (glyph, area.palette.paper + BOLD), paper=area.palette.accent)


@lru_cache(maxsize=2)
def _scene(
    path: str | None,
    spots: tuple[Spot, ...],
    heat_sigma: float | None,
    numbered: bool,
    width: int,
    height: int,
    palette: Palette,
) -> Canvas:
    """All that stays put between two fixations."""
    canvas = Canvas.blank(width, height, palette)
    image = load_picture(path) if path else None
    plain = np.tile(channels_of(palette.raised), (height * 2, width * 2, 1))
    pixels = pixels_of(image, width, height) if image else plain
    colours = draw_pixels(canvas, _heated(pixels, spots, heat_sigma) if spots and heat_sigma else pixels)
    contrast = np.where(colours @ (0.3, 0.59, 0.11) > 140, _BLACK, _WHITE)
    touched = canvas.stipple(line_dots(canvas, [x for x, _, _ in spots], [y for _, y, _ in spots]), contrast)
    canvas.paper[touched] = packed(colours[touched])
    for number, (across, down, _) in enumerate(spots, 1):
        x, y = cell_of(across, width), cell_of(down, height)
        if numbered:
            canvas.write(min(x, width - len(str(number))), y, (str(number), _BLACK + BOLD), paper=_WHITE)
        else:
            canvas.write(x, y, ("●", contrast[y, x]))
    return canvas


def _heated(pixels: Floats, spots: tuple[Spot, ...], sigma: float) -> Floats:
    """Tint the pixels by a Gaussian a fixation, weighted by its duration. `sigma` is a share of the width."""
    rows, columns, _ = pixels.shape
    across, down, duration_s = np.array(spots).T

    def bells(centres: Floats, count: int, spread: float) -> Floats:
        distances = (np.arange(count) + 0.5 - centres[:, None] * count) / max(spread, 1)
        return np.exp(-0.5 * distances**2)

    spread = min(sigma, 0.08) * columns
    heat = (bells(down, rows, spread / 2).T * duration_s) @ bells(across, columns, spread)
    heat = np.round(heat / max(heat.max(), 0.4) * _HEAT_LEVELS) / _HEAT_LEVELS
    stops = np.linspace(0, 1, len(_HEAT_STOPS))
    tint = np.stack([np.interp(heat, stops, channel) for channel in _HEAT_STOPS.T], axis=-1)
    opacity = 0.7 * np.minimum(heat * 1.8, 1)[..., None]
    heated: Floats = pixels + (tint - pixels) * opacity
    return heated
