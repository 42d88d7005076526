"""`--channels`: what a user says by hand about a stream or a file."""

import math
from dataclasses import dataclass, field

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.layouts.vocabulary import SECONDS_IN, normalise, squash, unit_named

# A key, and the role and eye of the channel that it names.
CHANNEL_KEYS = {
    "time": ("time", "both"),
    **{
        f"{prefix}{role}": (role, eye)
        for role in ("x", "y", "pupil", "distance", "valid")
        for prefix, eye in (("", "both"), ("left_", "left"), ("right_", "right"))
    },
}
_WORDS = {
    "units": ("px", "norm", "mm", "cm", "deg", "height"),
    "origin": ("top-left", "bottom-left", "centre", "centre-up"),
    "time_unit": tuple(SECONDS_IN),
}
_SELECTORS = ("stream", "recording", "participant")


@dataclass(frozen=True)
class Choices:
    """`channels` maps a role and an eye to a name or an index; `only` picks one part of a file."""

    channels: dict[tuple[str, str], str] = field(default_factory=dict)
    units: str | None = None
    origin: str | None = None
    time_unit: str | None = None
    rate_hz: float | None = None
    only: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str | None) -> "Choices":
        pairs: dict[str, str] = {}
        for item in filter(str.strip, (text or "").split(",")):
            key, _, value = item.partition("=")
            key, value = normalise(key), value.strip()
            known = (*CHANNEL_KEYS, *_WORDS, "rate", *_SELECTORS)
            if key not in known or key in pairs or not value:
                raise GazeshotError(
                    f"--channels cannot use {item.strip()!r}. Write key=value pairs, such as "
                    f"x=0,y=1,units=norm, with each key once. The keys are {', '.join(known)}."
                )
            pairs[key] = value
        return cls(
            channels={slot: pairs[key] for key, slot in CHANNEL_KEYS.items() if key in pairs},
            units=_word(pairs, "units"),
            origin=_word(pairs, "origin"),
            time_unit=_word(pairs, "time_unit"),
            rate_hz=_rate_hz(pairs["rate"]) if "rate" in pairs else None,
            only={key: pairs[key] for key in _SELECTORS if key in pairs},
        )


def _word(pairs: dict[str, str], key: str) -> str | None:
    if key not in pairs:
        return None
    stated = unit_named(pairs[key]) or squash(pairs[key]).replace("center", "centre")
    for word in _WORDS[key]:
        if squash(word) == stated:
            return word
    raise GazeshotError(f"--channels has {key}={pairs[key]}. Use one of {', '.join(_WORDS[key])}.")


def _rate_hz(text: str) -> float:
    try:
        rate_hz = float(text)
    except ValueError:
        rate_hz = math.nan
    if not 1 <= rate_hz <= 100_000:
        raise GazeshotError(f"--channels has rate={text}. Give the samples a second, such as rate=300.")
    return rate_hz
