"""The images that each unseen class ranks highest."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from gazeshot.inference.images import open_image
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.results.result import Cell, Picture, Table
from gazeshot.training.studies.study import StudyImage
from gazeshot.training.zeroshot.dataset import Dataset
from gazeshot.training.zeroshot.evaluation.measure import Measurement

Ranking = dict[str, list[StudyImage]]

_BEST = 5
_TILE_PX, _FRAME_PX, _TITLE_PX = 144, 5, 26
_ROWS_A_SHEET, _MOST_SHEETS = 5, 12
_RIGHT, _WRONG = "#0072b2", "#e69f00"


def best_images(measurement: Measurement, dataset: Dataset) -> Ranking:
    """By a class's lead over its best rival, among the test images of the first split that tests it."""
    ranking: Ranking = {}
    for split in measurement.splits:
        second, first = np.sort(split.scores, axis=1)[:, -2:].T
        for label, scores in zip(dataset.names(split.classes), split.scores.T, strict=True):
            lead = scores - np.where(scores == first, second, first)
            best = split.rows[np.argsort(-lead, kind="stable")[:_BEST]]
            ranking.setdefault(label, [dataset.images[row] for row in best.tolist()])
    return ranking


def ranking_table(ranking: Ranking) -> Table:
    rows: list[list[Cell]] = [
        [label, sum(image.label == label for image in images), images[0].name]
        for label, images in ranking.items()
    ]
    return Table("Best-ranked images", ["Unseen class", f"Right of {_BEST}", "First"], rows)


def draw_ranking(ranking: Ranking, folder: Path) -> list[Picture]:
    """Sheets with a row for each class whose images are at hand."""
    rows = [(label, images) for label, images in ranking.items() if all(image.path for image in images)]
    pictures: list[Picture] = []
    for start in range(0, min(len(rows), _ROWS_A_SHEET * _MOST_SHEETS), _ROWS_A_SHEET):
        shown, number = rows[start : start + _ROWS_A_SHEET], len(pictures) + 1
        caption = f"{', '.join(label for label, _ in shown)}. A crossed image is of another class."
        pictures.append(Picture(f"Best-ranked images {number}", f"best-ranked-{number}.jpg", caption))
        _sheet(shown).save(folder / pictures[-1].file, quality=88)
    return pictures


def _sheet(rows: list[tuple[str, list[StudyImage]]]) -> Image.Image:
    cell_px = _TILE_PX + 2 * _FRAME_PX
    sheet = Image.new("RGB", (_BEST * (cell_px + 4) + 4, len(rows) * (cell_px + _TITLE_PX) + 4), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(16)
    for row, (label, images) in enumerate(rows):
        top = row * (cell_px + _TITLE_PX) + _TITLE_PX
        pen.text((4, top - 20), " ".join(label.split()), "black", font)
        for column, image in enumerate(images):
            left, is_right = 4 + column * (cell_px + 4), image.label == label
            sheet.paste(ImageOps.expand(_tile(image), _FRAME_PX, _RIGHT if is_right else _WRONG), (left, top))
            if not is_right:
                pen.rectangle((left, top, left + 24, top + 24), _WRONG)
                pen.line((left + 6, top + 6, left + 18, top + 18), "black", 3)
                pen.line((left + 6, top + 18, left + 18, top + 6), "black", 3)
    return sheet


def _tile(image: StudyImage) -> Image.Image:
    size = (_TILE_PX, _TILE_PX)
    # With stored features, a file that has since been damaged must not cost the result.
    with suppress(GazeshotError):
        if image.path:
            return ImageOps.pad(open_image(image.path, at_least_px=_TILE_PX), size, color="white")
    return Image.new("RGB", size, "grey")
