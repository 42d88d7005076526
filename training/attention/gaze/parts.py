"""Which of a bird's seven parts people look at, and whether that is where two classes differ most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.stream.trials.trial import DURATION, X, Y
from gazeshot.training.attention.gaze import cub
from gazeshot.training.studies.study import Study

# The words in CUB's names of landmarks and attributes. The tail is none of the paper's seven parts.
PART_WORDS = {
    "head": {"head", "crown", "forehead", "eye", "nape", "throat"},
    "beak": {"beak", "bill"},
    "breast": {"breast"},
    "belly": {"belly", "underparts"},
    "back": {"back", "upperparts"},
    "wing": {"wing"},
    "leg": {"leg"},
}
PARTS = tuple(PART_WORDS)
NO_PART = -1


@dataclass(frozen=True, eq=False)
class PartFixations:
    """For every fixation of a study: its image, its nearest part and its duration."""

    image_count: int
    images: Ints
    parts: Ints
    durations_s: Floats

    def dwell_s(self, min_duration_s: float) -> Floats:
        """(images, parts): the summed durations of the fixations that are long enough."""
        kept = (self.durations_s >= min_duration_s) & (self.parts != NO_PART)
        dwell_s = np.zeros((self.image_count, len(PARTS)))
        np.add.at(dwell_s, (self.images[kept], self.parts[kept]), self.durations_s[kept])
        return dwell_s


def parts_named(names: Sequence[str]) -> Ints:
    """The part of each landmark ("left wing") or attribute ("has_wing_color::blue"), or `NO_PART`."""
    words = [set(name.partition("::")[0].replace("_", " ").split()) for name in names]
    return np.array(
        [
            next((part for part, own in enumerate(PART_WORDS.values()) if own & said), NO_PART)
            for said in words
        ]
    )


def nearest_parts(points_px: Floats, landmarks_px: Floats, landmark_parts: Ints) -> Ints:
    """For each point and its image's (landmarks, 2): the part of the nearest visible landmark."""
    distances = np.square(landmarks_px - points_px[:, None]).sum(axis=2)
    distances[np.isnan(distances) | (landmark_parts == NO_PART)] = np.inf
    return np.where(np.isfinite(distances.min(axis=1)), landmark_parts[distances.argmin(axis=1)], NO_PART)


def part_fixations(study: Study) -> PartFixations:
    """For `cub-gha`, with or without its image files."""
    index = {image.name: number for number, image in enumerate(study.images)}
    images = np.repeat([index[t.image] for t in study.trials], [len(t.fixations) for t in study.trials])
    fixations = np.concatenate([trial.fixations for trial in study.trials])
    points_px = fixations[:, [X, Y]] * cub.image_sizes_px()[images]
    landmarks_px, landmark_parts = cub.landmarks_px(), parts_named(cub.landmark_names())
    blocks = np.array_split(np.arange(len(images)), 1 + len(images) // 10_000)
    parts = [nearest_parts(points_px[rows], landmarks_px[images[rows]], landmark_parts) for rows in blocks]
    return PartFixations(len(study.images), images, np.concatenate(parts), fixations[:, DURATION])


def telling_part(first: Floats, second: Floats, attribute_parts: Ints) -> int:
    """The part whose attributes differ most often between two classes, from the attributes' shares."""
    differing = first * (1 - second) + second * (1 - first)
    return int(np.argmax([differing[attribute_parts == part].sum() for part in range(len(PARTS))]))


def hit_rates(dwell_s: Floats, telling_parts: Ints, most: int) -> list[float]:
    """For k from 1: the percentage of rows whose telling part is among the k looked at longest.

    A part that nobody looked at is never a hit, and a tie counts against the telling part.
    """
    own_s = dwell_s[np.arange(len(dwell_s)), telling_parts]
    ranks = (dwell_s >= own_s[:, None]).sum(axis=1)
    return [100 * float(np.mean((ranks <= k) & (own_s > 0))) for k in range(1, most + 1)]
