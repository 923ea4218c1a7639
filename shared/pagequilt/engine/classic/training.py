"""The page index: each component's position, size and signature."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pagequilt.engine.classic.containers import ContainerTree
from pagequilt.engine.classic.selection import select
from pagequilt.engine.html.tree import IndexNode
from pagequilt.engine.vectors import Vector, content_vector, shared_by


@dataclass(frozen=True)
class Entry:
    id: str
    size: float  # its share of the page's text
    identifier: Vector  # empty for a weak component, which only its position and size identify


@dataclass(frozen=True)
class PageIndex:
    entries: list[Entry]  # in document order
    shape: list[int]


def shape_of(tree: ContainerTree) -> list[int]:
    """Equal for two trees exactly when they have the same ids."""
    return [len(node.children) for node in tree.nodes]


def node_at(tree: ContainerTree, node_id: str) -> IndexNode | None:
    node = tree.root
    for place in map(int, filter(None, node_id.split("-"))):
        if place > len(node.children):
            return None
        node = node.children[place - 1]
    return node


def size_of(tree: ContainerTree, node: IndexNode) -> float:
    return node.text_length / (tree.root.text_length or 1)


def holders_of(vectors: Iterable[Vector]) -> defaultdict[str, list[int]]:
    """For each word, which of the vectors hold it."""
    holders = defaultdict(list)
    for number, vector in enumerate(vectors):
        for word in vector:
            holders[word].append(number)
    return holders


def build_index(trees: Sequence[ContainerTree]) -> PageIndex:
    """The method takes it that training snapshots share one structure: the last one's."""
    last = trees[-1]
    components = select(last)
    constants = [_constant_vector(trees, node.id) for node in components]
    common = shared_by(constants) if len(constants) > 1 else Vector()
    holders = holders_of(constants)
    entries = []
    for number, (node, constant) in enumerate(zip(components, constants, strict=True)):
        rivals = min((holders[word] for word in constant), key=len, default=[])
        weak = any(rival != number and constant <= constants[rival] for rival in rivals)
        entries.append(Entry(node.id, size_of(last, node), Vector() if weak else constant - common))
    return PageIndex(entries, shape_of(last))


def _constant_vector(trees: Sequence[ContainerTree], node_id: str) -> Vector:
    return shared_by(
        content_vector(tree.outline, node.index)
        for tree in trees
        if (node := node_at(tree, node_id))
    )
