"""The index tree: a snapshot reduced to its containers."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.outline import Outline

CONTAINERS = frozenset(
    {"article", "aside", "details", "div", "dl", "fieldset", "figure", "footer", "form"}
    | {"header", "main", "nav", "ol", "section", "table", "ul"}
)


@dataclass(eq=False, slots=True)
class IndexNode:
    """A container. Lengths and counts cover its whole subtree."""

    index: int  # in the outline
    element: LexborNode
    parent: "IndexNode | None" = field(repr=False)
    place: int  # among its parent's children, from 1
    text_length: int
    images: int
    links: int
    has_own_content: bool = False  # text or an image that is in none of its children
    children: "list[IndexNode]" = field(default_factory=list, repr=False)

    @property
    def id(self) -> str:
        """Its path: `2-3` is the third child of the root's second child. The root's is empty."""
        places, node = [], self
        while node.parent is not None:
            places.append(str(node.place))
            node = node.parent
        return "-".join(reversed(places))


class IndexTree:
    """Rooted at the body. Custom elements count as containers."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        body = outline.body
        self.root = self._node(body, None)
        self.nodes = [self.root]  # in document order
        nearest = {body: self.root}
        for index in range(body + 1, outline.ends[body]):
            node, tag = nearest[outline.parents[index]], outline.tags[index]
            if tag in CONTAINERS or "-" in tag:
                node = self._node(index, node)
                self.nodes.append(node)
            elif tag == "img":
                node.has_own_content = True
            nearest[index] = node
        for owner in outline.text_owners[outline.text_starts[body] : outline.text_ends[body]]:
            nearest[owner].has_own_content = True

    def markup_length(self, node: IndexNode) -> int:
        """The length of its text with the tags and attributes around it."""
        lengths = self._tag_lengths
        return node.text_length + lengths[self.outline.ends[node.index]] - lengths[node.index]

    def _node(self, index: int, parent: IndexNode | None) -> IndexNode:
        outline = self.outline
        node = IndexNode(
            index=index,
            element=outline.nodes[index],
            parent=parent,
            place=len(parent.children) + 1 if parent else 0,
            text_length=outline.text_length(index),
            images=outline.count("img", index),
            links=outline.count("a", index),
        )
        if parent:
            parent.children.append(node)
        return node

    @cached_property
    def _tag_lengths(self) -> list[int]:
        lengths = (
            len(f"<{tag}></{tag}>")
            + sum(len(name) + len(value or "") + len(' =""') for name, value in attributes.items())
            for tag, attributes in zip(self.outline.tags, self.outline.attributes, strict=True)
        )
        return [0, *accumulate(lengths)]
