"""The default class embedding: a class's gaze, expressed as weights on the seen classes.

A model file depends on the constants here.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from gazeshot.inference.model.tally import Tally
from gazeshot.stream.arrays import Floats, Ints

_CURVE_STEEPNESS = 0.7
_CURVED_RIDGE_SHARE = 0.6
_HALF_RELIABLE_TRIALS = 10.0
_HALF_TRUSTED_WARM_UP_TRIALS = 5.0
_LEAST_TRUST, _UNTESTED_TRUST = 0.05, 0.5
_PRIOR_TRIALS, _SLOPE_PRIOR_TRIALS = 3.0, 4.0
_KEPT_SOLUTIONS = 16


@dataclass(frozen=True, slots=True)
class _Curved:
    """Kernel ridge regression with a Gaussian kernel on all views together."""

    column_weights: Floats
    weighted_seen: Floats
    seen_lengths: Floats
    usual_similarity: Floats
    inverse: Floats

    def mixes(self, gaze: Floats) -> Floats:
        distances = (
            ((gaze * gaze) @ self.column_weights)[:, None] + self.seen_lengths - 2 * gaze @ self.weighted_seen
        )
        mixes: Floats = (np.exp(-_CURVE_STEEPNESS * distances) - self.usual_similarity) @ self.inverse
        return mixes


@dataclass(frozen=True, slots=True)
class _Solution:
    """The regressions for one set of trial counts. Gaze is laid out as (size, observers), then flattened."""

    observers: Ints
    centres: Floats
    scales: Floats
    linear: Floats
    curved: _Curved | None

    def mixes(self, means: Floats) -> Floats:
        gaze = (
            ((means[:, self.observers] - self.centres) * self.scales)
            .transpose(0, 2, 1)
            .reshape(len(means), -1)
        )
        return gaze @ self.linear if self.curved is None else gaze @ self.linear + self.curved.mixes(gaze)


@dataclass(frozen=True, eq=False)
class ViewSpace:
    """A weighted mean of ridge regressions: a linear one for each view, and a curved one over all views.

    Each explains a class's mean gaze as a mix of the seen classes' `profiles`, which are (classes,
    observers, size). Observers count by how many trials they gave, so any subset of them works, and scarce
    gaze gives an embedding near zero. The last coordinate is minus half the squared length of the image
    prototype that the mix implies: with it, a bilinear score ranks classes by distance.
    """

    profiles: Floats
    view_sizes: tuple[int, ...]
    view_scales: Floats  # bring every view's variance over the seen classes to 1
    view_weights: Floats
    prototype_gram: Floats
    ridge: float
    curved_share: float
    enough_trials: float  # of one class by one observer; more add no weight
    trust: Floats | None = None  # (observers, views), where there are newcomers
    _solutions: dict[tuple[float, ...], _Solution] = field(default_factory=dict, init=False)

    @property
    def size(self) -> int:
        return len(self.profiles) + 1

    def with_newcomers(self, warm_up: Tally) -> "ViewSpace":
        """More observers, who start as the typical one and become their own with trials of seen classes."""
        trials = warm_up.counts.sum(axis=0)[:, None]
        earned = trials / (trials + _HALF_TRUSTED_WARM_UP_TRIALS)
        # Where observers agree, their typical gaze is a better guide than a few trials of one's own.
        prior_trials = _PRIOR_TRIALS * self._agreement / (1 + _LEAST_TRUST - self._agreement)
        added = warm_up.drawn_to(self._expected(warm_up), prior_trials.repeat(self.view_sizes))
        known = np.ones((self.profiles.shape[1], len(self.view_sizes)))
        return replace(
            self,
            profiles=np.concatenate([self.profiles, added], axis=1),
            trust=np.concatenate([known, self._agreement + (1 - self._agreement) * earned]),
        )

    def embed(self, tally: Tally) -> Floats:
        return self.completed(self.mixes(tally))

    def embed_scanpath(self, tally: Tally) -> Floats:
        """Without the length term, which is the same for every image that one scanpath is scored against."""
        return np.concatenate([self.mixes(tally), np.zeros((len(tally.counts), 1))], axis=1)

    def completed(self, mixes: Floats) -> Floats:
        lengths = ((mixes @ self.prototype_gram) * mixes).sum(axis=1, keepdims=True)
        return np.concatenate([mixes, -0.5 * lengths], axis=1)

    def mixes(self, tally: Tally) -> Floats:
        """Weights on the seen classes, a row for each class of the tally."""
        alike: dict[tuple[float, ...], list[int]] = {}
        for row, counts in enumerate(np.minimum(tally.counts, self.enough_trials).tolist()):
            if any(counts):
                alike.setdefault(tuple(counts), []).append(row)
        means, mixes = tally.means(), np.zeros((len(tally.counts), len(self.profiles)))
        for counts, rows in alike.items():
            mixes[rows] = self._solution(counts).mixes(means[rows])
        return mixes

    def _expected(self, warm_up: Tally) -> Floats:
        """The typical profiles, with each view's contrasts scaled, or even reversed, to fit each newcomer."""
        typical, counts = self.profiles.mean(axis=1, keepdims=True), warm_up.counts[:, :, None]
        contrasts = typical - typical.mean(axis=0)
        met = contrasts - (counts * contrasts).sum(axis=0) / np.maximum(counts.sum(axis=0), 1.0)
        prior = _SLOPE_PRIOR_TRIALS * self._view_sums((contrasts * contrasts).mean(axis=0)) + 1e-18
        shared, total = (self._view_sums((met * part).sum(axis=0)) for part in (warm_up.sums, counts * met))
        slopes = (shared + prior) / (total + prior)
        expected: Floats = typical + contrasts * (slopes - 1).repeat(self.view_sizes, axis=1)
        return expected

    def _view_sums(self, columns: Floats) -> Floats:
        return np.add.reduceat(columns, [0, *accumulate(self.view_sizes[:-1])], axis=-1)

    @cached_property
    def _agreement(self) -> Floats:
        """For each view, how much of an observer's departure from the usual gaze the others share."""
        observers = self.profiles.shape[1]
        if observers == 1:
            return np.full(len(self.view_sizes), _UNTESTED_TRUST)
        others = (self.profiles.sum(axis=1, keepdims=True) - self.profiles) / (observers - 1)
        own, others = self.profiles - others.mean(axis=0), others - others.mean(axis=0)
        shared, total = (self._view_sums((own * part).sum(axis=(0, 1))) for part in (others, own))
        agreement: Floats = np.clip(shared / np.maximum(total, 1e-18), _LEAST_TRUST, 1.0)
        return agreement

    def _solution(self, counts: tuple[float, ...]) -> _Solution:
        # All of a trial's fixations need the same solution.
        kept = self._solutions.pop(counts, None)
        self._solutions[counts] = kept or self._solve(np.array(counts))
        if len(self._solutions) > _KEPT_SOLUTIONS:
            del self._solutions[next(iter(self._solutions))]
        return self._solutions[counts]

    def _solve(self, counts: Floats) -> _Solution:
        observers = np.flatnonzero(counts)
        reliability = counts[observers] / (counts[observers] + _HALF_RELIABLE_TRIALS)
        reliability *= (self.enough_trials + _HALF_RELIABLE_TRIALS) / self.enough_trials
        scales = np.sqrt(reliability)[:, None] * self.view_scales.repeat(self.view_sizes)
        profiles = self.profiles[:, observers]
        centres = profiles.mean(axis=0)
        seen, views = _by_view((profiles - centres) * scales, self.view_sizes)
        kernels = np.array([view @ view.T for view in views])
        inverses = np.linalg.inv(kernels + self.ridge * np.eye(len(seen)))
        inverses *= (1 - self.curved_share) * self.view_weights[:, None, None]
        return _Solution(
            observers,
            centres,
            scales if self.trust is None else scales * self.trust[observers].repeat(self.view_sizes, axis=1),
            np.concatenate([view.T @ inverse for view, inverse in zip(views, inverses, strict=True)]),
            self._solve_curved(seen, kernels, len(observers)) if self.curved_share else None,
        )

    def _solve_curved(self, seen: Floats, kernels: Floats, observers: int) -> _Curved:
        weights = self.view_weights.repeat(np.multiply(self.view_sizes, observers))
        kernel = (self.view_weights[:, None, None] * kernels).sum(axis=0)
        lengths = kernel.diagonal()
        similarity = np.exp(_CURVE_STEEPNESS * (2 * kernel - lengths - lengths[:, None]))
        identity = np.eye(len(seen))
        centring = identity - 1 / len(seen)
        inverse = np.linalg.inv(
            centring @ similarity @ centring + _CURVED_RIDGE_SHARE * self.ridge * identity
        )
        return _Curved(
            weights,
            (seen * weights).T,
            lengths,
            similarity.mean(axis=0),
            self.curved_share * centring @ inverse,
        )


def view_kernels(profiles: Floats, view_sizes: tuple[int, ...]) -> Floats:
    """For each view, the classes' dot products over all observers: (views, classes, classes)."""
    return np.array([view @ view.T for view in _by_view(profiles, view_sizes)[1]])


def _by_view(profiles: Floats, view_sizes: tuple[int, ...]) -> tuple[Floats, list[Floats]]:
    """A row a class in which each view's columns lie together, and those runs of columns."""
    rows = profiles.transpose(0, 2, 1).reshape(len(profiles), -1)
    edges = [edge * profiles.shape[1] for edge in accumulate(view_sizes, initial=0)]
    return rows, [rows[:, start:stop] for start, stop in pairwise(edges)]
