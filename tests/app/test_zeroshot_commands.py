import json

import pytest

from gazeshot.inference.model.model import Model
from gazeshot.stream.fixations.settings import IdtSettings
from support.cli import run_cli


def test_evaluate_prints_one_object(tmp_path):
    (tmp_path / "s.json").write_text(
        json.dumps([{"train": list(range(4, 21)), "test": [0, 1, 2, 3]}]), encoding="utf-8"
    )
    done = run_cli(
        "evaluate", "synthetic", "--json", "--splits", tmp_path / "s.json", "--side-info", "Gaze, attributes"
    )
    summary = json.loads(done.stdout)
    assert summary["per_split"] == [summary["accuracy"]]
    assert summary["accuracy"] > 50 > summary["controls"]["shuffled"]["accuracy"]
    assert (summary["chance"], summary["settings"]["side_info"]) == (25, ["gaze", "attributes"])
    assert "simulated" in done.stderr


def test_train_writes_a_model_once(tmp_path):
    model = tmp_path / "m.onnx"
    done = run_cli(
        "train", "synthetic", "-o", model, "--split", 0, "--teach", "--fusion", "avg", "--window-ms", 50
    )
    card, content = Model.load(model).card, model.read_bytes()
    assert "chance" in done.stdout
    assert (len(card.seen_classes), len(card.taught_classes), card.recipe) == (16, 5, "paper")
    assert card.detector == IdtSettings(min_duration_s=0.05)
    assert "--overwrite" in run_cli("train", "synthetic", "-o", model, expect=1).stderr
    assert model.read_bytes() == content


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["cub-vw"], "gazeshot data fetch"), (["synthetic", "--side-info", "smell"], "Choose from")],
)
def test_bad_requests_say_what_to_do(tmp_path, arguments, message):
    done = run_cli("evaluate", *arguments, expect=1, env={"GAZESHOT_DATA": str(tmp_path)})
    assert message in done.stderr
    assert not done.stdout
