"""The three studies of Karessli et al. 2017, built from their gaze rows."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from gazeshot.inference.encoder import PUBLISHED_ENCODER
from gazeshot.inference.images import image_files
from gazeshot.stream.screen import Screen
from gazeshot.stream.storage import data_folder
from gazeshot.stream.trials.trial import Trial
from gazeshot.training.studies.public import birds
from gazeshot.training.studies.public.location import missing_data, pinned_bytes, public_file, reading
from gazeshot.training.studies.public.sources import FEATURES_FILE, KARESSLI, PET_FOLDERS
from gazeshot.training.studies.scanpaths import back_to_back, split_scanpaths
from gazeshot.training.studies.study import ImageFeatures, Split, Study, StudyImage

NOMINAL_SIDE_PX = 500.0

# A 31.5 inch screen at 67 cm. The paper gives no resolution.
_SCREEN = Screen(1920, 1080, 697.0, 392.0, 670.0)
# CUB's class numbers, in the authors' order.
_VW_NUMBERS = (*range(151, 158), 36, *range(187, 193))
_VWSW_NUMBERS = (*range(113, 134), *range(158, 183), *_VW_NUMBERS)
# The ten splits in the authors' code, in the order of `_VW_NUMBERS`.
_VW_SPLITS = (
    Split((8, 7, 3, 4, 13, 11, 2, 9), (1, 10, 6), (12, 5, 0)),
    Split((13, 11, 8, 5, 6, 4, 0, 9), (10, 3, 12), (1, 2, 7)),
    Split((13, 4, 12, 6, 9, 3, 0, 5), (11, 10, 8), (7, 2, 1)),
    Split((7, 11, 6, 2, 13, 1, 8, 0), (12, 9, 5), (4, 3, 10)),
    Split((7, 2, 13, 12, 8, 6, 4, 9), (3, 10, 0), (5, 11, 1)),
    Split((0, 3, 13, 12, 5, 1, 8, 2), (9, 6, 7), (4, 10, 11)),
    Split((7, 0, 5, 8, 9, 11, 10, 12), (3, 2, 1), (13, 6, 4)),
    Split((7, 6, 10, 8, 5, 0, 2, 1), (13, 11, 4), (3, 12, 9)),
    Split((0, 8, 2, 12, 1, 10, 4, 3), (5, 7, 13), (11, 6, 9)),
    Split((11, 10, 5, 1, 12, 9, 3, 8), (0, 4, 2), (7, 13, 6)),
)
_CUB_2010 = "CUB_200_2010/images"
_BIRD_IMAGES = {
    _CUB_2010: "The images are the paper's, from CUB-200-2010 (Welinder et al. 2010).",
    "cub2010-crops": "The images are 224 px crops of the paper's CUB-200-2010 images (Welinder et al. 2010).",
    f"{birds.CUB_FOLDER}/images": "The images are from CUB-200-2011 (Wah et al. 2011); the observers saw "
    "those of CUB-200-2010.",
}
_CREDIT = (
    "Gaze: Karessli et al. 2017. Their image sizes are not published, so every image is taken to be "
    f"{NOMINAL_SIDE_PX:g} x {NOMINAL_SIDE_PX:g} px."
)
_OTHER_FEATURES = "The paper's GoogLeNet features for this study are not published; ours differ from them."

_GazeRow = tuple[int, int, str, float, float, float, float]


def load_cub_vw() -> Study:
    """Seven vireos and seven woodpeckers, with the authors' features and splits."""
    published = _published_features()
    rows = _gaze_rows("cub-vw", "CUB-VW")
    names = [name.decode().partition("/")[2] for name in published[b"images"].tolist()]
    folder_of = {index: name.partition("/")[0] for index, name in zip(published[b"y"], names, strict=True)}
    folders = [folder_of[index] for index in sorted(folder_of)]
    roots = [data_folder() / root for root in (_CUB_2010, "cub2010-crops")]
    return Study(
        name="cub-vw",
        classes=tuple(map(birds.class_name, folders)),
        images=tuple(
            StudyImage(name, birds.class_name(name.partition("/")[0]), _first_file(roots, name))
            for name in names
        ),
        trials=_bird_trials(rows, folders),
        screen=_SCREEN,
        features=ImageFeatures(PUBLISHED_ENCODER, published[b"x"].astype(np.float32)),
        splits=_VW_SPLITS,
        families=birds.families(folders),
        attributes=birds.attributes(folders),
        articles=birds.articles(folders),
        notes=(_CREDIT,),
    )


def load_cub_vwsw() -> Study:
    """The vireos and woodpeckers, with 21 sparrows and 25 warblers."""
    rows = _gaze_rows("cub-vwsw", "CUB-SW") + _gaze_rows("cub-vwsw", "CUB-VW")
    root, folders = _vwsw_folders()
    return Study(
        name="cub-vwsw",
        classes=tuple(map(birds.class_name, folders)),
        images=tuple(
            StudyImage(f"{folder}/{path.name}", birds.class_name(folder), path)
            for folder in folders
            for path in image_files(data_folder() / root / folder)
        ),
        trials=_bird_trials(rows, folders),
        screen=_SCREEN,
        families=birds.families(folders),
        attributes=birds.attributes(folders),
        articles=birds.articles(folders),
        notes=(_CREDIT, f"{_BIRD_IMAGES[root]} {_OTHER_FEATURES}"),
    )


def load_pets() -> Study:
    """Twelve cat and twelve dog breeds, with those of the 720 images whose files are at hand."""
    rows = _gaze_rows("pets", "PETS")
    breeds = {number: image.rpartition("_")[0] for number, _, image, *_ in rows}
    # The Oxford files name cats with a capital and dogs without. The authors list the cats first.
    numbers = sorted(breeds, key=lambda number: (breeds[number].islower(), number))
    labels = {number: breeds[number].replace("_", " ").title() for number in numbers}
    trials = _trials(rows, labels, "{}.jpg")
    shown = sorted({(trial.image, str(trial.label)) for trial in trials})
    roots = [data_folder() / root for root in PET_FOLDERS]
    images = [StudyImage(name, label, path) for name, label in shown if (path := _first_file(roots, name))]
    if {image.label for image in images} != set(labels.values()):
        raise missing_data("pets", "Oxford-IIIT Pet images of all its 24 breeds")
    return Study(
        name="pets",
        classes=tuple(labels.values()),
        images=tuple(images),
        trials=trials,
        screen=_SCREEN,
        families={labels[number]: "Dog" if breeds[number].islower() else "Cat" for number in numbers},
        notes=(
            _CREDIT,
            f"{len(images)} of the paper's {len(shown)} Oxford-IIIT Pet images (Parkhi et al. 2012) are at "
            f"hand. {_OTHER_FEATURES}",
        ),
    )


def _gaze_rows(study: str, dataset: str) -> list[_GazeRow]:
    path = public_file(study, f"karessli/Gaze_Datasets/{dataset}/{dataset}-processedGaze.csv")
    with reading(path) as text:
        if not text.strip():
            raise ValueError("it is empty")
        rows = np.loadtxt(text.splitlines(), delimiter=",", dtype="i4,i4,O,f8,f8,f8,f8", ndmin=1)
    return list(rows.tolist())


def _bird_trials(rows: Sequence[_GazeRow], folders: Sequence[str]) -> tuple[Trial, ...]:
    # The gaze rows number their images in a way that cannot be linked to files or feature rows.
    labels = {birds.class_number(folder): birds.class_name(folder) for folder in folders}
    return _trials(rows, labels, "image {}")


def _trials(rows: Sequence[_GazeRow], labels: Mapping[int, str], image_name: str) -> tuple[Trial, ...]:
    starts = np.array([at for at, row in enumerate(rows) if at == 0 or row[:3] != rows[at - 1][:3]])
    durations_s, x_px, y_px, pupils_mm = np.array([row[3:] for row in rows]).T
    fixations = np.column_stack(
        [
            back_to_back(durations_s, starts),
            durations_s,
            x_px / NOMINAL_SIDE_PX,
            y_px / NOMINAL_SIDE_PX,
            pupils_mm,
        ]
    )
    shown_px = (NOMINAL_SIDE_PX, NOMINAL_SIDE_PX)
    return tuple(
        Trial(f"observer {observer + 1}", image_name.format(image), labels[number], scanpath, shown_px)
        for (number, observer, image, *_), scanpath in zip(
            (rows[start] for start in starts), split_scanpaths(fixations, starts), strict=True
        )
        if number in labels
    )


def _published_features() -> dict[bytes, np.ndarray]:
    # A pickle can run code, so the very bytes that were checked are the ones that are loaded.
    content = pinned_bytes("cub-vw", KARESSLI, FEATURES_FILE)
    published = np.load(io.BytesIO(content), allow_pickle=True, encoding="bytes").item()
    return {key: np.asarray(value) for key, value in published.items()}


def _vwsw_folders() -> tuple[str, list[str]]:
    for root in _BIRD_IMAGES:
        present = {path.name[:3]: path.name for path in (data_folder() / root).glob("[0-9][0-9][0-9].*")}
        if all(f"{number:03}" in present for number in _VWSW_NUMBERS):
            return root, [present[f"{number:03}"] for number in _VWSW_NUMBERS]
    raise missing_data("cub-vwsw", "CUB images of all its 60 classes")


def _first_file(roots: Sequence[Path], name: str) -> Path | None:
    return next((root / name for root in roots if (root / name).is_file()), None)
