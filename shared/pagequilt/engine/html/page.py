"""A parsed snapshot, and the selectors that name its elements."""

import re
from codecs import BOM_UTF8
from functools import cache, cached_property
from zlib import crc32

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError
from w3lib.encoding import html_to_unicode

from pagequilt.engine.css.bundle import Bundle, PageSheets
from pagequilt.engine.css.sheets import SHADOW_MARK
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.selectors import Selectors, as_css
from pagequilt.engine.html.shadow import SHADOW_ROOT, flatten_shadow_roots
from pagequilt.engine.html.tree import IndexTree
from pagequilt.engine.html.visibility import Visibility
from pagequilt.errors import InputError
from pagequilt.web.media_types import XHTML, media_type
from pagequilt.web.urls import resolve

# An end tag is ignored after any void element but <br>, where it makes another.
_SELF_CLOSED = re.compile(r"<(?!br\b)([A-Za-z][\w:.-]*+)([^<>]*)/>")
# Ends the selector of a line of text that has no element. As CSS, it names the element around it.
BARE_TEXT = ":is(*, .bare-text)"


class SelectorError(InputError):
    """A selector does not name exactly one element."""


def decode(body: bytes, content_type: str | None = None, url: str = "") -> str:
    """The page as HTML. There, XHTML's `<script/>` would swallow all that follows it.

    As in browsers, the country of `url` helps to guess an encoding that is not declared.
    """
    return _decoded(body, content_type, url)[0]


def for_parser(body: bytes, content_type: str | None = None, url: str = "") -> str | bytes:
    """As `decode`, but sound UTF-8 is left as it is, since the parser would only encode it back."""
    text, as_sent = _decoded(body, content_type, url)
    return as_sent or text


def _decoded(body: bytes, content_type: str | None, url: str) -> tuple[str, bytes | None]:
    """The text, and the bytes too if they are that text in UTF-8."""
    if body[-5:].lower() == b"<meta":
        body += b" "  # w3lib 2.6 panics on that end, and the parser drops an unfinished tag anyway
    encoding, text = html_to_unicode(content_type, body, url=url or None)
    if media_type(content_type or "") == XHTML:
        return _SELF_CLOSED.sub(r"<\1\2></\1>", text), None
    is_sound = encoding == "utf-8" and "\ufffd" not in text
    return text, body.removeprefix(BOM_UTF8) if is_sound else None


def _quoted(selector: str) -> str:
    return repr(selector if len(selector) <= 200 else f"{selector[:200]}…")


def _parse(html: str | bytes) -> LexborHTMLParser:
    # With events on, a long <select> takes quadratic time.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


class Page:
    """One snapshot, parsed once. Nothing may change its DOM: every reader shares it.

    `dom` has its declarative shadow roots flattened in. Selectors refer to the page as it was
    written, except those of elements that exist only in a shadow root.
    """

    def __init__(
        self,
        html: str | bytes,
        url: str = "",
        bundle: Bundle | None = None,
        *,
        rendered: bool = False,
    ) -> None:
        """`bundle` has its linked stylesheets. A `rendered` page was written by the browser.

        Bytes must come from `for_parser`.
        """
        self.url = url
        self.rendered = rendered
        self.dom = _parse(html)
        self._shown = self._written = Selectors(self.dom)
        self._twins: dict[int, LexborNode] = {}  # between the two documents, both ways
        if self.dom.css_first(SHADOW_ROOT):
            written = _parse(html)
            self._written = Selectors(written)
            for ours, theirs in zip(self.dom.css("*"), written.css("*"), strict=True):
                self._twins[ours.mem_id], self._twins[theirs.mem_id] = theirs, ours
            flatten_shadow_roots(self.dom)
        dom, base = self.dom, self.dom.css_first("base[href]")
        # What the page's relative links resolve against.
        self.base_url = (base and resolve(url, base.attributes["href"] or "")) or url
        self.sheets = sheets = PageSheets(dom, self.base_url, bundle or Bundle())
        # It must not refer to the page: a cycle would keep the parsed document in memory.
        self._visibility = cache(lambda: Visibility(dom, None if rendered else sheets.deciding))

    @cached_property
    def digest(self) -> int:
        """The same for the same HTML."""
        return crc32(self.dom.raw_html)

    @cached_property
    def outline(self) -> Outline:
        assert self.dom.root is not None  # the parser makes an <html> for any input
        return Outline(self.dom.root, self._visibility)

    @cached_property
    def index_tree(self) -> IndexTree:
        return IndexTree(self.outline)

    @property
    def visibility(self) -> Visibility:
        return self._visibility()

    def select(self, selector: str) -> LexborNode:
        """The one element named by a CSS selector, or by a path copied from a browser."""
        found = self.select_all(selector)
        if not found:
            raise SelectorError(f"The selector {_quoted(selector)} matches nothing on the page.")
        if len(found) > 1:
            raise SelectorError(
                f"The selector {_quoted(selector)} matches {len(found)} elements; "
                "it must match one."
            )
        return found[0]

    def select_all(self, selector: str) -> list[LexborNode]:
        try:
            return self._matching(as_css(selector.removesuffix(BARE_TEXT)))
        except (SelectolaxError, UnicodeError):
            raise SelectorError(f"{_quoted(selector)} is not a valid CSS selector.") from None

    def is_whole(self, node: LexborNode) -> bool:
        """Whether the element stands for the whole document."""
        return node.tag in ("html", "body")

    def selector_of(self, node: LexborNode) -> str:
        """The one selector by which the product names this element of this snapshot."""
        if node.is_text_node and node.parent:
            return self.selector_of(node.parent) + BARE_TEXT
        if self._twins and node.mem_id not in self._twins:
            return f"{self._shown.naming(node)}[{SHADOW_MARK}]"
        return self._written.naming(self._twins.get(node.mem_id, node))

    def _matching(self, css: str) -> list[LexborNode]:
        found = self._written.matching(css)
        if not self._twins:
            return found
        shown = {node.mem_id for node in self.dom.css("*")}
        twins = (self._twins[node.mem_id] for node in found)
        return [node for node in twins if node.mem_id in shown] or self._shown.matching(css)


def check_syntax(selectors: list[str]) -> None:
    empty = Page("")
    for selector in selectors:
        empty.select_all(selector)
