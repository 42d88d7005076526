"""Pictures of what the networks were shown, on a few test images."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw

from gazeshot.stream.arrays import Bytes
from gazeshot.training.attention.experiments.run import Run
from gazeshot.training.attention.gaze.pictures import overlay
from gazeshot.training.attention.runs.views import Crops, Kept, Scene, Whole
from gazeshot.training.results.result import Picture
from gazeshot.training.results.store import folder_of

_PICTURED_IMAGES = 3
_PICTURED_PERCENTS = 3
_Rows = Sequence[Sequence[Bytes]]


def add_explanation_pictures(run: Run, keys: Mapping[str, str]) -> None:
    def draw(scene: Scene) -> _Rows:
        panels = [scene.render(Whole())[0], *(_heat(scene, source) for source in ("gaze", *keys.values()))]
        return [panels[:3], panels[3:]]

    _add_pictures(run, "Explanations", f"In reading order: the image, gaze, {', '.join(keys)}.", draw)


def add_crop_pictures(run: Run) -> None:
    settings = run.workspace.settings
    counts = settings.crop_counts

    def framed(scene: Scene, ground: Bytes, seed: int | None) -> list[Bytes]:
        scales = np.split(scene.boxes(Crops(settings.windows, counts, seed)), np.cumsum(counts)[:-1])
        panels = [Image.fromarray(ground) for _ in scales]
        for panel, boxes in zip(panels, scales, strict=True):
            for box in boxes * (settings.image_px - 1):
                ImageDraw.Draw(panel).rectangle(box.tolist(), outline="cyan", width=2)
        return [np.asarray(panel) for panel in panels]

    def draw(scene: Scene) -> _Rows:
        whole = scene.render(Whole())[0]
        return [framed(scene, _heat(scene, "gaze"), None), framed(scene, whole, settings.seeds[0])]

    _add_pictures(run, "Crops", "Large, medium and small windows: by gaze above, at random below.", draw)


def add_mask_pictures(run: Run, sources: Mapping[str, str]) -> None:
    percents = sorted(set(run.workspace.settings.percents))[:_PICTURED_PERCENTS]

    def draw(scene: Scene) -> _Rows:
        return [[scene.render(Kept(source, p))[0] for source in sources.values()] for p in percents]

    caption = f"Across: {', '.join(sources)}. Down: {', '.join(f'{p:g}%' for p in percents)} kept."
    _add_pictures(run, "Masks", caption, draw)


def _heat(scene: Scene, source: str) -> Bytes:
    return np.asarray(overlay(Image.fromarray(scene.render(Whole())[0]), scene.map(source)))


def _add_pictures(run: Run, title: str, caption: str, draw: Callable[[Scene], _Rows]) -> None:
    dataset = run.workspace.dataset
    for number, index in enumerate(dataset.test[:: -(-len(dataset.test) // _PICTURED_IMAGES)].tolist()):
        file = f"{title.lower()}-{number + 1}.png"
        grid = np.vstack([np.hstack(row) for row in draw(Scene(run.workspace, index))])
        Image.fromarray(grid).save(folder_of(run.result) / file)
        run.result.pictures.append(Picture(f"{title}: {dataset.images[index].name}", file, caption))
