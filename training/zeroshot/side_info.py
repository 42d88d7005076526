"""Side information by name: gaze, and the paper's alternatives to it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from PIL import Image

from gazeshot.inference.images import open_image
from gazeshot.stream.arrays import Floats
from gazeshot.stream.embeddings.encodings import EmbeddingSettings, embed_trials
from gazeshot.stream.embeddings.views import unit_rows
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.trials.trial import DURATION, FIXATION_COLUMNS, X, Y
from gazeshot.training.zeroshot.bubbles import Clicks
from gazeshot.training.zeroshot.dataset import Dataset
from gazeshot.training.zeroshot.sources import Source

SIDE_INFO = {
    "saliency": "Saliency histogram",
    "random": "Random points",
    "centre": "Central gaze point",
    "bubbles": "Bubbles",
    "words": "Bag of words",
    "attributes": "Attributes",
    "gaze": "Gaze",
}
_OTHER_SPELLINGS = {"center": "centre", "bow": "words", "wikipedia": "words", "attribute": "attributes"}
_VOCABULARY, _STEM_LETTERS, _STOP_SHARE = 1000, 6, 0.9
_SALIENCY_PX, _SALIENCY_CELLS = 60, 3


class Unavailable(GazeshotError):
    """The study lacks what this side information or table is made from."""


def side_info_names(written: str | Sequence[str]) -> tuple[str, ...]:
    """From "gaze,attributes" or a list, in any letter case."""
    words = re.findall(r"[^\s,;+]+", (written if isinstance(written, str) else ",".join(written)).lower())
    names = tuple(dict.fromkeys(_OTHER_SPELLINGS.get(word, word) for word in words))
    if not names or not set(names) <= set(SIDE_INFO):
        raise GazeshotError(f"There is no side information {written!r}. Choose from: {', '.join(SIDE_INFO)}.")
    return names


def side_info_title(names: Sequence[str]) -> str:
    return " + ".join(SIDE_INFO[name] for name in names)


def side_info_source(
    name: str, dataset: Dataset, settings: EmbeddingSettings, seed: int, clicks: Clicks | None = None
) -> Source:
    match name:
        case "gaze":
            return dataset.gaze(settings)
        case "random":
            return _random_points(dataset, settings, seed)
        case "centre":
            centres = np.array([trial.fixations[:, [X, Y]].mean(axis=0) for trial in dataset.trials])
            return Source(dataset.tally(centres), (2,), is_gaze=True)
        case "bubbles" if clicks is not None:
            return clicks.source(dataset)
        case "bubbles":
            raise Unavailable("Bubbles need a table of clicks: pass --clicks F.csv.")
    rows = np.array({"attributes": _attributes, "words": _words, "saliency": _saliency}[name](dataset))
    table = np.zeros((len(dataset.study.classes), rows.shape[1]))
    table[dataset.classes] = rows
    return Source.of_rows(table)


def _attributes(dataset: Dataset) -> Floats:
    if dataset.study.attributes is None:
        raise Unavailable(f"{dataset.study.name} has no attributes. See docs/studies.md for how to add them.")
    # The root of a share varies about as much for a rare attribute as for a common one.
    attributes = dataset.study.attributes[dataset.classes]
    roots: Floats = np.sign(attributes) * np.sqrt(np.abs(attributes))
    return roots


def _words(dataset: Dataset) -> Floats:
    """Counts of the commonest word stems. Stems that nearly every article has are the stop words."""
    study, labels = dataset.study, dataset.names(dataset.classes)
    if missing := [label for label in labels if label not in study.articles]:
        raise Unavailable(
            f"{study.name} has no article on {missing[0]}. See docs/studies.md for how to add them."
        )
    texts = (study.articles[label].read_text(encoding="utf-8", errors="replace").lower() for label in labels)
    bags = [Counter(word[:_STEM_LETTERS] for word in re.findall(r"[^\W\d_]{3,}", text)) for text in texts]
    articles = Counter(stem for bag in bags for stem in bag)
    uses = Counter(stem for bag in bags for stem in bag.elements())
    stems = [stem for stem, _ in uses.most_common() if articles[stem] < _STOP_SHARE * len(bags)][:_VOCABULARY]
    if not stems:
        raise Unavailable(f"The articles of {study.name} use the same words. Give each class its own.")
    return unit_rows(np.log1p([[bag[stem] for stem in stems] for bag in bags]))


def _random_points(dataset: Dataset, settings: EmbeddingSettings, seed: int) -> Source:
    """Every trial gets as many points, of one duration: a real count or time would leak the gaze."""
    points = int(np.median([len(trial.fixations) for trial in dataset.trials]))
    scanpaths = np.zeros((len(dataset.trials), points, len(FIXATION_COLUMNS)))
    scanpaths[:, :, [X, Y]] = np.random.default_rng(seed).random((len(scanpaths), points, 2))
    scanpaths[:, :, DURATION] = 0.2
    return Source(dataset.tally(embed_trials(list(scanpaths), settings)), settings.view_sizes, is_gaze=True)


def _saliency(dataset: Dataset) -> Floats:
    paths = [image.path for image in dataset.images if image.path]
    if len(paths) < len(dataset.images):
        raise Unavailable(f"Saliency needs the image files of {dataset.study.name}. See: gazeshot data")
    histograms = np.array([saliency_histogram(open_image(path, at_least_px=_SALIENCY_PX)) for path in paths])
    return np.array([histograms[dataset.labels == index].mean(axis=0) for index in dataset.classes])


def saliency_histogram(image: Image.Image) -> Floats:
    """The share of spectral-residual saliency in each cell of a grid, row by row."""
    from scipy.ndimage import gaussian_filter, uniform_filter

    spectrum = np.fft.fft2(np.asarray(image.convert("L").resize((_SALIENCY_PX, _SALIENCY_PX)), np.float64))
    log_amplitude = np.log1p(np.abs(spectrum))
    residual = log_amplitude - uniform_filter(log_amplitude, 3, mode="wrap")
    saliency = gaussian_filter(np.abs(np.fft.ifft2(np.exp(residual + 1j * np.angle(spectrum)))) ** 2, 2.5)
    cells: Floats = saliency.reshape(
        _SALIENCY_CELLS, -1, _SALIENCY_CELLS, _SALIENCY_PX // _SALIENCY_CELLS
    ).sum(axis=(1, 3))
    cells /= cells.sum()
    return cells.ravel()
