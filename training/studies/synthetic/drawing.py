"""Drawing a bird on its branch."""

import numpy as np
from PIL import Image, ImageDraw

from gazeshot.stream.arrays import Floats
from gazeshot.training.studies.synthetic.birds import EYE_PLACE, PARTS, PLUMAGE, Bird

SIDE_PX = 320
_OVERSAMPLING = 2  # Pillow draws no smooth edges by itself
_SKIES = np.array([(206, 226, 240), (240, 226, 208), (226, 216, 236), (212, 232, 226)])
_HAZE = np.array((246, 244, 232))
_BARK, _LEAF, _INK, _WHITE = np.array([(112, 92, 78), (140, 170, 138), (34, 30, 34), (250, 248, 242)])
_ROUND = np.exp(1j * np.linspace(0, 2 * np.pi, 36, endpoint=False))
_ALONG = np.linspace(0, 1, 14)
_FEATHER = (
    np.concatenate([_ALONG, _ALONG[::-1]]),
    np.concatenate([np.sin(np.pi * _ALONG) ** 0.7] * 2) * np.repeat([1, -1], 14),
)


class _Canvas:
    """Draws in the bird's own coordinates. Points are complex numbers, which makes turning them brief."""

    def __init__(self, image: Image.Image, bird: Bird) -> None:
        self._pen = ImageDraw.Draw(image)
        self._side_px = image.width
        self._bird = bird

    def shape(self, outline: np.ndarray, colour: Floats) -> None:
        points = self._bird.posed(np.column_stack([outline.real, outline.imag])) * self._side_px
        self._pen.polygon(points.ravel().tolist(), tuple(colour.astype(int).tolist()))

    def oval(self, centre: complex, across: float, down: float, colour: Floats, turn: float = 0) -> None:
        self.shape(centre + (across * _ROUND.real + 1j * down * _ROUND.imag) * np.exp(1j * turn), colour)

    def feather(self, root: complex, tip: complex, half_width: float, colour: Floats) -> None:
        along, aside = _FEATHER
        self.shape(root + (tip - root) * (along + 1j * aside * half_width / abs(tip - root)), colour)


def draw_bird(bird: Bird, rng: np.random.Generator) -> Image.Image:
    image = _sky(rng)
    canvas = _Canvas(image, bird)
    _draw_branch(canvas, rng)
    plumage = np.array(PLUMAGE[bird.species.family]) * rng.uniform(0.92, 1.1)
    colours = np.array([part.colour for part in PARTS])
    crest, bill, throat, wing, belly, legs, tail = plumage + (colours - plumage) * bird.brightness[:, None]

    for tip, shade in ((0.06 + 0.62j, 0.82), (0.12 + 0.76j, 0.9), (0.06 + 0.70j, 1)):
        canvas.feather(0.36 + 0.55j, tip, 0.032, tail * shade)
    for x, shade in ((0.46, 0.85), (0.54, 1)):
        canvas.feather(x + 0.62j, x + 0.86j, 0.02, legs * shade)
        canvas.feather(x - 0.045 + 0.85j, x + 0.06 + 0.845j, 0.014, legs * shade)
    for tip, shade in ((0.50 + 0.15j, 0.82), (0.55 + 0.09j, 0.9), (0.63 + 0.08j, 1)):
        canvas.feather(0.68 + 0.28j, tip, 0.032, crest * shade)
    canvas.shape(np.array([0.74 + 0.32j, 0.91 + 0.335j, 0.73 + 0.39j]), bill * 0.85)
    canvas.shape(np.array([0.73 + 0.255j, 0.84 + 0.285j, 0.94 + 0.33j, 0.74 + 0.335j]), bill)
    canvas.oval(0.51 + 0.52j, 0.245, 0.175, plumage, turn=-0.5)
    canvas.oval(0.66 + 0.33j, 0.12, 0.12, plumage)
    canvas.oval(0.56 + 0.615j, 0.15, 0.062, belly, turn=-0.55)
    canvas.oval(0.70 + 0.45j, 0.048, 0.082, throat, turn=0.45)
    for tip, shade in ((0.33 + 0.60j, 0.74), (0.28 + 0.58j, 0.86), (0.26 + 0.53j, 1)):
        canvas.feather(0.57 + 0.42j, tip, 0.046, wing * shade * 0.92)
    eye = complex(*EYE_PLACE)
    canvas.oval(eye, 0.031, 0.031, _WHITE)
    canvas.oval(eye + 0.003, 0.021, 0.021, _INK)
    canvas.oval(eye + 0.009 - 0.008j, 0.007, 0.007, _WHITE)
    return image.reduce(_OVERSAMPLING)


def _sky(rng: np.random.Generator) -> Image.Image:
    side_px = SIDE_PX * _OVERSAMPLING
    column = np.linspace(rng.choice(_SKIES), _HAZE, side_px).astype(np.uint8)[:, None]
    return Image.fromarray(column).resize((side_px, side_px), Image.Resampling.NEAREST)


def _draw_branch(canvas: _Canvas, rng: np.random.Generator) -> None:
    for x in rng.uniform(0, 1, 6):
        reach = rng.uniform(0.11, 0.17) * np.exp(1j * rng.choice([-0.6, 0.5, 0.9]))
        canvas.feather(x + 0.87j, x + 0.87j + reach, 0.028, _LEAF * rng.uniform(0.9, 1.2))
    canvas.feather(-0.6 + 0.89j, 1.3 + 0.85j, 0.021, _BARK)
    for x in rng.uniform(0.05, 0.95, 3):
        berry = np.array(PARTS[rng.integers(len(PARTS))].colour)
        canvas.oval(x + 0.905j, 0.02, 0.02, (3 * berry + _HAZE) / 4)
