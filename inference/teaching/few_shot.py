"""Gaze together with the images that teaching showed. This is few-shot, so it is counted apart."""

from gazeshot.inference.events import Ranked
from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.teaching.gallery import Gallery
from gazeshot.inference.teaching.ranking import Tally, ranking_of


class FewShot:
    def __init__(self, book: ClassBook, gallery: Gallery) -> None:
        self.tally = Tally()
        self._book = book
        self._gallery = gallery
        self._shown: set[int] = set()

    def predict(self, row: int, label: str | None, candidates: list[str]) -> Ranked | None:
        """The best class for an image, unless it has itself been shown as an example."""
        if row in self._shown:
            return None
        labels, confidences = self._book.confidences_with_images(self._gallery.features[row : row + 1])
        among = confidences[0, [labels.index(candidate) for candidate in candidates]]
        best = ranking_of(candidates, among / max(among.sum(), 1e-300))[0]
        if label is not None:
            self.tally.count(best.label == label)
        return best

    def show(self, row: int, label: str) -> None:
        if row not in self._shown:
            self._shown.add(row)
            self._book.show(label, self._gallery.features[row])
