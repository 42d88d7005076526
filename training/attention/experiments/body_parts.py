"""The body-part analysis of CUB-GHA, as tables and a chart."""

from pathlib import Path

import numpy as np

from gazeshot.stream.arrays import Floats, Ints
from gazeshot.training.attention.gaze import cub
from gazeshot.training.attention.gaze.pairs import neighbouring_pairs, read_pairs
from gazeshot.training.attention.gaze.parts import PARTS, hit_rates, part_fixations, parts_named, telling_part
from gazeshot.training.results.result import Bars, Result, Table
from gazeshot.training.studies.study import Study

TOP_PARTS = 4
# The rule matters, so these are always shown beside the one chosen. The authors' code filters at 350 ms.
_USUAL_MINIMA_MS = (0.0, 100.0, 350.0)
_PAPER_HITS = [84.40, 93.60, 97.18, 98.31]


def add_body_parts(result: Result, study: Study, pairs_file: Path | None, min_fixation_ms: float) -> None:
    pairs = read_pairs(pairs_file, study.classes) if pairs_file else neighbouring_pairs(len(study.classes))
    images, telling = _compared_images(study, pairs)
    fixations = part_fixations(study)
    minima_ms = sorted({*_USUAL_MINIMA_MS, min_fixation_ms})
    dwell_s = {minimum: fixations.dwell_s(minimum / 1000) for minimum in minima_ms}
    histograms = {minimum: _histogram(dwell_s[minimum]) for minimum in minima_ms}
    hits = {minimum: hit_rates(dwell_s[minimum][images], telling, TOP_PARTS) for minimum in minima_ms}
    # The same part is telling for most pairs, so gaze on any other bird hits it too. This shows how often.
    shuffled = np.random.default_rng(0).permutation(dwell_s[min_fixation_ms])[images]
    control = hit_rates(shuffled, telling, TOP_PARTS)
    total_s = dwell_s[min_fixation_ms].sum(axis=0)
    dwell_shares = dict(zip(PARTS, (100 * total_s / (total_s.sum() or 1)).tolist(), strict=True))
    telling_shares = {part: 100 * float(np.mean(telling == number)) for number, part in enumerate(PARTS)}
    histogram = {str(count): images for count, images in enumerate(histograms[min_fixation_ms])}
    result.settings |= {
        "min_fixation_ms": min_fixation_ms,
        "pairs": [[a + 1, b + 1] for a, b in pairs] if pairs_file else None,
    }
    result.summary["parts"] = {
        "images": len(study.images),
        "histogram": histogram,
        "fewer_than_five": _fewer_than_five(histograms[min_fixation_ms]),
        "hit_rate": {str(k): rate for k, rate in enumerate(hits[min_fixation_ms], start=1)},
        "hit_rate_shuffled": {str(k): rate for k, rate in enumerate(control, start=1)},
        "dwell_share": dwell_shares,
        "telling_share": telling_shares,
    }
    rules = {minimum: f"{minimum:g} ms or more" if minimum else "all" for minimum in minima_ms}
    hit_rows = {rules[minimum]: rates for minimum, rates in hits.items()}
    hit_rows |= {f"{rules[min_fixation_ms]}, from another image": control, "the paper": _PAPER_HITS}
    result.tables += [
        Table(
            f"Images by the number of parts looked at, of {len(study.images):,}",
            ["Fixations", *histogram, "Under 5 (%)"],
            [[rules[minimum], *counts, _fewer_than_five(counts)] for minimum, counts in histograms.items()],
            "By the nearest visible landmark. The paper: 3,855 with three parts, 92.5% under five.",
        ),
        Table(
            "Hit rate (%) of the most discriminative part",
            ["Fixations", *(f"Top {k + 1}" for k in range(TOP_PARTS))],
            [[name, *rates] for name, rates in hit_rows.items()],
            f"{len(pairs)} pairs of classes, "
            + (
                f"from {pairs_file.name}."
                if pairs_file
                else "1 with 2, 3 with 4 and so on: not the paper's own."
            ),
        ),
        Table(
            "Parts",
            ["Part", "Share of gaze (%)", "Most discriminative (% of images)"],
            [[part, dwell_shares[part], telling_shares[part]] for part in PARTS],
        ),
    ]
    title = f"Parts looked at (fixations: {rules[min_fixation_ms]})"
    result.charts.append(Bars(title, "Parts", "Images", dict(histogram)))


def _compared_images(study: Study, pairs: list[tuple[int, int]]) -> tuple[Ints, Ints]:
    """Every image of every pair, and the part in which that pair differs most."""
    assert study.attributes is not None
    attribute_parts = parts_named(cub.attribute_names())
    index = {label: number for number, label in enumerate(study.classes)}
    labels = np.array([index[image.label] for image in study.images])
    images = [np.flatnonzero((labels == first) | (labels == second)) for first, second in pairs]
    telling = [telling_part(study.attributes[a], study.attributes[b], attribute_parts) for a, b in pairs]
    return np.concatenate(images), np.repeat(telling, list(map(len, images)))


def _histogram(dwell_s: Floats) -> list[int]:
    return [int(count) for count in np.bincount((dwell_s > 0).sum(axis=1), minlength=len(PARTS) + 1)]


def _fewer_than_five(histogram: list[int]) -> float:
    return 100 * sum(histogram[:5]) / sum(histogram)
