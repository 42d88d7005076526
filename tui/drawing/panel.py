"""A widget that paints a canvas."""

from textual.strip import Strip
from textual.widget import Widget

from gazeshot.tui.drawing.canvas import Canvas
from gazeshot.tui.theme import palette_of


class Panel(Widget):
    ALLOW_SELECT = False

    _canvas: Canvas | None = None

    def paint(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        """Paint again, and send the terminal what changed."""
        before, after = self._canvas, self._painted()
        self._canvas = after
        if before is None or before.ink.shape != after.ink.shape:
            self.refresh()
        elif regions := list(after.changes(before)):
            self.refresh(*regions)

    def render_line(self, y: int) -> Strip:
        canvas, (width, height) = self._canvas, self.size
        if not canvas or canvas.ink.shape != (height, width) or canvas.palette.name != self.app.theme:
            canvas = self._canvas = self._painted()
        return canvas.strip(y) if width and y < height else Strip.blank(width)

    def _painted(self) -> Canvas:
        canvas = Canvas.blank(*self.size, palette_of(self.app.theme))
        if canvas.ink.size:
            self.paint(canvas)
        return canvas
