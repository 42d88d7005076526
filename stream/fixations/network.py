"""The small network that judges a frame. Its weights were fitted to simulated gaze alone."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from gazeshot.stream.arrays import Floats32
from gazeshot.stream.fixations.frames import INPUTS
from gazeshot.stream.fixations.jit import Record, part, reordered_part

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


@part
def fixation_log_odds(network: Record, inputs: Floats32) -> float:
    _layer(network.first_weights, network.first_biases, inputs, network.first)
    _layer(network.second_weights, network.second_biases, network.first, network.second)
    total = network.last_biases[0]
    for index in range(SECOND_WIDTH):
        total += network.last_weights[0, index] * network.second[index]
    return float(total)


@reordered_part
def _layer(weights: Floats32, biases: Floats32, inputs: Floats32, outputs: Floats32) -> None:
    """Four units a pass share each load of the inputs, which doubles the speed."""
    for unit in range(0, len(outputs), 4):
        a, b, c, d = biases[unit], biases[unit + 1], biases[unit + 2], biases[unit + 3]
        for index in range(len(inputs)):
            a += weights[unit, index] * inputs[index]
            b += weights[unit + 1, index] * inputs[index]
            c += weights[unit + 2, index] * inputs[index]
            d += weights[unit + 3, index] * inputs[index]
        outputs[unit], outputs[unit + 1], outputs[unit + 2], outputs[unit + 3] = a, b, c, d
    for unit in range(len(outputs)):
        outputs[unit] = max(outputs[unit], np.float32(0))
