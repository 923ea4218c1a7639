"""The method of K. Syrengelas, "Web Components" (2005), on today's containers: the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from pagequilt.engine.classic.containers import ContainerTree
from pagequilt.engine.classic.correction import Match, update
from pagequilt.engine.classic.selection import select
from pagequilt.engine.classic.training import PageIndex, build_index, size_of
from pagequilt.engine.following import Found, Missing
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.tree import IndexNode
from pagequilt.engine.segmentation import Block, estimate_kind, title_of

__all__ = ["Trained", "advance", "segment", "train"]


@dataclass(frozen=True)
class Pick:
    """The method knows only its own components, so any other element is reached from one."""

    entry: int | None  # None: from the body
    up: int
    down: list[int]  # places among children


@dataclass(frozen=True)
class Trained:
    index: PageIndex
    picks: list[Pick]


def segment(page: Page) -> list[Block]:
    """The components, largest first."""
    tree = ContainerTree(page.outline)
    return [
        Block(
            page.outline.nodes[node.index],
            title_of(page, page.outline.nodes[node.index]),
            estimate_kind(page, page.outline.nodes[node.index]),
            size_of(tree, node),
            None,
        )
        for node in sorted(select(tree), key=lambda node: -node.text_length)
    ]


def train(pages: Sequence[Page], selectors: Sequence[str]) -> Trained:
    trees = [ContainerTree(page.outline) for page in pages]
    last, components = pages[-1], select(trees[-1])
    picked = (last.outline.index_of(last.select(selector)) for selector in selectors)
    return Trained(build_index(trees), [_pick(last.outline, components, each) for each in picked])


def advance(page: Page, trained: Trained) -> tuple[list[Found | Missing], Trained]:
    """An answer for each pick. The method learns nothing after training, and has no doubt."""
    tree = ContainerTree(page.outline)
    matches: dict[int | None, Match] = {None: Match(tree.root, "same path from the body")}
    matches.update(update(trained.index, tree).items())
    return [_reach(page.outline, pick, matches.get(pick.entry)) for pick in trained.picks], trained


def _pick(outline: Outline, components: list[IndexNode], picked: int) -> Pick:
    related = [
        (node.text_length, number, node.index)
        for number, node in enumerate(components)
        if outline.holds(node.index, picked) or outline.holds(picked, node.index)
    ]
    _, entry, anchor = max(related) if related else (0, None, outline.body)
    down: list[int] = []
    while picked > anchor:
        parent = outline.parents[picked]
        down.append(list(outline.children(parent)).index(picked))
        picked = parent
    return Pick(entry, outline.depths[anchor] - outline.depths[picked], down[::-1])


def _reach(outline: Outline, pick: Pick, match: Match | None) -> Found | Missing:
    if match is None:
        return Missing(0.0, "no component matches its signature or its place")
    index = next(
        islice([match.node.index, *outline.ancestors(match.node.index)], pick.up, None), None
    )
    for place in pick.down:
        if index is not None:
            index = next(islice(outline.children(index), place, None), None)
    if index is None:
        return Missing(0.0, "its component no longer has this element")
    return Found(outline.nodes[index], 1.0, match.reason)
