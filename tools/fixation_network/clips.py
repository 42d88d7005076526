"""Simulated gaze for training: far more varied and faulty than gazeshot's simulator, with the truth known."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

from gazeshot.stream.arrays import Bools, Floats

CLIP_MS = 5000
RATES_HZ = (30, 50, 60, 60, 90, 120, 120, 150, 250, *[300] * 8, 500, 600, 1000, 1200, 2000)


@dataclass(frozen=True)
class Clip:
    """Samples in degrees, NaN where lost, and for each millisecond whether the eye was fixating."""

    time_s: Floats
    points_deg: Floats
    fixating: Bools


def simulate_clip(rng: np.random.Generator) -> Clip:
    noise_deg = rng.lognormal(np.log(0.13), 0.5) if rng.random() < 0.7 else _spread(rng, 0.002, 0.7)
    rate_hz = rng.choice(RATES_HZ) if rng.random() < 0.9 else _spread(rng, 30, 700)
    if rng.random() < 0.93:
        path, fixating = _eye_path(rng, noise_deg)
    else:
        noise_deg = _spread(rng, 0.002, 0.3)
        path, fixating = _pointer_path(rng, noise_deg, rate_hz)
    hidden = _blinks(rng, path, fixating)
    time_ms = np.arange(0, CLIP_MS - 1, 1000 / rate_hz)
    if rng.random() < 0.3:  # the camera's exposure, or the tracker's own filter
        path = uniform_filter1d(path, int(rng.uniform(2, max(8, 1500 / rate_hz))), axis=0)
    points = np.column_stack([np.interp(time_ms, np.arange(CLIP_MS), axis) for axis in path.T])
    points += _noise(rng, len(points), rate_hz, noise_deg)
    _dropouts(rng, hidden, fixating)
    points[hidden[time_ms.astype(int)]] = np.nan
    if rng.random() < 0.1:  # stamped on arrival
        delays_ms = rng.exponential(_spread(rng, 0.3, 8), len(time_ms))
        time_ms = np.maximum.accumulate(time_ms + delays_ms) - delays_ms.mean()
    return Clip(time_ms / 1000, points, fixating)


def _spread(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _moments(rng: np.random.Generator, per_s: float, length: int = CLIP_MS) -> list[int]:
    return [int(at) for at in rng.integers(0, length, rng.poisson(per_s * CLIP_MS / 1000))]


def _eye_path(rng: np.random.Generator, noise_deg: float) -> tuple[Floats, Bools]:
    """Saccades with their wobble and glide, and drift between them, at 1000 Hz."""
    path, fixating = np.zeros((CLIP_MS, 2)), np.ones(CLIP_MS, dtype=bool)
    usual_ms, slowness = _spread(rng, 190, 450), rng.uniform(0.75, 1.4)
    wobble, glide = _spread(rng, 0.1, 1.5) * (rng.random() < 0.75), rng.random() < 0.35
    # In a noisier trace, people let larger moves pass as part of a fixation, and keep further from a saccade.
    smallest_saccade_deg, margin_ms = min(0.4 + 1.9 * noise_deg, 0.85), int(min(2 + 50 * noise_deg, 8))
    start = int(rng.uniform(0, usual_ms))
    while start < CLIP_MS:
        amplitude = min(rng.lognormal(1.2, 0.9), 25) if rng.random() < 0.8 else _spread(rng, 0.1, 1.5)
        duration_ms = (19 + 2.3 * amplitude) * slowness * rng.lognormal(0, 0.18)
        since_ms = np.arange(CLIP_MS - start)
        progress = np.minimum(since_ms / duration_ms, 1) ** rng.uniform(0.75, 1.05)
        along = amplitude * progress**2 * (3 - 2 * progress)
        across = amplitude * rng.normal(0, 0.06) * np.sin(np.pi * progress)
        after_ms = np.maximum(since_ms - 0.85 * duration_ms, 0)
        swing = wobble * rng.uniform(0.2, 1.3) * min(0.45 * amplitude, 1.0)
        decay_ms, period_ms = rng.uniform(7, 18), rng.uniform(22, 50)
        ringing = 1.5 * swing * np.exp(-after_ms / decay_ms) * np.sin(2 * np.pi * after_ms / period_ms)
        along, across = along + ringing, across + rng.normal(0, 0.4) * ringing
        if glide:
            along += rng.normal(0, 0.08) * min(amplitude, 15) * (1 - np.exp(-after_ms / rng.uniform(30, 120)))
        heading = _heading(rng, path[-1])
        path[start:] += along[:, None] * heading + across[:, None] * heading[::-1] * (1, -1)
        settling_ms = min(decay_ms * np.log(max(swing / 0.15, 1)), 30)
        end = start + int(duration_ms + settling_ms) + margin_ms
        if amplitude > smallest_saccade_deg:
            fixating[max(start - margin_ms, 0) : end] = False
        start = end + int(usual_ms * rng.lognormal(0, 0.45) if rng.random() < 0.93 else rng.uniform(30, 130))
    path += np.cumsum(rng.normal(0, _spread(rng, 0.0005, 0.012), path.shape), axis=0)
    deg_per_s = lfilter([1], [1, -0.995], rng.normal(0, 0.1, path.shape), axis=0) * _spread(rng, 0.05, 2.5)
    for start in _moments(rng, rng.choice([0, 0, 0.6])):  # slow slides, as when the head or the lid moves
        deg_per_s[start : start + int(rng.uniform(70, 250))] += rng.normal(0, (3, 7))
    return path + np.cumsum(deg_per_s, axis=0) / 1000, fixating


def _pointer_path(rng: np.random.Generator, noise_deg: float, rate_hz: float) -> tuple[Floats, Bools]:
    """A point that jumps from one sample to the next, as a mouse or a test signal does."""
    path, fixating = np.zeros((CLIP_MS, 2)), np.ones(CLIP_MS, dtype=bool)
    step_ms = 1000 / rate_hz
    for about_ms in np.cumsum(rng.uniform(120, 550, 40)):
        before_ms = about_ms // step_ms * step_ms
        amplitude = _spread(rng, min(0.6 + 25 * noise_deg, 3), 25)
        path[int(before_ms + step_ms / 2) + 1 :] += amplitude * _heading(rng, path[-1])
        fixating[int(before_ms) - 3 : int(before_ms + step_ms) + 5] = False
    return path, fixating


def _heading(rng: np.random.Generator, from_deg: Floats) -> Floats:
    """A direction, often near the horizontal, that does not lead far off the screen."""
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.6 else rng.normal(np.pi * rng.integers(2), 0.25)
    heading = np.array([np.cos(angle), np.sin(angle)])
    return -heading if heading @ from_deg > 5 else heading


def _blinks(rng: np.random.Generator, path: Floats, fixating: Bools) -> Bools:
    """The lid drags the measured point, mostly up or down, before and after it hides the eye."""
    hidden = np.zeros(CLIP_MS, dtype=bool)
    for start in _moments(rng, rng.choice([0.1, 0.4, 0.9])):
        end = start + int(_spread(rng, 45, 400))
        hidden[start:end], fixating[start:end] = True, False
        for edge, direction, longest_ms in ((start, -1, 35), (end, 1, 110)):
            if rng.random() < 0.65:
                away_ms = np.arange(int(rng.uniform(6, longest_ms)))
                fade = (1 - away_ms / len(away_ms)) ** 2
                drag = fade[:, None] * rng.normal(0, (1.0, 3.0))
                drag *= np.cos(away_ms / rng.uniform(4, 40))[:, None]
                at = np.clip(edge + direction * away_ms, 0, CLIP_MS - 1)
                path[at] += drag
                fixating[at[fade * np.hypot(*drag[0]) > 0.2]] = False
            if rng.random() < 0.3:  # the tracker finds the eye and loses it again
                at = np.clip(edge + direction * np.arange(int(rng.uniform(15, 90))), 0, CLIP_MS - 1)
                hidden[at] |= np.cumsum(rng.random(len(at)) < 0.1) % 2 == 1
                hidden[at[-6:]], fixating[at] = True, False
    return hidden


def _dropouts(rng: np.random.Generator, hidden: Bools, fixating: Bools) -> None:
    """Short losses. One that hides any part of a saccade is no part of a fixation."""
    for start in _moments(rng, rng.choice([0, 0.3, 1.5, 6])):
        span = slice(start, start + int(_spread(rng, 3, 70)))
        hidden[span] = True
        fixating[span] = fixating[span].all()


def _noise(rng: np.random.Generator, count: int, rate_hz: float, level: float) -> Floats:
    """Noise that differs between axes and over time, with heavy tails, bursts and spikes."""
    noise = rng.standard_t(_spread(rng, 4, 40), (count, 2)) * level * rng.lognormal((0, 0.15), 0.2)
    knots = rng.normal(0, rng.uniform(0, 0.45), (2, 16)) + rng.normal(0, rng.uniform(0, 0.3), 16)
    for axis in range(2):
        noise[:, axis] *= np.exp(np.interp(np.linspace(0, 15, count), np.arange(16), knots[axis]))
    memory = np.exp(-1 / (rate_hz * _spread(rng, 0.005, 0.08)))
    slow = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(0, 1, (count, 2)), axis=0)
    noise += slow * min(level, 0.25) * rng.uniform(0, (0.7, 1.3))
    swell = np.ones((count, 2))
    for start in _moments(rng, rng.choice([0, 0.3, 0.8]), count):
        swell[start : start + int(_spread(rng, 0.05, 0.7) * rate_hz)] = rng.uniform(1, (2.5, 4.5))
    noise *= swell
    if rng.random() < 0.25:  # a tracker that smooths its output
        memory = rng.uniform(0.2, 0.8)
        noise = lfilter([1 - memory], [1, -memory], noise, axis=0)
    for start in _moments(rng, rng.choice([0, 0, 0.5, 2, 6]) * min(rate_hz / 300, 1), count):
        length = max(int(_spread(rng, 0.003, 0.012) * rate_hz), 1)
        noise[start : start + length] += rng.normal(0, (0.6, 1.0)) * _spread(rng, 0.4, 3)
    for start in _moments(rng, rng.choice([0, 0, 0.3, 1]), count):
        # For a while the point flips between two places, as when the tracker confuses two glints.
        spell = noise[start : start + int(_spread(rng, 0.05, 0.8) * rate_hz)]
        flips = rng.random(len(spell)) < min(1 / (rate_hz * _spread(rng, 0.006, 0.06)), 0.5)
        spell += (np.cumsum(flips) % 2)[:, None] * rng.normal(0, (0.7, 0.9)) * min(level / 0.1, 1)
    return noise
