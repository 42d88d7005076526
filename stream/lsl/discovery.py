"""Which streams are there, and how each is understood."""

import time
from dataclasses import dataclass

import pylsl

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.layouts.description import StreamDescription
from gazeshot.stream.layouts.layout import Layout, recognise
from gazeshot.stream.lsl.inlet import UNREACHABLE, full_xml
from gazeshot.stream.lsl.outlets import MARKERS_TYPE
from gazeshot.stream.screen import Geometry

# liblsl asks known peers half a second after its first query.
SETTLING_S = 0.7


@dataclass(frozen=True, eq=False)
class Offer:
    """A stream on the network. `layout` is None if it holds no gaze, and `understood` then says why."""

    info: pylsl.StreamInfo
    layout: Layout | None
    understood: str
    description: StreamDescription | None = None

    @property
    def title(self) -> str:
        return f"{self.info.name()!r} (id {self.unique_name!r} on {self.info.hostname()})"

    @property
    def unique_name(self) -> str:
        return str(self.info.source_id() or self.info.uid())

    def facts(self) -> dict[str, str | float]:
        return {
            "name": self.info.name(),
            "type": self.info.type(),
            "channels": self.info.channel_count(),
            "declared_hz": self.info.nominal_srate(),
            "host": self.info.hostname(),
            "id": self.unique_name,
            "understood_as": self.understood,
        }


def is_called(info: pylsl.StreamInfo, name: str) -> bool:
    return name.casefold() in (info.name().casefold(), info.source_id().casefold(), info.uid())


def holds_markers(info: pylsl.StreamInfo) -> bool:
    return bool(
        info.channel_format() == pylsl.cf_string and info.type().casefold() == MARKERS_TYPE.casefold()
    )


class Directory:
    """Keeps listening for streams for as long as it lives."""

    def __init__(self, geometry: Geometry, channels: str | None = None) -> None:
        self._geometry = geometry
        self._channels = channels
        self._resolver = pylsl.ContinuousResolver(forget_after=3.0)
        self._started_s = time.monotonic()

    @property
    def age_s(self) -> float:
        return time.monotonic() - self._started_s

    def infos(self) -> list[pylsl.StreamInfo]:
        return sorted(self._resolver.results(), key=lambda info: (info.name(), info.uid()))

    def offers(self, name: str | None = None) -> list[Offer]:
        """The streams that answer now. The resolver alone would list dead ones for a while."""
        offers = (self._offer(info) for info in self.infos() if name is None or is_called(info, name))
        return [offer for offer in offers if offer is not None]

    def _offer(self, info: pylsl.StreamInfo) -> Offer | None:
        try:
            xml = full_xml(info)
        except UNREACHABLE:
            return None
        if info.channel_format() == pylsl.cf_string:
            return Offer(info, None, "markers" if holds_markers(info) else "text")
        try:
            description = StreamDescription.from_xml(xml)
            layout = recognise(description, self._geometry, self._channels)
        except GazeshotError as error:
            return Offer(info, None, str(error))
        return Offer(info, layout, layout.name, description)


def list_streams(geometry: Geometry, channels: str | None = None, wait_s: float = 1.0) -> list[Offer]:
    directory = Directory(geometry, channels)
    time.sleep(wait_s)
    return directory.offers()


def only_gaze(offers: list[Offer]) -> Offer | None:
    """The one gaze stream among the offers. Guessing among several could record the wrong person."""
    gaze = [offer for offer in offers if offer.layout is not None]
    # A mouse or a joystick has an x and a y too.
    gaze = [offer for offer in gaze if offer.description and offer.description.claims_gaze] or gaze
    if len(gaze) > 1:
        by_uid = len({offer.unique_name for offer in gaze}) < len(gaze)
        titles = ", ".join(f"{offer.title}{f' uid {offer.info.uid()}' if by_uid else ''}" for offer in gaze)
        raise GazeshotError(f"Several gaze streams match: {titles}. Pick one with --stream and its id.")
    return gaze[0] if gaze else None


def no_gaze_message(name: str | None, offers: list[Offer]) -> str:
    for offer in offers:
        if name is not None and is_called(offer.info, name):
            return f"The stream {offer.title} cannot be read as gaze: {offer.understood}"
    wanted = f"No LSL stream named {name!r}" if name else "No gaze stream"
    seen = f"Streams seen: {', '.join(offer.title for offer in offers)}. " if offers else ""
    return (
        f"{wanted} was found. {seen}Start the tracker's LSL sender, `gazeshot bridge` or "
        "`gazeshot replay FILE`; `gazeshot streams` shows what is there."
    )
