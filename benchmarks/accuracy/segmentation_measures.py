"""How well chosen blocks agree with marked ones. A block is a range of a page's runs of text."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import accumulate

import numpy as np
from scipy.optimize import linear_sum_assignment

from pagequilt.engine.html.outline import Outline

Runs = tuple[int, int]
SAME_BLOCK = 0.8  # the Jaccard similarity of two blocks' words from which they are one block
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def runs_of(outline: Outline, index: int) -> Runs:
    return outline.text_starts[index], outline.text_ends[index]


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


class Wording:
    """The words of one page."""

    def __init__(self, outline: Outline) -> None:
        start, end = runs_of(outline, outline.body)
        self._words = [
            _WORD.findall(text.lower()) if start <= run < end else []
            for run, text in enumerate(outline.texts)
        ]
        self._before = [0, *accumulate(map(len, self._words))]

    def count(self, block: Runs) -> int:
        return self._before[block[1]] - self._before[block[0]]

    def same(self, one: Runs, other: Runs) -> bool:
        fewer, more = sorted((self.count(one), self.count(other)))
        if not fewer or fewer < SAME_BLOCK * more:
            return False
        first, second = (
            Counter(word for run in self._words[slice(*block)] for word in run)
            for block in (one, other)
        )
        return (first & second).total() >= SAME_BLOCK * (first | second).total()

    def block_f1(self, marked: Collection[Runs], chosen: Collection[Runs]) -> float:
        """Each marked block may be paired with one chosen block."""
        marked, chosen = (list(filter(self.count, set(side))) for side in (marked, chosen))
        if not chosen:
            return 0.0
        same = np.array([[self.same(one, other) for other in chosen] for one in marked])
        pairs = same[linear_sum_assignment(same, maximize=True)].sum()
        return _f1(pairs / len(chosen), pairs / len(marked))

    def bcubed_f1(self, marked: Collection[Runs], chosen: Collection[Runs]) -> float:
        """Over letters, each of which belongs to the innermost block around it."""
        letters = np.zeros((len(marked) + 1, len(chosen) + 1))
        weights = [sum(map(len, run)) for run in self._words]
        np.add.at(letters, (self._innermost(marked), self._innermost(chosen)), weights)
        recall, precision = (
            ((letters**2).sum(axis) / letters.sum(axis).clip(1)).sum() / letters.sum()
            for axis in (1, 0)
        )
        return _f1(precision, recall)

    def _innermost(self, blocks: Collection[Runs]) -> list[int]:
        owners = [0] * len(self._words)
        for number, (start, end) in enumerate(sorted(blocks, key=lambda b: (b[0], -b[1])), 1):
            owners[start:end] = [number] * (end - start)
        return owners
