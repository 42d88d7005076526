"""Made-up birds. A species is a plain bird of its family with two brightly marked parts."""

from dataclasses import dataclass

import numpy as np

from gazeshot.stream.arrays import Floats

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Part:
    """`place` is in shares of the image, for a bird in the standard pose."""

    name: str
    adjective: str
    colour: Colour
    place: tuple[float, float]


# From head to tail, which is the order in which observers tend to look.
PARTS = (
    Part("crest", "crested", (225, 40, 45), (0.63, 0.17)),
    Part("bill", "billed", (255, 140, 15), (0.85, 0.32)),
    Part("throat", "throated", (225, 55, 175), (0.70, 0.45)),
    Part("wing", "winged", (40, 105, 230), (0.43, 0.48)),
    Part("belly", "bellied", (250, 220, 35), (0.58, 0.63)),
    Part("legs", "legged", (70, 200, 50), (0.50, 0.79)),
    Part("tail", "tailed", (15, 200, 200), (0.17, 0.64)),
)
EYE_PLACE = (0.69, 0.30)
PLUMAGE: dict[str, Colour] = {
    "Pipling": (150, 126, 108),
    "Wrenlet": (126, 134, 150),
    "Finchet": (132, 138, 112),
}


@dataclass(frozen=True)
class Species:
    family: str
    marks: tuple[int, int]  # indices into PARTS, in order

    @property
    def name(self) -> str:
        first, second = (PARTS[mark].adjective for mark in self.marks)
        return f"{first.capitalize()} {second} {self.family}"


# Every pair of parts occurs once, and every family has each part twice: gaze cannot give a family away.
SPECIES = tuple(
    Species(family, (min(pair), max(pair)))
    for step, family in enumerate(PLUMAGE, 1)
    for pair in ((first, (first + step) % len(PARTS)) for first in range(len(PARTS)))
)


@dataclass(frozen=True, eq=False)
class Bird:
    """One individual: how bright each part is, from 0 to 1, and its pose in the image."""

    species: Species
    brightness: Floats
    turn_and_scale: Floats
    shift: Floats

    def posed(self, places: Floats) -> Floats:
        return (places - 0.5) @ self.turn_and_scale + 0.5 + self.shift


def hatch(species: Species, rng: np.random.Generator) -> Bird:
    """Marks may be faded and other parts tinged, so that single birds can be mistaken."""
    brightness = rng.beta(0.6, 2.4, len(PARTS))
    brightness[list(species.marks)] = rng.beta(4.5, 1.1, len(species.marks))
    angle = rng.uniform(-0.14, 0.14)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return Bird(species, brightness, turn * rng.uniform(0.88, 1.02), rng.uniform(-0.035, 0.035, 2))
