"""Where a product's name stands on its page, and which of the text around it is the product's."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from pagequilt.engine.following.names.cards import is_a_card
from pagequilt.engine.following.names.subject import Front
from pagequilt.engine.following.names.wording import (
    Likeness,
    key_of,
    likeness,
)
from pagequilt.engine.html.page import Page
from pagequilt.engine.products.facts import names_of
from pagequilt.engine.values.stock import is_buy_button
from pagequilt.engine.vectors import words

RUNS_BEFORE, RUNS_AFTER = 40, 200  # of shown text around the name, in which the rest is sought
_SHORT_NAME = 10  # characters; one this short may be in the title by chance
_FRAMES = frozenset({"nav", "footer"})
_EXHIBITS = frozenset({"pre", "code", "samp", "svg"})  # quoted code, or a chart with its axes
_LONGEST_BUTTON = 32  # characters
_CONTROLS, _LABELS = ("input", "button", "a", "img"), ("value", "alt", "title", "aria-label")
_ADDS = re.compile(r"add ?to ?(?:cart|basket|bag)")
_BASKET = re.compile(r"(?<! to) (?:cart|basket|bag|warenkorb|panier) ")
_ELSEWHERE = re.compile(
    r"related|recommend|up ?sell|cross ?sell|similar|recently|also (?:bought|like|viewed)"
    r"|mini ?(?:cart|basket|bag)|(?:cart|basket) (?:drawer|total|summary|preview|dropdown|mini)"
    r"|(?:header|top) (?:cart|basket)|sponsored|bought together| fbt | accessories | newsletter"
)


class Scene:
    def __init__(self, page: Page, front: Front) -> None:
        self.page, self.front, self.outline = page, front, page.outline
        self.heading: int | None = None
        self.name, self.heading = self._find_name()
        self._is_elsewhere: dict[int, bool] = {}
        self._names: dict[int, str] = {}

    def _find_name(self) -> tuple[str, int | None]:
        front, outline = self.front, self.outline
        headings = [(outline.index_of(node), text, agrees) for node, text, agrees in front.headings]
        own = [each for each in headings if not front.ends_title(each[1])]
        for index, text, _ in own:
            # A heading may hold more than the name, such as a code or a button.
            is_named = any(_opens_with(text, title) for title in front.titles[:2])
            if outline.tags[index] == "h1" and (is_named or front.has_in_title(text)):
                return text, index
        for index, text, agrees in own:
            if agrees:
                return text, index
        if plain := self._plain_name():
            return plain
        if 0 < len(first := [each for each in headings if outline.tags[each[0]] == "h1"]) < 4:
            return first[0][1], first[0][0]
        return next(iter(front.titles), ""), None

    def _plain_name(self) -> tuple[str, int] | None:
        """Some shops set the name in plain markup, and keep <h1> for their own."""
        front, outline = self.front, self.outline
        start = outline.text_starts[outline.body]
        for title in front.titles[: 3 if front.is_product else 1]:
            for text, owner in zip(outline.texts[start:], outline.text_owners[start:], strict=True):
                is_most = len(text) > max(_SHORT_NAME, 0.4 * len(title)) and text in title
                is_near = abs(len(text) - len(title)) < 4
                if not (is_most or (is_near and likeness(title, text) >= Likeness.SAME)):
                    continue
                is_own = not (front.ends_title(text) or self.is_in(owner, "a", "li", *_FRAMES))
                if is_own and outline.is_shown(owner):
                    return text, owner
        return None

    @cached_property
    def distances(self) -> dict[int, int]:
        """Of each shown run near the name. A price is mostly read after it."""
        starts = self.outline.text_starts
        if self.heading is None:
            return {}
        # Shops repeat the name for small screens, and above the box that sells.
        again = (node for node, text, _ in self.front.headings if key_of(text) == key_of(self.name))
        distances: dict[int, int] = {}
        for nth, index in enumerate([self.heading, *islice(map(self.outline.index_of, again), 3)]):
            for distance, run in self.around(starts[index], RUNS_AFTER // (1 + 3 * bool(nth))):
                distances[run] = min(distance + 10 * bool(nth), distances.get(run, 10**6))
        return distances

    def around(self, start: int, most: int) -> Iterator[tuple[int, int]]:
        """The shown runs on each side of one, with their distances."""
        outline = self.outline
        first, end = outline.text_starts[outline.body], outline.text_ends[outline.body]
        yield from enumerate(islice(filter(self.is_shown, range(start, end)), most))
        before = islice(filter(self.is_shown, range(start - 1, first - 1, -1)), RUNS_BEFORE)
        yield from ((15 + 3 * nth, run) for nth, run in enumerate(before))

    def is_shown(self, run: int) -> bool:
        return self.outline.is_shown(self.outline.text_owners[run])

    def names(self, index: int) -> str:
        if index not in self._names:
            self._names[index] = names_of(self.outline.nodes[index])
        return self._names[index]

    def is_in(self, index: int, *tags: str) -> bool:
        around = (index, *islice(self.outline.ancestors(index), 4))
        return any(self.outline.tags[each] in tags for each in around if not self.holds_name(each))

    def holds_name(self, index: int) -> bool:
        if self.heading is None:
            return self.outline.tags[index] in ("html", "body", "main")
        return self.outline.holds(index, self.heading)

    def is_elsewhere(self, index: int) -> bool:
        """Whether it is in the page's frame, its basket, an exhibit, or another product's card."""
        unknown, is_elsewhere = [], False
        while index >= 0 and not self.holds_name(index):
            if (known := self._is_elsewhere.get(index)) is not None:
                is_elsewhere = known
                break
            unknown.append(index)
            index = self.outline.parents[index]
        for each in reversed(unknown):
            is_elsewhere = self._is_elsewhere[each] = is_elsewhere or self._is_anothers(each)
        return is_elsewhere

    def _is_anothers(self, index: int) -> bool:
        outline = self.outline
        if outline.tags[index] in _FRAMES or outline.tags[index] in _EXHIBITS:
            return True
        if self.heading is not None and _ELSEWHERE.search(self.names(index)):
            return True
        is_above = self.heading is not None and index < self.heading
        if is_above and (outline.tags[index] == "header" or _BASKET.search(self.names(index))):
            return True
        return is_a_card(outline, index)

    @cached_property
    def buttons(self) -> list[int]:
        """The shown elements near the name that put this product in the basket."""
        outline, near = self.outline, self.distances
        if self.heading is None:
            return []
        found = {
            outline.text_owners[run]
            for run in near
            if len(outline.texts[run]) < _LONGEST_BUTTON and is_buy_button(outline.texts[run])
        }
        last = max(near, default=0) + 1
        for index in (each for tag in _CONTROLS for each in outline.tagged(tag)):
            is_near = self.heading < index and outline.text_starts[index] <= last
            if is_near and self._buys(index) and outline.is_shown(index):
                found.add(index)
        return sorted(each for each in found if not self.is_elsewhere(each))

    def _buys(self, control: int) -> bool:
        """A button may be a picture or an icon, or have its words in several elements."""
        outline, named = self.outline, self.outline.attributes[control]
        if named.get("type") == "hidden" or outline.text_length(control) >= _LONGEST_BUTTON:
            return False
        text = outline.text_of(control)
        labels = [text] if text else [named.get(each) or "" for each in _LABELS]
        if any(len(each) < _LONGEST_BUTTON and is_buy_button(each) for each in labels):
            return True
        return not any(labels) and bool(_ADDS.search(self.names(control)))

    def is_beside_button(self, run: int) -> bool:
        return any(-4 <= self.outline.text_starts[each] - run <= 15 for each in self.buttons[:1])


def _opens_with(heading: str, title: str) -> bool:
    ours, theirs = words(heading), words(title)
    shared = next((n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), None)
    shared = min(len(ours), len(theirs)) if shared is None else shared
    return shared >= 3
