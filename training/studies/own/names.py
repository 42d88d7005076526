"""Finding the image or class that a user means, however its name was typed."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.studies.study import StudyImage


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold().replace("\\", "/")


def closest(name: str, known: Iterable[str]) -> str:
    """A hint for a message, or nothing."""
    matches = difflib.get_close_matches(name[:200], list(known), 1)
    return f" Did you mean {matches[0]!r}?" if matches else ""


def class_called(name: str, classes: Sequence[str], where: str) -> str:
    matches = [name] if name in classes else [label for label in classes if folded(label) == folded(name)]
    if len(matches) != 1:
        raise GazeshotError(
            f"{where} names the class {name!r}, which is not a folder of images in the study."
            f"{closest(name, classes)}"
        )
    return matches[0]


class ImageIndex:
    """Knows an image by <class>/<file>, by a longer path that ends so, or by a file name that is unique."""

    def __init__(self, images: Iterable[StudyImage]) -> None:
        self.by_name = {image.name: image for image in images}
        self._by_path: dict[str, list[StudyImage]] = defaultdict(list)
        self._by_file: dict[str, list[StudyImage]] = defaultdict(list)
        for image in self.by_name.values():
            path = PurePosixPath(folded(image.name))
            for spelling in (path, path.with_suffix("")):
                self._by_path[str(spelling)].append(image)
                self._by_file[spelling.name].append(image)

    def candidates(self, name: str, label: str | None = None) -> list[StudyImage]:
        if name in self.by_name:
            return [self.by_name[name]]
        parts = PurePosixPath(folded(name)).parts
        for start in range(len(parts) - 1):
            if found := self._by_path.get("/".join(parts[start:])):
                return found
        found = self._by_file.get(parts[0], []) if len(parts) == 1 else []
        return [image for image in found if not label or folded(image.label) == folded(label)]
