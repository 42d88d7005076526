"""The marker format: one JSON object a marker, saying which image is shown, where, and of which class."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gazeshot.stream.errors import GazeshotError

MAX_MARKER_CHARACTERS = 65_536

_Name = Annotated[str, Meta(min_length=1, max_length=1024)]
_Position = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Extent = Annotated[float, Meta(ge=1, le=1e6)]


class Marker(Struct, frozen=True):
    """Any text that an experiment stamped, ours or not."""

    time_s: float
    text: str


class TrialStart(Struct, frozen=True, tag_field="event", tag="trial_start", omit_defaults=True):
    """An image appears. `rect_px` is its left, top, width and height; without it, it fills the screen."""

    image: _Name
    label: _Name | None = msgspec.field(default=None, name="class")
    observer: _Name | None = None
    rect_px: tuple[_Position, _Position, _Extent, _Extent] | None = None


class TrialEnd(Struct, frozen=True, tag_field="event", tag="trial_end", omit_defaults=True):
    """The image goes away. `discard` marks a trial that must not be learnt from."""

    response: _Name | None = None
    discard: bool = False


class _AnyEvent(Struct):
    event: object = None


_decoder: msgspec.json.Decoder[TrialStart | TrialEnd] = msgspec.json.Decoder(TrialStart | TrialEnd)


def format_marker(event: TrialStart | TrialEnd) -> str:
    return msgspec.json.encode(event).decode()


def parse_marker(text: str) -> TrialStart | TrialEnd | None:
    """Read a trial marker. An experiment's other markers give None, and a broken one of ours an error."""
    if len(text) > MAX_MARKER_CHARACTERS:
        raise GazeshotError(f"A marker has {len(text):,} characters; the limit is {MAX_MARKER_CHARACTERS:,}.")
    if not text.lstrip().startswith("{") or not ("trial_start" in text or "trial_end" in text):
        return None
    try:
        if msgspec.json.decode(text, type=_AnyEvent).event not in ("trial_start", "trial_end"):
            return None
        return _decoder.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise GazeshotError(
            f"The marker {text[:80]!r} cannot be read: {error}. See docs/markers.md for the format."
        ) from None
