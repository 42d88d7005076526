import gzip
import json
from math import nan

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.markers import Marker, TrialEnd, TrialStart, parse_marker

ASC = """** CONVERTED FROM made.edf
MSG\t900 !CAL points
   5.5  6.5  7.5  8.5
MSG\t990 GAZE_COORDS 0.00 0.00 1279.00 1023.00
START\t1000 \tLEFT\tRIGHT\tSAMPLES\tEVENTS
SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t2000.00\tTRACKING\tCR\tFILTER\t2
1000\t  100.5\t  200.5\t  288.0\t  110.5\t  210.5\t  305.0\t.....
SFIX L   1000
1000\t   .\t   .\t    0.0\t  111.5\t  211.5\t  305.0\t.C...
MSG\t1001 TRIALID one
END\t1001 \tSAMPLES\tEVENTS\tRES\t  47.75\t  45.92
\t  -63     7   -44     4
START\t2000 \tRIGHT\tSAMPLES\tEVENTS
SAMPLES\tGAZE\tRIGHT\tRATE\t 500.00\tTRACKING\tCR\tFILTER\t2
2000\t  300.0\t  400.0\t  290.0\t...
"""


@pytest.mark.parametrize(
    "text", [ASC, ASC.replace("\n", "\r\n"), ASC.replace("\t", "  "), ASC + "2002\t  30"]
)
def test_eyelink_blocks_with_different_eyes(tmp_path, text):
    (tmp_path / "a.asc").write_bytes(text.encode())
    recording = read_recording(tmp_path / "a.asc")
    assert (recording.screen.width_px, recording.screen.height_px) == (1280, 1024)
    assert recording.markers == (Marker(1.001, "TRIALID one"),)
    assert_allclose(
        recording.samples.values[:, [0, 1, 2, 4, 5]],
        [[1, 100.5, 200.5, 110.5, 210.5], [1.0005, nan, nan, 111.5, 211.5], [2, nan, nan, 300, 400]],
    )
    assert np.isnan(recording.samples.pupil_mm).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ASC.replace("SAMPLES\tGAZE", "SAMPLES\tHREF"), "HREF"),
        (ASC.replace("300.0", "oops"), "sample at '2000'"),
        (ASC[: ASC.index("START")], "no gaze samples"),
    ],
)
def test_eyelink_faults(tmp_path, text, cause):
    (tmp_path / "a.asc").write_text(text)
    with pytest.raises(GazeshotError, match=cause):
        read_recording(tmp_path / "a.asc")


def bids(root, origin=("top", "left"), **physio):
    folder = root / "sub-01" / "beh"
    folder.mkdir(parents=True)
    screen = {
        "ScreenDistance": 0.6,
        "ScreenSize": [0.4, 0.3],
        "ScreenResolution": [800, 600],
        "ScreenOrigin": origin,
    }
    sidecars = {
        root / "dataset_description.json": {},
        root / "task-look_physio.json": {
            "Columns": ["timestamp", "x_coordinate", "y_coordinate", "pupil_size"],
            "SamplingFrequency": 1000,
            "StartTime": -2,
            "timestamp": {"Units": "ms"},
            "x_coordinate": {"Units": "pixel"},
            "pupil_size": {"Units": "arbitrary"},
            "RecordedEye": "left",
        },
        root / "task-other_physio.json": {"Columns": ["cardiac"]},
        root / "task-look_events.json": {"StimulusPresentation": screen},
        folder / "sub-01_task-look_recording-eye1_physio.json": {"RecordedEye": "right", **physio},
    }
    for path, content in sidecars.items():
        path.write_text(json.dumps(content))
    events = "onset\tduration\ttrial_type\tstim_file\n0.5\t1\tshow\twren/1.jpg\n2\tn/a\tpress\tn/a\n"
    (folder / "sub-01_task-look_events.tsv").write_text(events)
    path = folder / "sub-01_task-look_recording-eye1_physio.tsv.gz"
    path.write_bytes(gzip.compress(b"1\tn/a\tn/a\tn/a\n2\t100.5\t200\t5\n3\t101.5\t200\t5\n"))
    return path


@pytest.mark.parametrize(("origin", "y_px"), [(("top", "left"), 200), (("bottom", "left"), 400)])
def test_bids_with_inherited_sidecars(tmp_path, origin, y_px):
    recording = read_recording(bids(tmp_path, origin))
    assert (recording.format, recording.screen, recording.notes) == (
        "BIDS",
        Screen(800, 600, 400, 300, 600),
        (),
    )
    assert_allclose(recording.samples.values[1], [0.002, nan, nan, nan, 100.5, y_px, nan, nan])
    assert [one.time_s for one in recording.markers] == pytest.approx([2.501, 3.501, 4.001])
    assert [parse_marker(one.text) or one.text for one in recording.markers] == [
        TrialStart("wren/1.jpg"),
        TrialEnd(),
        "press",
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"origin": ("center", "center")}, "direction of y"),
        ({"SampleCoordinateSystem": "eye-in-head"}, "eye-in-head"),
        ({"Columns": 3}, "not valid BIDS"),
        ({"Columns": ["timestamp", "x_coordinate", "y_coordinate"]}, "more columns"),
        ({"Columns": ["timestamp", "cardiac", "respiratory", "trigger"]}, "no columns for gaze"),
    ],
)
def test_bids_faults(tmp_path, options, cause):
    with pytest.raises(GazeshotError, match=cause):
        read_recording(bids(tmp_path, **options))


def test_bids_without_its_sidecar(tmp_path):
    path = bids(tmp_path / "set").rename(tmp_path / "sub-01_physio.tsv.gz")
    with pytest.raises(GazeshotError, match=r"needs the _physio\.json"):
        read_recording(path)
