"""SJE's ranking loss, minimised one image at a time.

Every step adds an image times a difference of two seen classes' embeddings to W. So W is always the
start plus `factor @ embeddings`, and a step costs two rows of the images' Gram matrix instead of a dense
update. The result is that of the plain loop.
"""

import numba
import numpy as np

from gazeshot.stream.arrays import Floats, Floats32, Ints

_BLOCK_IMAGES = 2048


class Descent:
    """The seen classes' images, ready for any number of fits.

    Beyond `_BLOCK_IMAGES` they are dealt into blocks, which an epoch visits in turn: memory stays linear.
    """

    def __init__(self, images: Floats32, labels: Ints) -> None:
        blocks = -(-len(images) // _BLOCK_IMAGES)
        self._rows = [np.arange(first, len(images), blocks) for first in range(blocks)]
        self._images = [images[rows] for rows in self._rows]
        self._labels = [labels[rows] for rows in self._rows]
        self._grams = [block @ block.T for block in self._images]

    def fit(
        self,
        kernel: Floats,
        *,
        rate: float,
        epochs: int,
        seed: int,
        start_scores: Floats | None = None,
        averaged: bool = False,
    ) -> Floats:
        """The factor, (features, classes), for classes whose embeddings have the Gram matrix `kernel`.

        `start_scores` are the images' scores under the W to start from, where that is not zero.
        `averaged` gives the mean of W over all steps in place of its last value.
        """
        random = np.random.default_rng(seed)
        last = np.zeros((len(kernel), self._images[0].shape[1]), np.float32)
        mean = np.zeros_like(last)
        visits, passes = (1, epochs) if len(self._rows) == 1 else (epochs, 1)
        total = epochs * sum(map(len, self._rows))
        done = 0
        for _ in range(visits):
            for rows, images, labels, gram in zip(
                self._rows, self._images, self._labels, self._grams, strict=True
            ):
                start = np.zeros((len(rows), len(kernel))) if start_scores is None else start_scores[rows]
                codes = last @ images.T if done else np.zeros((len(kernel), len(rows)), np.float32)
                order = visiting_order(random, len(rows), passes)
                steps, lasting = _descend(codes, gram, kernel, start, labels, order, rate, done, total)
                done += len(order)
                if averaged:
                    mean += lasting @ images
                if not averaged or done < total:
                    last += steps @ images
        return (mean if averaged else last).T.astype(np.float64)


def visiting_order(random: np.random.Generator, images: int, epochs: int) -> Ints:
    order: Ints = random.permuted(np.tile(np.arange(images, dtype=np.int64), (epochs, 1)), axis=1).ravel()
    return order


@numba.njit(cache=True, nogil=True)
def _descend(
    codes: Floats32,
    gram: Floats32,
    kernel: Floats,
    start: Floats,
    labels: Ints,
    order: Ints,
    rate: float,
    done: int,
    total: int,
) -> tuple[Floats32, Floats32]:
    """Each image's summed steps for each class: as they end, and weighted by how long they stood."""
    classes, images = codes.shape
    steps, lasting = np.zeros((classes, images), np.float32), np.zeros((classes, images), np.float32)
    scores = np.empty(classes)
    step = np.float32(rate)
    for turn in range(len(order)):
        image = order[turn]
        label = labels[image]
        for rival in range(classes):
            scores[rival] = start[image, rival] + 1.0
        scores[label] -= 1.0
        for basis in range(classes):
            code = codes[basis, image]
            for rival in range(classes):
                scores[rival] += code * kernel[basis, rival]
        worst = label
        for rival in range(classes):
            if scores[rival] > scores[worst]:
                worst = rival
        if worst == label:
            continue
        for other in range(images):
            codes[label, other] += step * gram[image, other]
        for other in range(images):
            codes[worst, other] -= step * gram[image, other]
        standing = rate * (total - done - turn) / total
        steps[label, image] += step
        steps[worst, image] -= step
        lasting[label, image] += standing
        lasting[worst, image] -= standing
    return steps, lasting
