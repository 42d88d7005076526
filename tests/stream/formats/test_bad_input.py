"""Whatever the bytes, a reader gives a sound recording or a GazeshotError."""

import gzip
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats import source
from gazeshot.stream.formats.delimited import blocks
from gazeshot.stream.formats.read import read_recording

ROWS = range(12)
SEEDS = {
    "xdf": Path(__file__).with_name("version_1.xdf").read_bytes(),
    "plain": b"time,x,y,pupil,image\n" + b"".join(b'%d.5,800,600.25,3.1,"a b"\n' % (4 * row) for row in ROWS),
    "tobii": (
        b"Recording timestamp\tEyetracker timestamp\tEvent\tGaze point X\tGaze point Y\tValidity left\t"
        b"MediaWidth\tGaze point X (DACSmm)\tGaze point Y (DACSmm)\t"
        b"Recording resolution width\tRecording resolution height\n"
        b"0\t\tImageStimulusStart\n"
        + b"".join(
            b"%d\t%d\t\t%d\t%d\tValid\t50\t%d,0\t%d,0\t1920\t1080\n"
            % (10 * row, 10_000 * row, 80 * row, 400 * (row % 3), 20 * row, 100 * (row % 3))
            for row in ROWS
        )
    ),
    "sdk": b"device_time_stamp;left_gaze_point_on_display_area\n"
    + b"".join(b"%d;(0.5, 0.25)\n" % (3333 * row) for row in ROWS),
    "asc": b"MSG\t1 GAZE_COORDS 0 0 1919 1079\nSTART\t1\tLEFT\nSAMPLES\tGAZE\tLEFT\n"
    + b"".join(b"%d\t 100.5\t 200.5\t 288.0\t...\nMSG\t5 go\n" % row for row in ROWS),
}
SEEDS["gzip"] = gzip.compress(SEEDS["plain"], mtime=0)
PIECES = st.sampled_from(
    [b'"', b"\n", b"\t", b",", b";", b"\0", b"\xff" * 8, b"1e999", b"9" * 40, b"-", b"nan", b"("]
)
EDITS = st.tuples(st.integers(0, 10_000), st.integers(0, 12), PIECES | st.binary(max_size=6))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", SEEDS)
@settings(max_examples=80)
@given(edits=st.lists(EDITS, max_size=4), in_place=st.booleans())
def test_a_damaged_file_opens_or_is_refused(tmp_path_factory, kind, edits, in_place):
    data = bytearray(SEEDS[kind])
    for place, length, piece in edits:
        start = place % (len(data) + 1)
        data[start : start + (len(piece) if in_place else length)] = piece
    path = tmp_path_factory.mktemp("bad") / "file"
    path.write_bytes(data)
    try:
        recording = read_recording(path)
    except GazeshotError:
        assert edits
    else:
        assert len(recording.samples) and np.isfinite(recording.samples.time_s).all()
        assert not np.isinf(recording.samples.values).any()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04rest", "spreadsheet"),
        (b"\x89HDF\r\n", "HDF5"),
        (b"SR_RESEARCH_1000FILE", "edf2asc"),
        (bytes(range(256)), "not a text file"),
        (b"time,x,y\n", "no samples"),
        (SEEDS["gzip"][:-20], "damaged gzip"),
        (b"time,x,y\n0,1,2\n" + b"7" * 2**21, "a line of over"),
        (b"a," * 6000 + b"\n", "over 5,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named_for_what_they_are(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(GazeshotError, match=cause):
        read_recording(tmp_path / "file")


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(GazeshotError, match="not a regular file"):
        read_recording(tmp_path)
    with pytest.raises(GazeshotError, match="does not exist"):
        read_recording(tmp_path / "none.csv")


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [(source, "MAX_FILE_BYTES", "over the limit"), (blocks, "MAX_SAMPLES", "over 9 lines")],
)
def test_limits_on_size(tmp_path, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 9)
    (tmp_path / "file").write_bytes(SEEDS["plain"])
    with pytest.raises(GazeshotError, match=cause):
        read_recording(tmp_path / "file")


@pytest.mark.parametrize(
    ("kind", "filler"),
    [("plain", b"\n"), ("plain", b"1,2,3\n"), ("xdf", b"\0"), ("asc", b"1\t2.5\t3.5\t4.5\n")],
)
def test_a_gzip_bomb_is_refused_in_little_memory(tmp_path, kind, filler):
    four_gigabytes = gzip.compress(filler * (2**22 // len(filler))) * 1000
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(SEEDS[kind]) + four_gigabytes)
    tracemalloc.start()
    try:
        with pytest.raises(GazeshotError, match=r"unpacks to over|mostly empty lines"):
            read_recording(tmp_path / "bomb.gz")
        assert tracemalloc.get_traced_memory()[1] < 200 * 2**20
    finally:
        tracemalloc.stop()
