"""A user's study: a folder of images by class, with recordings, a table of fixations, or both."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gazeshot.inference.images import images_by_class, is_hidden
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.fixations.methods import DetectorSettings
from gazeshot.stream.screen import Geometry
from gazeshot.stream.storage import replacing
from gazeshot.training.studies.own.names import ImageIndex, class_called, folded
from gazeshot.training.studies.own.settings import StudySettings, read_settings, settings_text
from gazeshot.training.studies.study import Study, StudyImage

SETTINGS, IMAGES, RECORDINGS = "study.toml", "images", "recordings"
FIXATIONS, ATTRIBUTES, ARTICLES = "fixations.csv", "attributes.csv", "articles"
_SEE = "See docs/studies.md."
_BESIDE_RECORDINGS = re.compile(r"readme.*|.*\.(json|md|log)|.*_(physio)?events\.tsv(\.gz)?", re.IGNORECASE)


@dataclass(frozen=True)
class Outline:
    """A study before any gaze is read. `parts` are its files and folders, by their names in lower case."""

    parts: dict[str, Path]
    settings: StudySettings
    classes: tuple[str, ...]
    images: tuple[StudyImage, ...]
    families: dict[str, str]
    notes: tuple[str, ...]

    @property
    def images_folder(self) -> Path:
        return self.parts[IMAGES]


def read_outline(folder: Path) -> Outline:
    if not folder.is_dir():
        raise GazeshotError(f"There is no folder {folder}. Give a study's folder. {_SEE}")
    parts = _parts(folder)
    settings = read_settings(parts[SETTINGS]) if SETTINGS in parts else StudySettings()
    images, notes = _images(folder, parts)
    classes = tuple(sorted({image.label for image in images}))
    return Outline(parts, settings, classes, images, _families(settings, classes), tuple(notes))


def write_study_file(folder: Path, geometry: Geometry) -> None:
    """Give a study its settings file. One that it has already is kept, if it is for the same resolution."""
    path = folder / SETTINGS
    if not path.exists():
        with replacing(path) as scratch:
            scratch.write_bytes(settings_text(geometry))
        return
    stated_px = read_settings(path).geometry.screen_px
    if stated_px and geometry.screen_px and stated_px != geometry.screen_px:
        raise GazeshotError(
            f"{path} has screen_px = {list(stated_px)}, which applies to all its recordings, but this "
            f"screen is {list(geometry.screen_px)}. Use that resolution, or start another study."
        )


def load_folder(folder: Path, detector: DetectorSettings, geometry: Geometry) -> Study:
    # Imported late: the demo needs neither Polars nor the readers of recordings.
    from gazeshot.training.studies.own.attributes import read_attributes
    from gazeshot.training.studies.own.fixations import read_fixations
    from gazeshot.training.studies.own.recordings import read_recordings

    outline = read_outline(folder)
    parts, settings, classes = outline.parts, outline.settings, outline.classes
    index = ImageIndex(outline.images)
    files = _recordings(parts[RECORDINGS]) if RECORDINGS in parts else []
    if not files and FIXATIONS not in parts:
        raise GazeshotError(
            f"{folder} has no gaze. Record some with `gazeshot collect`, put recordings in "
            f"{folder / RECORDINGS}, or add {folder / FIXATIONS}. {_SEE}"
        )
    geometry = geometry.over(settings.geometry)
    recorded = read_recordings(files, index, detector, geometry, settings.channels)
    trials = recorded.trials + (read_fixations(parts[FIXATIONS], index) if FIXATIONS in parts else [])
    notes = [*outline.notes, *recorded.notes]
    if not trials:
        raise GazeshotError(" ".join([f"{folder} has no trial that can be used.", *notes, _SEE]))
    if unseen := sorted(set(classes) - {trial.label for trial in trials}):
        notes.append(f"No gaze was found for {len(unseen)} of the classes, such as {unseen[0]!r}.")
    return Study(
        name=folder.resolve().name,
        classes=classes,
        images=outline.images,
        trials=tuple(trials),
        screen=recorded.screen or geometry.screen(),
        families=outline.families,
        attributes=read_attributes(parts[ATTRIBUTES], classes) if ATTRIBUTES in parts else None,
        articles=_articles(parts[ARTICLES], classes) if ARTICLES in parts else {},
        simulated=recorded.simulated,
        notes=tuple(notes),
    )


def _parts(folder: Path) -> dict[str, Path]:
    """The study's files and folders, in any letter case, once it is known that none leads outside."""
    parts = {}
    root = Path(os.path.realpath(folder))
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        if name in (SETTINGS, IMAGES, RECORDINGS, FIXATIONS, ATTRIBUTES, ARTICLES):
            _check_inside(path, root)
            if not (path.is_file() if "." in name else path.is_dir()):
                raise GazeshotError(f"{path} should be a {'file' if '.' in name else 'folder'}. {_SEE}")
            parts[name] = path
    return parts


def _check_inside(path: Path, root: Path) -> None:
    real = Path(os.path.realpath(path))
    if real == root or not real.is_relative_to(root) or (path.is_symlink() and path.is_dir()):
        raise GazeshotError(
            f"{path} is a link to {real}. A study reads only what is in its own folder: put a copy there."
        )
    for entry in os.scandir(path) if path.is_dir() else ():
        if not is_hidden(entry.name) and not entry.is_file(follow_symlinks=False):
            _check_inside(Path(entry), root)


def _images(folder: Path, parts: dict[str, Path]) -> tuple[tuple[StudyImage, ...], list[str]]:
    found = images_by_class(parts[IMAGES]) if IMAGES in parts else []
    images = tuple(StudyImage(name, label, path) for name, label, path in found if label is not None)
    if not images:
        raise GazeshotError(
            f"{folder} is not a study: it has no images by class. Put each class's images in a folder of "
            f"its own, as in {folder / IMAGES / 'robin' / '1.jpg'}. {_SEE}"
        )
    loose = len(found) - len(images)
    return images, [f"Images outside any class's folder are left out: {loose}."] if loose else []


def _files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(map(is_hidden, path.relative_to(folder).parts))
    )


def _recordings(folder: Path) -> list[Path]:
    """Every file but notes, BIDS side files, and EyeLink files that have been converted."""
    return [
        path
        for path in _files(folder)
        if not _BESIDE_RECORDINGS.fullmatch(path.name)
        and not (path.suffix.lower() == ".edf" and path.with_suffix(".asc").is_file())
    ]


def _families(settings: StudySettings, classes: Sequence[str]) -> dict[str, str]:
    """Classes that the settings put in no family form one of their own."""
    families: dict[str, str] = {}
    for family, names in settings.families.items():
        for label in (class_called(name, classes, SETTINGS) for name in names):
            if families.setdefault(label, family) != family:
                raise GazeshotError(f"{SETTINGS} puts {label!r} in two families. Keep it in one.")
    return {label: families.get(label, "(other)") for label in classes} if families else {}


def _articles(folder: Path, classes: Sequence[str]) -> dict[str, Path]:
    by_name = {folded(path.name): path for path in _files(folder)}
    return {label: path for label in classes if (path := by_name.get(folded(f"{label}.txt")))}
