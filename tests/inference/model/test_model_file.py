import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeshot.inference.model.classbook import ClassBook
from gazeshot.inference.model.file import MAX_MODEL_BYTES, write_model
from gazeshot.inference.model.model import Model
from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.trials.trial import Trial

VERSION_1 = Path(__file__).with_name("version-1.onnx")
FEATURES = np.array([np.linspace(1, 5, 16), np.linspace(4, 2, 16)], np.float32)
# What the first release scored, for the class in the file and for two taught in the test.
EXPECTED = [[-0.339991, 0.041126, 0.030726], [0.154982, -0.14274, -0.109542]]


def changed(tmp_path, change):
    model = onnx.load(VERSION_1)
    change(model)
    (tmp_path / "changed.onnx").write_bytes(model.SerializeToString())
    return tmp_path / "changed.onnx"


def test_a_version_1_file_still_reads_gaze_and_scores_as_it_did():
    model = Model.load(VERSION_1)
    book = ClassBook(model)
    assert (model.card.study, model.card.observers, book.labels) == ("ring", ("ann",), ["class 0"])
    fixations = np.array([[0, 0.2, 0.3, 0.4, 3], [0.2, 0.4, 0.35, 0.6, 3.2], [0.6, 0.3, 0.2, 0.5, 3.1]])
    book.add(Trial("ann", "a.png", "new", fixations), Trial("bo", "a.png", "newer", fixations[::-1]))
    np.testing.assert_allclose(model.scores(FEATURES, book.embeddings()[1]), EXPECTED, atol=1e-5)


def test_any_onnx_runtime_can_run_the_file_with_class_embeddings_as_an_input():
    onnx.checker.check_model(VERSION_1, full_check=True)
    model = Model.load(VERSION_1)
    embeddings = np.random.default_rng(0).normal(size=(7, model.card.embedding_size)).astype(np.float32)
    session = onnxruntime.InferenceSession(VERSION_1, providers=["CPUExecutionProvider"])
    (scores,) = session.run(["scores"], {"features": FEATURES, "class_embeddings": embeddings})
    np.testing.assert_allclose(scores, model.contents.weights.scores(FEATURES, embeddings), atol=1e-5)


@given(st.data())
def test_a_damaged_file_is_refused_or_scores_the_same(tmp_path_factory, data):
    content = bytearray(VERSION_1.read_bytes())
    at = data.draw(st.integers(0, 1500) | st.integers(0, len(content) - 1))
    content[at] ^= data.draw(st.integers(1, 255))
    path = tmp_path_factory.getbasetemp() / "damaged.onnx"
    path.write_bytes(content[: at + 1] if data.draw(st.booleans()) else content)
    try:
        damaged = Model.load(path)
    except GazeshotError as error:
        assert str(path) in str(error)
    else:
        whole = Model.load(VERSION_1)
        assert damaged.card == whole.card
        assert (damaged.image_codes(FEATURES) == whole.image_codes(FEATURES)).all()


@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n", b"\x80\x04\x95 a pickle"])
def test_other_kinds_of_file_are_named_as_such(tmp_path, content):
    (tmp_path / "m.onnx").write_bytes(content)
    with pytest.raises(GazeshotError, match=r"not an? (ONNX|gazeshot) model.*gazeshot train"):
        Model.load(tmp_path / "m.onnx")


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    with pytest.raises(GazeshotError, match="no model file"):
        Model.load(tmp_path)
    with (tmp_path / "huge.onnx").open("wb") as file:
        file.truncate(MAX_MODEL_BYTES + 1)
    with pytest.raises(GazeshotError, match="limit is 500 MB"):
        Model.load(tmp_path / "huge.onnx")
    (tmp_path / "huge.onnx").unlink()


def drop_metadata(model):
    del model.metadata_props[:]


def come_from_the_future(model):
    model.metadata_props[0].value = json.dumps({"format_version": 2, "anything": "else"})


def point_outside(model):
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "weights.bin")


def swap_an_operator(model):
    model.graph.node[0].op_type = "Add"


def change_a_weight(model):
    model.graph.initializer[0].raw_data = bytes(len(model.graph.initializer[0].raw_data))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (drop_metadata, "not a gazeshot model"),
        (come_from_the_future, "format 2.*Upgrade"),
        (point_outside, "external data"),
        (swap_an_operator, "graph has been changed"),
        (change_a_weight, "checksum"),
    ],
)
def test_a_changed_model_is_refused_with_the_cause(tmp_path, change, message):
    with pytest.raises(GazeshotError, match=message):
        Model.load(changed(tmp_path, change))


def test_numbers_that_are_not_finite_are_refused(tmp_path):
    contents = Model.load(VERSION_1).contents
    write_model(tmp_path / "m.onnx", replace(contents, taught=contents.taught * np.nan))
    with pytest.raises(GazeshotError, match="not finite"):
        Model.load(tmp_path / "m.onnx")


def test_features_of_another_size_are_refused():
    with pytest.raises(GazeshotError, match=r"rows of 16 numbers.*\(2, 384\)"):
        Model.load(VERSION_1).image_codes(np.zeros((2, 384)))
