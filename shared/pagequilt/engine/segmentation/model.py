"""Boosted trees that say how likely a person is to mark a node as a block."""

from functools import cache
from importlib.resources import files
from math import exp
from typing import Any

import msgspec

from pagequilt.engine.segmentation.features import Features

WEIGHTS = "weights.json"


class Model(msgspec.Struct, frozen=True):
    features: list[str]
    bias: float
    # Each is a leaf's value, or [feature's number, threshold, tree up to it, tree above it].
    trees: list[Any]

    def chance(self, features: Features) -> float:
        row = [features.get(name, 0) for name in self.features]
        total = self.bias
        for tree in self.trees:
            while type(tree) is list:
                tree = tree[2] if row[tree[0]] <= tree[1] else tree[3]
            total += tree
        return 1 / (1 + exp(-total))


@cache
def fitted_model() -> Model:
    return msgspec.json.decode((files(__package__) / WEIGHTS).read_bytes(), type=Model)
