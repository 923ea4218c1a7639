"""Choosing components by their share of the page's text."""

from collections import Counter

from pagequilt.engine.classic.containers import ContainerTree
from pagequilt.engine.html.tree import IndexNode

# Bounds on a component's text, in multiples of the average node's.
LOWER = 1.0
UPPER = 2.0
_FEW_CHILDREN = 4
_FEW_DESCENDANTS = 5


def select(tree: ContainerTree, upper: float = UPPER) -> list[IndexNode]:
    """In document order. None lies inside another."""
    below: Counter[IndexNode | None] = Counter()  # descendants with content of their own
    for node in reversed(tree.nodes):
        below[node.parent] += below[node] + (node in tree.with_own_content)
    average = tree.root.text_length / (below[None] or 1)

    components, waiting = [], [tree.root]
    while waiting:
        node = waiting.pop()
        if not below[node] and node not in tree.with_own_content:
            continue
        if (
            LOWER * average <= node.text_length <= upper * average
            or (len(node.children) < _FEW_CHILDREN and below[node] < _FEW_DESCENDANTS)
            or not node.children
        ):
            while node.parent and len(node.parent.children) == 1:
                node = node.parent
            components.append(node)
        else:
            waiting += reversed(node.children)
    return components
