"""The index tree: a snapshot reduced to the elements that divide its content.

Segmentation chooses components among its nodes. It is stored with the page index, and served by
the API.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from pagequilt.engine.html.outline import Outline

MAX_DEPTH = 512  # browsers nest no deeper; it also bounds the length of an id
_WHOLE_PAGE = frozenset({"html", "body", "main"})
_TABLE_PARTS = frozenset({"tbody", "thead", "tfoot", "tr", "td", "th"})
# What these hold is a drawing or a choice, which is never divided.
_OPAQUE = frozenset({"svg", "math", "select", "textarea", "button", "pre", "datalist"})


@dataclass(eq=False, slots=True)
class IndexNode:
    """An image, or an element together with the wrappers inside it that hold the same text."""

    elements: list[int]  # their numbers in the outline, from the outermost inwards
    parent: "IndexNode | None" = field(repr=False)
    place: int  # among its parent's children, from 1
    depth: int
    text_length: int  # characters, in its whole subtree
    children: "list[IndexNode]" = field(default_factory=list, repr=False)
    text_children: "list[IndexNode]" = field(default_factory=list, repr=False)  # less the images

    @property
    def index(self) -> int:
        """Its outermost element."""
        return self.elements[0]

    @property
    def id(self) -> str:
        """Its path: `2-3` is the third child of the root's second child. The root's is empty."""
        places, node = [], self
        while node.parent is not None:
            places.append(str(node.place))
            node = node.parent
        return "-".join(reversed(places))

    def holds(self, other: "IndexNode", outline: Outline) -> bool:
        return outline.holds(self.index, other.index)

    def is_most_of(self, outer: "IndexNode") -> bool:
        """Whether a reader would take the two for the same block."""
        return self.text_length >= 0.8 * outer.text_length

    def element(self, outline: Outline) -> int:
        """The one to show: the outermost that can stand alone, as it holds the pictures too."""
        inside = [each for each in self.elements if outline.tags[each] not in _WHOLE_PAGE]
        inside = inside or self.elements[-1:]
        return next((each for each in inside if outline.tags[each] not in _TABLE_PARTS), inside[0])


class IndexTree:
    """Rooted at the body. What is hidden, or has neither text nor an image, is left out."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.root = IndexNode([outline.body], None, 0, 0, outline.text_length(outline.body))
        self.nodes = [self.root]  # in document order
        self._grow()

    def node_of(self, index: int) -> IndexNode:
        """The node that an element is part of, or else the nearest one around it."""
        at = bisect_right(self.nodes, index, key=lambda node: node.index)
        node = self.nodes[max(at - 1, 0)]
        while node.parent and not self.outline.holds(node.index, index):
            node = node.parent
        return node

    def markup_length(self, node: IndexNode) -> int:
        """The length of its text with the tags and attributes around it."""
        lengths = self._tag_lengths
        return node.text_length + lengths[self.outline.ends[node.index]] - lengths[node.index]

    def _grow(self) -> None:
        outline = self.outline
        node_of = {outline.body: self.root}
        index, end = outline.body + 1, outline.ends[outline.body]
        while index < end:
            node, length = node_of[outline.parents[index]], outline.text_length(index)
            if node.depth == MAX_DEPTH or (length and outline.hides(index)):
                index = outline.ends[index]
            elif not length:
                for image in filter(outline.is_shown, outline.tagged("img", index)):
                    self._add(image, node)
                index = outline.ends[index]
            else:
                if length == node.text_length:
                    node.elements.append(index)
                else:
                    node = self._add(index, node)
                node_of[index] = node
                index = outline.ends[index] if outline.tags[index] in _OPAQUE else index + 1

    def _add(self, index: int, parent: IndexNode) -> IndexNode:
        length = self.outline.text_length(index)
        node = IndexNode([index], parent, len(parent.children) + 1, parent.depth + 1, length)
        self.nodes.append(node)
        parent.children.append(node)
        if length:
            parent.text_children.append(node)
        return node

    @cached_property
    def _tag_lengths(self) -> list[int]:
        lengths = (
            len(f"<{tag}></{tag}>")
            + sum(len(name) + len(value or "") + len(' =""') for name, value in attributes.items())
            for tag, attributes in zip(self.outline.tags, self.outline.attributes, strict=True)
        )
        return [0, *accumulate(lengths)]
