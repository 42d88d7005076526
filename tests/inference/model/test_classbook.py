from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.zeroshot.dataset import Dataset, HeldOut
from gazeshot.training.zeroshot.recipe import DEFAULT_RECIPE, held_out_scores, paper_recipe
from gazeshot.training.zeroshot.train import train_model, validation_folds
from support.zeroshot import DETECTOR, SEEN, UNSEEN, book_accuracy, ring_model, ring_study, trials_on

STUDY = ring_study()
LESSONS = trials_on(STUDY, UNSEEN)
RECIPES = [
    DEFAULT_RECIPE,
    paper_recipe("gfs", "early"),
    paper_recipe("gfg", "late"),
    paper_recipe("gh", "avg"),
]


@pytest.fixture(scope="module")
def model():
    return ring_model(STUDY)


def taught(model, trials):
    book = ClassBook(model)
    for trial in trials:
        book.add(trial)
    return book


def by_label(book, open_trial=None):
    return dict(zip(*book.embeddings(open_trial), strict=True))


def assert_same(first, second):
    assert first.keys() == second.keys()
    for label in first:
        np.testing.assert_allclose(first[label], second[label], atol=1e-6)


@pytest.mark.parametrize("recipe", RECIPES, ids=str)
@pytest.mark.parametrize("classes", [12, 24], ids=["linear", "curved"])
def test_the_file_taught_trial_by_trial_scores_as_the_trainer_does(tmp_path, recipe, classes):
    study, unseen = ring_study(classes, images=4), np.array(UNSEEN)
    seen = np.setdiff1d(np.arange(classes), unseen)
    train_model(
        study, study.features, tmp_path / "m.onnx", seen=seen.tolist(), detector=DETECTOR, recipe=recipe
    )
    dataset = Dataset(study, study.features)
    held, gaze = HeldOut(dataset, seen, unseen), [dataset.gaze(recipe.embedding)]
    fit = recipe.fitter(gaze, validation_folds(dataset, seen, 0), 0)(held.seen)

    model = Model.load(tmp_path / "m.onnx")
    _, embeddings = taught(model, trials_on(study, unseen)).embeddings()
    scores = model.scores(held.features, embeddings)
    np.testing.assert_allclose(scores, held_out_scores(fit, held, gaze), atol=1e-5, rtol=0)
    codes = model.image_codes(held.features), model.class_codes(embeddings)
    np.testing.assert_allclose(scores, codes[0] @ codes[1].T, atol=1e-5, rtol=0)


@pytest.mark.parametrize("recipe", RECIPES, ids=str)
@pytest.mark.parametrize("observer", ["bo", "a stranger"])
def test_one_observer_can_teach_alone(recipe, observer):
    model = ring_model(STUDY, recipe)
    book = taught(model, [replace(trial, observer=observer) for trial in trials_on(STUDY, UNSEEN, "bo")])
    assert book_accuracy(model, book, STUDY) > 0.6


def test_one_trial_a_class_is_enough_where_gaze_is_clear(model):
    book = taught(model, {trial.label: trial for trial in LESSONS}.values())
    assert book_accuracy(model, book, STUDY) > 0.9


def test_a_warm_up_corrects_a_newcomer_who_looks_elsewhere(model, tmp_path):
    odd = ring_study(observers=("dee",), mirrored=("dee",))
    book = taught(model, trials_on(odd, UNSEEN))
    assert book_accuracy(model, book, STUDY) < 0.2
    book.add(*trials_on(odd, SEEN))
    assert book_accuracy(model, book, STUDY) > 0.9

    book.save(tmp_path / "taught.onnx")
    restored = ClassBook(Model.load(tmp_path / "taught.onnx"))
    assert restored.labels == ["class 0", "class 4", "class 8"]
    assert_same(by_label(restored), {label: by_label(book)[label] for label in restored.labels})


@given(st.lists(st.sampled_from(LESSONS), max_size=6), st.sampled_from(LESSONS), st.integers(1, 6))
def test_an_open_trial_counts_as_if_added_and_changes_only_its_class(model, earlier, trial, fixations):
    book, trial = taught(model, earlier), replace(trial, fixations=trial.fixations[:fixations])
    before, provisional = by_label(book), by_label(book, trial)
    assert_same(by_label(book), before)
    assert all((provisional[label] == before[label]).all() for label in before if label != trial.label)
    book.add(trial)
    assert_same(by_label(book), provisional)


@given(st.lists(st.sampled_from(STUDY.trials), min_size=1, max_size=8), st.booleans(), st.randoms())
def test_order_does_not_matter_and_removing_undoes_adding(model, trials, by_stranger, random):
    trials = [replace(trial, observer="dee") if by_stranger else trial for trial in trials]
    book = taught(model, random.sample(trials, len(trials)))
    assert_same(by_label(book), by_label(taught(model, trials)))
    book.remove(trials[0])
    assert_same(by_label(book), by_label(taught(model, trials[1:])))
    assert sum(map(book.trial_count, book.labels)) == len(trials) - 1


def test_reset_forgets_one_class_and_empty_trials_teach_nothing(model):
    book = taught(model, LESSONS)
    book.reset("class 4")
    book.add(replace(LESSONS[0], label=None), replace(LESSONS[0], label="new", fixations=np.zeros((0, 5))))
    assert_same(by_label(book), by_label(taught(model, trials_on(STUDY, (0, 8)))))
    assert (book.trial_count("class 4"), book.trial_count("class 8")) == (0, 24)


def test_an_empty_book_scores_no_class(model):
    labels, embeddings = ClassBook(model).embeddings()
    assert labels == []
    assert model.confidences(model.scores(STUDY.features.values, embeddings)).shape == (96, 0)


def test_gaze_alone_finds_the_class_without_reading_its_label(model):
    means = STUDY.features.values.reshape(12, 8, -1).mean(axis=1)[list(UNSEEN)]
    embeddings = [ClassBook(model).scanpath_embedding(replace(trial, label=None)) for trial in LESSONS]
    guesses = model.scores(means, np.array(embeddings)).argmax(axis=0)
    assert (
        np.mean([STUDY.classes[UNSEEN[at]] == t.label for at, t in zip(guesses, LESSONS, strict=True)]) > 0.9
    )


def test_shown_images_tell_apart_classes_that_gaze_cannot_and_are_saved(model, tmp_path):
    book = taught(model, [replace(LESSONS[0], label=label) for label in ("left", "right")])
    for row in range(4):
        book.show("left", STUDY.features.values[32 + row])
        book.show("right", STUDY.features.values[64 + row])
    book.save(tmp_path / "taught.onnx")
    others = STUDY.features.values[[36, 37, 68, 69]]
    labels, chances = ClassBook(Model.load(tmp_path / "taught.onnx")).confidences_with_images(others)
    assert [labels[at] for at in chances.argmax(axis=1)] == ["left", "left", "right", "right"]
    assert chances.sum(axis=1) == pytest.approx(1)
    with pytest.raises(GazeshotError, match="16 finite features"):
        book.show("left", np.zeros(3))
