import json
import signal
import subprocess
import sys
import time

import pytest

from gazeshot.stream.formats.read import read_recording
from support.cli import GAZESHOT, run_cli
from support.demo import short_demo
from support.live import Sender, unique_name

FIXATION_FIELDS = {"onset_s", "offset_s", "duration_s", "x_px", "y_px", "pupil_mm", "detected_s"}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def of_type(lines, kind):
    return [line for line in lines if line["type"] == kind]


def start(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*GAZESHOT, *map(str, arguments)], **pipes)


def read_until(process, wanted):
    return next(line for line in map(json.loads, process.stdout) if wanted(line))


@pytest.fixture(scope="module")
def demo_run(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.xdf"
    done = run_cli(
        "demo", "--headless", "--speed", "max", "--record", path, "--save", path.with_suffix(".onnx")
    )
    return lines_of(done.stdout), done.stderr, path


def test_the_demo_learns_unseen_classes_and_says_that_it_is_simulated(demo_run):
    lines, messages, _ = demo_run
    summary = lines[-1]
    assert summary["type"] == "summary"
    assert (summary["samples_lost"], summary["events_dropped"]) == (0, 0)
    assert summary["fixations"] == len(of_type(lines, "fixation"))
    assert summary["predictions"] == len(of_type(lines, "prediction"))
    assert set(of_type(lines, "fixation")[0]) == {"type", *FIXATION_FIELDS}
    assert of_type(lines, "teaching")[0]["accuracy"] == pytest.approx(summary["chance"])
    assert summary["accuracy"] > 2 * summary["chance"]
    assert "Simulated" in messages


def test_what_was_taught_sorts_a_folder(demo_run):
    gallery = short_demo().gallery
    done = run_cli("predict", demo_run[2].with_suffix(".onnx"), *gallery.paths, "--json")
    predicted = [prediction["class"] for prediction in json.loads(done.stdout)["predictions"]]
    right = sum(guess == label for guess, label in zip(predicted, gallery.labels, strict=True))
    assert 100 * right / len(predicted) == pytest.approx(demo_run[0][-1]["accuracy"])


def test_a_replay_in_another_process_gives_the_demos_predictions(demo_run):
    lines, _, path = demo_run
    name = unique_name()
    with start("replay", path, "--speed", "max", "--name", name) as player:
        model = ("--model", short_demo().model, "--study", "synthetic")
        replayed = lines_of(run_cli("live", "--headless", "--stream", name, "--wait", 60, *model).stdout)
    assert player.returncode == 0
    assert replayed[-1] == lines[-1]
    assert [line["predicted"] for line in of_type(replayed, "prediction")] == [
        line["predicted"] for line in of_type(lines, "prediction")
    ]


def test_the_demo_learns_real_birds_from_real_fixations(data_dir):
    done = run_cli("demo", "cub-vw", "--headless", "--speed", "max")
    summary = lines_of(done.stdout)[-1]
    assert summary["samples_lost"] == 0
    assert summary["accuracy"] > summary["chance"] + 15
    assert "resynthesised from real fixations" in done.stderr


@posix_only
def test_ctrl_c_ends_with_a_summary_and_a_whole_recording(tmp_path):
    with start("demo", "--headless", "--record", tmp_path / "a.xdf") as demo:
        read_until(demo, lambda line: line["type"] == "prediction")
        demo.send_signal(signal.SIGINT)
        summary = lines_of(demo.stdout.read())[-1]
        assert "Traceback" not in demo.stderr.read()
    assert demo.returncode == 0
    assert summary["samples"] == len(read_recording(tmp_path / "a.xdf").samples) > 0


def test_a_killed_recorder_keeps_all_but_the_last_second(tmp_path):
    sender = Sender()
    with start("live", "--headless", "--stream", sender.name, "--record", tmp_path / "a.xdf") as live:
        assert sender.outlet.wait_for_consumers(60)
        sender.look(0.5, 0.5, 2)
        read_until(live, lambda line: line["type"] == "health" and line["samples"] == 600)
        time.sleep(1)
        live.kill()
    assert len(read_recording(tmp_path / "a.xdf").samples) == 600


@posix_only
def test_a_full_disk_is_reported_while_the_pipeline_goes_on(tmp_path):
    import resource

    # Past this size the system refuses writes, as a full disk does.
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    done = run_cli("demo", "--headless", "--speed", "max", "--record", tmp_path / "a.xdf", preexec_fn=limit)
    lines = lines_of(done.stdout)
    assert "recording_failed" in [status["code"] for status in of_type(lines, "status")]
    assert lines[-1]["samples_lost"] == 0
    assert 0 < len(read_recording(tmp_path / "a.xdf").samples) < lines[-1]["samples"]


def test_streams_says_how_each_is_understood():
    sender = Sender()
    listed = json.loads(run_cli("streams", "--json", "--wait", 2).stdout)["streams"]
    (stream,) = (stream for stream in listed if stream["name"] == sender.name)
    assert "TobiiPro" in stream["understood_as"]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["live", "--headless", "--stream", "absent", "--wait", "1"], "gazeshot streams"),
        (["live", "--headless", "--model", "notes.txt"], "notes.txt"),
        (["live", "--headless", "--record", "notes.txt"], "--overwrite"),
        (["demo", "--speed", "fast"], "max"),
        (["demo", "cub-vw"], "gazeshot data"),
        (["replay", "absent.xdf"], "absent.xdf"),
    ],
)
def test_bad_input_says_what_to_do(arguments, remedy, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    done = run_cli(*arguments, expect=1, cwd=tmp_path, env={"GAZESHOT_DATA": str(tmp_path)})
    assert remedy in done.stderr
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_model_that_does_not_fit_the_study_is_refused(data_dir):
    done = run_cli("demo", "cub-vw", "--model", short_demo().model, expect=1)
    assert "does not fit cub-vw" in done.stderr


def test_help_loads_nothing_heavy():
    code = "import sys, gazeshot.cli.main; print(*{'numpy', 'textual', 'pylsl', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
