"""A parsed snapshot, and the selectors that name its elements."""

from functools import cached_property

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError
from w3lib.encoding import html_to_unicode

from pagequilt.errors import InputError
from pagequilt.urls import resolve


class SelectorError(InputError):
    """A selector does not name exactly one element."""


def decode(body: bytes, content_type: str | None = None) -> str:
    return html_to_unicode(content_type, body)[1]


class Page:
    """One snapshot, parsed once. Nothing may change its DOM: every reader shares it."""

    def __init__(self, html: str, url: str = "") -> None:
        self.url = url
        # With events on, a long <select> takes quadratic time.
        self.dom = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)

    @cached_property
    def base_url(self) -> str:
        """What the page's relative links resolve against."""
        base = self.dom.css_first("base[href]")
        return (base and resolve(self.url, base.attributes["href"] or "")) or self.url

    def select(self, selector: str) -> LexborNode:
        try:
            found = {node.mem_id: node for node in self.dom.css(selector)}
        except SelectolaxError:
            raise SelectorError(f"{selector!r} is not a valid CSS selector.") from None
        if not found:
            raise SelectorError(f"The selector {selector!r} matches nothing on the page.")
        if len(found) > 1:
            raise SelectorError(
                f"The selector {selector!r} matches {len(found)} elements; it must match one."
            )
        return found.popitem()[1]

    def selector_of(self, node: LexborNode) -> str:
        """The one selector by which the product names this element of this snapshot."""
        steps = []
        while node.parent is not None and node.tag != "html":
            siblings = (each for each in node.parent.iter() if each.is_element_node)
            place = next(n for n, each in enumerate(siblings, 1) if each.mem_id == node.mem_id)
            steps.append(f":nth-child({place})")
            node = node.parent
        return " > ".join([":root", *reversed(steps)])
