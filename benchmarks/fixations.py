"""The fixation detectors beside I2MC and pymovements: agreement with experts, delay and speed.

Needs the public data and the `peers` dependency group.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import I2MC
import numpy as np
import pymovements
from report import Row, show

from gazeshot.stream.fixations.methods import METHODS, detect_fixations, make_detector
from gazeshot.stream.samples import Samples
from gazeshot.stream.storage import data_folder

# The tests hold the scoring, so that both use the same.
sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import experts

SCREEN = experts.HOOGE_SCREEN
RATE_HZ = 300
F1_TARGETS = {0.5: "0.90 or more", 0.8: "0.82 or more"}
Spans = list[tuple[float, float]]


def ours(samples: Samples, method: str = "default") -> Spans:
    return experts.spans(detect_fixations(samples, SCREEN, METHODS[method]))


def i2mc(samples: Samples) -> Spans:
    gaze = {"time": samples.time_s * 1000, "average_X": samples.x_px, "average_Y": samples.y_px}
    options = {"xres": SCREEN.width_px, "yres": SCREEN.height_px, "freq": RATE_HZ}
    # Without its low-pass filter, I2MC is both faster and closer to the experts here.
    options |= {"missingx": np.nan, "missingy": np.nan, "downsampFilter": False}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found, _, _ = I2MC.I2MC(gaze, options, logging=False)
    return list(zip(found["startT"] / 1000, found["endT"] / 1000, strict=True)) if found else []


def degrees(samples: Samples) -> np.ndarray:
    return np.column_stack([samples.x_px, samples.y_px]) / SCREEN.px_per_deg


def velocities(samples: Samples) -> np.ndarray:
    """In degrees a second, over 20 ms like ours."""
    points_deg = degrees(samples)
    return (np.roll(points_deg, -3, axis=0) - np.roll(points_deg, 3, axis=0)) * RATE_HZ / 6


# pymovements needs whole time steps, so its durations are in samples. It is handed degrees and velocities
# ready-made, while our times include working them out.
def pymovements_ivt(deg_per_s: np.ndarray) -> pymovements.Events:
    return pymovements.events.ivt(deg_per_s, minimum_duration=18, velocity_threshold=30)


def pymovements_idt(points_deg: np.ndarray) -> pymovements.Events:
    return pymovements.events.idt(points_deg, minimum_duration=30, dispersion_threshold=2)


def cpu_s(work: Callable[[], object], repeats: int = 1) -> float:
    times_s = []
    for _ in range(repeats):
        start_s = time.process_time()
        work()
        times_s.append(time.process_time() - start_s)
    return min(times_s)


def agreement(trials: dict[str, Samples]) -> Iterator[Row]:
    coders, unseen = experts.hooge_coders(data_folder()), experts.held_out(trials)
    peers = {name: i2mc(samples) for name, samples in trials.items()}
    for title, chosen in (("all trials", trials), ("held-out trials", unseen)):
        found = {name: ours(samples) for name, samples in chosen.items()}
        for overlap, target in F1_TARGETS.items():
            job, score = f"Default, {title}, overlap {overlap}", experts.f1(found, coders, overlap)
            peer = experts.f1({name: peers[name] for name in chosen}, coders, overlap)
            yield Row(job, "F1", score, "I2MC", peer, target)
            each_coder = [
                experts.f1(
                    {name: one.get(name, []) for name in chosen}, coders[:at] + coders[at + 1 :], overlap
                )
                for at, one in enumerate(coders)
            ]
            yield Row(job, "F1", score, "one coder against another", float(np.mean(each_coder)))
    cases = [
        (f"Default, held-out trials at {RATE_HZ // n} Hz", "default", experts.degraded(unseen, every=n))
        for n in (2, 5, 10)
    ]
    cases.append(
        ("Default, held-out trials with 0.3° more noise", "default", experts.degraded(unseen, noise_deg=0.3))
    )
    cases += [(f"{method}, all trials", method, trials) for method in ("ivt", "idt")]
    for title, method, chosen in cases:
        found = {name: ours(samples, method) for name, samples in chosen.items()}
        for overlap in F1_TARGETS:
            yield Row(f"{title}, overlap {overlap}", "F1", experts.f1(found, coders, overlap))
    match_percent = 100 * experts.pro_lab_match(data_folder())
    yield Row("ivt, samples labelled as by Pro Lab", "%", match_percent, target="97 or more")


def delay(trials: dict[str, Samples]) -> Iterator[Row]:
    found = [each for samples in trials.values() for each in detect_fixations(samples, SCREEN)]
    delays_ms = [1000 * (each.detected_s - each.offset_s) for each in found]
    for title, percentile, target in (("median", 50, "60 or less"), ("95th percentile", 95, "120 or less")):
        yield Row(
            f"Default, delay of an end, {title}", "ms", np.percentile(delays_ms, percentile), target=target
        )


def speed(trials: dict[str, Samples]) -> Iterator[Row]:
    """An hour of the adults' gaze, repeated. The two slow peers get a part of it."""
    adults = Samples.join([samples for name, samples in trials.items() if name.startswith("adult")])
    count = 3600 * RATE_HZ
    hour = Samples.from_points(
        np.arange(count) / RATE_HZ, np.resize(adults.x_px, count), np.resize(adults.y_px, count)
    )
    minute, trial = hour[: 60 * RATE_HZ], hour[: 15 * RATE_HZ]
    peers = (
        ("default", "I2MC", partial(i2mc, trial), len(trial), 3, "100 times"),
        ("ivt", "pymovements", partial(pymovements_ivt, velocities(hour)), count, 3, "2 times"),
        ("idt", "pymovements", partial(pymovements_idt, degrees(minute)), len(minute), 3, "20 times"),
    )
    singles = [minute[row : row + 1] for row in range(len(minute))]
    for method, peer, work, peer_count, repeats, target in peers:
        rate = count / cpu_s(partial(detect_fixations, hour, SCREEN, METHODS[method]), 3)
        yield Row(f"{method}, an hour", "samples/s", rate, peer, peer_count / cpu_s(work, repeats), target)
        push = make_detector(METHODS[method], SCREEN).push
        spent_s = cpu_s(lambda push=push: [push(single) for single in singles], 3)
        yield Row(f"{method}, one sample a push", "µs", 1e6 * spent_s / len(singles))


def measure() -> list[Row]:
    trials = experts.hooge_trials(data_folder())
    return [*agreement(trials), *delay(trials), *speed(trials)]


if __name__ == "__main__":
    show(measure())
