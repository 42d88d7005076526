"""Small studies, and a tiny encoder that needs no torch."""

import msgspec
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from gazeshot.inference.encoders.backbone import CARD_KEY, EncoderCard, Framing
from gazeshot.stream.formats.recorder import Recorder
from gazeshot.stream.layouts.own import own_desc_xml


def save_image(path, colour="red", size=(200, 100), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(path, **options)
    return path


def save_xdf(path, recording):
    def header(kind, channels, rate, form, desc=""):
        return (
            f"<info><name>{kind}</name><type>{kind}</type><channel_count>{channels}</channel_count>"
            f"<nominal_srate>{rate}</nominal_srate><channel_format>{form}</channel_format>{desc}</info>"
        )

    with Recorder(path, print) as recorder:
        desc = own_desc_xml(recording.screen, simulated=True)
        gaze = recorder.add_stream(header("Gaze", 7, 300, "double64", desc))
        markers = recorder.add_stream(header("Markers", 1, 0, "string"))
        recorder.samples(gaze, recording.samples.values[:, 1:], recording.samples.time_s)
        recorder.markers(markers, [m.text for m in recording.markers], [m.time_s for m in recording.markers])


def mean_colour_encoder(name="test/mean-colour", version=1, gain=1.0):
    """An exported encoder whose three features are an image's mean red, green and blue."""
    graph = helper.make_graph(
        [
            helper.make_node("Cast", ["pixels"], ["floats"], to=TensorProto.FLOAT),
            helper.make_node("ReduceMean", ["floats"], ["mean"], axes=[1, 2], keepdims=0),
            helper.make_node("Mul", ["mean", "gain"], ["features"]),
        ],
        "encoder",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, [1, 8, 8, 3])],
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [1, 3])],
        [numpy_helper.from_array(np.full(3, gain, np.float32), "gain")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    card = EncoderCard(version, name, str(gain), 3, Framing(8, None, 2))
    helper.set_model_props(model, {CARD_KEY: msgspec.json.encode(card).decode()})
    return model


def save_encoder(path, **options):
    onnx.save(mean_colour_encoder(**options), path)
    return path
