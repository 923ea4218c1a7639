"""What the model knows about each part. Every figure takes constant time."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from pagequilt.engine.outline import HEADINGS, Outline
from pagequilt.engine.segmentation.parts import Part

NO_HEADING = 7
_TAG_GROUPS = {
    "division": {"div", "center"},
    "list": {"ul", "ol", "dl", "menu"},
    "item": {"li", "dd", "dt"},
    "table": {"table"},
    "row": {"tr"},
    "cell": {"td", "th"},
    "paragraph": {"p", "blockquote", "pre", "address"},
    "heading": HEADINGS,
    "link": {"a"},
    "form": {"form", "fieldset"},
    "section": {"section", "aside", "main"},
    "article": {"article"},
    "frame": {"header", "footer", "nav"},
}
_GROUP_OF = {tag: group for group, tags in _TAG_GROUPS.items() for tag in tags}
_NAME_HINTS = re.compile(
    r"(?P<top>head|banner)|(?P<bottom>foot|copyr)|(?P<menu>nav|menu)|(?P<main>content|main)"
    r"|(?P<side>side|col|left|right)|(?P<box>box|block|modul|widget|section|panel|card)"
    r"|(?P<entry>post|item|entry|teaser|story)|(?P<wrapper>wrap|container|inner)|(?P<title>title)"
)


class Traits:
    """What a part's neighbours need to know about it too."""

    __slots__ = ("groups", "heading", "hints", "inside", "level", "look", "rivals", "title")

    groups: set[str]  # of its tags
    inside: set[str]  # and of its ancestors' tags
    hints: set[str]  # what its ids and classes suggest
    look: str  # equal for siblings made from one template
    level: int  # how many times the page splits above it
    heading: int  # the rank of the heading that it starts with
    rivals: int  # how many more headings of that rank or higher it holds
    title: int  # the length of that heading


class Measures:
    def __init__(self, outline: Outline, parts: list[Part]) -> None:
        self._outline, self._parts = outline, parts
        linked = [False]
        for tag, parent in zip(outline.tags[1:], outline.parents[1:], strict=True):
            linked.append(tag == "a" or linked[parent])
        runs = zip(outline.texts, outline.text_owners, strict=True)
        self._link_text = [0, *accumulate(len(text) * linked[owner] for text, owner in runs)]
        self._headings = sorted(
            index for tag in HEADINGS for index in outline.tagged(tag) if outline.text_length(index)
        )
        self._up_to_rank = {
            tag: [index for index in self._headings if outline.tags[index] <= tag]
            for tag in HEADINGS
        }
        self.traits: dict[Part, Traits] = {}
        for part in parts:
            self.traits[part] = self._traits_of(part)

    def _traits_of(self, part: Part) -> Traits:
        outline, traits, index = self._outline, Traits(), part.elements[0]
        tags = [outline.tags[each] for each in part.elements]
        traits.groups = {_GROUP_OF.get(tag, "division" if "-" in tag else "") for tag in tags}
        traits.hints, traits.inside, traits.level = set(), set(), 0
        if part.parent:
            above = self.traits[part.parent]
            traits.inside = above.inside | above.groups
            traits.level = above.level + (part.length < 0.8 * part.parent.length)
        for each in part.elements:
            attributes = outline.attributes[each]
            if names := f"{attributes.get('id') or ''}{attributes.get('class') or ''}":
                traits.hints.add("named" if "id" in attributes else "classed")
                found = _NAME_HINTS.finditer(names[:80].lower())
                traits.hints.update(hint.lastgroup or "" for hint in found)
        classes = (outline.attributes[index].get("class") or "").split(maxsplit=1)
        traits.look = f"{tags[0]}.{classes[0]}" if classes else tags[0]
        traits.heading, traits.rivals, traits.title = NO_HEADING, 0, 0
        at = bisect_left(self._headings, index)
        if at < len(self._headings) and (first := self._headings[at]) < outline.ends[index]:
            if outline.text_starts[first] - outline.text_starts[index] <= 1:
                traits.heading = int(outline.tags[first][1])
                traits.rivals = self._count(self._up_to_rank[outline.tags[first]], index) - 1
                traits.title = outline.text_length(first)
        return traits

    def _count(self, indexes: list[int], index: int) -> int:
        return bisect_left(indexes, self._outline.ends[index]) - bisect_left(indexes, index)

    def _link_share(self, part: Part) -> float:
        outline, index = self._outline, part.elements[0]
        start, end = outline.text_starts[index], outline.text_ends[index]
        return (self._link_text[end] - self._link_text[start]) / part.length

    def _size(self, part: Part) -> int:
        return self._outline.ends[part.elements[0]] - part.elements[0]

    def rows(self) -> Iterator[tuple[Part, dict[str, float]]]:
        """The features of each part that is large enough to be a block."""
        for parent in self._parts:
            if not parent.children:
                continue
            siblings = parent.children
            looks = Counter(self.traits[each].look for each in siblings)
            family = {
                "siblings": len(siblings),
                "titled_siblings": sum(map(self._is_titled, siblings)) / len(siblings),
                "largest_sibling": max(each.length for each in siblings) / parent.length,
                "parent_share": parent.length / self._parts[0].length,
                "parent_length": parent.length,
                "parent_elements": self._size(parent),
                "parent_element_share": self._size(parent) / self._size(self._parts[0]),
                "parent_links": self._link_share(parent),
                "parent_heading": self.traits[parent].heading,
                "parent_rivals": self.traits[parent].rivals,
                "parent_titled": self._is_titled(parent),
                "parent_loose_text": 1 - sum(each.length for each in siblings) / parent.length,
                "page_length": self._parts[0].length,
                "page_elements": self._size(self._parts[0]),
                **{f"parent_is_{each}": 1 for each in self.traits[parent].groups},
                **{f"parent_named_{each}": 1 for each in self.traits[parent].hints},
            }
            for place, part in enumerate(siblings):
                if not self._is_plausible(part):
                    continue
                before = siblings[place - 1] if place else None
                yield (
                    part,
                    {
                        **family,
                        **self._own(part),
                        "of_parent": part.length / parent.length,
                        "of_parent_elements": self._size(part) / self._size(parent),
                        "alike_siblings": looks[self.traits[part].look],
                        "place": place,
                        "place_from_end": len(siblings) - place - 1,
                        "follows_heading": bool(before and "heading" in self.traits[before].groups),
                        "length_before": before.length if before else 0,
                    },
                )

    def _is_titled(self, part: Part) -> bool:
        traits = self.traits[part]
        return 0 < traits.title < part.length and not traits.rivals

    def _is_plausible(self, part: Part) -> bool:
        traits = self.traits[part]
        return traits.level <= 6 and (bool(part.children) or traits.level <= 2 or part.length >= 80)

    def _own(self, part: Part) -> dict[str, float]:
        outline, traits, root = self._outline, self.traits[part], self._parts[0]
        index, body = part.elements[0], outline.body
        start, end = outline.text_starts[index], outline.text_ends[index]
        first, last = outline.text_starts[body], outline.text_ends[body]
        children = part.children
        looks = Counter(self.traits[each].look for each in children)
        return {
            "length": part.length,
            "share": part.length / root.length,
            "runs": end - start,
            "run_share": (end - start) / (last - first),
            "run_length": part.length / (end - start),
            "first_run": len(outline.texts[start]),
            "runs_before": (start - first) / (last - first),
            "runs_after": (last - end) / (last - first),
            "elements": self._size(part),
            "element_share": self._size(part) / self._size(root),
            "wrappers": len(part.elements),
            "depth": outline.depths[index],
            "level": traits.level,
            "link_text": self._link_share(part),
            "links": outline.count("a", index),
            "link_share": outline.count("a", index) / (outline.count("a") or 1),
            "images": outline.count("img", index),
            "inputs": outline.count("input", index),
            "lists": outline.count("ul", index),
            "header_cells": outline.count("th", index),
            "paragraphs": outline.count("p", index),
            "divisions": outline.count("div", index),
            "headings": self._count(self._headings, index),
            "heading": traits.heading,
            "rivals": traits.rivals,
            "title_length": traits.title,
            "titled": self._is_titled(part),
            "children": len(children),
            "largest_child": max((each.length for each in children), default=0) / part.length,
            "loose_text": 1 - sum(each.length for each in children) / part.length,
            "alike_children": max(looks.values(), default=0) / (len(children) or 1),
            "titled_children": sum(map(self._is_titled, children)),
            **{f"is_{each}": 1 for each in traits.groups},
            **{f"in_{each}": 1 for each in traits.inside},
            **{f"named_{each}": 1 for each in traits.hints},
        }
