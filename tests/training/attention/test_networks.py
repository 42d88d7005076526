# ruff: noqa: E402
import json
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from PIL import Image

from support.needs import need_module

need_module("torch")

import torch

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.attention.experiments.attention import run_attention
from gazeshot.training.attention.experiments.gat import paired_gain, run_gat
from gazeshot.training.attention.experiments.kar import curve_area, run_kar
from gazeshot.training.attention.networks import fit
from gazeshot.training.attention.networks.backbone import Backbone, load_backbone
from gazeshot.training.attention.networks.classifier import Head
from gazeshot.training.attention.networks.explain import Explainer
from gazeshot.training.attention.runs.dataset import dataset_of
from gazeshot.training.attention.runs.jobs import Execution
from gazeshot.training.attention.runs.settings import BUILT_IN_MAPS, Recipe, preset
from gazeshot.training.attention.runs.training import Outcome, Training
from gazeshot.training.attention.runs.views import Crops
from gazeshot.training.attention.runs.workspace import Workspace
from gazeshot.training.results.store import load_result, result_ids
from gazeshot.training.studies.catalog import load_study
from support.attention import tiny_settings


class RedAndGreen(Backbone):
    """Its two feature maps are the red and the green of each 8 px cell."""

    def __init__(self):
        super().__init__(torch.nn.AvgPool2d(8), [0.0] * 3, [1.0] * 3)

    def grid(self, normalised):
        return self.network(normalised[:, :2])


def unfrozen(backbone, **changes):
    return tiny_settings(
        backbone, frozen=False, int8=False, seeds=(0,), recipe=Recipe(9, 6, 0.1, 1e-4), **changes
    )


def test_explanations_of_a_model_that_can_be_worked_out_by_hand():
    picture = np.zeros((1, 64, 64, 3), np.uint8)
    picture[0, 8:24, 40:56, 0] = picture[0, 48:56, 8:16, 1] = picture[0, 48:56, 48:56, 2] = 255
    head = Head(2, 2)
    head.weight.data = torch.tensor(
        [[-1.0, 1.0], [2.0, -0.5]]
    )  # more red than green, so class 1 is predicted
    maps = Explainer(RedAndGreen(), head, 4).explain(picture, ["cam", "gradcam", "ixg", "ig"])
    cam = np.zeros((8, 8))
    cam[1:3, 5:7], cam[6, 1] = 2, -0.5
    np.testing.assert_allclose(maps["cam"], cam, atol=1e-6)
    np.testing.assert_allclose(maps["gradcam"], cam.clip(0) / 64, atol=1e-6)
    assert maps["ixg"].sum() == pytest.approx((2 * 256 + 0.5 * 64) / 64**2, rel=1e-4)
    assert maps["ixg"][16, 48] == pytest.approx(2 / 64**2, rel=1e-3)
    np.testing.assert_allclose(maps["ig"], maps["ixg"], atol=1e-8)  # the model is linear


def test_area_and_gain():
    assert curve_area({20: 60, 10: 40, 50: 80}) == (10 * 50 + 30 * 70) / 40
    assert curve_area({5: 33}) == 33
    better, other = ([Outcome(1, 0, 0, right)] for right in ([True] * 4, [True, True, True, False]))
    assert paired_gain(better, other) == pytest.approx((25, 25 - 49, 25 + 49))


def test_kar_finds_that_only_gaze_keeps_the_class(marked, backbone):
    def corners(path):
        return np.abs(np.asarray(Image.open(path), float) - 110).sum(axis=2)

    states = []
    execution = Execution(on_progress=lambda _: states.append(load_result(result_ids()[0]).state))
    settings = tiny_settings(backbone, maps=BUILT_IN_MAPS, percents=(4, 100))
    result = run_kar(marked, settings, execution, {"colour": corners})
    curves = result.summary["curves"]
    assert set(curves) == {*BUILT_IN_MAPS, "colour"}
    assert curves["gaze"]["4"] == curves["colour"]["4"] == 100
    assert curves["centre"]["4"] < 60
    assert {curve["100"] for curve in curves.values()} == {result.summary["whole_images"]}
    stored = load_result(result.id)
    assert [picture.title.partition(":")[0] for picture in stored.pictures] == ["Masks"] * 3
    assert (set(states), stored.state, stored.settings["seeds"]) == ({"running"}, "done", [0, 1])


def test_explanations_are_compared_with_gaze(marked, backbone, results_dir):
    result = run_attention(marked, tiny_settings(backbone), Execution())
    scores = result.summary["similarity"]
    assert scores["ig"]["cc"] > 0.5 > 0 > scores["centre"]["cc"]
    assert scores["ig"]["sauc"] > 0.8
    assert scores["ig"]["kl"] < scores["centre"]["kl"]
    assert all((results_dir / result.id / picture.file).is_file() for picture in result.pictures)


def test_a_study_too_small_to_train_on_still_gets_its_maps(marked, backbone):
    result = run_attention(replace(marked, trials=marked.trials[:2]), tiny_settings(backbone), Execution())
    assert result.summary["maps"] == 2
    assert "No explanations were made" in result.notes[-1]


@pytest.mark.parametrize("settings_for", [tiny_settings, unfrozen])
def test_gat_reports_every_arm_and_exports_the_classifier_that_it_tested(
    marked, backbone, tmp_path, settings_for
):
    settings, path = settings_for(backbone), tmp_path / "gat.onnx"
    result = run_gat(marked, settings, Execution(), ablation=settings.frozen, output=path)
    summary = result.summary
    assert [picture.title.partition(":")[0] for picture in result.pictures] == ["Crops"] * 3
    assert list(summary["accuracy"]) == ["baseline", "random_crops", "gaze"]
    assert min(summary["accuracy"]["gaze"], summary["fusion"]) > 80
    assert summary["with_test_crops"]["accuracy"]["gaze"] > 80
    if settings.frozen:
        assert summary["ablation"]["2,3,4"] == summary["accuracy"]["gaze"]
    session = onnxruntime.InferenceSession(path)
    classes = json.loads(session.get_modelmeta().custom_metadata_map["classes"])
    dataset, _ = dataset_of(marked, settings)
    images = dataset.images[dataset.known :]
    pixels = np.stack(
        [Image.open(image.path).resize((48, 48), Image.Resampling.BILINEAR) for image in images]
    )
    predicted = session.run(["logits"], {"image": pixels})[0].argmax(axis=1)
    right = [classes[label] == image.label for label, image in zip(predicted, images, strict=True)]
    assert 100 * np.mean(right) == pytest.approx(summary["export"]["accuracy"])
    assert summary["export"]["logit_gap"] < 1e-3
    with pytest.raises(GazeshotError, match="--overwrite"):
        run_gat(marked, settings, Execution(), output=path)


def test_kar_with_a_trained_backbone(marked, backbone):
    result = run_kar(
        marked, unfrozen(backbone, maps=("gaze", "centre", "gradcam"), percents=(5,)), Execution()
    )
    assert result.summary["curves"]["gaze"]["5"] > result.summary["curves"]["centre"]["5"] + 30


def test_a_resumed_training_ends_as_an_unbroken_one_and_meets_test_images_last(marked, backbone, monkeypatch):
    settings = unfrozen(backbone, image_px=32)
    workspace = Workspace.create(dataset_of(marked, settings)[0], settings)
    training = Training(7, crops=Crops("cub", (1, 1, 1)), crop_rows=(0, 1, 2))
    fit.run_training(workspace, training)
    unbroken = fit.trained_classifier(workspace, training).state_dict()
    assess, assessed = fit.Trainer.assess, []

    def killed_in_the_third_epoch(trainer, images):
        assessed.append(images.tolist())
        if len(assessed) == 3:
            raise KeyboardInterrupt
        return assess(trainer, images)

    monkeypatch.setattr(fit, "CHECKPOINT_EVERY_S", 0)
    monkeypatch.setattr(fit.Trainer, "assess", killed_in_the_third_epoch)
    with pytest.raises(KeyboardInterrupt):
        fit.run_training(workspace, training)
    fit.run_training(workspace, training)
    assert assessed == [workspace.dataset.split(7)[1].tolist()] * 10 + [workspace.dataset.test.tolist()]
    torch.testing.assert_close(
        fit.trained_classifier(workspace, training).state_dict(), unbroken, rtol=0, atol=0
    )


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(GazeshotError, match="cannot be used"):
        load_backbone(str(tmp_path))


def test_real_birds_with_a_real_backbone(data_dir):
    settings = preset(max_classes=6, max_class_images=40, maps=("gaze", "centre"), percents=(5,), seeds=(0,))
    result = run_kar(load_study("cub-gha"), settings, Execution())
    curves = result.summary["curves"]
    assert result.summary["whole_images"] > 60
    assert curves["gaze"]["5"] > curves["centre"]["5"]
    assert "frozen, in int8" in result.notes[-1]
