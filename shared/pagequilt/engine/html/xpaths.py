"""XPath on a page, through a copy of it that lxml can search."""

import re
from contextlib import suppress
from typing import Any

from lxml import etree
from selectolax.lexbor import LexborNode

from pagequilt.engine.html.nodes import NOT_IN_XML
from pagequilt.engine.html.page import Page, SelectorError

Element = etree._Element

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_SHOWN_ATTRIBUTES = ("href", "src", "srcset", "alt", "datetime")


def _string(value: Any) -> str:
    first = value[0] if isinstance(value, list) and value else value or ""
    return "".join(map(str, first.itertext())) if isinstance(first, Element) else str(first)


# The functions of XPath 2 that filters commonly use.
_LATER_FUNCTIONS: Any = {
    (None, "ends-with"): lambda _, text, end: _string(text).endswith(_string(end)),
    (None, "lower-case"): lambda _, text: _string(text).lower(),
    (None, "upper-case"): lambda _, text: _string(text).upper(),
    (None, "matches"): lambda _, text, pattern, flags="": bool(
        re.search(_string(pattern), _string(text), re.I * ("i" in flags))
    ),
}


def evaluate(root: Element, xpath: str) -> list[tuple[Element, str | None]]:
    """Each element found, with the name of its attribute if that is what was asked for."""
    try:
        found: Any = root.getroottree().xpath(
            xpath,
            namespaces={"re": "http://exslt.org/regular-expressions"},
            extensions=_LATER_FUNCTIONS,
        )
    except (etree.XPathError, re.error, TypeError) as error:
        raise SelectorError(f"It cannot be evaluated: {error}.") from None
    if not isinstance(found, list):
        raise SelectorError("It computes a value, and names no element.")
    results: list[tuple[Element, str | None]] = []
    for each in found:
        if isinstance(each, Element):
            results.append((each, None))
        elif hasattr(each, "getparent") and (owner := each.getparent()) is not None:
            results.append((owner.getparent() if each.is_tail else owner, each.attrname))
    return results


class XPaths:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._copies: dict[bool, dict[Element, LexborNode]] = {}

    def select(self, xpath: str) -> list[LexborNode]:
        """A browser adds <tbody> to tables and lxml does not, so a path may lack it."""
        for has_tbody in (True, False) if self._page.dom.css_first("tbody") else (True,):
            if has_tbody not in self._copies:
                self._copies[has_tbody] = self._copy(has_tbody=has_tbody)
            nodes = self._copies[has_tbody]
            if found := evaluate(next(iter(nodes)), xpath):
                if unseen := next((a for _, a in found if a and a not in _SHOWN_ATTRIBUTES), None):
                    raise SelectorError(f"It names the attribute {unseen}, which nobody sees.")
                return [nodes[element] for element, _ in found]
        return []

    def _copy(self, *, has_tbody: bool) -> dict[Element, LexborNode]:
        """The root comes first."""
        assert self._page.dom.root
        root = etree.Element("html")
        nodes, open = (
            {root: self._page.dom.root},
            [(root, self._page.dom.root.iter(include_text=True))],
        )
        while open:
            parent, children = open[-1]
            node = next(children, None)
            if node is None:
                open.pop()
            elif node.is_text_node:
                _add_text(parent, NOT_IN_XML.sub("", node.text_content or ""))
            elif node.is_element_node:
                if has_tbody or node.tag != "tbody":
                    parent = _add_element(parent, node)
                    nodes[parent] = node
                open.append((parent, node.iter(include_text=True)))
        return nodes


def _add_element(parent: Element, node: LexborNode) -> Element:
    tag = node.tag or ""
    element = etree.SubElement(parent, tag if _NAME.fullmatch(tag) else "unknown")
    for name, value in node.attributes.items():
        with suppress(ValueError):  # such as "@click"
            element.set(name, value or "")
    return element


def _add_text(parent: Element, text: str) -> None:
    last = next(parent.iterchildren(reversed=True), None)
    if last is None:
        parent.text = (parent.text or "") + text
    else:
        last.tail = (last.tail or "") + text
