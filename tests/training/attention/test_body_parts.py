import numpy as np
import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.attention.experiments.attention import run_attention
from gazeshot.training.attention.gaze.pairs import read_pairs
from gazeshot.training.attention.gaze.parts import (
    NO_PART,
    PARTS,
    hit_rates,
    nearest_parts,
    parts_named,
    telling_part,
)
from gazeshot.training.attention.runs.dataset import dataset_of
from gazeshot.training.attention.runs.jobs import Execution
from gazeshot.training.attention.runs.settings import preset
from gazeshot.training.studies.catalog import load_study

CLASSES = ["Laysan Albatross", "Sooty Albatross", "Groove billed Ani", "Cardinal"]


@pytest.fixture(scope="module")
def birds(data_dir):
    return load_study("cub-gha")


def test_landmarks_and_attributes_are_grouped_by_their_words():
    parts = parts_named(
        ["left eye", "has_bill_shape::hooked", "has_wing_color::blue", "tail", "has_size::back"]
    )
    assert parts.tolist() == [*map(PARTS.index, ["head", "beak", "wing"]), NO_PART, NO_PART]


def test_a_fixation_goes_to_the_nearest_visible_landmark_of_a_part():
    seen = [[0, 0], [np.nan, np.nan], [10, 0], [9, 0]]
    landmarks = np.array([seen, seen, np.full((4, 2), np.nan)])
    points = np.array([[4.0, 0], [8, 0], [1, 1]])
    assert nearest_parts(points, landmarks, np.array([0, 1, 5, NO_PART])).tolist() == [0, 5, NO_PART]


def test_the_telling_part_sums_the_chances_of_differing():
    # Part 0: 0.5 + 0.5. Part 2: 0.9 * 0.9 + 0.1 * 0.1. Ungrouped attributes do not count.
    first, second = np.array([0.5, 0.5, 0.9, 1, 1]), np.array([0.5, 0.5, 0.1, 0, 0])
    assert telling_part(first, second, np.array([0, 0, 2, NO_PART, NO_PART])) == 0


def test_a_part_that_nobody_looked_at_is_no_hit():
    dwell_s = np.array([[3.0, 2, 0], [1, 2, 0], [0, 2, 0], [2, 2, 0]])
    assert hit_rates(dwell_s, np.zeros(4, int), 3) == [25, 75, 75]


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n4,3\n",
        "1 2\n3 4\n2 1\n",
        "Our pairs\n\nPair;Class A;Class B\n7;1,0;2,0\n\n8;3;4\n",
        "first,second\n002.Laysan_Albatross,sooty albatross\nGroove-billed Ani, CARDINAL\n",
    ],
)
def test_pairs_as_people_write_them(tmp_path, text):
    (tmp_path / "pairs.csv").write_text(text, encoding="utf-8")
    assert read_pairs(tmp_path / "pairs.csv", CLASSES) == [(0, 1), (2, 3)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1\n", "from 1 to 4"),
        ("2,2\n", "with itself"),
        ("first,second\nCardinl,1\n", "line 2.*Did you mean 'Cardinal'"),
        ("1,2,3\n", "not a list of pairs"),
    ],
)
def test_bad_pairs_are_named(tmp_path, text, cause):
    (tmp_path / "pairs.csv").write_text(text, encoding="utf-8")
    with pytest.raises(GazeshotError, match=cause):
        read_pairs(tmp_path / "pairs.csv", CLASSES)


def test_the_parts_of_all_of_cub(birds):
    result = run_attention(birds, preset(), Execution(), explanations=False, min_fixation_ms=350)
    parts = result.summary["parts"]
    assert sum(parts["histogram"].values()) == 11_788
    assert parts["histogram"]["3"] == pytest.approx(3_800, abs=20)
    assert parts["fewer_than_five"] == pytest.approx(83.9, abs=0.2)
    assert parts["hit_rate_shuffled"]["1"] < parts["hit_rate"]["1"] < parts["hit_rate"]["4"]


def test_cub_keeps_its_published_split(birds, data_dir):
    dataset, _ = dataset_of(birds, preset("cpu"))
    in_training = np.loadtxt(data_dir / "CUB_200_2011" / "train_test_split.txt")[:, 1]
    published = {
        image.name for image, flag in zip(birds.images, in_training, strict=True) if flag and image.path
    }
    assert {image.name for image in dataset.images[: dataset.known]} == published
