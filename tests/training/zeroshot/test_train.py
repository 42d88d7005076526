from dataclasses import replace

import numpy as np
import pytest

from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.model import Model
from gazeshot.stream.errors import GazeshotError
from gazeshot.training.studies.study import ImageFeatures
from gazeshot.training.zeroshot.recipe import DEFAULT_RECIPE, paper_recipe, recipe_called
from gazeshot.training.zeroshot.train import train, train_model
from support.zeroshot import DETECTOR, SEEN, UNSEEN, book_accuracy, opened, ring_model, ring_study, trials_on

STUDY = ring_study()


@pytest.mark.parametrize("recipe", [DEFAULT_RECIPE, paper_recipe()], ids=str)
def test_nothing_of_the_unseen_classes_reaches_the_file(tmp_path, recipe):
    values = STUDY.features.values.copy()
    values.reshape(12, 8, -1)[list(UNSEEN)] *= -7
    others = [replace(t, observer="dee", fixations=t.fixations[::-1]) for t in trials_on(STUDY, UNSEEN)]
    other = replace(
        STUDY, trials=(*others, *trials_on(STUDY, SEEN)), features=ImageFeatures("made-up", values)
    )
    for name, study in (("first", STUDY), ("second", other)):
        train_model(study, study.features, tmp_path / name, seen=SEEN, detector=DETECTOR, recipe=recipe)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_held_out_classes_can_be_taught_into_the_file(tmp_path):
    card = train(opened(STUDY), tmp_path / "m.onnx", hold_out=["CLASS 0", "class 4"], split=0, teach=True)
    model = Model.load(tmp_path / "m.onnx")
    assert model.card == card
    assert card.taught_classes == ("class 0", "class 4", "class 8")
    assert book_accuracy(model, ClassBook(model), STUDY) > 0.95
    assert model.seen_class_features[0] == pytest.approx(STUDY.features.values[8:16].mean(axis=0), abs=1e-5)
    with pytest.raises(GazeshotError, match="already exists"):
        train(opened(STUDY), tmp_path / "m.onnx")


def mean_confidence(study):
    model = ring_model(study)
    book = ClassBook(model)
    book.add(*trials_on(study, UNSEEN))
    images = study.features.values.reshape(12, 8, -1)[list(UNSEEN)].reshape(24, -1)
    return model.confidences(model.scores(images, book.embeddings()[1])).max(axis=1).mean()


def test_confidence_is_high_for_telling_gaze_and_near_chance_for_noise():
    labels = np.random.default_rng(0).permutation([trial.label for trial in STUDY.trials]).tolist()
    noise = tuple(replace(trial, label=label) for trial, label in zip(STUDY.trials, labels, strict=True))
    assert mean_confidence(STUDY) > 0.85
    assert mean_confidence(replace(STUDY, trials=noise)) < 0.5


def test_observers_need_not_have_seen_every_class_nor_have_a_pupil():
    sparse = [
        replace(trial, fixations=trial.fixations * [1, 1, 1, 1, np.nan])
        for trial in STUDY.trials
        if STUDY.classes.index(trial.label) % 3 == STUDY.observers.index(trial.observer)
    ]
    study = replace(STUDY, trials=tuple(sparse))
    model = ring_model(study)
    book = ClassBook(model)
    book.add(*trials_on(study, UNSEEN))
    assert book_accuracy(model, book, study) > 0.9


def test_classes_without_images_or_gaze_are_left_out():
    values = STUDY.features.values.copy()
    values[8:16] = np.nan
    study = replace(
        STUDY, trials=tuple(trials_on(STUDY, range(1, 5))), features=ImageFeatures("made-up", values)
    )
    card = ring_model(study, seen=None).card
    assert card.seen_classes == ("class 2", "class 3", "class 4")
    assert card.calibration.accuracy is None


@pytest.mark.parametrize("recipe", [DEFAULT_RECIPE, paper_recipe()], ids=str)
def test_gaze_that_never_varies_gives_even_confidences(recipe):
    same = tuple(replace(trial, fixations=STUDY.trials[0].fixations) for trial in STUDY.trials)
    model = ring_model(replace(STUDY, trials=same), recipe)
    book = ClassBook(model)
    book.add(*(trial for trial in same if trial.label not in model.card.seen_classes))
    assert model.confidences(model.scores(STUDY.features.values, book.embeddings()[1])) == pytest.approx(
        1 / 3, abs=0.01
    )


def test_too_little_to_learn_from_is_refused():
    with pytest.raises(GazeshotError, match="at least 2 classes"):
        ring_model(STUDY, seen=[3])
    with pytest.raises(GazeshotError, match="look the same"):
        ring_model(replace(STUDY, features=ImageFeatures("made-up", np.ones((96, 16), np.float32))))


def test_recipes_by_name():
    assert recipe_called() == DEFAULT_RECIPE
    assert recipe_called("Paper") == paper_recipe("gfs", "early")
    assert recipe_called(embedding="GH", fusion="Late") == paper_recipe("gh", "late")
    with pytest.raises(GazeshotError, match="avg, early, late"):
        recipe_called(fusion="mean")
    with pytest.raises(GazeshotError, match="paper's recipe"):
        recipe_called("ensemble", fusion="avg")
