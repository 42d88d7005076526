"""A study's optional settings file."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.screen import Geometry

FORMAT_VERSION = 1
MAX_SETTINGS_BYTES = 10_000_000


class StudySettings(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    format_version: Annotated[int, Meta(ge=1)] = FORMAT_VERSION
    channels: str | None = None
    geometry: Geometry = Geometry()
    families: dict[str, list[str]] = {}  # each family's classes


def read_settings(path: Path) -> StudySettings:
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise GazeshotError(f"{path} is over {MAX_SETTINGS_BYTES // 10**6} MB. It should hold a few lines.")
    try:
        stated = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
        version = stated.get("format_version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise GazeshotError(f"{path} is from a newer gazeshot. Update gazeshot to open this study.")
        return msgspec.convert(stated, StudySettings)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise GazeshotError(
            f"{path} cannot be read: {error}. See docs/studies.md for what it takes."
        ) from None


def settings_text(geometry: Geometry) -> bytes:
    known = {name: value for name, value in msgspec.structs.asdict(geometry).items() if value is not None}
    return msgspec.toml.encode({"format_version": FORMAT_VERSION, "geometry": known})
