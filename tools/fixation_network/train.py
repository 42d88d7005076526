"""Fit the default detector's network to simulated gaze. It needs the torch extra and about four minutes.

python tools/fixation_network/train.py stream/fixations/network.npz
"""

import sys
from pathlib import Path

import numpy as np
import torch
from clips import CLIP_MS, simulate_clip
from numba import njit
from numpy.typing import NDArray

from gazeshot.stream.arrays import Bools, Floats, Floats32
from gazeshot.stream.fixations.compiled import States, new_state, state_type
from gazeshot.stream.fixations.frames import (
    AHEAD,
    FRAMES,
    INPUTS,
    MAX_GAP_S,
    add_sample,
    describe_next,
    end_run,
)
from gazeshot.stream.fixations.gaze import SEEN, read_sample
from gazeshot.stream.fixations.jit import Record, part
from gazeshot.stream.fixations.network import FIRST_WIDTH, SECOND_WIDTH
from gazeshot.stream.samples import Samples
from gazeshot.stream.screen import Screen

CLIPS, STEPS, BATCH = 10_000, 50_000, 1024
SCREEN = Screen()
STATE = state_type(("frames", FRAMES))


@njit
def describe_frames(states: States, values: Floats, inputs: Floats32, times_s: Floats) -> int:
    """Run the detector's own first half, and keep what it would show the network."""
    state: Record = states[0]
    gaze, frames, count = state.gaze, state.frames, 0
    for row in range(len(values)):
        seen = read_sample(gaze, values, row) == SEEN
        if gaze.time_s - gaze.unseen_since_s > MAX_GAP_S:
            end_run(frames)
            count = keep_waiting_frames(frames, inputs, times_s, count)
        if seen:
            add_sample(frames, gaze)
            count = keep_waiting_frames(frames, inputs, times_s, count)
    return count


@part
def keep_waiting_frames(frames: Record, inputs: Floats32, times_s: Floats, count: int) -> int:
    while frames.next + AHEAD < frames.end:
        times_s[count] = describe_next(frames).time_s
        inputs[count] = frames.inputs
        count += 1
    return count


def examples(seed: int) -> tuple[NDArray[np.float16], Bools]:
    """Every other frame of one clip, as neighbours say much the same."""
    clip = simulate_clip(np.random.default_rng(seed))
    points_px = clip.points_deg * SCREEN.px_per_deg + (SCREEN.width_px / 2, SCREEN.height_px / 2)
    samples = Samples.from_points(clip.time_s, points_px[:, 0], points_px[:, 1])
    inputs, times_s = np.empty((CLIP_MS, INPUTS), np.float32), np.empty(CLIP_MS)
    kept = slice(seed % 2, describe_frames(new_state(STATE, SCREEN), samples.values, inputs, times_s), 2)
    at_ms = np.rint(times_s[kept] * 1000).astype(int)
    return inputs[kept].astype(np.float16), clip.fixating.take(at_ms, mode="clip")


def fit(inputs: torch.Tensor, fixating: torch.Tensor) -> dict[str, Floats32]:
    torch.manual_seed(0)
    spread, mean = torch.std_mean(inputs[::50].float(), dim=0)
    layers = {
        "first": torch.nn.Linear(INPUTS, FIRST_WIDTH),
        "second": torch.nn.Linear(FIRST_WIDTH, SECOND_WIDTH),
        "last": torch.nn.Linear(SECOND_WIDTH, 1),
    }
    first, second, last = layers.values()
    network = torch.nn.Sequential(first, torch.nn.ReLU(), second, torch.nn.ReLU(), last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.007, total_steps=STEPS, pct_start=0.05)
    losses = []
    for step in range(1, STEPS + 1):
        rows = torch.randint(len(inputs), (BATCH,))
        log_odds = network((inputs.index_select(0, rows).float() - mean) / spread)[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(log_odds, fixating[rows].float())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 5000 == 0:
            print(f"step {step:,}: loss {np.mean(losses[-5000:]):.4f}", file=sys.stderr)
    with torch.no_grad():  # fold the inputs' scaling into the first layer
        first.weight /= spread
        first.bias -= first.weight @ mean
    return {
        f"{name}_{kind}": values.detach().numpy()
        for name, layer in layers.items()
        for kind, values in (("weights", layer.weight), ("biases", layer.bias))
    }


def main(path: Path) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    inputs, fixating = (np.concatenate(column) for column in zip(*map(examples, range(CLIPS)), strict=True))
    np.savez(path, **fit(torch.from_numpy(inputs), torch.from_numpy(fixating)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
