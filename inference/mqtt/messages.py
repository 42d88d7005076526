"""Events as MQTT topics and payloads."""

import re
from pathlib import PureWindowsPath
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gazeshot.inference.events import Classes, Event, Health, Prediction, Setup, Streams, Trace, TrialStarted
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.events import Status

FORMAT_VERSION = 1
MAX_STATION_CHARACTERS = 128
PRIVATE_EVENTS = (Trace, Streams)  # raw gaze, and what else is on the station's network

# From the first word with a slash to the last slash, because folders' names can hold spaces.
_FOLDERS = re.compile(r"(?<!\S)(?!docs/|mqtts?:)[^\s/\\]*[/\\](?:.*(?<! docs)[/\\])?")


class Envelope(Struct, frozen=True):
    """The fields that every payload has beside its event's. `sequence` counts a run's messages from 1."""

    version: int
    station: str
    run: str
    sequence: int


def check_station(station: str) -> None:
    if not (0 < len(station.strip()) <= MAX_STATION_CHARACTERS and station.isprintable()):
        raise GazeshotError(f"A station's name takes 1 to {MAX_STATION_CHARACTERS} printable characters.")


def topic(prefix: str, station: str, kind: str) -> str:
    """Percent-encoding keeps a name such as `lab/#1` to one level and free of wildcards."""
    return f"{prefix}/{quote(station, safe='')}/{kind}"


def kind_of(event: Event) -> str:
    return str(event.__struct_config__.tag)


def encode(event: Event, envelope: Envelope) -> bytes:
    return msgspec.json.encode(msgspec.to_builtins(_without_paths(event)) | msgspec.structs.asdict(envelope))


_envelopes = msgspec.json.Decoder(Envelope)
_events: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


def decode(payload: bytes) -> tuple[Envelope, Event] | None:
    """None for whatever is not an event that this release knows: a broker is shared with others."""
    try:
        envelope = _envelopes.decode(payload)
        if envelope.version > FORMAT_VERSION:
            message = f"This station sends version {envelope.version} messages. Update gazeshot to follow it."
            return replace(envelope, sequence=-1), Status("mqtt_version", "error", message)
        # Paths are removed here too, so that no sender can make a viewer open a file.
        return envelope, _without_paths(_events.decode(payload))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def _without_paths(event: Event) -> Event:
    match event:
        case Status():
            return replace(event, message=_without_folders(event.message))
        case Setup():
            notes = [_without_folders(note) for note in event.notes]
            return replace(event, model=event.model and _file_name(event.model), notes=notes)
        case Health():
            return replace(event, recording=event.recording and _file_name(event.recording))
        case TrialStarted():
            return replace(event, image=_image_name(event.image), image_path=None)
        case Prediction():
            return replace(event, image=_image_name(event.image))
        case Classes():
            classes = [
                replace(taught, best_images=[replace(image, path=None) for image in taught.best_images])
                for taught in event.classes
            ]
            return replace(event, classes=classes)
    return event


def _without_folders(message: str) -> str:
    return _FOLDERS.sub("", message)


def _file_name(path: str) -> str:
    return PureWindowsPath(path).name  # which reads both kinds of slash


def _image_name(image: str) -> str:
    return _file_name(image) if PureWindowsPath(image).anchor else image
