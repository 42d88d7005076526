import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.trial import Trial
from gazeshot.training.attention.gaze.crops import (
    MAX_IOU,
    WINDOW_SETS,
    attended_crops,
    fewer_crops,
    random_crops,
)
from gazeshot.training.attention.gaze.maps import centre_map, gaze_map, sigma_px, spots_of, top_mask

PAPER_SCREEN = Screen(1920, 1080, 530.0, 298.0, 600.0)
SEEDS = st.integers(0, 10_000)


def trial(*points, shown_px=None):
    rows = [(0.0, duration_s, x, y, np.nan) for x, y, duration_s in points]
    return Trial("Ada", "a.png", "a", np.array(rows), shown_px)


def some_spots(seed):
    rng = np.random.default_rng(seed)
    return np.column_stack([rng.random((5, 2)), rng.uniform(0.1, 1, 5), np.full((5, 2), (0.05, 0.08))])


def iou(a, b):
    shared = np.prod(np.maximum(0, np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])))
    return shared / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - shared)


def test_two_degrees_are_about_75_px_on_the_papers_screen():
    assert sigma_px(PAPER_SCREEN) == pytest.approx((75.9, 75.9), abs=0.1)


@pytest.mark.parametrize(("shown_px", "expected"), [((500, 250), (500, 250)), (None, (1440, 1080))])
def test_sigma_follows_the_size_on_the_screen(shown_px, expected):
    spots = spots_of([trial((0.5, 0.5, 0.2), shown_px=shown_px)], PAPER_SCREEN, (400, 300))
    assert spots[0, 3:] * expected == pytest.approx(sigma_px(PAPER_SCREEN))


def test_fixations_without_a_place_or_a_duration_are_left_out():
    spots = spots_of([trial((np.nan, 0.5, 0.2), (0.5, 0.5, 0), (0.1, 0.2, 0.3))], PAPER_SCREEN, (4, 3))
    assert spots[:, :3].tolist() == [[0.1, 0.2, 0.3]]


@given(SEEDS)
def test_a_map_is_the_duration_weighted_sum_of_gaussians(seed):
    y, x = (np.mgrid[:30, :40] + 0.5) / np.array([30, 40])[:, None, None]
    spots = some_spots(seed)
    plain = sum(d * np.exp(-(((x - cx) / sx) ** 2 + ((y - cy) / sy) ** 2) / 2) for cx, cy, d, sx, sy in spots)
    np.testing.assert_allclose(gaze_map(spots, 40, 30), plain / plain.max(), atol=1e-5)


def test_gaze_far_outside_the_image_still_gives_a_finite_map():
    assert np.isfinite(gaze_map(np.array([[900.0, -900.0, 0.2, 0.01, 0.01]]), 20, 20)).all()


@given(SEEDS, st.integers(1, 5), st.floats(0.1, 100))
def test_ties_never_change_the_share_kept(seed, levels, percent):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, levels, (20, 30)).astype(np.float32)
    mask = top_mask(values, percent, rng)
    assert mask.sum() == round(600 * percent / 100)
    assert mask.all() or values[mask].min() >= values[~mask].max()


def test_tied_pixels_are_spread_over_the_image_and_the_centre_is_not():
    rng = np.random.default_rng(0)
    assert top_mask(np.zeros((100, 100), np.float32), 10, rng)[:50].sum() == pytest.approx(500, abs=60)
    assert top_mask(centre_map(100, 100), 5, rng)[36:64, 36:64].sum() == 500


@pytest.mark.parametrize("name", WINDOW_SETS)
def test_the_first_crop_of_each_scale_is_the_best_of_all_windows(name):
    windows = WINDOW_SETS[name]
    side = windows.side_px
    attention = gaze_map(some_spots(1), side, side)
    for box, sizes in zip(attended_crops(attention, windows, (1, 1, 1)), windows.scales, strict=True):
        left, top, right, bottom = np.rint(box * side).astype(int)
        best = max(
            attention[y : y + height, x : x + width].mean()
            for width, height in sizes
            for y in range(0, side - height + 1, 8)
            for x in range(0, side - width + 1, 8)
        )
        assert attention[top:bottom, left:right].mean() == pytest.approx(best, rel=1e-5)


@given(SEEDS, st.booleans())
def test_crops_have_the_papers_sizes_and_little_overlap(seed, by_lot):
    windows = WINDOW_SETS["cub"]
    if by_lot:
        boxes = random_crops(np.random.default_rng(seed), windows, (2, 3, 4))
    else:
        boxes = attended_crops(gaze_map(some_spots(seed), 448, 448), windows, (2, 3, 4))
    assert boxes.shape == (9, 4)
    assert 0 <= boxes.min() <= boxes.max() <= 1
    for of_scale, sizes in zip(np.split(boxes * 448, [2, 5]), windows.scales, strict=True):
        assert {tuple(np.rint(box[2:] - box[:2])) for box in of_scale} <= set(sizes)
        assert all(iou(a, b) <= MAX_IOU + 1e-9 for a, b in itertools.combinations(of_scale, 2))


def test_windows_that_must_overlap_are_still_different():
    boxes = attended_crops(centre_map(224, 224), WINDOW_SETS["cxr-eye"], (2, 3, 4))
    assert len(np.unique(boxes, axis=0)) == 9


def test_an_ablations_crops_are_a_subset_of_the_full_selection():
    attention, windows = gaze_map(some_spots(2), 448, 448), WINDOW_SETS["cub"]
    full = attended_crops(attention, windows, (2, 3, 4))
    assert (
        full[fewer_crops((1, 2, 2), (2, 3, 4))].tolist()
        == attended_crops(attention, windows, (1, 2, 2)).tolist()
    )
