"""Dividing a snapshot into the components that are offered to a person."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

from selectolax.lexbor import LexborNode

from pagequilt.engine.formats import ConvertedPage
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.tree import IndexNode
from pagequilt.engine.segmentation.choosing import MAX_BLOCKS, choose
from pagequilt.engine.segmentation.features import Layout
from pagequilt.engine.segmentation.headings import heading_before, own_heading
from pagequilt.engine.segmentation.kinds import estimate_kind, is_in_frame
from pagequilt.engine.segmentation.landmarks import FRAME
from pagequilt.engine.segmentation.listing import main_listing
from pagequilt.engine.segmentation.model import Model, fitted_model
from pagequilt.engine.segmentation.phrasing import MAX_TITLE, listed
from pagequilt.engine.segmentation.pictures import lone_pictures
from pagequilt.engine.segmentation.titles import title_of, told_apart
from pagequilt.engine.segmentation.watching import (
    PRODUCT_SCORE,
    bare_stock_line,
    is_bare_heading,
    is_of_controls,
    is_worth_offering,
    most_watched,
)
from pagequilt.engine.shortening import shorten
from pagequilt.engine.vectors import Kind

__all__ = ["Block", "estimate_kind", "segment", "title_of"]

_PICTURE_SCORE = 0.5
_BEST_OTHER_SCORE = 0.9  # a product's price and stock come before all else
_ENTRY_APPEAL = 0.6
_LATER_OFFER_SCORE = 0.7


@dataclass(frozen=True)
class Block:
    node: LexborNode
    title: str
    kind: Kind
    score: float  # 0 to 1, in tenths, so that blocks about as good stay in the page's order
    parent: int | None  # the place, in the same list, of the nearest block around it


def segment(page: Page, model: Model | None = None) -> list[Block]:
    """The page's components, best first."""
    if isinstance(page, ConvertedPage):
        return _own_offers(page)
    outline, model = page.outline, model or fitted_model()
    layout = Layout(page.index_tree)
    chosen = choose(layout, {node: model.chance(row) for node, row in layout.candidates()})
    nodes = {node.element(outline): node for node in chosen}
    nodes = {index: node for index, node in nodes.items() if is_worth_offering(outline, index)}
    holders = set(_parents(outline, nodes).values())
    pictures = lone_pictures(outline, [index for index in nodes if index not in holders])
    for picture in pictures:
        nodes.pop(heading_before(outline, picture) or -1, None)  # it is the picture's title
    listing = main_listing(layout)
    watched = most_watched(page, nodes, listing)
    kinds = {
        index: estimate_kind(page, outline.nodes[index]) for index in (*nodes, *pictures, *watched)
    }

    scores = dict.fromkeys(pictures, _PICTURE_SCORE)
    for index, node in nodes.items():
        scores[index] = chosen[node] ** 0.5 * _appeal(layout, node, kinds[index], index in holders)
        scores[index] = min(scores[index], _BEST_OTHER_SCORE)
    doubles = _doubles(outline, nodes)
    scores |= dict.fromkeys(doubles, 0.0)
    scores |= {index: max(score, scores.get(index, 0)) for index, score in watched.items()}
    for index in nodes:
        if listing is not None and index != listing and outline.holds(listing, index):
            # The list outlasts its entries.
            scores[index] = 0.0 if index in doubles else scores[index] * _ENTRY_APPEAL
    ranked = sorted(scores, key=lambda index: (-round(scores[index], 1), index))[:MAX_BLOCKS]
    places = {index: place for place, index in enumerate(ranked)}
    parents = _parents(outline, ranked)
    titles = _distinct_titles(page, ranked, parents)
    blocks = [
        Block(
            node=outline.nodes[index],
            title=titles[index],
            kind=kinds[index],
            score=round(scores[index], 1),
            parent=places[parents[index]] if index in parents else None,
        )
        for index in ranked
    ]
    return _with_bare_stock_line(page, blocks)


def _with_bare_stock_line(page: Page, blocks: list[Block]) -> list[Block]:
    """It has no number in the outline, so it joins last. Its place is after the price."""
    if (line := bare_stock_line(page)) is None:
        return blocks
    at = sum(each.score == PRODUCT_SCORE for each in blocks)
    moved = [
        each if each.parent is None or each.parent < at else replace(each, parent=each.parent + 1)
        for each in blocks
    ]
    moved.insert(at, Block(line, title_of(page, line), "wholly changing", PRODUCT_SCORE, None))
    return moved


def _own_offers(page: ConvertedPage) -> list[Block]:
    """Its structure is ours, so nothing has to be inferred."""
    outline = page.outline
    ranked = [outline.index_of(node) for node in page.offers()]
    parents = _parents(outline, ranked)
    titles = _distinct_titles(page, ranked, {})
    return [
        Block(
            node=outline.nodes[index],
            title=titles[index],
            kind="partly changing",
            score=_LATER_OFFER_SCORE if place else 1.0,
            parent=ranked.index(parents[index]) if index in parents else None,
        )
        for place, index in enumerate(ranked)
    ]


def _doubles(outline: Outline, blocks: Iterable[int]) -> set[int]:
    """Those that show no more words than a block inside them, since the rest is hidden."""

    def shows_more(outer: int, inner: int) -> bool:
        starts, ends = outline.text_starts, outline.text_ends
        around = chain(range(starts[outer], starts[inner]), range(ends[inner], ends[outer]))
        return any(outline.is_shown(outline.text_owners[run]) for run in around)

    pairs = _parents(outline, blocks).items()
    return {outer for inner, outer in pairs if not shows_more(outer, inner)}


def _appeal(layout: Layout, node: IndexNode, kind: Kind, holds_blocks: bool) -> float:
    """People follow content that changes, near the top, not menus, forms or half of the page."""
    traits = layout.traits[node]
    is_menu = kind == "static" and layout.link_text(node) > 0.6
    outline, index = layout.outline, node.element(layout.outline)
    appeal = 0.4 if is_menu or is_in_frame(outline, index) or is_of_controls(outline, index) else 1
    if is_bare_heading(outline, index):
        appeal *= 0.1
    if holds_blocks and node.text_length > layout.root.text_length / 2:
        appeal *= 0.6
    if kind == "static":
        appeal *= 0.8
        if not traits.titled and "table" not in traits.groups:
            appeal *= 0.85
    runs_before = outline.text_starts[node.index] / len(outline.texts)
    return appeal * (1 - 0.25 * runs_before)


def _distinct_titles(page: Page, blocks: list[int], parents: dict[int, int]) -> dict[int, str]:
    titles = {index: title_of(page, page.outline.nodes[index]) for index in blocks}
    inside = defaultdict(list)
    for index, parent in parents.items():
        inside[parent].append(index)
    for parent in sorted(inside, reverse=True):
        # A column has no name of its own, only that of its first box.
        names = [titles[index] for index in inside[parent]]
        if len(names) > 1 and names[0] == titles[parent]:
            heading = own_heading(page.outline, parent)
            if heading is not None and not page.outline.holds(inside[parent][0], heading):
                continue
            if (
                not any(mark in name for name in names for mark in (": ", ", ", "…"))
                and not {*names} & FRAME
                and len({*names}) > 1
            ):
                titles[parent] = shorten(listed(names), MAX_TITLE) or titles[parent]
    seen: Counter[str] = Counter()
    for index, title in titles.items():
        if seen[title]:
            title = titles[index] = told_apart(page, index, title)
        seen[title] += 1
        if seen[title] > 1:
            titles[index] = f"{title} ({seen[title]})"
    return titles


def _parents(outline: Outline, blocks: Iterable[int]) -> dict[int, int]:
    parents = {}
    around: list[int] = []
    for index in sorted(blocks):
        while around and not outline.holds(around[-1], index):
            around.pop()
        if around:
            parents[index] = around[-1]
        around.append(index)
    return parents
