"""Start-up, and each command and API call on a usual input and on one ten times as large. All simulated."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from files import write_plain
from PIL import Image
from report import Row, keep_lsl_local, show

import gazeshot

COMMAND = (sys.executable, "-m", "gazeshot")
USUAL_SAMPLES, USUAL_CLASS_IMAGES, CLASSES, OBSERVERS = 108_000, 10, 12, 3
SMALL_NETWORK = "--image-px 64 --seeds 1 --preset cpu"
COMMANDS = (
    "fixations gaze.csv",
    "inspect gaze.csv --plot plot.png",
    "live --replay gaze.csv --speed max --record copy.xdf",
    "train study -o model.onnx --encoder hues --teach",
    "predict model.onnx study/images",
    "evaluate study --encoder hues",
    "results latest --export exported",
    "attention study --no-explanations -o maps",
    f"gat study {SMALL_NETWORK}",
    f"kar study {SMALL_NETWORK} --maps gaze,centre --percents 5,20",
)
CALLS = {
    "read": lambda: gazeshot.read("gaze.csv"),
    "detect_fixations": lambda: gazeshot.detect_fixations("gaze.csv"),
    "quality": lambda: gazeshot.quality("gaze.csv"),
    "to_frame": lambda: gazeshot.to_frame(gazeshot.read("gaze.csv")),
    "embed": lambda: gazeshot.embed(gazeshot.load_study("study").trials),
    "train": lambda: gazeshot.train("study", "model.onnx", encoder="hues", teach=True, overwrite=True),
    "predict": lambda: gazeshot.predict("model.onnx", "study/images"),
    "evaluate": lambda: gazeshot.evaluate("study", encoder="hues"),
}


def write_inputs(folder: Path, scale: int) -> None:
    """Six minutes of gaze, and a study of 120 images and 360 trials; or `scale` times that."""
    rng, rows = np.random.default_rng(scale), ["observer,image,x,y,duration_ms"]
    for label in range(CLASSES):
        (folder / f"study/images/{label}").mkdir(parents=True)
        colour, place = rng.integers(40, 215, 3), rng.uniform(0.3, 0.7, 2)
        for number in range(USUAL_CLASS_IMAGES * scale):
            pixels = (colour + rng.integers(-40, 40, (12, 16, 3))).astype(np.uint8)
            Image.fromarray(pixels).resize((500, 375)).save(folder / f"study/images/{label}/{number}.jpg")
            for observer in range(OBSERVERS):
                points = place + rng.normal(0, 0.05, (6, 2))
                rows += [f"p{observer},{label}/{number}.jpg,{x:.4f},{y:.4f},250" for x, y in points]
    (folder / "study/fixations.csv").write_text("\n".join(rows), encoding="utf-8")
    write_plain(folder / "gaze.csv", USUAL_SAMPLES * scale)


def command_s(line: str) -> float:
    started_s = time.perf_counter()
    subprocess.run([*COMMAND, *line.split()], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return time.perf_counter() - started_s


def call_s(name: str) -> float:
    CALLS[name]()
    started_s = time.perf_counter()
    CALLS[name]()
    return time.perf_counter() - started_s


def first_prediction_s() -> float:
    started_s = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, "demo", "--headless"], **pipes) as demo:
        next(line for line in demo.stdout if json.loads(line)["type"] == "prediction")
        demo.kill()
        return time.perf_counter() - started_s


def seconds_at(scale: int, folder: Path) -> dict[str, float]:
    write_inputs(folder, scale)
    os.chdir(folder)
    times_s = {f"`gazeshot {line.split()[0]}`": command_s(line) for line in COMMANDS}
    return times_s | {f"`{name}()`": call_s(name) for name in CALLS}


def measure() -> list[Row]:
    keep_lsl_local()
    warnings.simplefilter("ignore")
    home, scratch = Path.cwd(), Path(tempfile.mkdtemp())
    folders = {"GAZESHOT_CACHE": str(scratch / "cache"), "GAZESHOT_RESULTS": str(scratch / "results")}
    try:
        with patch.dict(os.environ, folders):
            starts_s = [first_prediction_s() for _ in range(4)]
            usual, large = (seconds_at(scale, scratch / str(scale)) for scale in (1, 10))
    finally:
        os.chdir(home)
        shutil.rmtree(scratch)
    return [
        Row("`--help`", "s", median(command_s("--help") for _ in range(5)), target="≤ 0.3"),
        Row("The demo's first prediction, warm", "s", median(starts_s[1:]), target="≤ 3"),
        Row("The same with an empty cache", "s", starts_s[0]),
        *(
            Row(f"{job}, ten times the input", "s", large[job], "the usual", usual[job], "≤ 10×")
            for job in usual
        ),
    ]


if __name__ == "__main__":
    show(measure())
