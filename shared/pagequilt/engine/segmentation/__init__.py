"""Dividing a snapshot into the components that are offered to a person."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.engine.outline import Outline
from pagequilt.engine.page import Page
from pagequilt.engine.segmentation.choosing import choose
from pagequilt.engine.segmentation.features import Layout
from pagequilt.engine.segmentation.kinds import estimate_kind, is_in_frame
from pagequilt.engine.segmentation.model import Model, fitted_model
from pagequilt.engine.segmentation.parts import Part
from pagequilt.engine.segmentation.pictures import lone_pictures
from pagequilt.engine.segmentation.titles import title_of
from pagequilt.engine.tree import IndexTree
from pagequilt.engine.vectors import Kind

__all__ = ["Block", "estimate_kind", "segment", "stored_index_tree", "title_of"]

_PICTURE_SCORE = 0.5


@dataclass(frozen=True)
class Block:
    node: LexborNode
    title: str
    kind: Kind
    score: float  # 0 to 1, in tenths, so that blocks about as good stay in the page's order
    parent: int | None  # the place, in the same list, of the nearest block around it


def segment(page: Page, model: Model | None = None) -> list[Block]:
    """The page's components, best first."""
    outline, model = page.outline, model or fitted_model()
    layout = Layout(outline)
    chosen = choose(layout, {part: model.chance(row) for part, row in layout.candidates()})
    parts = {part.element(outline): part for part in chosen}
    holders = set(_parents(outline, parts).values())
    pictures = lone_pictures(outline, [index for index in parts if index not in holders])
    kinds = {index: estimate_kind(page, outline.nodes[index]) for index in (*parts, *pictures)}

    scores = dict.fromkeys(pictures, _PICTURE_SCORE)
    for index, part in parts.items():
        scores[index] = chosen[part] ** 0.5 * _appeal(layout, part, kinds[index], index in holders)
    ranked = sorted(scores, key=lambda index: (-round(scores[index], 1), index))
    places = {index: place for place, index in enumerate(ranked)}
    parents = _parents(outline, ranked)
    return [
        Block(
            node=outline.nodes[index],
            title=title_of(page, outline.nodes[index]),
            kind=kinds[index],
            score=round(scores[index], 1),
            parent=places[parents[index]] if index in parents else None,
        )
        for index in ranked
    ]


def _appeal(layout: Layout, part: Part, kind: Kind, holds_blocks: bool) -> float:
    """People follow titled content that changes, rather than menus or half of the page."""
    traits = layout.traits[part]
    is_menu = kind == "static" and layout.link_text(part) > 0.6
    appeal = 0.4 if is_menu or is_in_frame(layout.outline, part.element(layout.outline)) else 1.0
    if holds_blocks and part.length > layout.root.length / 2:
        appeal *= 0.6
    if kind == "static":
        appeal *= 0.8
    return appeal if traits.titled or "table" in traits.groups else appeal * 0.85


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


def stored_index_tree(page: Page) -> bytes:
    """The index tree as JSON: a row for each container, in document order."""
    tree = IndexTree(page.outline)
    rows = {node: row for row, node in enumerate(tree.nodes)}
    return msgspec.json.encode(
        {
            "columns": ["parent", "tag", "text_length", "markup_length", "images", "links"],
            "rows": [
                (
                    rows[node.parent] if node.parent else None,
                    page.outline.tags[node.index],
                    node.text_length,
                    tree.markup_length(node),
                    node.images,
                    node.links,
                )
                for node in tree.nodes
            ],
        }
    )
