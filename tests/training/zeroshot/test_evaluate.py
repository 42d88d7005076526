import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.results.store import load_result
from gazeshot.training.studies.study import ImageFeatures, Split
from gazeshot.training.zeroshot.calibration import Shown
from gazeshot.training.zeroshot.dataset import Dataset, HeldOut, class_accuracy
from gazeshot.training.zeroshot.evaluate import evaluate
from gazeshot.training.zeroshot.evaluation.controls import split_controls
from gazeshot.training.zeroshot.evaluation.protocol import Protocol
from gazeshot.training.zeroshot.evaluation.transductive import transductive_scores
from gazeshot.training.zeroshot.opening import open_study
from gazeshot.training.zeroshot.recipe import DEFAULT_RECIPE, paper_recipe
from gazeshot.training.zeroshot.splits import random_splits, read_splits
from support.studies import save_image
from support.zeroshot import SEEN, UNSEEN, opened, ring_study

STUDY = ring_study()


def test_a_result_is_stored_with_its_controls_confusion_and_pictures(tmp_path, results_dir):
    path = save_image(tmp_path / "any.png")
    study = replace(STUDY, images=tuple(replace(image, path=path) for image in STUDY.images))
    result = load_result(evaluate(opened(study), shuffles=24).id)
    summary, controls = result.summary, result.summary["controls"]
    assert summary["accuracy"] == pytest.approx(np.mean(summary["per_split"]))
    assert 90 < summary["interval"][0] < summary["accuracy"] <= summary["interval"][1]
    assert summary["chance"] == pytest.approx(100 / 3)
    assert controls["shuffled"]["p_value"] == 1 / 25
    assert 25 < controls["shuffled"]["accuracy"] < 42 < controls["shuffled_within_families"]["accuracy"] < 80
    assert list(controls["few_shot"]) == ["1", "3", "5"]
    confusion = np.array(result.charts[2].values)
    assert confusion.shape == (9, 9)
    assert confusion.diagonal().mean() == pytest.approx(summary["accuracy"], abs=0.1)
    assert [row[1] for row in result.tables[-1].rows] == [5] * 9
    assert [(results_dir / result.id / picture.file).is_file() for picture in result.pictures] == [True, True]


def test_gaze_that_tells_only_the_family_fails_the_family_control():
    random, trials = np.random.default_rng(3), []
    for family in ("upper", "lower"):
        own = [trial for trial in STUDY.trials if STUDY.families[trial.label] == family]
        trials += [
            replace(trial, label=own[at].label)
            for trial, at in zip(own, random.permutation(len(own)), strict=True)
        ]
    values = STUDY.features.values + np.repeat([10, -10], 48).astype(np.float32)[:, None]
    study = replace(STUDY, trials=tuple(trials), features=ImageFeatures("made-up", values))
    controls = evaluate(opened(study), splits=10, shuffles=24, store=False).summary["controls"]
    assert controls["shuffled"]["p_value"] < 0.05 < controls["shuffled_within_families"]["p_value"]


@pytest.mark.parametrize("recipe", [DEFAULT_RECIPE, paper_recipe()], ids=str)
def test_no_fit_depends_on_the_test_classes(recipe):
    values = STUDY.features.values.copy()
    values.reshape(12, 8, -1)[list(UNSEEN)] += 5
    unseen = {STUDY.classes[index] for index in UNSEEN}
    trials = tuple(replace(t, fixations=t.fixations[:1]) if t.label in unseen else t for t in STUDY.trials)
    weights = []
    for study in (STUDY, replace(STUDY, trials=trials, features=ImageFeatures("made-up", values))):
        dataset = Dataset(study, study.features)
        fold = next(Protocol(dataset, study.splits, 0).folds())
        weights.append(vars(fold.fit(recipe, [dataset.gaze(recipe.embedding)]).weights))
    np.testing.assert_equal(*weights)


def test_unlabelled_test_images_mend_noisy_scores_without_their_labels():
    held = HeldOut(Dataset(STUDY, STUDY.features), SEEN, UNSEEN)
    labels, held.labels = held.labels, None
    noisy = np.eye(3)[labels] + np.random.default_rng(0).normal(0, 0.8, (len(labels), 3))
    assert class_accuracy(noisy, labels) < 80 < 95 < class_accuracy(transductive_scores(held, noisy), labels)


def test_accuracy_weighs_classes_equally():
    assert class_accuracy(np.array([[1.0, 0.0]] * 10), np.array([0] * 9 + [1])) == pytest.approx(50)


@pytest.mark.parametrize(("shown", "left"), [(3, 5), (50, 1)])
def test_shown_images_are_never_tested(shown, left):
    held = HeldOut(Dataset(STUDY, STUDY.features), SEEN, UNSEEN)
    assert np.bincount(Shown(held, shown, np.random.default_rng(0)).labels).tolist() == [left] * 3


def test_the_demos_controls():
    controls = split_controls(STUDY, STUDY.features, STUDY.splits[0])
    assert 33 < controls["shuffled within families"] < 90 < controls["1 labelled image"]
    assert "shuffled" in split_controls(replace(STUDY, families={}), STUDY.features, STUDY.splits[0])


@pytest.mark.parametrize(
    ("classes", "sizes"), [(4, (2, 0, 2)), (6, (2, 2, 2)), (14, (8, 3, 3)), (24, (12, 6, 6))]
)
def test_random_splits_are_disjoint_and_in_the_papers_ratio(classes, sizes):
    study = ring_study(classes, images=2, observers=("ann",))
    for split in random_splits(study, 5, seed=1):
        assert (len(split.train), len(split.validation), len(split.test)) == sizes
        assert sorted(split.train + split.validation + split.test) == list(range(classes))
    assert evaluate(opened(study), splits=2, shuffles=1, store=False).summary["chance"] == pytest.approx(
        100 / sizes[2]
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_splits_file_takes_indices_or_names(tmp_path, encoding):
    written = [asdict(STUDY.splits[0]), {"Train": ["class 1", "Class 2"], "test": [0, "class 3"]}]
    (tmp_path / "s.json").write_text(json.dumps(written), encoding=encoding)
    assert read_splits(tmp_path / "s.json", STUDY.classes) == (STUDY.splits[0], Split((1, 2), (), (0, 3)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train,test", "not a list of splits"),
        ("[" * 100_000, "not a list of splits"),
        ("[]", "has 0 splits"),
        ('[{"train": [0, 1], "val": [2, 3], "test": [4, 5]}]', "unknown field `val`"),
        ('[{"train": [0, 1], "test": [1, 2]}]', "'class 1' twice"),
        ('[{"train": [0, 1], "test": [2, 12]}]', "Use 0 to 11"),
        ('[{"train": [0, 1], "test": [2, -1]}]', "Use 0 to 11"),
        ('[{"train": [0, 1], "test": [2]}]', "too small"),
        ('[{"train": [0, 1], "test": [2, "clas 3"]}]', "Did you mean 'class 3'"),
    ],
    ids=range(9),
)
def test_bad_splits_are_refused(tmp_path, text, message):
    (tmp_path / "s.json").write_text(text, encoding="utf-8")
    with pytest.raises(GazeshotError, match=message):
        evaluate(opened(STUDY), splits=tmp_path / "s.json")


def test_cub_vw_reaches_the_papers_accuracy_whatever_the_seed(data_dir):
    study = open_study("cub-vw")
    dataset = Dataset(study.study, study.features)
    run = DEFAULT_RECIPE, [dataset.gaze(DEFAULT_RECIPE.embedding)]
    assert min(Protocol(dataset, study.study.splits, seed).accuracies([run])[0] for seed in range(5)) >= 73.9
