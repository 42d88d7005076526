"""Recognises a gaze stream by its channel labels."""

from dataclasses import dataclass

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.layouts.choices import Choices
from gazeshot.stream.layouts.decoder import Decoder
from gazeshot.stream.layouts.description import NUMBER_FORMATS, StreamDescription
from gazeshot.stream.layouts.dialects import OLD_APP, OWN, STREAM_DIALECTS, Dialect, dialect_of
from gazeshot.stream.layouts.geometry import settle_screen
from gazeshot.stream.layouts.roles import Roles, Source, assign_roles, listing, seeing_eyes
from gazeshot.stream.layouts.vocabulary import squash
from gazeshot.stream.screen import Geometry, Screen


@dataclass(frozen=True, eq=False)
class Layout:
    """How a stream is understood. `decode(values, stamps_s)` gives `Samples`.

    `xml` is the header to record: it holds the geometry and the channel map that the user stated.
    """

    name: str
    screen: Screen
    notes: tuple[str, ...]
    decode: Decoder
    xml: str


def recognise(description: StreamDescription, geometry: Geometry, channels: str | None = None) -> Layout:
    if description.channel_format not in NUMBER_FORMATS:
        raise GazeshotError(f"The stream {description.name!r} holds text, not gaze. Choose another stream.")
    choices = Choices.parse(channels)
    if choices.rate_hz or choices.time_unit or ("time", "both") in choices.channels:
        raise GazeshotError(
            "A stream has its own time stamps. Leave time, time_unit and rate out of --channels."
        )
    if choices == Choices(only=choices.only):
        channels = description.channel_map
        choices = Choices.parse(channels)
    roles = assign_roles(description.channels, choices)
    labels = [channel.label for channel in description.channels]
    dialect = dialect_of(labels, STREAM_DIALECTS)
    if choices.channels:
        dialect = (dialect or Dialect(""))._replace(name="mapped by hand")
    elif dialect is None:
        dialect, roles = _plain(description, roles)
    eyes = seeing_eyes(roles)
    if not eyes:
        found = (
            f"its channels are {listing(labels)}"
            if any(labels)
            else f"its {len(labels)} channels have no labels"
        )
        raise GazeshotError(
            f"No gaze was recognised in the stream {description.name!r}: {found}. "
            "Name them by label or index, as in --channels x=0,y=1."
        )
    if dialect.signature == OLD_APP.signature and not any(role == "valid" for role, _ in choices.channels):
        roles = {("code" if role == "valid" else role, eye): at for (role, eye), at in roles.items()}

    x = roles["x", eyes[0]]
    # App-TobiiPro calls fractions of the screen "screencoords".
    fractions = "norm" if description.channels[x.column].unit == "screencoords" else None
    units = choices.units or x.unit or dialect.units or fractions
    screen, notes = settle_screen(geometry, description.geometry)
    if units is None:
        notes.append(
            "The stream states no unit: values near 0 to 1 are read as fractions of the screen, others as "
            "pixels. If that is wrong, pass --channels with units= and origin=."
        )
    decoder = Decoder(roles, screen, units, choices.origin or dialect.origin, exact=dialect is OWN)
    all_notes = tuple(filter(None, (dialect.note, *notes)))
    return Layout(dialect.name, screen, all_notes, decoder, description.xml_with(geometry, channels))


def _plain(description: StreamDescription, roles: Roles) -> tuple[Dialect, Roles]:
    """Streams of no known sender. Motion sensors also label their channels x and y, but add z."""
    if any(squash(channel.type) == "screenx" for channel in description.channels):
        return Dialect("XDF gaze convention"), roles
    if seeing_eyes(roles):
        return Dialect("x and y"), roles if description.claims_gaze or ("z", "both") not in roles else {}
    # Labels such as "Ch1" say nothing.
    is_named = any(channel.label.strip("Cch0123456789_ ") for channel in description.channels)
    if description.claims_gaze and description.channel_count == 2 and not is_named:
        unlabelled = Dialect("unlabelled x and y", note="The two channels are read as x and y.")
        return unlabelled, {("x", "both"): Source(0, None), ("y", "both"): Source(1, None)}
    return Dialect(""), {}
