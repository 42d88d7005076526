import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeshot.stream.embeddings.encodings import EmbeddingSettings, embed_trial, embed_trials
from gazeshot.stream.embeddings.features import gaze_features
from gazeshot.stream.errors import GazeshotError

# Right along the top, then down.
CORNER = np.array([[0.0, 0.2, 0.1, 0.1, 3.0], [0.2, 0.3, 0.9, 0.1, math.nan], [0.5, 0.4, 0.9, 0.9, 3.5]])
KINDS = ("views", "gh", "gfg", "gfs")

fixation = st.tuples(
    st.just(0.0), st.floats(0, 60), st.floats(-9, 9), st.floats(-9, 9), st.just(math.nan) | st.floats(1, 9)
)
scanpaths = st.lists(fixation, max_size=30).map(lambda rows: np.reshape(rows, (-1, 5)))


def test_the_six_features_of_a_corner():
    assert gaze_features(CORNER) == pytest.approx(
        np.array(
            [
                [0.1, 0.1, 0.2, 0, 0, 3.0],
                [0.9, 0.1, 0.3, math.pi, math.pi / 2, 0],
                [0.9, 0.9, 0.4, -math.pi / 2, 0, 3.5],
            ]
        )
    )


def test_a_lone_or_missing_fixation_has_no_angles():
    assert gaze_features(CORNER[:1]).tolist() == [[0.1, 0.1, 0.2, 0, 0, 3.0]]
    assert gaze_features(CORNER[:0]).shape == (0, 6)


def test_gh_counts_row_by_row_and_keeps_points_off_the_image():
    off_image = [[0.9, 0.1, 1.7, -0.2, 3.0]]
    histogram = embed_trial(np.vstack([CORNER, off_image]), EmbeddingSettings("gh", grid=(2, 3)))
    assert histogram.tolist() == [1, 0, 2, 0, 0, 1]


def test_gfg_averages_the_features_in_each_cell():
    grid = embed_trial(CORNER, EmbeddingSettings("gfg", grid=(1, 2), features=3, position_scale=10))
    assert grid == pytest.approx([1, 1, 0.2, 9, 5, 0.35])


@pytest.mark.parametrize(("points", "expected"), [(2, [1, 1, 9, 1]), (4, [1, 1, 9, 1, 9, 9, 0, 0])])
def test_gfs_is_the_first_points_padded_and_of_unit_length(points, expected):
    sequence = embed_trial(CORNER, EmbeddingSettings("gfs", points=points, features=2))
    assert sequence == pytest.approx(expected / np.linalg.norm(expected))


@pytest.mark.parametrize("kind", KINDS)
@given(st.lists(scanpaths, min_size=1, max_size=4))
def test_a_trial_embeds_the_same_alone_and_among_others(kind, trials):
    settings = EmbeddingSettings(kind, features=6)
    together = embed_trials(trials, settings)
    assert together.shape == (len(trials), settings.size)
    assert np.isfinite(together).all()
    np.testing.assert_allclose(together, [embed_trial(trial, settings) for trial in trials], atol=1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_every_fixation_changes_the_embedding_and_the_input_is_left_alone(kind):
    fixations = CORNER.copy()
    growing = [embed_trial(fixations[:count], EmbeddingSettings(kind)) for count in range(4)]
    assert not growing[0].any()
    assert len({vector.tobytes() for vector in growing}) == 4
    np.testing.assert_array_equal(fixations, CORNER)


def test_settings_beyond_their_limits_are_refused():
    with pytest.raises(GazeshotError, match="points is 10000"):
        EmbeddingSettings("gfs", points=10_000)
