"""Senders and export formats, told apart by their labels, and what each leaves unsaid."""

from collections.abc import Iterable
from typing import NamedTuple

from gazeshot.stream.layouts.own import OWN_LABELS
from gazeshot.stream.layouts.vocabulary import squash


class Dialect(NamedTuple):
    """It applies if each word of `signature` begins a label. "a|b" takes either, "a$" a whole label."""

    name: str
    signature: str = ""
    units: str | None = None
    origin: str | None = None
    note: str = ""

    @property
    def is_tobii(self) -> bool:
        """Whether Tobii's own software wrote the data, with its validity codes and its top-left origin."""
        return self.name.startswith("Tobii")


OWN = Dialect("gazeshot", " ".join(f"{squash(label)}$" for label in OWN_LABELS), "px")
OLD_APP = Dialect("App-Tobii", "screenxleft$ pupilxleft$ distanceleft$ confidenceleft$")
LEGACY_STUDIO = Dialect("Tobii Studio (All-Data)", "gazepointxleft|gazepointxright", "px", "top-left")
_SDK = Dialect("Tobii SDK", "leftgazepointondisplayarea|rightgazepointondisplayarea")

STREAM_DIALECTS = (
    OWN,
    OLD_APP,
    _SDK,
    Dialect("TittaLSL", "xpositionondisplayarea"),
    Dialect("App-TobiiPro (BciPy)", "devicets$ leftx$ rightx$", "norm"),
    Dialect("App-TobiiPro", "leftx$ lefty$ leftpupil$ rightx$ righty$ rightpupil$"),
    Dialect(
        "Pupil Capture",
        "normposx$ normposy$",
        origin="bottom-left",
        note="Gaze is in the scene camera's image, not on a screen.",
    ),
)
TABLE_DIALECTS = (
    _SDK,
    LEGACY_STUDIO,
    Dialect("Tobii Studio", "gazepointleftxadcspx|gazepointrightxadcspx|gazepointxadcspx", "px", "top-left"),
    Dialect("Tobii Studio", "gazepointleftxadcsmm|gazepointrightxadcsmm", "mm", "bottom-left"),
    Dialect(
        "Tobii Pro Lab",
        "recordingtimestamp|computertimestamp|eyetrackertimestamp gazepoint",
        "px",
        "top-left",
    ),
    Dialect("Tobii Analytics SDK", "lgazepos2d|rgazepos2d"),
    Dialect("App-TobiiPro (BciPy)", "devicets$ leftx$ rightx$"),
    Dialect("ETDQualitizer", "timestamp$ targetid$ tarx$|tary$", "px", "centre"),
)


def dialect_of(labels: Iterable[str], dialects: Iterable[Dialect]) -> Dialect | None:
    ended = [f"{squash(label)}$" for label in labels]
    for dialect in dialects:
        starts = [tuple(word.split("|")) for word in dialect.signature.split()]
        if all(any(label.startswith(start) for label in ended) for start in starts):
            return dialect
    return None
