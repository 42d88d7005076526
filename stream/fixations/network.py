"""The small network that judges a frame. Its weights were fitted to simulated gaze alone."""

from functools import cache
from importlib.resources import files

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gazeshot.stream.arrays import Floats32
from gazeshot.stream.fixations.frames import INPUTS
from gazeshot.stream.fixations.gaze import Record

WEIGHTS_FILE = "network.npz"
FIRST_WIDTH, SECOND_WIDTH = 48, 24

NETWORK = np.dtype(
    [
        ("first_weights", "f4", (FIRST_WIDTH, INPUTS)),
        ("first_biases", "f4", (FIRST_WIDTH,)),
        ("second_weights", "f4", (SECOND_WIDTH, FIRST_WIDTH)),
        ("second_biases", "f4", (SECOND_WIDTH,)),
        ("last_weights", "f4", (1, SECOND_WIDTH)),
        ("last_biases", "f4", (1,)),
        ("first", "f4", (FIRST_WIDTH,)),
        ("second", "f4", (SECOND_WIDTH,)),
    ],
    align=True,
)


@cache
def load_network() -> NDArray[np.void]:
    network = np.zeros(1, NETWORK)
    with files("gazeshot.stream.fixations").joinpath(WEIGHTS_FILE).open("rb") as file:
        for name, weights in np.load(file).items():
            network[name] = weights
    return network


@njit(cache=True, fastmath=True)
def fixation_log_odds(network: Record, inputs: Floats32) -> float:
    first, second, zero = network.first, network.second, np.float32(0)
    for unit in range(FIRST_WIDTH):
        total = network.first_biases[unit]
        for index in range(INPUTS):
            total += network.first_weights[unit, index] * inputs[index]
        first[unit] = max(total, zero)
    for unit in range(SECOND_WIDTH):
        total = network.second_biases[unit]
        for index in range(FIRST_WIDTH):
            total += network.second_weights[unit, index] * first[index]
        second[unit] = max(total, zero)
    total = network.last_biases[0]
    for index in range(SECOND_WIDTH):
        total += network.last_weights[0, index] * second[index]
    return float(total)
