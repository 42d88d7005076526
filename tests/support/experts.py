"""Scoring fixations against people's and Tobii's labels. The benchmarks use it too."""

import csv
from pathlib import Path

import numpy as np

from gazeshot.stream.fixations.methods import IvtSettings, detect_fixations
from gazeshot.stream.formats.read import read_recording
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen

HOOGE_SCREEN = Screen(1920, 1080, 509.0, 286.0, 650.0)


def _rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def hooge_trials(data_dir: Path) -> dict[str, Samples]:
    """In order of name. The default detector was tuned on the first, third and so on."""
    trials = {}
    for path in sorted((data_dir / "hooge" / "ETdata").glob("*.txt")):
        time_ms, x_px, y_px = np.loadtxt(path, skiprows=1, usecols=(0, 1, 2), unpack=True)
        trials[path.stem] = Samples.from_points(time_ms / 1000, x_px, y_px)
    return trials


def held_out(trials):
    return dict(list(trials.items())[1::2])


def hooge_coders(data_dir: Path):
    """For each coder, each trial's onsets and offsets in seconds."""
    coders = []
    for path in sorted((data_dir / "hooge" / "coderSettings").glob("*.txt")):
        marked = {}
        for row in _rows(path):
            span_s = float(row["FixStart"]) / 1000, float(row["FixEnd"]) / 1000
            marked.setdefault(row["Trial"], []).append(span_s)
        coders.append(marked)
    return coders


def degraded(trials, *, every=1, noise_deg=0.0):
    """The trials as a slower or noisier tracker would have seen them."""
    rng, noise_px = np.random.default_rng(0), noise_deg * HOOGE_SCREEN.px_per_deg[0]
    kept = {name: samples[::every] for name, samples in trials.items()}
    return {
        name: Samples.from_points(each.time_s, *rng.normal((each.x_px, each.y_px), noise_px))
        for name, each in kept.items()
    }


def spans(fixations):
    return [(fixation.onset_s, fixation.offset_s) for fixation in fixations]


def f1(found, coders, overlap):
    """Spans match if their intersection over union exceeds `overlap`. Pooled over trials, mean of coders."""
    scores = []
    for marked in coders:
        matches = total = 0
        for name, ours in found.items():
            a, b = np.reshape(ours, (-1, 1, 2)), np.reshape(marked.get(name, []), (1, -1, 2))
            early, late = np.minimum(a, b), np.maximum(a, b)
            matches += np.sum(early[..., 1] - late[..., 0] > overlap * (late[..., 1] - early[..., 0]))
            total += a.shape[0] + b.shape[1]
        scores.append(2 * matches / total)
    return float(np.mean(scores))


def pro_lab_match(data_dir: Path) -> float:
    """The share of samples that our I-VT and Pro Lab's both put in a fixation, or both leave out."""
    path = data_dir / "formats" / "prolab_300hz_normal.tsv"
    theirs = [row["Eye movement type"] == "Fixation" for row in _rows(path) if row["Sensor"] == "Eye Tracker"]
    recording = read_recording(path)
    time_s = recording.samples.time_s
    found = spans(detect_fixations(recording.samples, recording.screen, IvtSettings()))
    ours = np.any([(onset_s <= time_s) & (time_s <= offset_s) for onset_s, offset_s in found], axis=0)
    return float(np.mean(ours == theirs))
