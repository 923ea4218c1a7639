"""What a visitor does not see.

A rendered snapshot marks that with `hidden`. For any other, only the page's own <style> is known,
and a rule counts only if nothing there may undo it: text wrongly left out would be a missed change.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from selectolax.lexbor import LexborNode, SelectolaxError

from pagequilt.engine.hiding_style import HIDING_STYLE
from pagequilt.engine.html.page import Page

_NEVER_SHOWN = frozenset(
    (
        *("datalist", "defs", "desc", "head", "metadata", "noembed", "noframes", "noscript", "rp"),
        *("script", "style", "template", "title"),
    )
)
_DECIDES = re.compile(r"display\s*:|visibility\s*:")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.S)
_PLAIN_SELECTOR = re.compile(r"(?:[\w.#\s>-]*[\s>])?[\w-]*([.#][\w-]+)")
_NAME = re.compile(r"[.#][\w-]+")


class _Rules(NamedTuple):
    hiding: dict[str, list[str]]  # selectors, by the class or id that they end with
    showing: set[str]  # the classes and ids of elements that some rule may show


_rules_of_page: WeakKeyDictionary[Page, _Rules] = WeakKeyDictionary()


class Hiding:
    def __init__(self, page: Page, block: LexborNode) -> None:
        self._block = block
        if page not in _rules_of_page:
            _rules_of_page[page] = _rules_in(tuple(map(_css_of, page.dom.css("style"))))
        self._rules = _rules_of_page[page]
        self._matches: dict[str, set[int]] = {}

    def hides(self, node: LexborNode, tag: str, attributes: Mapping[str, str | None]) -> bool:
        if tag in _NEVER_SHOWN or (tag == "dialog" and "open" not in attributes):
            return True
        if "hidden" in attributes:
            return attributes["hidden"] != "until-found"
        if (style := attributes.get("style")) and _DECIDES.search(style.lower()):
            return bool(HIDING_STYLE.search(style))
        if not (self._rules.hiding and attributes):
            return False
        names = [f".{name}" for name in (attributes.get("class") or "").split()]
        names.append(f"#{attributes.get('id')}")
        return self._rules.showing.isdisjoint(names) and any(
            node.mem_id in self._matching(selector)
            for name in names
            for selector in self._rules.hiding.get(name, ())
        )

    def _matching(self, selector: str) -> set[int]:
        if selector not in self._matches:
            self._matches[selector] = set()
            with suppress(SelectolaxError):
                self._matches[selector] = {node.mem_id for node in self._block.css(selector)}
        return self._matches[selector]


def _css_of(style: LexborNode) -> str:
    is_for_all = (style.attributes.get("media") or "all") in ("all", "screen")
    # What a <noscript> hides is what a visitor's browser shows.
    in_noscript = style.parent is not None and style.parent.tag == "noscript"
    return style.text() if is_for_all and not in_noscript else f"@media{{{style.text()}}}"


@lru_cache(maxsize=16)  # a site's CSS rarely changes between checks
def _rules_in(sheets: tuple[str, ...]) -> _Rules:
    rules = _Rules({}, set())
    for sheet in sheets:
        for selectors, declarations, is_nested in _deciding_rules(_COMMENT.sub("", sheet)):
            hides = HIDING_STYLE.search(declarations)
            for selector in filter(None, map(str.strip, selectors.split(","))):
                if not hides:
                    rules.showing.update(_NAME.findall(selector.split()[-1]))
                elif not is_nested and (plain := _PLAIN_SELECTOR.fullmatch(selector[:200])):
                    rules.hiding.setdefault(plain[1], []).append(selector)
    return rules


def _deciding_rules(css: str) -> Iterator[tuple[str, str, bool]]:
    """Each rule about showing, and whether it is inside another. A full parse is too slow."""
    depth = 0
    for piece in css.split("}"):
        opened = piece.count("{")
        if opened and _DECIDES.search(piece):
            *_, selectors, declarations = piece.split("{")
            yield selectors.rpartition(";")[2], declarations, depth + opened > 1
        depth = max(depth + opened - 1, 0)
