"""The stored index tree. It shares a blob with the signatures of the page index's entries."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec import Struct

from pagequilt.blobs.compression import unpack
from pagequilt.engine.html.tree import IndexTree


class TreeRow(Struct, array_like=True, frozen=True, gc=False):
    parent: int | None  # the number of its parent's row
    tag: str
    text_length: int
    markup_length: int
    images: int
    links: int


class StoredTree(Struct):
    rows: list[TreeRow]  # in document order, so the root is first


class StoredNode(NamedTuple):
    id: str
    parent_id: str | None
    children: int
    row: TreeRow


class _Blob(Struct):
    tree: StoredTree


def stored_tree(tree: IndexTree) -> StoredTree:
    outline, numbers = tree.outline, {node: number for number, node in enumerate(tree.nodes)}
    return StoredTree(
        [
            TreeRow(
                parent=numbers[node.parent] if node.parent else None,
                tag=outline.tags[node.index],
                text_length=node.text_length,
                markup_length=tree.markup_length(node),
                images=outline.count("img", node.index),
                links=outline.count("a", node.index),
            )
            for node in tree.nodes
        ]
    )


def read_subtree(blob: bytes, node_id: str, depth: int) -> Iterator[StoredNode]:
    """A node and `depth` levels below it, in document order. Nothing if there is no such node."""
    rows = msgspec.json.decode(unpack(blob), type=_Blob).tree.rows
    children: list[list[int]] = [[] for _ in rows]
    for number, row in enumerate(rows):
        if row.parent is not None:
            children[row.parent].append(number)

    top = 0
    for place in map(int, filter(None, node_id.split("-"))):
        if not 1 <= place <= len(children[top]):
            return
        top = children[top][place - 1]

    waiting = [(top, node_id, depth)]
    while waiting:
        number, id, levels = waiting.pop()
        parent_id = id.rpartition("-")[0] if id else None
        yield StoredNode(id, parent_id, len(children[number]), rows[number])
        if levels:
            below = [
                (child, f"{id}-{place}".lstrip("-"), levels - 1)
                for place, child in enumerate(children[number], 1)
            ]
            waiting += reversed(below)
