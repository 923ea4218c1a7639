"""The fitted network that turns evidence into probabilities."""

from array import array
from functools import cache
from importlib.resources import files
from math import exp

from msgspec import Struct, json

from pagequilt.engine.following.evidence import Evidence

WEIGHTS_FILE = "weights.json"
WEIGHT_SCALE = 500  # weights are whole numbers, this many to 1

_INPUT_SCALE = 256
_LANE_BITS = 32
_ZERO = 1 << (_LANE_BITS - 1)  # added to every lane, so that none goes negative


class Weights(Struct, frozen=True):
    """One hidden layer of rectified units. Each matrix has a row for each input."""

    shared: list[list[int]]
    each: list[list[int]]
    bias: list[int]
    output: list[int]


class Network:
    """Each row of weights is packed into one long integer, with a lane for each hidden unit.

    One multiplication then serves all the units, which is many times faster than a loop.
    """

    def __init__(self, weights: Weights) -> None:
        self._zeros = int.from_bytes(array("I", [_ZERO] * len(weights.bias)), "little")
        self._shared = [self._packed(row) for row in weights.shared]
        self._each = [self._packed(row) for row in weights.each]
        self._start = self._zeros + self._packed(weights.bias) * _INPUT_SCALE
        self._output = [weight / WEIGHT_SCALE**2 / _INPUT_SCALE for weight in weights.output]

    def probabilities(self, evidence: Evidence) -> list[float]:
        """For each candidate, that it is the block. What is left is that none is."""
        start = self._start + _product(self._shared, evidence.shared)
        scores = [self._score(start + _product(self._each, row)) for row in evidence.each]
        top = max(0.0, *scores)
        odds = [exp(score - top) for score in scores]
        total = sum(odds) + exp(-top)
        return [each / total for each in odds]

    def _packed(self, row: list[int]) -> int:
        return int.from_bytes(array("I", [_ZERO + each for each in row]), "little") - self._zeros

    def _score(self, packed: int) -> float:
        lanes = array("I", packed.to_bytes(len(self._output) * _LANE_BITS // 8, "little"))
        units = zip(lanes, self._output, strict=True)
        return sum([(lane - _ZERO) * weight for lane, weight in units if lane > _ZERO])


def _product(rows: list[int], inputs: list[float]) -> int:
    pairs = zip(rows, inputs, strict=True)
    return sum([row * round(value * _INPUT_SCALE) for row, value in pairs if value])


@cache
def fitted_network() -> Network:
    packaged = files("pagequilt.engine.following").joinpath(WEIGHTS_FILE).read_bytes()
    return Network(json.decode(packaged, type=Weights))
