from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.layouts.description import StreamDescription
from gazeshot.stream.layouts.layout import recognise
from gazeshot.stream.layouts.own import own_desc_xml
from gazeshot.stream.screen import Geometry, Screen
from support import senders
from support.senders import info_xml, stream_of


def layout_of(xml, channels=None, **geometry):
    return recognise(StreamDescription.from_xml(xml), Geometry(**geometry), channels)


def points(layout, rows):
    samples = layout.decode(np.array(rows, np.float32), np.arange(len(rows), dtype=float))
    return np.stack([samples.x_px, samples.y_px], axis=1)


@pytest.mark.parametrize(
    ("channels", "count", "name", "distance_mm"),
    [
        (senders.app_tobii_pro(), 6, "App-TobiiPro", nan),
        (senders.bcipy(), 8, "App-TobiiPro (BciPy)", nan),
        (senders.titta(), 37, "TittaLSL", 600),
        (senders.titta(track_box=True), 43, "TittaLSL", 600),
        (senders.tobiilsl(), 31, "Tobii SDK", 600),
        (senders.app_tobii(), 14, "App-Tobii", 600),
        (senders.xdf_convention(), 8, "XDF gaze convention", 600),
    ],
    ids=["A", "B", "C", "D", "F", "H", "XDF"],
)
@pytest.mark.parametrize("reordered", [False, True])
def test_binocular_senders_are_recognised_by_their_labels(channels, count, name, distance_mm, reordered):
    assert len(channels) == count
    if reordered:
        channels = [one for one in reversed(channels) if one[0]]
    xml, rows = stream_of(channels, name="anything", kind="Other")
    layout = layout_of(xml)
    assert layout.name == name
    assert not any("no unit" in note for note in layout.notes) or name == "App-Tobii"
    assert_allclose(
        layout.decode(np.array(rows, np.float32), np.array([5.0, 6.0])).values,
        [[5, 480, 540, 3, 1440, 270, 4, distance_mm], [6, nan, nan, nan, 1440, 270, 4, distance_mm]],
    )


def test_stream_engine_sends_one_normalised_point():
    xml = info_xml([{"label": axis, "unit": "normalized", "type": "screen"} for axis in "xy"], kind="gaze")
    layout = layout_of(xml, screen_px=(1000, 500))
    assert_allclose(
        points(layout, [[0.5, 0.25], [nan, nan], [-0.125, 1.5]]), [[500, 125], [nan, nan], [-125, 750]]
    )


def test_an_unlabelled_pair_is_pixels_with_zero_for_lost():
    layout = layout_of(info_xml([], count=2))
    assert_allclose(
        points(layout, [[800, 600], [0, 0], [0, 300], [inf, 5]]), [[800, 600], [nan] * 2, [0, 300], [nan] * 2]
    )
    assert any("no unit" in note for note in layout.notes)


def test_labels_in_one_text_and_surplus_labels_are_understood():
    one_text = info_xml([], count=3, desc="<desc><channels>pupil, gaze_x, gaze_y</channels></desc>")
    assert_allclose(points(layout_of(one_text), [[3, 0.5, 0.5]]), [[960, 540]])
    surplus = info_xml(["x", "y", "left_x", "left_y"], count=2)
    assert_allclose(points(layout_of(surplus), [[100, 200]]), [[100, 200]])


def test_pupil_capture_counts_upwards_in_its_scene_camera():
    point = [
        {"label": f"norm_pos_{axis}", "type": f"Screen{axis.upper()}", "unit": "normalized"} for axis in "xy"
    ]
    pupils = [
        {"label": "diameter", "eye": "left", "type": "Diameter", "unit": unit} for unit in ("pixels", "mm")
    ]
    layout = layout_of(info_xml(["confidence", *point, *pupils]))
    assert_allclose(layout.decode([[0.9, 0.25, 0.25, 9, 3]], [0.0]).values[0, 1:4], [480, 810, 3])
    assert "scene camera" in layout.notes[0]


def test_gaze_does_not_depend_on_the_pupil():
    layout = layout_of(stream_of(senders.app_tobii_pro())[0])
    samples = layout.decode([[0.5, 0.5, nan, 0.5, 0.5, -1]], [0.0])
    assert (samples.x_px[0], np.isnan(samples.pupil_mm[0])) == (960, True)


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (info_xml([], count=2, name="BioSemi", kind="EEG"), "no labels"),
        (info_xml(["x", "y", "z"], name="IMU", kind="Accelerometer"), "x, y, z"),
        (info_xml([], count=6), "--channels"),
        (senders.marker_xml(), "text"),
        ("<info><name>cut", "cannot be read"),
        (info_xml([], count=10**9), "1000000000 channels"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><info/>', "entities"),
    ],
)
def test_other_streams_are_refused_with_the_cause(xml, cause):
    with pytest.raises(GazeshotError, match=cause):
        layout_of(xml)


@pytest.mark.parametrize(
    ("channels", "row", "expected"),
    [
        ("x=2,y=0", [0.5, 9, 0.25], [480, 540]),
        ("X = c, y = A, units=pixels", [2, 9, 1], [1, 2]),
        ("x=0,y=1,units=px,origin=center-up", [0, 100, 0], [960, 440]),
        ("x=0,y=1,units=norm,origin=centre-up", [1, 1, 0], [1920, 0]),
        ("x=0,y=1,units=height,origin=centre-up", [0.5, -0.5, 0], [1500, 1080]),
        ("x=0,y=1,units=norm,origin=bottom-left", [0.25, 0.25, 0], [480, 810]),
        ("x=0,y=1,units=mm,origin=top-left", [509, 143, 0], [1920, 540]),
        ("x=0,y=1,units=deg,origin=centre", [1, 0, 0], [960 + Screen().px_per_deg[0], 540]),
        ("x=0,y=1,valid=2", [100, 200, 0], [nan, nan]),
    ],
)
def test_channels_can_be_mapped_by_hand(channels, row, expected):
    assert_allclose(points(layout_of(info_xml(list("abc")), channels), [row]), [expected])


@pytest.mark.parametrize(
    ("channels", "cause"),
    [
        ("x=0,y=7", "'7', which is not there"),
        ("x=0", "No gaze"),
        ("0,1", "key=value"),
        ("x=0,x=1", "each key once"),
        ("x=0,y=1,units=feet", "one of px"),
        ("x=0,y=1,units=deg", "origin="),
        ("rate=fast", "rate=300"),
        ("time=0,x=1,y=2", "own time stamps"),
    ],
)
def test_a_wrong_map_names_its_fault(channels, cause):
    with pytest.raises(GazeshotError, match=cause):
        layout_of(info_xml(list("abc")), channels)


def test_the_header_to_record_keeps_what_the_user_stated():
    live = layout_of(info_xml(list("abc")), "x=2,y=1", screen_px=(2560, 1440))
    later = layout_of(live.xml)
    assert later.screen == live.screen
    assert_allclose(points(later, [[0, 0.5, 0.25]]), [[640, 720]])


@given(arrays(np.float64, (5, 7), elements=st.floats(-1e9, 1e9)))
def test_our_own_stream_comes_back_exactly(values):
    screen = Screen(2560, 1440, 597.5, 336.25, 612.5)
    xml = info_xml(
        [], count=7, form="double64", desc=own_desc_xml(screen, simulated=True, acquisition={"model": "<&>"})
    )
    layout = layout_of(xml)
    assert (layout.screen, layout.notes, StreamDescription.from_xml(xml).simulated) == (screen, (), True)
    assert_array_equal(layout.decode(values, np.zeros(5)).values[:, 1:], values)


def test_overruling_a_source_is_said():
    layout = layout_of(info_xml([], count=7, desc=own_desc_xml(Screen())), distance_mm=500.0)
    assert layout.screen.distance_mm == 500
    assert "although the source says 650" in layout.notes[0]


@given(arrays(np.float32, (6, 2), elements=st.floats(width=32)))
def test_decoding_does_not_depend_on_chunking(rows):
    layout = layout_of(info_xml(["x", "y"]))
    whole = points(layout, rows)
    assert_array_equal(whole, np.concatenate([points(layout, row[None]) for row in rows]))
    assert not np.isinf(whole).any()
    assert len(layout.decode(np.empty((0, 2)), np.empty(0))) == 0
