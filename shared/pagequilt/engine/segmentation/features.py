"""What the model knows about each node. Class names are left out: they added no accuracy."""

from collections.abc import Iterator
from itertools import accumulate, islice

from pagequilt.engine.html.tree import IndexNode, IndexTree
from pagequilt.engine.segmentation.traits import traits_of

Features = dict[str, float]  # one that is absent is 0
_COUNTED = ("a", "div", "img", "input", "p", "th", "ul")
_MAX_CANDIDATES = 3000  # a long front page has about 1,000
_MAX_LEVEL = 6
LONG_LIST = 60  # look-alike siblings; the list is a block, and its rows are not
_PARAGRAPH = 80  # characters


class Layout:
    """The index tree's nodes that have text, and what is measured on them, in linear time."""

    def __init__(self, tree: IndexTree) -> None:
        self.outline = outline = tree.outline
        self.root = tree.root
        self.nodes = [node for node in tree.nodes if node.text_length or node is tree.root]
        self.traits = traits_of(outline, self.nodes)
        linked = [False]
        for tag, parent in zip(outline.tags[1:], outline.parents[1:], strict=True):
            linked.append(tag == "a" or linked[parent])
        runs = zip(outline.texts, outline.text_owners, strict=True)
        self._link_text = [0, *accumulate(len(text) * linked[owner] for text, owner in runs)]

    def candidates(self) -> Iterator[tuple[IndexNode, Features]]:
        """The nodes that are worth scoring; on a huge page, the outermost of them."""
        return islice(self._outside_in(), _MAX_CANDIDATES)

    def _outside_in(self) -> Iterator[tuple[IndexNode, Features]]:
        waiting = [self.root]
        for parent in waiting:
            family = None
            for place, node in enumerate(parent.text_children):
                traits = self.traits[node]
                if traits.level > _MAX_LEVEL or traits.alike > LONG_LIST:
                    continue
                if node.text_children or traits.level <= 2 or node.text_length >= _PARAGRAPH:
                    family = family or self._family(parent)
                    waiting.append(node)
                    yield node, family | self._place(parent, place) | self._own(node)

    def link_text(self, node: IndexNode) -> float:
        """The share of its text that is in links."""
        outline, index = self.outline, node.index
        start, end = outline.text_starts[index], outline.text_ends[index]
        return (self._link_text[end] - self._link_text[start]) / node.text_length

    def _size(self, node: IndexNode) -> int:
        return self.outline.ends[node.index] - node.index

    def _division(self, node: IndexNode) -> Features:
        """How a node divides into its children."""
        lengths = [child.text_length for child in node.text_children]
        traits = [self.traits[child] for child in node.text_children]
        count = len(lengths) or 1
        return {
            "children": len(lengths),
            "largest_child": max(lengths, default=0) / node.text_length,
            "loose_text": 1 - sum(lengths) / node.text_length,
            "alike_children": max((each.alike for each in traits), default=0) / count,
            "titled_children": sum(each.titled for each in traits) / count,
            "branching_children": sum(bool(child.text_children) for child in node.text_children)
            / count,
        }

    def _substance(self, node: IndexNode) -> Features:
        traits, index = self.traits[node], node.index
        runs = self.outline.text_ends[index] - self.outline.text_starts[index]
        return {
            "length": node.text_length,
            "share": node.text_length / self.root.text_length,
            "runs": runs,
            "run_length": node.text_length / runs,
            "elements": self._size(node),
            "element_share": self._size(node) / self._size(self.root),
            "wrappers": len(node.elements),
            "link_text": self.link_text(node),
            "headings": traits.headings,
            "heading": traits.heading,
            "rivals": traits.rivals,
            "titled": traits.titled,
            **{f"is_{group}": 1 for group in traits.groups},
            **self._division(node),
        }

    def _family(self, parent: IndexNode) -> Features:
        return {
            "page_length": self.root.text_length,
            "page_elements": self._size(self.root),
            **{f"parent_{name}": value for name, value in self._substance(parent).items()},
        }

    def _place(self, parent: IndexNode, place: int) -> Features:
        node, before = (
            parent.text_children[place],
            parent.text_children[place - 1] if place else None,
        )
        return {
            "of_parent": node.text_length / parent.text_length,
            "of_parent_elements": self._size(node) / self._size(parent),
            "place": place,
            "place_from_end": len(parent.text_children) - place - 1,
            "follows_heading": bool(before and "heading" in self.traits[before].groups),
            "length_before": before.text_length if before else 0,
        }

    def _own(self, node: IndexNode) -> Features:
        outline, traits, index = self.outline, self.traits[node], node.index
        start, end = outline.text_starts[index], outline.text_ends[index]
        first, last = outline.text_starts[outline.body], outline.text_ends[outline.body]
        return {
            **self._substance(node),
            "run_share": (end - start) / (last - first),
            "first_run": len(outline.texts[start]),
            "runs_before": (start - first) / (last - first),
            "runs_after": (last - end) / (last - first),
            "depth": outline.depths[index],
            "level": traits.level,
            "alike": traits.alike,
            "title_length": traits.title_length,
            "link_share": outline.count("a", index) / (outline.count("a") or 1),
            **{f"count_{tag}": outline.count(tag, index) for tag in _COUNTED},
            **{f"in_{group}": 1 for group in traits.inside},
        }
