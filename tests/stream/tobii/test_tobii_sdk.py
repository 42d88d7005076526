"""The stand-in, and every name that gazeshot uses, against the real SDK. No tracker is sought or contacted.

It needs only Python 3.10, pytest and tobii-research. `.ci/run` has the command.
"""

import inspect
import re
import time
from pathlib import Path

import pytest

from support import tobii as stand_in
from support.needs import need_module

need_module("tobii_research")
real = __import__("tobii_research")

ROOT = Path(__file__).parents[3]
SOURCE = "\n".join(
    path.read_text(encoding="utf-8") for path in [*ROOT.glob("stream/tobii/*.py"), ROOT / "app/lab/bridge.py"]
)
FAKE = stand_in.make_sdk()


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize(
    ("pattern", "owner", "at_least"),
    [
        (r"(?<!tobii\.)(?<![a-z])sdk\.(\w+)", real, 10),
        (r"\bdevice\.(\w+)", real.EyeTracker, 10),
        (r"\b_calibration\.(\w+)", real.ScreenBasedCalibration, 5),
        (r"\barea\.(\w+)", real.DisplayArea, 4),
        (r'"(EyeTracker\w+Error)"', real, 5),
    ],
)
def test_every_name_in_the_source_exists(pattern, owner, at_least):
    names = set(re.findall(pattern, SOURCE))
    assert len(names) >= at_least
    assert [name for name in names if not hasattr(owner, name)] == []


@pytest.mark.parametrize("name", vars(FAKE))
def test_the_stand_in_has_the_real_signatures(name):
    ours, theirs = getattr(FAKE, name), getattr(real, name)
    if isinstance(ours, str):
        assert isinstance(theirs, str)
    elif inspect.isfunction(ours):
        assert parameters(ours) == parameters(theirs)
    elif issubclass(ours, Exception):
        assert issubclass(theirs, Exception)
    else:
        for member, value in vars(ours).items():
            if isinstance(value, property):
                assert isinstance(getattr(theirs, member), property)
            elif member == "__init__" or not member.startswith("_"):
                assert parameters(value) == parameters(getattr(theirs, member)), member


@pytest.mark.parametrize(("kind", "attributes"), stand_in.RECORDS.items())
def test_results_have_the_attributes_that_are_read(kind, attributes):
    assert all(isinstance(getattr(getattr(real, kind), name), property) for name in attributes)


def test_the_sdk_reads_the_stand_ins_gaze_keys_as_we_do():
    sample = {"device_time_stamp": 1, "system_time_stamp": 2}
    sample |= stand_in.eye("left", (0.25, 0.75), 3.5, (1.0, 2.0, 600.0)) | stand_in.eye("right")
    if real.__version__.startswith("1."):
        sample |= {
            f"{side}_gaze_origin_in_trackbox_coordinate_system": stand_in.NAN3 for side in ("left", "right")
        }
    gaze = real.GazeData(sample)
    assert gaze.system_time_stamp == 2
    assert gaze.left_eye.gaze_point.position_on_display_area == (0.25, 0.75)
    assert gaze.left_eye.gaze_origin.position_in_user_coordinates == (1.0, 2.0, 600.0)
    assert gaze.left_eye.pupil.diameter == 3.5
    for eye, seen in ((gaze.left_eye, True), (gaze.right_eye, False)):
        assert (eye.gaze_point.validity, eye.gaze_origin.validity, eye.pupil.validity) == (seen,) * 3


def test_the_system_clock_counts_microseconds():
    def reading():
        return time.perf_counter(), real.get_system_time_stamp() / 1e6, time.perf_counter()

    first = reading()
    time.sleep(0.05)
    second = reading()
    assert second[0] - first[2] - 0.001 <= second[1] - first[1] <= second[2] - first[0] + 0.001
