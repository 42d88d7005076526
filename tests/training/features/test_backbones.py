import json

import numpy as np
import pytest
from PIL import Image

from gazeshot.stream.errors import GazeshotError
from gazeshot.training.features.extract import image_features, prepare_encoder
from gazeshot.training.studies.study import Study, StudyImage
from support.needs import need_module

need_module("torch")
need_module("transformers")

import torch  # noqa: E402
import transformers  # noqa: E402

MEAN, SPREAD = [0.4, 0.5, 0.6], [0.2, 0.3, 0.4]


@pytest.fixture
def backbone(tmp_path):
    """A tiny classifier with random weights. Like real ones, it is saved without a pooler."""
    torch.manual_seed(0)
    config = transformers.ViTConfig(
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        image_size=16,
        patch_size=8,
        initializer_range=0.5,
    )
    network = transformers.ViTForImageClassification(config).eval()
    network.save_pretrained(tmp_path / "tiny")
    preprocessing = {"size": {"height": 16, "width": 16}, "image_mean": MEAN, "image_std": SPREAD}
    (tmp_path / "tiny" / "preprocessor_config.json").write_text(json.dumps(preprocessing))
    return network, tmp_path / "tiny"


def test_features_through_onnx_equal_the_backbones(backbone, tmp_path):
    network, folder = backbone
    pixels = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    study = Study(
        "tiny", ("a",), (StudyImage("absent", "a"), StudyImage("a.png", "a", tmp_path / "a.png")), ()
    )
    features = image_features(study, str(folder))
    with torch.no_grad():
        inputs = torch.tensor((pixels / 255 - MEAN) / SPREAD).float().permute(2, 0, 1)[None]
        expected = network.vit(inputs).last_hidden_state[0, 0]
    np.testing.assert_allclose(features.values[1], expected, atol=1e-4)
    assert np.isnan(features.values[0]).all()
    assert features.encoder.startswith("tiny@")


def test_pickled_weights_are_refused(backbone):
    network, folder = backbone
    (folder / "model.safetensors").unlink()
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(GazeshotError, match="safetensors"):
        prepare_encoder(str(folder))


def test_a_backbones_own_code_is_never_run(backbone, tmp_path):
    _, folder = backbone
    classes = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(GazeshotError, match="no code of its own"):
        prepare_encoder(str(folder))
    assert not (tmp_path / "ran").exists()
