"""Downloading the public data. Nothing else in gazeshot downloads data."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import pooch

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.storage import data_folder
from gazeshot.training.studies.public.inventory import holding
from gazeshot.training.studies.public.sources import SOURCES, Source

_TIMEOUT_S = 30


def fetch_data(
    names: Sequence[str], tell: Callable[[str], None], *, mirror: str | None = None, overwrite: bool = False
) -> None:
    """Show each source's terms, then fetch it or say how to add it. `mirror` is laid out as a data folder."""
    if mirror is not None and not mirror.lower().startswith(("http://", "https://")):
        raise GazeshotError(f"The mirror {mirror!r} is no web address. Start it with https:// or http://")
    for source in sources_for(names):
        tell(f"{source.folder}: {source.content}\n  Credit: {source.credit}\n  Terms: {source.terms}")
        fetch_source(source, tell, mirror=mirror, overwrite=overwrite)
        held = holding(source)
        tell(f"  {held.files:,} of {held.of:,} files are in {data_folder()}.")
        if held.to_add:
            tell(f"  gazeshot cannot fetch these. {held.to_add}")


def sources_for(names: Sequence[str]) -> list[Source]:
    """The sources behind these studies or folders; all of them if none is named."""
    known = {source.folder: {name.lower() for name in (source.folder, *source.studies)} for source in SOURCES}
    choices = set().union(*known.values())
    wanted = {name.lower() for name in names} or choices
    if unknown := wanted - choices:
        raise GazeshotError(
            f"There is no public data called {min(unknown)!r}. Choose from: {', '.join(sorted(choices))}."
        )
    return [source for source in SOURCES if wanted & known[source.folder]]


def fetch_source(
    source: Source, tell: Callable[[str], None], *, mirror: str | None = None, overwrite: bool = False
) -> None:
    pooch.get_logger().setLevel(logging.ERROR)
    base = f"{mirror.rstrip('/')}/{source.folder}" if mirror else source.url
    for name, sha256 in source.files.items():
        path = data_folder() / source.folder / name
        if path.is_file() and pooch.file_hash(path) == sha256:
            continue
        if path.exists() and not overwrite:
            raise GazeshotError(f"{path} is not the published file. Move it away, or pass --overwrite.")
        tell(f"  Fetching {base}/{name}")
        _download(f"{base}/{name}", sha256, path)


def _download(url: str, sha256: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.retrieve(
            url,
            f"sha256:{sha256}",
            path.name,
            path.parent,
            downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_S),
        )
    except OSError as error:
        raise GazeshotError(
            f"{url} could not be fetched ({error}). Check the connection and try again, or save it as {path}"
        ) from None
    except ValueError:
        raise GazeshotError(
            f"{url} gave a file with the wrong SHA-256, so it was not kept. The source may have changed, "
            "or a proxy may have answered instead. Try another network, or a copy with --mirror."
        ) from None
