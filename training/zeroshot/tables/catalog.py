"""The tables by name."""

import re
from collections.abc import Callable, Sequence

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.zeroshot.side_info import Unavailable
from gazeshot.training.zeroshot.tables.ablation import bubbles_table
from gazeshot.training.zeroshot.tables.baselines import baselines_table, studies_table
from gazeshot.training.zeroshot.tables.filter_sweep import filter_table
from gazeshot.training.zeroshot.tables.gaze import embeddings_table, features_table
from gazeshot.training.zeroshot.tables.job import Job, Section
from gazeshot.training.zeroshot.tables.observers import observers_table
from gazeshot.training.zeroshot.tables.published import SIZES
from gazeshot.training.zeroshot.tables.teaching import teaching_table

TABLES: dict[str, Callable[[Job], Section]] = {
    "filter": filter_table,
    "embeddings": embeddings_table,
    "features": features_table,
    "baselines": baselines_table,
    "bubbles": bubbles_table,
    "studies": studies_table,
    "observers": observers_table,
    "teaching": teaching_table,
}
_GROUPS = {"paper": tuple(TABLES)[:6], "all": tuple(TABLES)}


def table_names(written: str | Sequence[str]) -> dict[str, bool]:
    """Each table that is wanted, and whether it was asked for by its own name."""
    words = re.findall(r"[^\s,;]+", (written if isinstance(written, str) else ",".join(written)).lower())
    if unknown := [word for word in words if word not in TABLES and word not in _GROUPS]:
        raise GazeshotError(
            f"There is no table {unknown[0]!r}. Choose from: {', '.join([*TABLES, *_GROUPS])}."
        )
    return {name: name in words for word in words for name in _GROUPS.get(word, (word,))}


def make_tables(
    job: Job, names: dict[str, bool], on_table: Callable[[str], None]
) -> tuple[dict[str, Section], list[str]]:
    """The tables, and why any of a group was left out."""
    sections, notes = {}, []
    for name, is_named in names.items():
        if name == "studies" and not is_named and job.protocol.dataset.study.name not in SIZES:
            continue
        on_table(name)
        try:
            sections[name] = TABLES[name](job)
        except Unavailable as error:
            if is_named:
                raise
            notes.append(f"The table {name!r} was left out. {error}")
    return sections, notes
