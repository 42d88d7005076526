import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
import pyxdf
from numpy.testing import assert_allclose, assert_array_equal

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.formats.xdf import chunks
from gazeshot.stream.screen import Screen
from gazeshot.stream.trials.markers import Marker
from support.senders import header_chunk, info_xml, marker_xml, offset_chunk, xdf_bytes

VERSION_1 = Path(__file__).with_name("version_1.xdf")
BOUNDARY = chunks.chunk(chunks.BOUNDARY, chunks.BOUNDARY_SIGNATURE)


def gaze_header(stream, **options):
    return header_chunk(stream, info_xml(["x", "y"], **options))


def gaze(stream, stamps_s, x=500):
    return chunks.numbers_chunk(
        stream, np.full((len(stamps_s), 2), (x, 300)), np.array(stamps_s, float), "<f4"
    )


@pytest.fixture
def read(tmp_path):
    def read(*parts, channels=None):
        (tmp_path / "a.xdf").write_bytes(xdf_bytes(*parts))
        return read_recording(tmp_path / "a.xdf", channels=channels)

    return read


def test_a_version_1_recording_opens_packed_or_not(tmp_path):
    (tmp_path / "a.xdfz").write_bytes(gzip.compress(VERSION_1.read_bytes()))
    for path in (VERSION_1, tmp_path / "a.xdfz"):
        recording = read_recording(path)
        assert (recording.screen, recording.simulated, recording.notes) == (
            Screen(800, 600, 400, 300, 500),
            True,
            (),
        )
        assert_array_equal(recording.samples.values[:, :2], [[10 + row / 300, 100 + row] for row in range(6)])
        assert recording.markers == (Marker(10.01, "Grünfink"),)


def test_a_newer_version_is_refused(tmp_path):
    (tmp_path / "a.xdf").write_bytes(
        VERSION_1.read_bytes().replace(b"format_version>1<", b"format_version>2<")
    )
    with pytest.raises(GazeshotError, match="newer gazeshot"):
        read_recording(tmp_path / "a.xdf")


def test_a_recording_cut_at_any_byte_opens_up_to_the_cut(tmp_path):
    data, whole = VERSION_1.read_bytes(), read_recording(VERSION_1).samples.values
    ends = [data.index(row.tobytes()) + row.nbytes for row in whole]
    for size in range(len(data)):
        path = tmp_path / f"{size}.xdf"
        path.write_bytes(data[:size])
        if count := sum(end <= size for end in ends):
            recording = read_recording(path)
            assert_array_equal(recording.samples.values, whole[:count])
            assert recording.notes == ("The file was cut off or never closed. It was read up to its end.",)
        else:
            with pytest.raises(GazeshotError):
                read_recording(path)


@pytest.mark.parametrize("damage", [b"\0" * 50, b"\x04\xff\xff\xff\x7f\x03\0", b"\x08" + b"\xff" * 20])
def test_reading_resumes_after_damage_and_says_so(read, damage):
    recording = read(gaze_header(1), gaze(1, [1, 2]), damage, gaze(1, [3]), BOUNDARY, gaze(1, [4]))
    assert recording.samples.time_s.tolist() == [1, 2, 4]
    assert any("damaged" in note for note in recording.notes)


def test_stamps_are_not_dejittered_whatever_rate_is_declared(read):
    stamps_s = np.delete(
        50 + np.arange(600) / 60 + np.random.default_rng(0).random(600) / 1000, np.s_[300:312]
    )
    recording = read(
        gaze_header(1, rate=600), gaze(1, stamps_s), offset_chunk(1, 50, 0), offset_chunk(1, 55, 0)
    )
    assert_array_equal(recording.samples.time_s, stamps_s)


def test_samples_without_a_stamp_follow_the_declared_rate(read):
    point = struct.pack("<ff", 500, 300)
    samples = b"\x01\x03" + b"\x08" + struct.pack("<d", 5) + point + 2 * (b"\0" + point)
    recording = read(gaze_header(1, rate=100), chunks.stream_chunk(chunks.SAMPLES, 1, samples))
    assert_allclose(recording.samples.time_s, [5, 5.01, 5.02])


def test_each_stream_gets_its_own_offsets_with_drift_and_without_outliers(read):
    offsets = [
        offset_chunk(1, time_s, 100 + 1e-5 * time_s + 0.05 * (time_s == 20)) for time_s in range(0, 60, 5)
    ]
    marker = [
        header_chunk(2, marker_xml()),
        chunks.texts_chunk(2, [[b"go \xff"]], [7]),
        offset_chunk(2, 7, 113),
    ]
    recording = read(gaze_header(1), gaze(1, [0, 20, 50]), *offsets, *marker)
    assert_allclose(recording.samples.time_s, [100, 120.0002, 150.0005], atol=1e-9, rtol=0)
    assert recording.markers == (Marker(120, "go \ufffd"),)


def test_clock_resets_agree_with_pyxdf(data_dir):
    path = data_dir / "formats" / "xdf_clock_resets.xdf"
    recording = read_recording(path, channels="x=0,y=1")
    markers, signal = pyxdf.load_xdf(path, dejitter_timestamps=False)[0]
    assert_allclose(recording.samples.time_s, signal["time_stamps"], atol=2e-4, rtol=0)
    assert_allclose([one.time_s for one in recording.markers], markers["time_stamps"], atol=2e-4, rtol=0)
    assert [[one.text] for one in recording.markers] == markers["time_series"]


def test_a_restarted_sender_is_joined_and_other_streams_are_passed_over(read):
    mouse = [gaze_header(3, name="Mouse", kind="Position"), gaze(3, [1, 9], x=1)]
    recording = read(gaze_header(1), gaze(1, [1, 2]), gaze_header(2), gaze(2, [8, 9], x=600), *mouse)
    assert recording.samples.x_px.tolist() == [500, 500, 600, 600]


@pytest.mark.parametrize(
    ("name", "stamps_s", "choice"), [("Tobii", [1, 9], "2"), ("Other", [20, 21], "Other")]
)
def test_two_trackers_are_never_merged(read, name, stamps_s, choice):
    parts = gaze_header(1), gaze(1, [1, 9]), gaze_header(2, name=name), gaze(2, stamps_s, x=600)
    with pytest.raises(GazeshotError, match="several gaze streams"):
        read(*parts)
    assert read(*parts, channels=f"stream={choice}").samples.x_px.tolist() == [600, 600]


def test_an_unlabelled_stream_that_counts_from_the_centre_is_asked_about(read):
    parts = gaze_header(1), gaze(1, [1, 2], x=-300)
    with pytest.raises(GazeshotError, match="centre"):
        read(*parts)
    assert read(*parts, channels="units=px,origin=centre").samples.x_px[0] == 660
