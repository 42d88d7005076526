"""What a network is shown of an image: all of it, its top pixels, its crops, or it times its gaze map."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from PIL import Image

from gazeshot.inference.images import open_image
from gazeshot.stream.arrays import Bytes, Floats, Floats32
from gazeshot.training.attention.gaze.crops import WINDOW_SETS, CropCounts, attended_crops, random_crops
from gazeshot.training.attention.gaze.maps import centre_map, gaze_map, resized, top_mask
from gazeshot.training.attention.runs.settings import digest
from gazeshot.training.attention.runs.workspace import Workspace


class Whole(Struct, frozen=True, tag=True):
    pass


class TimesGaze(Struct, frozen=True, tag=True):
    pass


class Kept(Struct, frozen=True, tag=True):
    """`source` is gaze, centre, random, or the key of maps stored in the workspace."""

    source: str
    percent: float


class Crops(Struct, frozen=True, tag=True):
    """Placed by gaze, or by lot if there is a `random_seed`."""

    windows: str
    counts: CropCounts
    random_seed: int | None = None


View = Whole | TimesGaze | Kept | Crops


def features_key(view: View) -> str:
    return f"features/{digest(view)}"


def images_with(view: View, workspace: Workspace, *, test_crops: bool = False) -> int:
    """How many of the dataset's images need this view. A training crops no test image."""
    cropped = isinstance(view, Crops) and not test_crops
    return workspace.dataset.known if cropped else len(workspace.dataset.images)


class Scene:
    """One image of the dataset, decoded once for any number of views."""

    def __init__(self, workspace: Workspace, index: int) -> None:
        self._workspace = workspace
        self._index = index
        self._viewed = workspace.dataset.images[index]
        self._side_px = workspace.settings.image_px
        self._maps: dict[str, Floats32] = {}

    def render(self, view: View) -> Bytes:
        """(pictures, height, width, 3): one picture, or one a crop."""
        match view:
            case Whole():
                return self._whole
            case TimesGaze():
                return np.asarray(np.rint(self._whole * self.map("gaze")[..., None]), np.uint8)
            case Kept(source, percent):
                mask = top_mask(self.map(source), percent, np.random.default_rng(self._index))
                return self._whole * np.repeat(mask[..., None], 3, axis=2)
            case Crops():
                return self._crops(view)

    def map(self, source: str) -> Floats32:
        """An importance map of the size of the network's input."""
        if source not in self._maps:
            self._maps[source] = self._draw(source, self._side_px)
        return self._maps[source]

    def boxes(self, view: Crops) -> Floats:
        """Each crop's left, top, right and bottom, in shares of the image."""
        windows = WINDOW_SETS[view.windows]
        if view.random_seed is None:
            return attended_crops(self._draw("gaze", windows.side_px), windows, view.counts)
        return random_crops(np.random.default_rng([self._index, view.random_seed, 2]), windows, view.counts)

    def _draw(self, source: str, side_px: int) -> Floats32:
        if source == "gaze":
            return gaze_map(self._viewed.spots, side_px, side_px)
        if source == "centre":
            return centre_map(side_px, side_px)
        if source == "random":
            return np.random.default_rng([self._index, 1]).random((side_px, side_px), np.float32)
        return resized(self._workspace.row(source, self._index), side_px, side_px)

    def _crops(self, view: Crops) -> Bytes:
        size = (self._side_px // 2, self._side_px // 2)
        boxes_px = (self.boxes(view) * np.tile(self._image.size, 2)).tolist()
        crops = (self._image.resize(size, Image.Resampling.BILINEAR, tuple(box)) for box in boxes_px)
        return np.stack([np.asarray(crop) for crop in crops])

    @cached_property
    def _image(self) -> Image.Image:
        return open_image(self._viewed.path, at_least_px=2 * self._side_px)

    @cached_property
    def _whole(self) -> Bytes:
        return np.array(self._image.resize((self._side_px, self._side_px), Image.Resampling.BILINEAR))[None]
