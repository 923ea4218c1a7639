"""Turning labelled pages into the segmenter's boosted trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.accuracy.segmentation_measures import Wording, runs_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.tree import IndexNode
from pagequilt.engine.segmentation.features import Features, Layout
from pagequilt.engine.segmentation.model import Model

_USUAL_BLOCKS = 13  # marked on a page
_USUAL_CANDIDATES = 150
_NEAR_MISS = 0.3  # the weight of a node that has nearly the words of a marked one
_UNFOLLOWED = 0.15  # and of one that nobody happened to follow, which may well be a block


@dataclass(frozen=True)
class Example:
    """One page's candidates."""

    rows: list[Features]
    is_block: list[bool]
    weights: list[float]


def marked_example(page: Page, selectors: Sequence[str]) -> Example:
    """From a page on which every block is marked."""
    outline, wording = page.outline, Wording(page.outline)
    marked = {runs_of(outline, outline.index_of(page.select(each))) for each in selectors}
    rows = dict(Layout(page.index_tree).candidates())
    blocks = [runs_of(outline, node.index) for node in rows]
    # Every page counts the same in the figures, however many blocks it has.
    weight = (_USUAL_BLOCKS / sum(bool(wording.count(each)) for each in marked)) ** 0.5
    near = [
        block not in marked and any(wording.same(block, each) for each in marked)
        for block in blocks
    ]
    return Example(
        list(rows.values()),
        [block in marked for block in blocks],
        [weight * (_NEAR_MISS if is_near else 1) for is_near in near],
    )


def followed_example(page: Page, selectors: Sequence[str]) -> Example:
    """From a page with a few followed blocks. Their look-alike siblings count as blocks too."""
    outline, layout = page.outline, Layout(page.index_tree)
    picked = {runs_of(outline, outline.index_of(page.select(each))) for each in selectors}
    rows = dict(layout.candidates())

    def family(node: IndexNode) -> tuple[IndexNode | None, str]:
        return node.parent, layout.traits[node].template

    followed = {node for node in rows if runs_of(outline, node.index) in picked}
    families = set(map(family, followed))
    siblings = {node for node in rows if family(node) in families} - followed
    weights = dict.fromkeys(followed, 1.0) | {
        node: min(0.5, 3 / len(siblings)) for node in siblings
    }
    other = _UNFOLLOWED * min(1, _USUAL_CANDIDATES / (len(rows) or 1)) ** 0.5
    return Example(
        list(rows.values()),
        [node in weights for node in rows],
        [weights.get(node, other) for node in rows],
    )


def fit(examples: Sequence[Example], seed: int) -> Model:
    rows = [row for example in examples for row in example.rows]
    names = sorted(set[str]().union(*rows))
    trees = HistGradientBoostingClassifier(
        max_iter=120,
        learning_rate=0.06,
        max_leaf_nodes=20,
        min_samples_leaf=10,
        max_features=0.15,
        l2_regularization=5,
        max_bins=32,
        early_stopping=False,
        random_state=seed,
    ).fit(
        np.array([[row.get(name, 0) for name in names] for row in rows], dtype=float),
        [label for example in examples for label in example.is_block],
        sample_weight=[weight for example in examples for weight in example.weights],
    )
    # scikit-learn has no public way to read these trees.
    nested = [_nested(tree.nodes, 0) for (tree,) in trees._predictors]
    return Model(names, round(trees._baseline_prediction.item(), 3), nested)


def _nested(nodes: Any, number: int) -> object:
    node = nodes[number]
    if node["is_leaf"]:
        return round(float(node["value"]), 3)
    branches = [_nested(nodes, node[side]) for side in ("left", "right")]
    return [int(node["feature_idx"]), round(float(node["num_threshold"]), 4), *branches]
