"""Side information: whatever describes a class without showing its images."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from gazeshot.inference.model.tally import Tally
from gazeshot.stream.arrays import Floats, Ints
from gazeshot.stream.embeddings.views import unit_rows
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.studies.study import Study

_VOCABULARY = 1000
_STEM_LETTERS = 6
_STOP_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Source:
    """A description of each of a study's classes. Anything but gaze has one observer and one view."""

    tally: Tally
    view_sizes: tuple[int, ...]
    is_gaze: bool

    @classmethod
    def of_rows(cls, rows: Floats) -> "Source":
        return cls(Tally(rows[:, None], np.ones((len(rows), 1))), (rows.shape[1],), is_gaze=False)

    def reordered(self, classes: Ints) -> "Source":
        return replace(self, tally=self.tally.classes(classes))


def attribute_source(study: Study) -> Source:
    if study.attributes is None:
        raise GazeshotError(f"{study.name} has no attributes. Leave them out of --side-info.")
    # The root of a share varies about as much for a rare attribute as for a common one.
    return Source.of_rows(np.sign(study.attributes) * np.sqrt(np.abs(study.attributes)))


def word_source(study: Study) -> Source:
    """A bag of each article's commonest word stems. Stems that nearly every article has are stop words."""
    if missing := [label for label in study.classes if label not in study.articles]:
        raise GazeshotError(f"{study.name} has no article on {missing[0]}. Leave words out of --side-info.")
    texts = [study.articles[label].read_text(encoding="utf-8", errors="replace") for label in study.classes]
    bags = [
        Counter(word[:_STEM_LETTERS] for word in re.findall(r"[^\W\d_]{3,}", text.lower())) for text in texts
    ]
    articles = Counter(stem for bag in bags for stem in bag)
    stems = [
        stem for stem, _ in sum(bags, Counter()).most_common() if articles[stem] < _STOP_SHARE * len(bags)
    ]
    if not stems:
        raise GazeshotError(f"The articles of {study.name} do not differ. Leave words out of --side-info.")
    return Source.of_rows(unit_rows(np.log1p([[bag[stem] for stem in stems[:_VOCABULARY]] for bag in bags])))
