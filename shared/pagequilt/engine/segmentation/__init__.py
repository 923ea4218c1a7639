"""Dividing a snapshot into the components that are offered to a person."""

from dataclasses import dataclass

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.engine.page import Page
from pagequilt.engine.segmentation.kinds import estimate_kind
from pagequilt.engine.segmentation.parts import find_parts
from pagequilt.engine.segmentation.titles import title_of
from pagequilt.engine.tree import IndexTree
from pagequilt.engine.vectors import Kind

__all__ = ["Block", "estimate_kind", "segment", "stored_index_tree", "title_of"]


@dataclass(frozen=True)
class Block:
    node: LexborNode
    title: str
    kind: Kind
    score: float
    parent: int | None  # the place, in the same list, of the nearest block around it


def segment(page: Page) -> list[Block]:
    """The page's components, best first."""
    outline = page.outline
    nodes = [outline.nodes[part.element(outline)] for part in find_parts(outline)[0].children]
    return [Block(node, title_of(page, node), "partly changing", 0.5, None) for node in nodes]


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
