"""CUB-GHA (Rong et al. 2021): five runs of fixations on every CUB-200-2011 image."""

from collections.abc import Mapping

import numpy as np

from gazeshot.inference.images import images_by_class
from gazeshot.stream.screen import Screen
from gazeshot.stream.storage import data_folder
from gazeshot.stream.trials.trial import Trial
from gazeshot.training.studies.public import birds
from gazeshot.training.studies.public.location import public_file, reading
from gazeshot.training.studies.scanpaths import back_to_back, split_scanpaths
from gazeshot.training.studies.study import Study, StudyImage

RUNS = range(1, 6)
_SCREEN = Screen(1920, 1080, 530.0, 298.0, 600.0)


def load_cub_gha() -> Study:
    """All 11,788 images in the order of their CUB ids, with no path where the file is absent."""
    images = _images()
    folders = sorted({image.name.partition("/")[0] for image in images.values()})
    at_hand = [image for image in images.values() if image.path]
    notes = [
        "Gaze: CUB-GHA, Rong et al. 2021. It names no observers, so each of its five runs counts as one. "
        "Images: CUB-200-2011, Wah et al. 2011."
    ]
    if len(at_hand) < len(images):
        notes.append(
            f"{len(at_hand):,} of the {len(images):,} images, from {len({image.label for image in at_hand})} "
            f"of the {len(folders)} classes, are at hand. To add the rest, see: gazeshot data"
        )
    return Study(
        name="cub-gha",
        classes=tuple(map(birds.class_name, folders)),
        images=tuple(images.values()),
        trials=tuple(trial for run in RUNS for trial in _trials(run, images)),
        screen=_SCREEN,
        families=birds.families(folders),
        attributes=birds.attributes(folders),
        articles=birds.articles(folders),
        notes=tuple(notes),
    )


def _images() -> dict[int, StudyImage]:
    root = data_folder() / birds.CUB_FOLDER / "images"
    paths = {name: path for name, _, path in images_by_class(root)} if root.is_dir() else {}
    with reading(public_file("cub-gha", f"{birds.CUB_FOLDER}/images.txt")) as text:
        return {
            int(number): StudyImage(name, birds.class_name(name.partition("/")[0]), paths.get(name))
            for number, name in map(str.split, text.splitlines())
        }


def _trials(run: int, images: Mapping[int, StudyImage]) -> list[Trial]:
    with reading(public_file("cub-gha", f"cub-gha/Fixation_run{run}.txt")) as text:
        # A line is triples: the image's id, width and height, then each fixation's x, y and milliseconds.
        lines = text.split()
        triples = np.loadtxt([",".join(lines)], delimiter=",").reshape(-1, 3)
        counts = np.array([line.count(",") // 3 for line in lines])
        starts = np.cumsum(counts) - counts
        heads = starts + np.arange(len(lines))
        sizes_px = triples[heads, 1:]
        points = np.delete(triples, heads, axis=0)
        durations_s = points[:, 2] / 1000
        places = points[:, :2] / np.repeat(sizes_px, counts, axis=0)
        fixations = np.column_stack(
            [back_to_back(durations_s, starts), durations_s, places, np.full(len(points), np.nan)]
        )
        enlargement = np.min((_SCREEN.width_px, _SCREEN.height_px) / sizes_px, axis=1, keepdims=True)
        observer = f"run {run}"
        return [
            Trial(observer, image.name, image.label, scanpath, (width_px, height_px))
            for image, scanpath, (width_px, height_px) in zip(
                [images[number] for number in triples[heads, 0].astype(int).tolist()],
                split_scanpaths(fixations, starts),
                (sizes_px * enlargement).tolist(),
                strict=True,
            )
        ]
