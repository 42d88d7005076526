import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeshot.lab.accuracy import loss_percent, measure_point
from gazeshot.lab.plan import plan_trials
from gazeshot.lab.sessions import Sessions
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.samples import DISTANCE, Samples
from gazeshot.stream.screen import Screen


def folder_of(counts):
    return {f"c{label}": [f"c{label}/{n}.png" for n in range(count)] for label, count in enumerate(counts)}


def spread(counter, keys):
    return max(counter[key] for key in keys) - min(counter[key] for key in keys)


@given(
    st.lists(st.integers(2, 12), min_size=2, max_size=6), st.text(max_size=4), st.none() | st.integers(1, 5)
)
def test_a_plan_is_complete_balanced_and_repeatable(counts, seed, per_class):
    images = folder_of(counts)
    trials = plan_trials(images, {}, seed, per_class)
    assert trials == plan_trials({label: names[::-1] for label, names in images.items()}, {}, seed, per_class)
    assert len({trial.target for trial in trials}) == len(trials)
    for label, names in images.items():
        own = [trial for trial in trials if trial.target.label == label]
        assert len(own) == len(names[:per_class])
        assert all(
            t.target not in (t.left, t.right) and (t.left.label == label) != (t.right.label == label)
            for t in own
        )
        assert spread(Counter(trial.left.label == label for trial in own), [True, False]) <= 1
        rivals = Counter(picture.label for trial in own for picture in (trial.left, trial.right))
        assert spread(rivals, images.keys() - {label}) <= 1
    assert spread(Counter(trial.left.label == trial.target.label for trial in trials), [True, False]) <= 1


def test_every_start_of_a_session_is_balanced_and_observers_differ():
    images = folder_of([10] * 4)
    trials = plan_trials(images, {}, "0 p01")
    assert all(spread(Counter(t.target.label for t in trials[:end]), images) <= 1 for end in range(40))
    assert trials != plan_trials(images, {}, "0 p02")


def test_classes_are_compared_within_their_family():
    families = {"c0": "a", "c1": "a", "c2": "b", "c3": "b", "c4": "alone"}
    for trial in plan_trials(folder_of([6] * 5), families, ""):
        assert trial.target.label == "c4" or families[trial.left.label] == families[trial.right.label]


@pytest.mark.parametrize(("counts", "message"), [([5], "two class folders"), ([5, 1], "Add images to: c1")])
def test_too_few_images(counts, message):
    with pytest.raises(GazeshotError, match=message):
        plan_trials(folder_of(counts), {}, "")


def test_pseudonyms(tmp_path):
    (tmp_path / "recordings").mkdir()
    for name in ("p01-001", "p01-002", "p01-001-007", "Zoë-001"):
        (tmp_path / "recordings" / f"{name}.xdf").touch()
    assert Sessions(tmp_path, None).recording.name == "p02-001.xdf"
    assert Sessions(tmp_path, "P01").recording.name == "p01-003.xdf"
    said = []
    assert Sessions(tmp_path, "ZOË").images_done(said.append) == set()
    assert "Zoë-001.xdf will be shown again" in said[0]
    for bad in ("", "../p01", "Jane Doe", "p" * 33):
        with pytest.raises(GazeshotError, match="pseudonym"):
            Sessions(tmp_path, bad)


SCREEN = Screen(1000, 500, 500.0, 250.0, 600.0)
TIME_S = np.arange(180) / 300


def test_accuracy_is_a_true_angle_at_the_measured_distance():
    samples = Samples.from_points(TIME_S, 920.0, 250.0)
    expected_deg = math.degrees(math.atan(210 / 600) - math.atan(200 / 600))
    assert measure_point(samples, 0.6, (0.9, 0.5), SCREEN).accuracy_deg == pytest.approx(expected_deg)
    samples.values[:, DISTANCE] = 420
    assert measure_point(samples, 0.6, (0.5, 0.5), SCREEN).accuracy_deg == pytest.approx(26.565, abs=1e-3)


def test_precision_of_gaze_that_alternates_between_two_points():
    samples = Samples.from_points(TIME_S, 500 + 0.2 * SCREEN.px_per_deg[0] * (np.arange(180) % 2), 250.0)
    quality = measure_point(samples, 0.6, (0.5, 0.5), SCREEN)
    assert (quality.rms_deg, quality.sd_deg, quality.loss_percent) == pytest.approx((0.2, 0.1, 0), abs=1e-6)


def test_samples_that_never_came_count_as_lost():
    assert loss_percent(Samples.from_points(TIME_S[:45], 1.0, 1.0), 0.6, SCREEN) == pytest.approx(75, abs=1)
    nothing = measure_point(Samples.join([]), 0.6, (0.5, 0.5), SCREEN)
    assert (nothing.accuracy_deg, nothing.loss_percent, nothing.is_good) == (None, 100, False)
