"""What the model knows about each part. Class names are left out: they added no accuracy."""

from collections.abc import Iterator
from itertools import accumulate, islice

from pagequilt.engine.html.outline import Outline
from pagequilt.engine.segmentation.parts import Part, find_parts
from pagequilt.engine.segmentation.traits import traits_of

Features = dict[str, float]  # one that is absent is 0
_COUNTED = ("a", "div", "img", "input", "p", "th", "ul")
_MAX_CANDIDATES = 3000  # a long front page has about 1,000
_MAX_LEVEL = 6
LONG_LIST = 60  # look-alike siblings; the list is a block, and its rows are not
_PARAGRAPH = 80  # characters


class Layout:
    """A page's parts, and what is measured on them. All of it takes linear time."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.parts = find_parts(outline)
        self.root = self.parts[0]
        self.traits = traits_of(outline, self.parts)
        linked = [False]
        for tag, parent in zip(outline.tags[1:], outline.parents[1:], strict=True):
            linked.append(tag == "a" or linked[parent])
        runs = zip(outline.texts, outline.text_owners, strict=True)
        self._link_text = [0, *accumulate(len(text) * linked[owner] for text, owner in runs)]

    def candidates(self) -> Iterator[tuple[Part, Features]]:
        """The parts that are worth scoring; on a huge page, the outermost of them."""
        return islice(self._outside_in(), _MAX_CANDIDATES)

    def _outside_in(self) -> Iterator[tuple[Part, Features]]:
        waiting = [self.root]
        for parent in waiting:
            family = None
            for place, part in enumerate(parent.children):
                traits = self.traits[part]
                if traits.level > _MAX_LEVEL or traits.alike > LONG_LIST:
                    continue
                if part.children or traits.level <= 2 or part.length >= _PARAGRAPH:
                    family = family or self._family(parent)
                    waiting.append(part)
                    yield part, family | self._place(parent, place) | self._own(part)

    def link_text(self, part: Part) -> float:
        """The share of its text that is in links."""
        outline, index = self.outline, part.elements[0]
        start, end = outline.text_starts[index], outline.text_ends[index]
        return (self._link_text[end] - self._link_text[start]) / part.length

    def _size(self, part: Part) -> int:
        return self.outline.ends[part.elements[0]] - part.elements[0]

    def _division(self, part: Part) -> Features:
        """How a part divides into its children."""
        lengths = [child.length for child in part.children]
        traits = [self.traits[child] for child in part.children]
        count = len(lengths) or 1
        return {
            "children": len(lengths),
            "largest_child": max(lengths, default=0) / part.length,
            "loose_text": 1 - sum(lengths) / part.length,
            "alike_children": max((each.alike for each in traits), default=0) / count,
            "titled_children": sum(each.titled for each in traits) / count,
            "branching_children": sum(bool(child.children) for child in part.children) / count,
        }

    def _substance(self, part: Part) -> Features:
        traits, index = self.traits[part], part.elements[0]
        runs = self.outline.text_ends[index] - self.outline.text_starts[index]
        return {
            "length": part.length,
            "share": part.length / self.root.length,
            "runs": runs,
            "run_length": part.length / runs,
            "elements": self._size(part),
            "element_share": self._size(part) / self._size(self.root),
            "wrappers": len(part.elements),
            "link_text": self.link_text(part),
            "headings": traits.headings,
            "heading": traits.heading,
            "rivals": traits.rivals,
            "titled": traits.titled,
            **{f"is_{group}": 1 for group in traits.groups},
            **self._division(part),
        }

    def _family(self, parent: Part) -> Features:
        return {
            "page_length": self.root.length,
            "page_elements": self._size(self.root),
            **{f"parent_{name}": value for name, value in self._substance(parent).items()},
        }

    def _place(self, parent: Part, place: int) -> Features:
        part, before = parent.children[place], parent.children[place - 1] if place else None
        return {
            "of_parent": part.length / parent.length,
            "of_parent_elements": self._size(part) / self._size(parent),
            "place": place,
            "place_from_end": len(parent.children) - place - 1,
            "follows_heading": bool(before and "heading" in self.traits[before].groups),
            "length_before": before.length if before else 0,
        }

    def _own(self, part: Part) -> Features:
        outline, traits, index = self.outline, self.traits[part], part.elements[0]
        start, end = outline.text_starts[index], outline.text_ends[index]
        first, last = outline.text_starts[outline.body], outline.text_ends[outline.body]
        return {
            **self._substance(part),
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
