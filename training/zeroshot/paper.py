"""The paper's recipe: SJE by SGD from zero, with its step size and epochs chosen on validation classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from gazeshot.inference.model.mean_space import Fusion, MeanSpace
from gazeshot.inference.model.tally import Tally
from gazeshot.inference.model.weights import Weights
from gazeshot.stream.arrays import Floats
from gazeshot.training.zeroshot.dataset import HeldOut
from gazeshot.training.zeroshot.seen import SeenImages
from gazeshot.training.zeroshot.sources import Source

Schedule = tuple[float, int]
# Step size and epochs. The first is used where no class can be held out, and wins a tie.
SCHEDULES: tuple[Schedule, ...] = tuple(product((0.1, 0.01, 1.0), (25, 5, 50)))


@dataclass(frozen=True, eq=False)
class PaperFit:
    spaces: list[MeanSpace]
    weights: Weights

    def embed(self, tallies: Sequence[Tally]) -> Floats:
        return _embed(self.spaces, tallies)


def choose_schedule(
    validation: Sequence[HeldOut], sources: Sequence[Source], fusion: Fusion, seed: int
) -> Schedule:
    def accuracy(schedule: Schedule, held: HeldOut) -> float:
        fit = fit_paper(held.seen, sources, fusion, schedule, seed)
        embeddings = fit.embed([source.tally.classes(held.classes) for source in sources])
        return held.accuracy(fit.weights.scores(held.features, embeddings))

    return max(SCHEDULES, key=lambda schedule: sum(accuracy(schedule, held) for held in validation))


def fit_paper(
    seen: SeenImages, sources: Sequence[Source], fusion: Fusion, schedule: Schedule, seed: int
) -> PaperFit:
    """Several sources are concatenated. LATE fits one W for each observer, and averages their scores."""
    tallies = [source.tally.classes(seen.classes) for source in sources]
    spaces = [MeanSpace(tally.profiles(), fusion, tally.counts.shape[1]) for tally in tallies]
    embeddings = _embed(spaces, tallies)
    owners = np.zeros(embeddings.shape[1], np.int64)
    if fusion == "late":
        widths = [space.profiles.shape[2] for space in spaces for _ in range(space.slots)]
        owners = np.repeat(np.arange(len(widths)), widths)
    parts = [embeddings * (owners == owner) for owner in range(owners[-1] + 1)]
    rate, epochs = schedule
    factor = np.concatenate(
        [seen.descent.fit(part @ part.T, rate=rate, epochs=epochs, seed=seed) for part in parts], axis=1
    )
    factor /= seen.scale * len(parts)
    return PaperFit(spaces, Weights(seen.mean, factor, np.zeros(factor.shape[1]), np.concatenate(parts).T))


def _embed(spaces: Sequence[MeanSpace], tallies: Sequence[Tally]) -> Floats:
    return np.concatenate([space.embed(tally) for space, tally in zip(spaces, tallies, strict=True)], axis=1)
