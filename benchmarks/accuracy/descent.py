"""Gradient descent for the network: a softmax over each example's candidates and "none"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy.examples import Example
from pagequilt.engine.following.candidates import MAX_CANDIDATES
from pagequilt.engine.following.evidence import directions
from pagequilt.engine.following.network import WEIGHT_SCALE, Weights

Floats = NDArray[np.float32]

MEMBERS = 2
HIDDEN = 48
EPOCHS = 10
BATCH = 128
RATE = 0.006
DECAY = 0.05
DROPOUT = 0.1  # of the inputs, so that no single clue is relied on
SHARED_DROPOUT = 0.1
EXACTNESS = 0.3  # how much the very element counts beside any with the same content
WEIGHTS = {"labelled": 2.0, "aligned": 1.0, "changed": 0.7, "made-up": 0.7}


@dataclass(frozen=True)
class Table:
    """Examples as padded arrays. The last column of `present`, `right` and `exact` is "none"."""

    shared: NDArray[np.float16]
    each: NDArray[np.float16]
    present: NDArray[np.bool_]
    right: NDArray[np.bool_]
    exact: NDArray[np.bool_]
    weight: Floats
    site: NDArray[np.str_]


def tabulate(examples: Sequence[Example]) -> Table:
    each = np.zeros((len(examples), MAX_CANDIDATES, examples[0].each.shape[1]), np.float16)
    present, right, exact = np.zeros((3, len(examples), MAX_CANDIDATES + 1), bool)
    for row, example in enumerate(examples):
        count = len(example.right)
        each[row, :count], present[row, :count] = example.each, True
        right[row, :count], exact[row, :count] = example.right, example.exact
    present[:, -1], right[:, -1] = True, ~right.any(axis=1)
    exact = np.where(exact.any(axis=1, keepdims=True), exact, right)
    shared = np.stack([example.shared for example in examples])
    weight = np.array([WEIGHTS[example.source] for example in examples], np.float32)
    return Table(shared, each, present, right, exact, weight, np.array([e.site for e in examples]))


def fit_network(table: Table, *, without: Sequence[str] = ()) -> Weights:
    """Fit to every example but those from some sites.

    Several small networks, side by side with their scores averaged, are steadier than one.
    """
    rows = np.flatnonzero(~np.isin(table.site, list(without)))
    members = [_descend(table, rows, np.random.default_rng(seed)) for seed in range(MEMBERS)]
    layers = [np.concatenate(parts, axis=-1) for parts in zip(*members, strict=True)]
    layers[-1] /= MEMBERS
    return Weights(*((layer * WEIGHT_SCALE).round().astype(int).tolist() for layer in layers))


def _descend(table: Table, rows: NDArray[np.intp], random: np.random.Generator) -> list[Floats]:
    """Adam, with weight decay and a rate that falls to nothing."""
    sizes = [(table.shared.shape[1], HIDDEN), (table.each.shape[2], HIDDEN), (HIDDEN,), (HIDDEN,)]
    layers = [random.normal(0, 0.08, size).astype(np.float32) for size in sizes]
    # Half of the units speak for a candidate and half against, so each weight's sign is known.
    sides = np.resize(np.array([1, -1], np.float32), HIDDEN)
    signs = np.outer(directions(table.each.shape[2]), sides)
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    steps = EPOCHS * len(rows) // BATCH
    order = np.concatenate([random.permutation(rows) for _ in range(EPOCHS)])
    for step in range(steps):
        gradients = _gradients(layers, table, order[step * BATCH : (step + 1) * BATCH], random)
        rate = RATE * min((step + 1) / 100, 1 - step / steps)
        for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-7) + DECAY * layer)
        layers[1][layers[1] * signs < 0] = 0
        layers[3][:] = np.abs(layers[3]) * sides
    return layers


def _gradients(
    layers: list[Floats], table: Table, rows: NDArray[np.intp], random: np.random.Generator
) -> list[Floats]:
    of_shared, of_each, bias, output = layers
    shared, each = table.shared[rows].astype(np.float32), table.each[rows].astype(np.float32)
    each *= (random.random((len(rows), 1, each.shape[2])) > DROPOUT) / np.float32(1 - DROPOUT)
    shared *= (random.random(shared.shape) > SHARED_DROPOUT) / np.float32(1 - SHARED_DROPOUT)
    flat = each.reshape(-1, each.shape[2])
    hidden = (flat @ of_each).reshape(len(rows), -1, HIDDEN) + (shared @ of_shared + bias)[:, None]
    np.maximum(hidden, 0, out=hidden)
    scores = np.pad(hidden @ output, ((0, 0), (0, 1)))

    def softmax(among: NDArray[np.bool_]) -> Floats:
        masked = np.where(among[rows], scores, np.float32(-1e4))
        odds: Floats = np.exp(masked - masked.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    wanted = (1 - EXACTNESS) * softmax(table.right) + EXACTNESS * softmax(table.exact)
    error = ((softmax(table.present) - wanted) * table.weight[rows, None])[:, :-1] / len(rows)
    back = error[:, :, None] * output * (hidden > 0)
    summed = back.sum(axis=1)
    return [
        shared.T @ summed,
        flat.T @ back.reshape(-1, HIDDEN),
        summed.sum(axis=0),
        error.reshape(-1) @ hidden.reshape(-1, HIDDEN),
    ]
