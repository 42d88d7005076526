"""Each candidate class, with the images that score best for it."""

from pathlib import PurePosixPath

from gazeshot.inference.events import Classes, RankedImage, TaughtClass
from gazeshot.tui.drawing.canvas import BOLD, Canvas, Span, width_of
from gazeshot.tui.drawing.pictures import draw_picture
from gazeshot.tui.live.panel import LivePanel
from gazeshot.tui.theme import Palette

_LEAST_ROWS = 6  # a class's heading, pictures and captions


class GalleryPanel(LivePanel):
    """Shows as many classes as fit, from `first` on. Images without a file are listed by name."""

    SHOWS = (Classes,)
    PERIOD_S = 1.0
    first = 0

    @property
    def page(self) -> int:
        return max((self.size.height - 2) // _LEAST_ROWS, 1)

    def scroll_classes(self, step: int) -> None:
        self.first = max(min(self.first + step, len(self.state.classes) - self.page), 0)
        self.redraw()

    def paint(self, canvas: Canvas) -> None:
        classes = self.state.classes
        first = max(min(self.first, len(classes) - self.page), 0)
        shown = classes[first : first + self.page]
        note = f"{first + 1}–{first + len(shown)} of {len(classes)} classes"
        inside = canvas.frame("Best images", *([(note, canvas.palette.muted)] if shown != classes else []))
        if not shown:
            remedy = "A labelled trial adds one." if self.state.has_model else "Teaching needs --model."
            inside.write_centred("No classes yet.", remedy)
            return
        height = min(inside.height // len(shown), 16)
        for index, taught in enumerate(shown):
            self._class(inside.part(0, index * height, height=height), taught)

    def _class(self, canvas: Canvas, taught: TaughtClass) -> None:
        palette = canvas.palette
        figures = f"  {taught.trials} trial{'' if taught.trials == 1 else 's'}"
        if taught.accuracy is not None:
            roomy = width_of((taught.label + figures, 0)) + 13 <= canvas.width
            figures += f" · {taught.accuracy:.0f}%{' right' * roomy}"
        canvas.part(0, 0, canvas.width - len(figures)).write(0, 0, (taught.label, palette.accent + BOLD))
        canvas.write_right(0, (figures, palette.muted))
        body = canvas.part(0, 1, height=canvas.height - (2 if canvas.height > _LEAST_ROWS + 1 else 1))
        if not taught.best_images:
            body.write_centred("No images to rank: pass --images." if taught.trials else "Not taught yet.")
        elif any(image.path for image in taught.best_images):
            self._pictures(body, taught)
        else:
            for row, image in enumerate(taught.best_images):
                wrong = f"  is {image.label}" if image.label not in (None, taught.label) else ""
                name = (image.image, palette.ink)
                body.write(0, row, _verdict(image, taught, palette), name, (wrong, palette.muted))

    def _pictures(self, canvas: Canvas, taught: TaughtClass) -> None:
        images, palette = taught.best_images, canvas.palette
        # As large as the height allows, for a few pictures that can be made out beat many that cannot.
        width = min(2 * (canvas.height - 1), (canvas.width + 1) // 3 - 1, 26)
        if width < 2:
            return
        height, across = width // 2, min((canvas.width + 1) // (width + 1), len(images))
        pitch = min((canvas.width + 1) // across, width + 6)
        for index, image in enumerate(images[: across * (canvas.height // (height + 1))]):
            row, column = divmod(index, across)
            tile = canvas.part(column * pitch, row * (height + 1), pitch - 1, height + 1)
            if not draw_picture(tile.part(0, 0, width, height), image.path):
                tile.part(0, 0, width, height).write_centred("no file")
            wrong = image.label if image.label != taught.label else None
            caption = (wrong or PurePosixPath(image.image).stem, palette.muted)
            tile.write(0, height, _verdict(image, taught, palette), caption)


def _verdict(image: RankedImage, taught: TaughtClass, palette: Palette) -> Span:
    if image.label is None:
        return "? ", palette.muted
    return ("✓ ", palette.good + BOLD) if image.label == taught.label else ("✗ ", palette.error + BOLD)
