"""A stream's metadata. LSL's info XML and an XDF stream header are the same document."""

import math
from collections.abc import Mapping
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

import msgspec
from msgspec import Struct

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.screen import Geometry

MAX_XML_CHARACTERS = 16_000_000
MAX_CHANNELS = 100_000
# LSL's names for value formats, with NumPy's.
NUMBER_FORMATS = {
    "float32": "<f4",
    "double64": "<f8",
    "int8": "<i1",
    "int16": "<i2",
    "int32": "<i4",
    "int64": "<i8",
}
_GAZE_WORDS = ("gaze", "eye", "tobii")


class Channel(Struct, frozen=True):
    label: str = ""
    eye: str = ""
    type: str = ""
    unit: str = ""


class StreamDescription(Struct, frozen=True):
    """`channels` has one entry a channel, however many the sender described.

    `channel_map` is the `--channels` that a recording was made with.
    """

    name: str
    type: str
    channel_count: int
    channel_format: str
    rate_hz: float
    source_id: str
    channels: tuple[Channel, ...]
    geometry: Geometry
    channel_map: str | None
    simulated: bool
    xml: str

    @classmethod
    def from_xml(cls, xml: str) -> "StreamDescription":
        info = parse_xml(xml)
        try:
            count, rate_hz = int(_text(info, "channel_count")), float(_text(info, "nominal_srate") or 0)
            geometry = msgspec.convert(
                {
                    name: text.split("x") if name.startswith("screen") else text
                    for name in Geometry.__struct_fields__
                    if (text := _text(info, f"desc/gazeshot/{name}"))
                },
                Geometry,
                strict=False,
            )
        except ValueError as error:
            raise _damaged(str(error)) from None
        if not 0 < count <= MAX_CHANNELS:
            raise _damaged(f"it has {count} channels")
        return cls(
            name=_text(info, "name"),
            type=_text(info, "type"),
            channel_count=count,
            channel_format=_text(info, "channel_format"),
            rate_hz=rate_hz if 0 < rate_hz < math.inf else 0.0,
            source_id=_text(info, "source_id"),
            channels=(*_channels(info), *[Channel()] * count)[:count],
            geometry=geometry,
            channel_map=_text(info, "desc/gazeshot/channel_map") or None,
            simulated=_text(info, "desc/gazeshot/simulated") == "true",
            xml=xml,
        )

    @property
    def claims_gaze(self) -> bool:
        """Whether the name or the type speaks of gaze. It only decides where the labels do not."""
        words = f"{self.name} {self.type}".casefold()
        return self.type.casefold() == "et" or any(word in words for word in _GAZE_WORDS)

    def xml_with(self, geometry: Geometry, channel_map: str | None) -> str:
        """The XML, plus what the user stated, so that a recording is read as the live stream was."""
        info = parse_xml(self.xml)
        stated = {**geometry_texts(geometry), **({"channel_map": channel_map} if channel_map else {})}
        for name, text in stated.items():
            _child(_child(_child(info, "desc"), "gazeshot"), name).text = text
        try:
            return tostring(info, encoding="unicode") if stated else self.xml
        except RecursionError:
            raise _damaged("it is nested too deeply") from None


def parse_xml(xml: str) -> Element:
    if len(xml) > MAX_XML_CHARACTERS or "<!ENTITY" in xml:
        raise _damaged(f"it defines entities, or is over the limit of {MAX_XML_CHARACTERS:,} characters")
    try:
        return fromstring(xml)
    except (ParseError, ValueError) as error:
        raise _damaged(str(error)) from None


def add_texts(parent: Element, tag: str, texts: Mapping[str, str]) -> None:
    element = SubElement(parent, tag)
    for name, text in texts.items():
        SubElement(element, name).text = text


def geometry_texts(geometry: Geometry) -> dict[str, str]:
    return {
        name: "x".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in msgspec.structs.asdict(geometry).items()
        if value is not None
    }


def _channels(info: Element) -> list[Channel]:
    described = [
        Channel(
            _text(entry, "label") or _text(entry, "name") or _text(entry, "."),
            _text(entry, "eye"),
            _text(entry, "type") or _text(entry, "metatype"),
            _text(entry, "unit"),
        )
        for entry in info.iterfind("desc/channels/*")
    ]
    # Some scripts write all the labels as one text.
    return described or [Channel(label.strip(" '\"[]")) for label in _text(info, "desc/channels").split(",")]


def _child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return SubElement(parent, tag) if found is None else found


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _damaged(cause: str) -> GazeshotError:
    return GazeshotError(f"A stream's description cannot be read: {cause}. Check the program that wrote it.")
