"""The one vocabulary of channel labels and column names.

Names are compared without case, spaces and punctuation. In a pattern, {e} stands for an eye
(or none, for a combined value) and {a} for an axis. An earlier pattern wins over a later one.
"""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

EYES = ("left", "right", "both")
SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}

# A unit, and how it is spelled at the end of a name or in a stream's metadata.
_UNITS = {
    "px": "dacspx adcspx inpixels pixels pixel pix px",
    "norm": "normalized normalised norm adcs",
    "mm": "dacsmm adcsmm millimeters millimetres mm",
    "cm": "centimeters centimetres cm",
    "deg": "degrees degree deg dva",
    "ms": "milliseconds millisecond millis msec ms",
    "us": "microseconds microsecond micros usec us",
    "ns": "nanoseconds nanosecond nsec ns",
    "s": "seconds second secs sec s",
}
_UNIT_OF = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings.split()}
_EYE_OF = {
    "": "both",
    **dict.fromkeys(("both", "avg", "average", "combined"), "both"),
    **dict.fromkeys(("left", "lefteye", "l"), "left"),
    **dict.fromkeys(("right", "righteye", "r"), "right"),
}
_AXIS_OF = {"x": "x", "y": "y", "z": "z", "0": "x", "1": "y", "2": "z"}

# Role, the unit that the name implies, and patterns. Digits name an axis only after a "#".
_VOCABULARY = (
    # Times: a tracker's own clock first.
    ("time", "us", "eyetrackertimestamp microsecondtimestamp devicetimestamp devicets"),
    ("time", "us", "systemtimestamp systemts"),
    ("time", "s", "lsltimestamp lsltime"),
    ("time", None, "recordingtimestamp time timestamp times timestamps t ts sampletime trackertime gazetime"),
    ("time", None, "reltimestamp computertimestamp elapsed elapsedtime"),
    # Gaze on the screen.
    ("{a}", "norm", "{e}gazepointondisplayarea#{a} {a}positionondisplayareagazepoint{e} {e}gazepos2d{a}"),
    ("{a}", None, "gazepoint{e}{a} gazepoint{a}{e} {e}gazepoint#{a} screen{a}{e} {e}screen{a}"),
    ("{a}", None, "{e}gaze{a} gaze{e}{a} gaze{a}{e} {e}gazepos#{a} {e}gazeposition#{a} {e}por{a}"),
    ("{a}", None, "{e}{a} {a}{e} {a}coordinate {e}{a}pos {e}pos{a} {a}position position{a} {a}gaze eye{a}"),
    # The same point in millimetres, which gives away the screen's size.
    ("{a}_mm", "mm", "{e}gazepointinusercoordinatesystem#{a} {e}gazepointinusercoordinates{a}"),
    ("{a}_mm", "mm", "{a}positioninusercoordinatesgazepoint{e} {e}gazepos3d{a}"),
    ("pupil", None, "pupildiameter{e} {e}pupildiameter diameterpupil{e} {e}pupildm diameter{e}"),
    ("pupil", None, "{e}pupil pupil{e} pupilsize{e} {e}pupilsize"),
    ("distance", None, "{e}gazeorigininusercoordinatesystem2 {e}gazeorigininusercoordinatesystemz"),
    ("distance", None, "{e}gazeorigininusercoordinatesz zpositioninusercoordinatesgazeorigin{e}"),
    ("distance", None, "eyeposition{e}z {e}eyepos3dz distance{e} {e}distance eyepos{e}z"),
    # A flag is above 0 when good. Tobii's old validity code is 0 or 1 when good, and up to 4.
    (
        "valid",
        None,
        "{e}gazepointvalidity {e}gazepointvalid validgazepoint{e} {e}valid valid{e} {e}gazevalid",
    ),
    ("valid", None, "confidence{e} {e}confidence"),
    ("code", None, "validity{e} {e}validity"),
    ("pupil_valid", None, "{e}pupilvalidity {e}pupilvalid validpupil{e}"),
    ("distance_valid", None, "{e}gazeoriginvalidity {e}gazeoriginvalid validgazeorigin{e}"),
    # What only tables have.
    ("sensor", None, "sensor"),
    ("recording", None, "recordingname recording recordingid"),
    ("participant", None, "participantname participant participantid subject subjectid observer"),
    ("event", None, "studioevent event marker message msg"),
    ("event_value", None, "studioeventdata eventvalue descriptor"),
    ("image", None, "presentedmedianame medianame stimuliname image stimulus"),
    ("class", None, "class"),
    ("image_{a}", None, "presentedmediaposition{a} mediapos{a}"),
    ("image_width", None, "presentedmediawidth mediawidth"),
    ("image_height", None, "presentedmediaheight mediaheight"),
    ("screen_width", None, "recordingresolutionwidth screenwidth"),
    ("screen_height", None, "recordingresolutionheight screenheight"),
    ("resolution", None, "recordingresolution"),
)
# The XDF gaze convention's channel types.
_ROLE_OF_TYPE = {
    "screenx": "x",
    "screeny": "y",
    "diameter": "pupil",
    "radius": "pupil_radius",
    "positionz": "distance",
    "confidence": "valid",
}


class Meaning(NamedTuple):
    """What a channel holds. Of two with the same role and eye, the lower `rank` is used."""

    role: str
    eye: str
    unit: str | None
    rank: int


def normalise(name: str) -> str:
    """A name in lower case with underscores: "Time [μs]" becomes "time_us"."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace("μ", "u").replace("°", "deg")
    return re.sub(r"[\W_]+", "_", plain).strip("_")


def squash(name: str) -> str:
    return normalise(name).replace("_", "")


def unit_named(text: str) -> str | None:
    return _UNIT_OF.get(squash(text))


def meaning_of(label: str, eye: str = "", kind: str = "", unit: str = "") -> Meaning | None:
    """Look a label up. A stream's other metadata, where it has any, adds to what the label says."""
    found = _by_label(normalise(label))
    if role := _ROLE_OF_TYPE.get(squash(kind)):
        found = found if found and found.role == role else Meaning(role, "both", None, len(_names()))
    if found is None:
        return None
    stated_eye = _EYE_OF.get(squash(eye), found.eye) if eye else found.eye
    return found._replace(eye=stated_eye, unit=unit_named(unit) or found.unit)


def _by_label(label: str) -> Meaning | None:
    """A unit as the last word counts first, since "time_s" is not "times"."""
    name, last_word = label.replace("_", ""), label.rpartition("_")[2]
    for ending in (last_word if last_word in _UNIT_OF else "", "", *_UNIT_OF):
        if name.endswith(ending) and (found := _names().get(name.removesuffix(ending))):
            if not ending:
                return found
            if (found.role == "time") == (_UNIT_OF[ending] in SECONDS_IN):
                return found._replace(unit=_UNIT_OF[ending])
    return None


@cache
def _names() -> dict[str, Meaning]:
    names: dict[str, Meaning] = {}
    patterns = ((role, unit, one) for role, unit, several in _VOCABULARY for one in several.split())
    for rank, (role, unit, pattern) in enumerate(patterns):
        for eye_word, eye in _EYE_OF.items():
            for axis_word, axis in _AXIS_OF.items():
                if axis_word == axis or "#" in pattern:
                    name = pattern.replace("#", "").format(e=eye_word, a=axis_word)
                    names.setdefault(name, Meaning(role.format(a=axis), eye, unit, rank))
    return names
