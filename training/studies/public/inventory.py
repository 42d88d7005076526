"""Which of the public data is at hand."""

from msgspec import Struct

from gazeshot.stream.storage import data_folder
from gazeshot.training.studies.public.sources import SOURCES, Source


class Holding(Struct, frozen=True):
    """`files` of a source's `of` are in the data folder. `to_add` says how to get the rest."""

    folder: str
    content: str
    studies: tuple[str, ...]
    credit: str
    terms: str
    files: int
    of: int
    to_add: str | None


def inventory() -> list[Holding]:
    return [holding(source) for source in SOURCES]


def holding(source: Source) -> Holding:
    root = data_folder()
    if source.files:
        files, of = sum((root / source.folder / name).is_file() for name in source.files), len(source.files)
        to_add = f"Run: gazeshot data fetch {source.folder}"
    else:
        of = source.full_count
        files = min(of, max(sum(1 for _ in root.glob(pattern)) for pattern in source.patterns))
        to_add = source.by_hand.format(data=root)
    return Holding(
        source.folder,
        source.content,
        source.studies,
        source.credit,
        source.terms,
        files,
        of,
        to_add if files < of else None,
    )
