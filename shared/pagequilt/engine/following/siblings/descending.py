"""Walking down a template, from any of its levels to the block."""

from collections.abc import Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.names.wording import has_price
from pagequilt.engine.following.showing import state_of
from pagequilt.engine.following.siblings.captions import captioned
from pagequilt.engine.following.siblings.markup import (
    are_alike,
    marks_of,
    opening_of,
    texts_in,
)
from pagequilt.engine.following.siblings.model import Level, Template
from pagequilt.engine.html.nodes import elements_in
from pagequilt.engine.html.page import Page

LONG_LIST = 12  # items; in a longer list they are counted without looking into each
MAX_BOX = 80  # characters of an element that stands in for the value that it held
_COUNTED = frozenset({"a", "li", "tr", "td", "article"})  # a place among these holds in any number
_MAX_WRAPPERS = 6


class Descent:
    """Each method takes a level's number: 0 is the block, and 1 its parent."""

    def __init__(self, page: Page, template: Template) -> None:
        self._page, self._template, self._levels = page, template, template.levels

    def through(self, node: LexborNode, at: int, *, may_slip: bool = True) -> LexborNode | None:
        """The block, given the element of one level. With `may_slip`, one wrapper may differ."""
        if at == 0:
            return node if self._is_in_its_state(node) else None
        children = elements_in(node)
        found = self.among(children, at - 1, may_slip=may_slip)
        if found is None and may_slip:
            found = self._with_another_wrapper(children, at - 1)
        return node if found is None and self._stands_in(node, at - 1) else found

    def among(
        self, siblings: Sequence[LexborNode], at: int, *, may_slip: bool = True
    ) -> LexborNode | None:
        level = self._levels[at]
        alike = self.resembling(siblings, at)
        if level.telling:
            alike = [each for each in alike if not marks_of(each).isdisjoint(level.telling)]
        is_named = False
        if level.caption and alike:
            alike, is_named = captioned(alike, level.caption)
        if level.count > LONG_LIST and not is_named:
            alike, is_named = alike[level.place : level.place + 1], True
        pairs = ((each, self.through(each, at, may_slip=may_slip)) for each in alike)
        found = [(each, block) for each, block in pairs if block]
        if not found:
            return None
        if level.count > 1 and not is_named:
            return _in_its_place([block for _, block in found], level)
        if len(found) > 2 and not is_named and all(_is_a_card(each) for each, _ in found[:3]):
            return None  # a list of such things, where the example was about one
        return min(found, key=lambda pair: len(marks_of(pair[0]) ^ {*level.marks}))[1]

    def resembling(self, siblings: Sequence[LexborNode], at: int) -> list[LexborNode]:
        level = self._levels[at]
        tagged = [each for each in siblings if each.tag == level.tag]
        ours = frozenset(level.marks)
        alike = [each for each in tagged if are_alike(level.tag, ours, marks_of(each))]
        # A class may tell a state, as "in-stock" does. Then the parent says what the element is.
        may_differ = level.fills or (at > 0 and not ours and bool(self._levels[at - 1].marks))
        return tagged if not alike and len(tagged) == 1 and may_differ else alike

    def _with_another_wrapper(self, children: list[LexborNode], at: int) -> LexborNode | None:
        level = self._levels[at]
        is_bare = at > 0 and not level.marks and not level.caption and level.count == 1
        may_be_gone = is_bare and self._levels[at - 1].marks
        if may_be_gone and (found := self.among(children, at - 1, may_slip=False)):
            return found
        for child in children[:_MAX_WRAPPERS] if level.marks else ():
            inner = elements_in(child)
            only_wraps = len(inner) == 1 or len(children) == 1
            if only_wraps and (found := self.among(inner, at, may_slip=False)):
                return found
        return None

    def _stands_in(self, parent: LexborNode, at: int) -> bool:
        """A name may lose its link, and a price on sale has other markup inside the same box."""
        lower = self._levels[: at + 1]
        if not all(level.fills for level in lower):
            return False
        text = opening_of(parent, MAX_BOX)
        if self._template.kind == "price":
            is_same = has_price(text)
        else:
            is_same = bool(text) and not any(level.marks for level in lower)
        return is_same and len(text) <= MAX_BOX and self._is_in_its_state(parent)

    def _is_in_its_state(self, node: LexborNode) -> bool:
        wanted = "struck" if self._template.is_struck else "shown"
        return self._template.is_hidden or state_of(self._page, node) == wanted


def _in_its_place(blocks: list[LexborNode], level: Level) -> LexborNode | None:
    if len(blocks) == level.count or level.place == 0:
        return blocks[level.place]
    if level.tag not in _COUNTED:
        return None  # one is missing or was added, and nothing says which
    if level.place == level.count - 1:
        return blocks[-1]
    return blocks[level.place] if level.place < len(blocks) else None


def _is_a_card(node: LexborNode) -> bool:
    return len([*islice(texts_in(node), 2)]) > 1 and node.css_first("a, h2, h3, h4") is not None
