"""The expected values are worked out by hand from each measure's definition."""

from math import log, log2, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gazeshot.training.attention.gaze import similarity

MODEL = np.array([[0.1, 0.2], [0.3, 0.4]])
GAZE = np.array([[0.0, 0.25], [0.25, 0.5]])
FIXATED = np.array([[0, 1], [0, 2]])


def test_measures_between_maps():
    kl = 0.25 * log(0.25 / 0.2) + 0.25 * log(0.25 / 0.3) + 0.5 * log(0.5 / 0.4)
    assert similarity.kl_divergence(MODEL, GAZE) == pytest.approx(kl)
    assert similarity.correlation(MODEL, GAZE) == pytest.approx(0.075 / sqrt(0.05 * 0.125))
    assert similarity.intersection(MODEL, GAZE) == pytest.approx(0 + 0.2 + 0.25 + 0.4)
    assert similarity.rank_correlation(MODEL, GAZE) == pytest.approx(4.5 / sqrt(5 * 4.5))


def test_measures_at_fixations():
    # 0.2, 0.4 and 0.4 against 0.1, 0.2 and 0.3: seven wins and a tie in nine.
    assert similarity.shuffled_auc(MODEL, FIXATED, np.array([[1, 1], [1, 0]])) == pytest.approx(7.5 / 9)
    gain = (log2(0.2 / 0.25) + 2 * log2(0.4 / 0.25)) / 3
    assert similarity.information_gain(MODEL, np.full((2, 2), 0.25), FIXATED) == pytest.approx(gain)


def test_negative_and_flat_maps():
    assert similarity.density(np.array([[-1.0, 0.0], [0.0, 1.0]])).tolist() == GAZE.tolist()
    flat = similarity.density(np.zeros((2, 2)))
    assert flat.tolist() == [[0.25, 0.25], [0.25, 0.25]]
    assert similarity.correlation(flat, GAZE) == 0
    assert similarity.shuffled_auc(flat, FIXATED, FIXATED.T) == 0.5


def test_fixations_are_counted_by_row_and_column():
    spots = np.array([[0.9, 0.1], [0.9, 0.9], [0.6, 0.7], [1.2, 0.5]])
    assert similarity.fixation_counts(spots, 2).tolist() == FIXATED.tolist()


@given(st.integers(0, 10_000))
def test_measures_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    model, gaze = (similarity.density(rng.integers(1, 6, (6, 6))) for _ in range(2))
    own, others = rng.integers(0, 3, (2, 6, 6))
    assert similarity.kl_divergence(model, gaze) == pytest.approx(stats.entropy(gaze.ravel(), model.ravel()))
    assert similarity.rank_correlation(model, gaze) == pytest.approx(
        stats.spearmanr(model, gaze, axis=None)[0]
    )
    wins = stats.mannwhitneyu(*(np.repeat(model.ravel(), counts.ravel()) for counts in (own, others)))[0]
    assert similarity.shuffled_auc(model, own, others) == pytest.approx(wins / own.sum() / others.sum())
