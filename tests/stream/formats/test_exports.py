"""Gaze tables made here, in the manner of each exporter."""

from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.delimited.bulk import read_columns
from gazeshot.stream.formats.delimited.header import Column, find_header
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.screen import Geometry, Screen
from gazeshot.stream.trials.markers import TrialEnd, TrialStart, parse_marker


@pytest.fixture
def read(tmp_path):
    def read(rows, channels=None, *, separator="\t", above="", end="\n", **geometry):
        """A row is a dictionary, and lacks the cells that are empty."""
        names = list(dict.fromkeys(name for row in rows for name in row))
        lines = [names, *([str(row.get(name, "")) for name in names] for row in rows)]
        path = tmp_path / "gaze.txt"
        path.write_text(above + "\n".join(map(separator.join, lines)) + end, encoding="utf-8")
        return read_recording(path, Geometry(**geometry), channels)

    return read


def plain(time="time", step=0.01, x=800, y=600, count=20, **more):
    return [{time: 7 + index * step, "x": x, "y": y, **more} for index in range(count)]


def pro_lab(participant="P1", recording="R1"):
    always = {
        "Participant name": participant,
        "Recording name": recording,
        "Recording resolution width [px]": 2000,
        "Recording resolution height [px]": 1000,
    }
    media = {
        "Presented Media name": "wren.jpg",
        "Presented Media width [px]": 400,
        "Presented Media height [px]": 300,
        "Presented Media position X [DACS px]": 800,
        "Presented Media position Y [DACS px]": 350,
    }
    rows = []
    for index in range(30):
        x, y = 100 + 50 * index, 100 + 200 * (index % 4)
        row = {
            "Recording timestamp [ms]": 200 + round(index * 10 / 3),
            "Sensor": "Eye Tracker",
            "Eyetracker timestamp [μs]": 9_000_000 + round(index * 10_000 / 3),
            "Validity left": "Invalid",
            "Validity right": "Valid",
            "Gaze point left X [DACS px]": "",
            "Gaze point left Y [DACS px]": "",
            "Gaze point right X [DACS px]": x,
            "Gaze point right Y [DACS px]": y,
            "Gaze point right X [DACS mm]": str(x / 4).replace(".", ","),
            "Gaze point right Y [DACS mm]": str(y / 4).replace(".", ","),
            "Gaze point right X [MCS norm]": "0,5",
            "Pupil diameter right [mm]": "2,989",
            "Eye position right Z [DACS mm]": "612,0",
        }
        rows.append(row | (media if 7 <= index < 21 else {}))
    rows.insert(21, {"Recording timestamp [ms]": 268, "Event": "ImageStimulusEnd", "Event value": "wren"})
    rows.insert(10, {"Recording timestamp [ms]": 231, "Sensor": "Mouse"})
    rows.insert(7, {"Recording timestamp [ms]": 221, "Event": "ImageStimulusStart", "Event value": "wren"})
    rows.insert(0, {"Recording timestamp [ms]": 0, "Event": "RecordingStart"})
    return [row | always for row in rows]


@pytest.mark.parametrize(
    "without",
    [(), ("Sensor",), ("Sensor", "Validity left", "Validity right"), ("Participant name", "Recording name")],
)
def test_pro_lab_with_whichever_columns_the_lab_chose(read, without):
    recording = read([{name: cell for name, cell in row.items() if name not in without} for row in pro_lab()])
    assert (recording.format, recording.notes) == ("Tobii Pro Lab", ())
    assert recording.screen == Screen(2000, 1000, 500, 250, 612)
    assert_allclose(recording.samples.time_s, 9 + np.arange(30) / 300, atol=1e-6)
    assert_allclose(recording.samples.values[1, 1:], [nan, nan, nan, 150, 300, 2.989, 612])


def test_stimulus_events_become_trial_markers_on_the_trackers_clock(read):
    first, start, end = read(pro_lab()).markers
    assert (first.text, first.time_s) == ("RecordingStart", pytest.approx(8.8))
    assert parse_marker(start.text) == TrialStart("wren.jpg", observer="P1", rect_px=(800, 350, 400, 300))
    assert parse_marker(end.text) == TrialEnd()
    assert [start.time_s, end.time_s] == pytest.approx([9.021, 9.068], abs=0.0005)


def test_a_stimulus_column_alone_gives_trials(read):
    shown = ["", "a.jpg", " a.jpg", "b.jpg", "", "b.jpg"]
    rows = [
        row | {"image": image, "class": image.strip()[:1]} for row, image in zip(plain(), shown, strict=False)
    ]
    markers = [(round(one.time_s, 2), parse_marker(one.text)) for one in read(rows).markers]
    a, b, end = TrialStart("a.jpg", "a"), TrialStart("b.jpg", "b"), TrialEnd()
    assert markers == [(7.01, a), (7.03, end), (7.03, b), (7.04, end), (7.05, b), (7.05, end)]


@pytest.mark.parametrize(
    ("other", "cause", "choice"),
    [
        (("P1", "R2"), "2 recordings: R1, R2", "recording=R2"),
        (("P 2", "R1"), "2 participants", "participant=P 2"),
    ],
)
def test_several_recordings_are_never_merged(read, other, cause, choice):
    rows = pro_lab() + pro_lab(*other)[:12]
    with pytest.raises(GazeshotError, match=cause):
        read(rows)
    assert len(read(rows, choice).samples) == 10
    with pytest.raises(GazeshotError, match="Choose one of"):
        read(rows, choice + "x")


def test_studio_3_has_pixels_and_zero_for_good(read):
    rows = [
        {
            "RecordingResolution": "1280 x 1024",
            "RecordingTimestamp": 10 * index,
            "GazePointLeftX (ADCSpx)": 300,
            "GazePointLeftY (ADCSpx)": 400,
            "GazePointX (ADCSpx)": 1,
            "ValidityLeft": 4 * (index == 1),
            "PupilLeft": -1 if index == 2 else 3.5,
            "": "",
        }
        for index in range(4)
    ]
    recording = read(rows, above="\ufeff")
    assert (recording.format, recording.screen.width_px) == ("Tobii Studio", 1280)
    assert_allclose(recording.samples.x_px, [300, nan, 300, 300])
    assert np.isnan(recording.samples.pupil_mm[2])


@pytest.mark.parametrize(
    ("above", "width_px"), [("", 1280), ("Recording resolution:\t1600 x 1200\n\n", 1600)]
)
def test_older_studio_gives_away_its_resolution(read, above, width_px):
    cells = [("617,5", "261,5", 0), (-1280, -1024, 4), ("618,5", "262,5", 0)]
    rows = [
        {"Timestamp": 20 * index, "GazePointXLeft": x, "GazePointYLeft": y, "ValidityLeft": code}
        for index, (x, y, code) in enumerate(cells)
    ]
    recording = read(rows, above=above)
    assert recording.screen.width_px == width_px
    assert_allclose(recording.samples.x_px, [617.5, nan, 618.5])


@pytest.mark.parametrize("point", ["(0.25, 0.5)", "[0.25 0.5]", "(np.float64(0.25), np.float64(0.5))"])
def test_an_sdk_dump_has_tuples_and_may_be_cut(read, point):
    rows = [
        {
            "system_time_stamp": "1.56467E+15",
            "left_gaze_point_on_display_area": "(nan, nan)" if index == 1 else point,
            "left_gaze_point_validity": int(index != 1),
            "device_time_stamp": 10_000 * index,
        }
        for index in range(3)
    ]
    recording = read(rows, separator=";", end="\n1.56467E+15;(0.2")
    assert_allclose(recording.samples.values[:, :3], [[0, 480, 540], [0.01, nan, nan], [0.02, 480, 540]])
    assert "cut off" in recording.notes[0]


def test_pandas_quotes_tuples_and_markers(read):
    rows = [{"t": index / 100, "left_gaze_point_on_display_area": '"(0.25, 5e-05)"'} for index in range(3)]
    rows[1]["marker"] = '"{""event"": ""trial_end"", ""discard"": true}"'
    recording = read(rows, separator=",")
    assert_allclose(recording.samples.values[0, 1:3], [480, 0.054])
    assert [parse_marker(one.text) for one in recording.markers] == [TrialEnd(discard=True)]


def test_titta_keys_with_true_and_false(read):
    point = {"right_gaze_point_on_display_area_x": 0.5, "right_gaze_point_on_display_area_y": 0.25}
    rows = [
        {"system_time_stamp": 1667 * index, **point, "right_gaze_point_valid": index != 1}
        for index in range(3)
    ]
    assert_allclose(read(rows, separator=",").samples.y_px, [270, nan, 270])


@pytest.mark.parametrize(
    ("name", "step"),
    [("time", 0.01), ("t", 10), ("Timestamp", 1e4), ("time", 1e7), ("time_ms", 10), ("Time (µs)", 1e4)],
)
def test_the_time_unit_follows_from_the_name_or_the_steps(read, name, step):
    assert_allclose(np.diff(read(plain(name, step)).samples.time_s), 0.01)


def test_times_can_be_dates(read):
    rows = [row | {"time": f"2024-03-04T10:00:59.{index}5Z"} for index, row in enumerate(plain(count=9))]
    assert_allclose(np.diff(read(rows).samples.time_s), 0.1, atol=1e-6)


def test_rows_can_be_timed_by_a_rate_and_empty_ones_take_their_time(read):
    rows = [{"x": 5, "y": 50}, {"x": 6, "y": 60}, {}, {"x": 7, "y": 70}]
    assert_allclose(read(rows, "rate=50,units=px").samples.time_s, [0, 0.02, 0.06])


@pytest.mark.parametrize(
    ("rows", "cause", "channels", "x_px"),
    [
        (plain("time_s", 10), "0.1 samples a second", "time_unit=ms", 800),
        ([row | {"time": 1 + index} for index, row in enumerate(plain())], "row numbers", "rate=60", 800),
        (plain(step=0), "repeats itself", "rate=60", 800),
        (plain("zeit"), "no column of times among zeit", "time=zeit", 800),
        (plain(x=-200, y=100), "screen's centre", "origin=centre-up", 760),
        (plain(x=-0.5, y=0.25), "screen's centre", "origin=centre-up", 480),
        (plain(x=0, y=8), "too small for pixels", "units=deg,origin=centre", 960),
        ([{"t": row["time"], "x_px": 0.5, "y_px": 0.4} for row in plain()], "are in px", "units=norm", 960),
        (
            [{"t": row["time"], "x": 800, "up": 5} for row in plain()],
            "for gaze y among t, x, up",
            "y=up",
            800,
        ),
    ],
)
def test_what_is_ambiguous_is_asked_for(read, rows, cause, channels, x_px):
    with pytest.raises(GazeshotError, match=cause):
        read(rows)
    assert read(rows, channels).samples.x_px[0] == x_px


def test_unsorted_rows_are_refused(read):
    with pytest.raises(GazeshotError, match="Sort the rows"):
        read(plain()[::-1])


@pytest.mark.parametrize("lost", [0, -1, -32768, "NaN", "", "inf", "."])
def test_the_usual_codes_for_lost_gaze(read, lost):
    rows = plain(count=4)
    rows[1] |= {"x": lost, "y": lost}
    assert_allclose(read(rows).samples.x_px, [800, nan, 800, 800])


def test_a_users_validity_is_one_for_good_and_pupils_must_be_in_mm(read):
    recording = read(
        [row | {"validity": int(index != 1)} for index, row in enumerate(plain(count=3, pupil=900))]
    )
    assert_allclose(recording.samples.x_px, [800, nan, 800])
    assert any("'pupil' is not in mm" in note for note in recording.notes)


def test_fractions_use_the_users_screen(read):
    assert_allclose(read(plain(x=0.5, y=0.25), screen_px=(800, 600)).samples.values[0, 1:3], [400, 150])


def test_a_table_without_a_header(tmp_path):
    path = tmp_path / "bare.txt"
    np.savetxt(path, [[0.01 * index, 800, 600] for index in range(5)])
    assert_allclose(read_recording(path).samples.values[-1, :3], [0.04, 800, 600])
    np.savetxt(path, [[3, 600, 800, 10 * index] for index in range(5)], delimiter=",")
    with pytest.raises(GazeshotError, match="4 columns and no header"):
        read_recording(path)
    assert_allclose(read_recording(path, channels="time=3,x=2,y=1").samples.values[-1, :3], [0.04, 800, 600])


@given(
    st.lists(st.floats(-1e9, 1e9) | st.integers(-(10**20), 10**20) | st.just("NA"), min_size=1, max_size=6),
    st.sampled_from(".,"),
)
def test_the_compiled_scan_and_polars_read_the_same_numbers(tmp_path_factory, cells, mark):
    path = tmp_path_factory.mktemp("scan") / "a.csv"
    # A stray quote sends the rows to Polars.
    for first in ("a", '"a; ""b"""', '24" screen'):
        path.write_text("a;b;c\n" + "".join(f"{first};{cell};0.5\n" for cell in cells).replace(".", mark))
        read = read_columns(find_header(path, lambda names: "b" in names), {"b": Column(1)}).numbers["b"]
        np.testing.assert_array_equal(read, [nan if cell == "NA" else float(cell) for cell in cells])


def test_a_file_of_many_blocks_keeps_every_row_and_line_number(tmp_path):
    path, count = tmp_path / "long.csv", 60_000
    text = "time_ms,x,y,other\n" + "".join(
        f"{4 * row},{row % 999 + 100},{7 + row // 50_000},{'-' * 70}\r\n" for row in range(count)
    )
    path.write_bytes(text.encode())
    rows = np.arange(count)
    assert_allclose(read_recording(path).samples.values[:, 1:3], np.c_[rows % 999 + 100, 7 + rows // 50_000])
    path.write_bytes(f"{text}0,oops,7,\n".encode())
    with pytest.raises(GazeshotError, match="line 60,002"):
        read_recording(path)
