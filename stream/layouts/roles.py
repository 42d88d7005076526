"""Which channel plays which role, by its name or by the user's word."""

from collections.abc import Sequence
from typing import NamedTuple

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.layouts.choices import Choices
from gazeshot.stream.layouts.description import Channel
from gazeshot.stream.layouts.vocabulary import EYES, Meaning, meaning_of, squash, unit_named

_NAMES_SHOWN = 16


class Source(NamedTuple):
    column: int
    unit: str | None


Roles = dict[tuple[str, str], Source]  # by role and eye


def assign_roles(channels: Sequence[Channel], choices: Choices) -> Roles:
    meanings = [meaning_of(one.label, one.eye, one.type, one.unit) for one in channels]
    roles: Roles = {}
    for column, meaning in ranked(meanings):
        is_position = meaning.role in ("x", "y")
        role = f"{meaning.role}_mm" if is_position and meaning.unit == "mm" else meaning.role
        roles.setdefault((role, meaning.eye), Source(column, meaning.unit))
    if not seeing_eyes(roles) and not any(role == "z_mm" for role, _ in roles):
        roles = {
            (role[0] if role in ("x_mm", "y_mm") else role, eye): at for (role, eye), at in roles.items()
        }
    by_hand = {slot: _find(name, channels) for slot, name in choices.channels.items()}
    replaced = {role for role, _ in by_hand} | {"code" for role, _ in by_hand if role == "valid"}
    roles = {
        slot: source
        for slot, source in roles.items()
        if slot[0] not in replaced and source.column not in by_hand.values()
    }
    for slot, column in by_hand.items():
        known = meanings[column]
        last_word = channels[column].label.replace(" ", "_").rpartition("_")[2]
        unit = known.unit if known else unit_named(channels[column].unit) or unit_named(last_word)
        roles[slot] = Source(column, unit)
    return roles


def ranked(meanings: Sequence[Meaning | None]) -> list[tuple[int, Meaning]]:
    """The known channels, best first: by their unit, then by the vocabulary's order."""

    def is_last_resort(meaning: Meaning) -> bool:
        return meaning.unit == "deg" or (meaning.role, meaning.unit) == ("pupil", "px")

    known = [(column, meaning) for column, meaning in enumerate(meanings) if meaning]
    return sorted(known, key=lambda entry: (is_last_resort(entry[1]), entry[1].rank))


def seeing_eyes(roles: Roles) -> list[str]:
    """The eyes that gaze is read from: both apart where there are both, else the combined point, else one."""
    eyes = [eye for eye in EYES if ("x", eye) in roles and ("y", eye) in roles]
    return eyes[:2] if eyes[:2] == ["left", "right"] else eyes[-1:]


def listing(names: Sequence[str]) -> str:
    shown = ", ".join(name[:60] if name.isprintable() else repr(name[:60]) for name in names[:_NAMES_SHOWN])
    return shown + (f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else "")


def _find(name: str, channels: Sequence[Channel]) -> int:
    if name.isdecimal() and len(name) < 9 and int(name) < len(channels):
        return int(name)
    labels = [squash(channel.label) for channel in channels]
    if squash(name) and squash(name) in labels:
        return labels.index(squash(name))
    named = listing([channel.label for channel in channels if channel.label])
    raise GazeshotError(
        f"--channels names {name!r}, which is not there. "
        f"Use an index from 0 to {len(channels) - 1}{f', or one of {named}' if named else ''}."
    )
