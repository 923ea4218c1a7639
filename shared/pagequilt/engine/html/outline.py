"""Every element of a snapshot in flat lists, so that a subtree is a range of indexes."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.visibility import Visibility

# Listed like any element, but nobody reads what is inside them.
UNSEEN = frozenset({"script", "style", "noscript", "template", "iframe"})
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
INLINE = frozenset({"a", "b", "i", "u", "em", "strong", "span", "small", "font", "abbr", "sup"})


class Outline:
    """Elements are numbered in document order, from 0 for `<html>`.

    Element `i` holds the elements `range(i + 1, ends[i])` and the runs of text
    `raw_texts[text_starts[i] : text_ends[i]]`. Whatever else is worked out on first use.
    """

    def __init__(self, root: LexborNode, visibility: Callable[[], Visibility]) -> None:
        self._visibility = visibility
        nodes, tags, parents, ends = [root], ["html"], [-1], [0]
        text_starts, text_ends = [0], [0]
        texts: list[str] = []
        owners: list[int] = []
        names: dict[int, str] = {}  # one string for each tag, which is hashed once
        parent, node, count, runs = 0, root.first_child, 1, 0
        while parent >= 0:
            if node is None:
                ends[parent], text_ends[parent] = count, runs
                node, parent = nodes[parent].next, parents[parent]
            elif node.is_element_node:
                tag = names.get(node.tag_id) or names.setdefault(node.tag_id, node.tag or "")
                nodes.append(node)
                tags.append(tag)
                parents.append(parent)
                text_starts.append(runs)
                ends.append(0)
                text_ends.append(0)
                parent, count = count, count + 1
                node = None if tag in UNSEEN else node.first_child
            else:
                if (text := node.text_content) and not text.isspace():
                    texts.append(text)
                    owners.append(parent)
                    runs += 1
                node = node.next
        self.nodes, self.tags, self.parents, self.ends = nodes, tags, parents, ends
        self.raw_texts, self.text_owners = texts, owners
        self.text_starts, self.text_ends = text_starts, text_ends

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def body(self) -> int:
        return next((child for child in self.children(0) if self.tags[child] == "body"), 0)

    @cached_property
    def texts(self) -> list[str]:
        """The runs of text, with white space collapsed."""
        return [" ".join(text.split()) for text in self.raw_texts]

    @cached_property
    def attributes(self) -> list[dict[str, str | None]]:
        return [node.attributes for node in self.nodes]

    @cached_property
    def depths(self) -> list[int]:
        depths = [0]
        for parent in self.parents[1:]:
            depths.append(depths[parent] + 1)
        return depths

    def index_of(self, node: LexborNode) -> int:
        """The number of an element, or of the unseen element that it lies in."""
        while node.mem_id not in self._indexes and node.parent is not None:
            node = node.parent
        return self._indexes[node.mem_id]

    def is_shown(self, index: int) -> bool:
        return self._visibility().is_shown(self.nodes[index])

    def is_struck(self, index: int) -> bool:
        return self._visibility().is_struck(self.nodes[index])

    def hides(self, index: int) -> bool:
        """Whether an element is hidden by itself, or by the closed <details> that it is in."""
        visibility, node = self._visibility(), self.nodes[index]
        return visibility.hides(node) or visibility.is_folded(node)

    def children(self, index: int) -> Iterator[int]:
        child, end = index + 1, self.ends[index]
        while child < end:
            yield child
            child = self.ends[child]

    def ancestors(self, index: int) -> Iterator[int]:
        """From the parent up to the root."""
        while (index := self.parents[index]) >= 0:
            yield index

    def holds(self, outer: int, inner: int) -> bool:
        """Whether `inner` is `outer` or lies inside it."""
        return outer <= inner < self.ends[outer]

    def text_of(self, index: int) -> str:
        return " ".join(self.texts[self.text_starts[index] : self.text_ends[index]])

    def text_length(self, index: int) -> int:
        return self._lengths[self.text_ends[index]] - self._lengths[self.text_starts[index]]

    def tagged(self, tag: str, index: int = 0, *, limit: int | None = None) -> list[int]:
        """The elements with this tag in a subtree, its root included."""
        found = self._with_tag(tag)
        start, stop = bisect_left(found, index), bisect_left(found, self.ends[index])
        return found[start : stop if limit is None else min(stop, start + limit)]

    def count(self, tag: str, index: int = 0) -> int:
        found = self._with_tag(tag)
        return bisect_left(found, self.ends[index]) - bisect_left(found, index)

    def _with_tag(self, tag: str) -> list[int]:
        return self.by_tag.get(tag, [])

    @cached_property
    def by_tag(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {tag: [] for tag in set(self.tags)}
        for index, tag in enumerate(self.tags):
            found[tag].append(index)
        return found

    @cached_property
    def _lengths(self) -> list[int]:
        return [0, *accumulate(map(len, self.texts))]

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return {node.mem_id: index for index, node in enumerate(self.nodes)}
