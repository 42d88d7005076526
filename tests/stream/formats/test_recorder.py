import os
import stat
import subprocess
import sys
import threading

import numpy as np
import pytest
import pyxdf
from numpy.testing import assert_array_equal

from gazeshot.stream.errors import GazeshotError
from gazeshot.stream.formats import recorder as recorder_module
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.formats.recorder import Recorder
from support import senders

XML = senders.info_xml(["x", "y"])
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions, limits or pipes")


def counted(start, count):
    """Samples whose stamps count them."""
    return np.full((count, 2), (500, 300), np.float32), np.arange(start, start + count, dtype=float)


def test_pyxdf_finds_every_channel_marker_and_offset(tmp_path):
    xml, _ = senders.stream_of(senders.titta(), form="double64")
    random, statuses = np.random.default_rng(0), []
    values, stamps_s = random.random((500, 37)), 1e5 + np.cumsum(random.random(500))
    with Recorder(tmp_path / "a.xdf", statuses.append) as recorder:
        gaze, markers = recorder.add_stream(xml), recorder.add_stream(senders.marker_xml())
        for start in range(0, 500, 7):
            recorder.samples(gaze, values[start : start + 7], stamps_s[start : start + 7])
        recorder.markers(markers, ["Grünfink", "x" * 300], [1.0, 2.0])
        recorder.clock_offset(gaze, 1e5, 0.0)
        recorder.clock_offset(markers, 1.0, 0.25)
    (first, second), header = pyxdf.load_xdf(
        tmp_path / "a.xdf", synchronize_clocks=False, dejitter_timestamps=False
    )
    assert_array_equal(first["time_series"], values)
    assert (second["time_series"], second["clock_values"]) == ([["Grünfink"], ["x" * 300]], [0.25])
    assert first["footer"]["info"]["sample_count"] == ["500"]
    assert header["info"]["gazeshot_format_version"] == ["1"]
    assert_array_equal(read_recording(tmp_path / "a.xdf").samples.time_s, stamps_s)
    assert (statuses, recorder.dropped, recorder.failed) == ([], 0, False)


def test_threads_can_record_at_once(tmp_path):
    with Recorder(tmp_path / "a.xdf", print) as recorder:

        def send():
            stream = recorder.add_stream(XML)
            for index in range(2000):
                recorder.samples(stream, *counted(index, 1))

        threads = [threading.Thread(target=send) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert_array_equal(read_recording(tmp_path / "a.xdf").samples.time_s, np.tile(np.arange(2000), 4))


@posix_only
def test_a_file_is_only_replaced_when_asked_and_is_private(tmp_path):
    path = tmp_path / "a.xdf"
    path.write_text("precious")
    with pytest.raises(GazeshotError, match="already exists"):
        Recorder(path, print)
    assert path.read_text() == "precious"
    for target in (path, tmp_path / "new.xdf"):
        Recorder(target, print, overwrite=True).close()
        assert stat.S_IMODE(target.stat().st_mode) == 0o600


SCRIPT = """
import sys, threading, time, numpy as np
from pathlib import Path
from gazeshot.stream.formats.recorder import Recorder
path, told = Path(sys.argv[1]), threading.Event()
def send(start, count):
    recorder.samples(stream, np.full((count, 2), (500, 300)), np.arange(start, start + count, dtype=float))
def wait_for_size(size):
    while path.stat().st_size < size:
        time.sleep(0.01)
recorder = Recorder(path, lambda status: (print(status.code, status.level), told.set()))
stream = recorder.add_stream(sys.argv[2])
"""


def test_a_killed_process_leaves_what_it_was_given_without_being_asked_to_flush(tmp_path):
    path = tmp_path / "a.xdf"
    script = SCRIPT + "send(0, 1000); wait_for_size(17_000); print(flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", script, path, XML], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.kill()
    recording = read_recording(path)
    assert_array_equal(recording.samples.time_s, np.arange(1000))
    assert "never closed" in recording.notes[-1]
    assert len(pyxdf.load_xdf(path)[0][0]["time_stamps"]) == 1000
    assert recorder_module.WRITE_INTERVAL_S <= 0.5


@posix_only
def test_a_full_disk_is_reported_and_every_sample_accounted_for(tmp_path):
    path = tmp_path / "a.xdf"
    script = SCRIPT + (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))\n"
        "send(0, 1000); wait_for_size(17_000); send(1000, 1000); told.wait(); send(2000, 500)\n"
        "recorder.close(); print(recorder.failed, recorder.dropped)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, path, XML], capture_output=True, text=True, check=True
    )
    assert (done.stdout.split(), done.stderr) == (["recording_failed", "error", "True", "1500"], "")
    assert_array_equal(read_recording(path).samples.time_s, np.arange(1000))
    assert len(pyxdf.load_xdf(path)[0][0]["time_stamps"]) == 1000


@posix_only
def test_a_stalled_disk_never_blocks_the_sender_and_drops_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder_module, "MAX_QUEUED_BYTES", 200_000)
    os.mkfifo(pipe := tmp_path / "pipe")
    statuses = []
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as disk:
        recorder = Recorder(pipe, statuses.append, overwrite=True)
        stream = recorder.add_stream(XML)
        for start in range(0, 100_000, 1000):
            recorder.samples(stream, *counted(start, 1000))
        os.set_blocking(disk.fileno(), True)
        closer = threading.Thread(target=recorder.close)
        closer.start()
        (tmp_path / "a.xdf").write_bytes(disk.read())
        closer.join()
    assert recorder.dropped > 0
    assert len(read_recording(tmp_path / "a.xdf").samples) + recorder.dropped == 100_000
    assert {status.code for status in statuses} == {"recording_overflow"}
