"""A widget that paints a canvas."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from gazeshot.tui.drawing.canvas import Canvas
from gazeshot.tui.theme import palette_of


class Panel(Widget):
    """It draws its own border and takes no padding, so its lines skip Textual's styling, at half the cost."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._canvas: Canvas | None = None
        self._strips: dict[int, Strip] = {}

    def paint(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        """Paint again, and send the terminal what changed."""
        before = self._canvas
        if before is None or not self._fits(before) or not self.is_on_screen:
            self._canvas = None
            self.refresh()
            return
        self._canvas = self._painted()
        if regions := list(self._canvas.changes(before)):
            for region in regions:
                self._strips.pop(region.y, None)
            self.refresh(*regions)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._canvas is None or not self._fits(self._canvas):
            self._canvas, self._strips = self._painted(), {}
        return [self._strip(self._canvas, y).crop(crop.x, crop.right) for y in crop.line_range]

    def _strip(self, canvas: Canvas, y: int) -> Strip:
        if y not in self._strips:
            strip = canvas.strip(y) if y < canvas.height and canvas.width else Strip.blank(canvas.width)
            for line_filter in self.get_line_filters() if self.app.no_color else ():
                strip = strip.apply_filter(line_filter, self.background_colors[1])
            self._strips[y] = strip
        return self._strips[y]

    def _fits(self, canvas: Canvas) -> bool:
        return (canvas.width, canvas.height) == self.outer_size and canvas.palette.name == self.app.theme

    def _painted(self) -> Canvas:
        canvas = Canvas.blank(*self.outer_size, palette_of(self.app.theme))
        try:
            if canvas.ink.size:
                self.paint(canvas)
        except (ArithmeticError, LookupError, ValueError) as error:
            # Closing the app over one absurd value would end the session and its recording.
            canvas = Canvas.blank(canvas.width, canvas.height, canvas.palette)
            canvas.frame("Cannot draw this").write_centred(str(error))
        return canvas
