"""Makes docs/figures/live.svg from the simulated demo: python scripts/screenshot.py

Blocks, braille and borders are drawn as shapes, so the picture looks the same whatever fonts a reader has.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from html import escape
from pathlib import Path

from rich.cells import cell_len, split_graphemes
from rich.color import Color
from rich.style import Style
from textual.app import App

from gazeshot.inference.process import PipelineProcess
from gazeshot.inference.settings import PipelineSettings
from gazeshot.running.plans import demo_plan
from gazeshot.tui.app import GazeshotApp
from gazeshot.tui.drawing.panel import Panel
from gazeshot.tui.drawing.pictures import QUADRANTS
from gazeshot.tui.live.state import LiveState
from gazeshot.tui.theme import css, palette_of

TARGET = Path(__file__).parents[1] / "docs" / "figures" / "live.svg"
SCREEN = (180, 46)
TRIALS = 36  # taught by the time the picture is taken
WIDTH, HEIGHT, MARGIN = 8, 16, 10  # of a cell and around the screen, in pixels

Box = tuple[float, float, float, float]

_BOXES: dict[str, list[Box]] = {
    **{
        glyph: [(bit % 2 * 4, bit // 2 * 8, 4, 8) for bit in range(4) if index >> bit & 1]
        for index, glyph in enumerate(QUADRANTS)
    },
    **{glyph: [(0, 16 - 2 * level, 8, 2 * level)] for level, glyph in enumerate("▁▂▃▄▅▆▇█", 1)},
    "─": [(0, 8, 8, 1)],
    "│": [(4, 0, 1, 16)],
    "┤": [(4, 0, 1, 16), (0, 8, 4, 1)],
    "├": [(4, 0, 1, 16), (4, 8, 4, 1)],
    "╌": [(0, 8, 3, 1), (4, 8, 3, 1)],
    "━": [(0, 7, 8, 3)],
    "╸": [(0, 7, 4, 3)],
    "╺": [(4, 7, 4, 3)],
}
_CORNERS = {"╭": "m8 8.5q-3.5 0-3.5 4v3.5", "╮": "m0 8.5q4.5 0 4.5 4v3.5", "╰": "m4.5 0v4.5q0 4 3.5 4"}
_CORNERS["╯"] = "m4.5 0v4.5q0 4-4.5 4"
_DOTS = ((2, 2), (2, 6), (2, 10), (6, 2), (6, 6), (6, 10), (2, 14), (6, 14))  # by braille's bits


def _cells(app: App[None]) -> Iterator[tuple[int, int, str, str, str, bool]]:
    """Each glyph on the screen: its place in pixels, its colours and whether it is bold."""
    palette = palette_of(app.theme)

    def hex_of(colour: Color | None, default: int) -> str:
        return colour.get_truecolor().hex if colour else css(default)

    for row, strip in enumerate(app.screen._compositor.render_strips()):
        x = MARGIN
        for text, style, _ in strip:
            style = style or Style.null()
            ink, paper = hex_of(style.color, palette.ink), hex_of(style.bgcolor, palette.paper)
            for start, end, cells in split_graphemes(text)[0]:
                yield x, MARGIN + row * HEIGHT, text[start:end], ink, paper, bool(style.bold)
                x += cells * WIDTH


def svg_of(app: App[None]) -> str:
    background = css(palette_of(app.theme).paper)
    papers: dict[str, list[Box]] = defaultdict(list)
    inks: dict[str, list[Box]] = defaultdict(list)
    dots: dict[str, str] = defaultdict(str)
    corners: dict[str, str] = defaultdict(str)
    letters: dict[tuple[str, bool], str] = defaultdict(str)
    for x, y, glyph, ink, paper, bold in _cells(app):
        if paper != background:
            _add(papers[paper], (x, y, WIDTH * cell_len(glyph), HEIGHT))
        if glyph in _BOXES:
            for left, top, width, height in _BOXES[glyph]:
                _add(inks[ink], (x + left, y + top, width, height))
        elif glyph in _CORNERS:
            corners[ink] += f"M{x} {y}{_CORNERS[glyph]}"
        elif "⠀" <= glyph <= "⣿":
            dots[ink] += "".join(
                f"M{x + dx} {y + dy}h.1" for bit, (dx, dy) in enumerate(_DOTS) if ord(glyph) >> bit & 1
            )
        else:
            letters[ink, bold] += f'<text x="{x}" y="{y + 12}">{escape(glyph)}</text>'
    width, height = app.size.width * WIDTH + 2 * MARGIN, app.size.height * HEIGHT + 2 * MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-size="13.2" '
            'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace">',
            f'<rect width="{width}" height="{height}" rx="10" fill="{background}"/>',
            '<g shape-rendering="crispEdges">',
            *(
                f'<path fill="{colour}" d="{_outline(boxes)}"/>'
                for colour, boxes in (*papers.items(), *inks.items())
                if boxes
            ),
            '</g><g fill="none" stroke-linecap="round">',
            *(f'<path stroke="{colour}" d="{path}"/>' for colour, path in corners.items()),
            *(f'<path stroke="{colour}" stroke-width="2.4" d="{path}"/>' for colour, path in dots.items()),
            "</g>",
            *(
                f'<g fill="{colour}" font-weight="{700 if bold else 400}">{texts}</g>'
                for (colour, bold), texts in letters.items()
            ),
            "</svg>\n",
        ]
    )


def _add(boxes: list[Box], box: Box) -> None:
    """Join a box to the last one where it continues it."""
    x, y, width, height = box
    if boxes and (boxes[-1][0] + boxes[-1][2], boxes[-1][1], boxes[-1][3]) == (x, y, height):
        boxes[-1] = (boxes[-1][0], y, boxes[-1][2] + width, height)
    else:
        boxes.append(box)


def _outline(boxes: list[Box]) -> str:
    return "".join(f"M{x} {y}h{width}v{height}h-{width}z" for x, y, width, height in boxes)


def _is_telling(state: LiveState) -> bool:
    """Enough is taught, and the gaze is on the image with a scanpath behind it."""
    if not (state.teaching and state.trial and state.fixating):
        return False
    _, top, _, height = state.trial.rect_px
    return (
        state.teaching.trials >= TRIALS
        and len(state.scanpath) >= 4
        and top < state.fixating.y_px < top + height
    )


async def photograph(process: PipelineProcess) -> str:
    app = GazeshotApp(process)
    state = app.state

    async with app.run_test(size=SCREEN):
        while not _is_telling(state):
            if state.closed:
                raise SystemExit(process.failure or "The demo ended before the picture was taken.")
            await asyncio.sleep(0.02)
        for panel in app.query(Panel):
            panel.redraw()
        return svg_of(app)


if __name__ == "__main__":
    settings = PipelineSettings(attended=True)
    with PipelineProcess(partial(demo_plan, "synthetic", 0, 0, settings)) as running:
        picture = asyncio.run(photograph(running))
    TARGET.parent.mkdir(parents=True, exist_ok=True)
    TARGET.write_text(picture, encoding="utf-8")
    print(TARGET)
