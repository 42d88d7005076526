import csv
import json
import os
import subprocess

import numpy as np
import pytest
from PIL import Image

from gazeshot.stream.fixations.methods import detector_settings
from gazeshot.stream.inspection import inspect_recording, why_no_fixations
from gazeshot.stream.recording import Recording
from gazeshot.stream.samples import Samples
from support.cli import GAZESHOT, run_cli

COLUMNS = ["onset_s", "offset_s", "duration_s", "x_px", "y_px", "pupil_mm", "detected_s"]


@pytest.fixture
def gaze_file(tmp_path):
    """Three fixations of a second each, with 0.2 s missing before the last."""
    noise = np.random.default_rng(0).normal(0, 1, (900, 2))
    rows = np.c_[
        5000 + np.arange(900) / 0.3, np.repeat([[200, 300], [900, 500], [1500, 800]], 300, axis=0) + noise
    ]
    path = tmp_path / "[bold]a $_$.csv"
    np.savetxt(path, np.delete(rows, np.s_[540:600], axis=0), "%.3f", ",", header="time,x,y", comments="")
    return path


def test_fixations_go_to_a_pipe_as_csv_and_assumptions_to_stderr(gaze_file):
    done = run_cli("fixations", gaze_file)
    header, *rows = csv.reader(done.stdout.splitlines())
    assert header == COLUMNS
    assert [float(row[0]) for row in rows] == pytest.approx([0, 1, 2], abs=0.04)
    assert [float(row[3]) for row in rows] == pytest.approx([200, 900, 1500], abs=2)
    assert rows[0][5] == ""
    assert "Assuming --screen-px" in done.stderr


def test_an_output_file_is_not_replaced_unasked_and_never_the_input(gaze_file, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("precious")
    assert "--overwrite" in run_cli("fixations", gaze_file, "-o", output, expect=1).stderr
    assert "being read" in run_cli("fixations", gaze_file, "-o", gaze_file, "--overwrite", expect=1).stderr
    assert output.read_text() == "precious"
    assert run_cli("fixations", gaze_file, "-o", output, "--overwrite", "--method", "ivt").stdout == ""
    assert output.read_text().splitlines()[0] == ",".join(COLUMNS)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_table(gaze_file):
    ours, theirs = os.openpty()
    subprocess.run([*GAZESHOT, "fixations", gaze_file], stdout=theirs, stderr=subprocess.DEVNULL, check=True)
    shown = os.read(ours, 65536).decode(errors="replace")
    os.close(ours), os.close(theirs)
    assert "3 fixations in [bold]a" in shown


def test_inspect_as_json_with_a_plot(gaze_file, tmp_path):
    summary = json.loads(run_cli("inspect", gaze_file, "--json", "--plot", tmp_path / "a.png").stdout)
    expected = {
        "samples": 840,
        "rate_hz": 300,
        "gaps": 1,
        "longest_gap_s": 0.2,
        "loss_percent": 20 / 3,
        "fixations": 3,
    }
    assert {name: summary[name] for name in expected} == pytest.approx(expected, rel=1e-3)
    with Image.open(tmp_path / "a.png") as plot:
        assert np.asarray(plot.convert("L")).std() > 10


def test_inspect_as_a_table(gaze_file):
    assert "300.0 Hz" in run_cli("inspect", gaze_file).stdout


def test_a_clock_jump_is_counted_and_is_no_loss():
    time_s = np.r_[500 + np.arange(300) / 300, np.arange(300) / 300]
    summary = inspect_recording(
        Recording(Samples.from_points(time_s, 500, 500)), detector_settings(None)
    ).summary
    assert (summary.clock_jumps, summary.gaps, summary.loss_percent) == (1, 0, 0)


@pytest.mark.parametrize(
    ("rate_hz", "x_px", "cause"),
    [
        (300, np.nan, "lost 100%"),
        (300_000, 5, "under 0.2 s"),
        (0.3, 5, "too few"),
        (300, np.arange(600), "never rests"),
    ],
)
def test_an_empty_result_is_explained(rate_hz, x_px, cause):
    assert cause in why_no_fixations(Recording(Samples.from_points(np.arange(600) / rate_hz, x_px, x_px)))
