"""Which trials an observer gets, and in what order."""

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from gazeshot.stream.errors import GazeshotError

T = TypeVar("T")


class Picture(Struct, frozen=True):
    image: str  # <class>/<file>
    label: str


class PlannedTrial(Struct, frozen=True):
    """`target` is of the same class as one of the two exemplars, and is never that exemplar itself."""

    target: Picture
    left: Picture
    right: Picture


def plan_trials(
    images: Mapping[str, Sequence[str]],
    families: Mapping[str, str],
    seed: str,
    per_class: int | None = None,
) -> list[PlannedTrial]:
    """One trial for each image, or for `per_class` images of each class.

    Within a class, the right answer is as often left as right, and the other classes of its family take turns
    as the alternative. Classes are spread evenly, so a session that is cut short is balanced too.
    """
    _check(images)
    rng = random.Random(seed)
    labels = sorted(images)
    exemplars = {label: _dealt(sorted(images[label]), rng) for label in labels}
    sides = itertools.cycle(rng.sample([False, True], 2))
    placed: list[tuple[float, PlannedTrial]] = []
    for label in labels:
        others = [other for other in labels if other != label]
        rivals = _dealt(
            [other for other in others if families.get(other) == families.get(label)] or others, rng
        )
        targets = rng.sample(sorted(images[label]), len(images[label]))[:per_class]
        # Drawn in advance and shuffled, so that one trial's side says nothing of the next one's.
        on_left = rng.sample(list(itertools.islice(sides, len(targets))), len(targets))
        for turn, (image, is_left, rival) in enumerate(zip(targets, on_left, rivals, strict=False)):
            same = Picture(next(name for name in exemplars[label] if name != image), label)
            other = Picture(next(exemplars[rival]), rival)
            left, right = (same, other) if is_left else (other, same)
            placed.append(
                ((turn + rng.random()) / len(targets), PlannedTrial(Picture(image, label), left, right))
            )
    return [trial for _, trial in sorted(placed, key=lambda pair: pair[0])]


def _dealt(cards: Sequence[T], rng: random.Random) -> Iterator[T]:
    """Each card once in random order, over and over."""
    while True:
        yield from rng.sample(cards, len(cards))


def _check(images: Mapping[str, Sequence[str]]) -> None:
    if len(images) < 2:
        raise GazeshotError("The observer compares two classes, so images/ needs at least two class folders.")
    if scarce := sorted(label for label, names in images.items() if len(names) < 2):
        raise GazeshotError(
            f"A class needs two images: one to ask about, one as example. Add images to: {', '.join(scarce)}"
        )
