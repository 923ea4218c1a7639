"""What a page is about, and whether it has come to be about something else.

Checking reads a few elements of the page and never all of it.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.engine.following.names.codes import SHOWN, shown_code
from pagequilt.engine.following.names.labels import labels_of
from pagequilt.engine.following.names.model import Subject
from pagequilt.engine.following.names.wording import (
    MAX_LABEL,
    Likeness,
    can_name,
    is_price,
    key_of,
    likeness,
    parts_of,
)
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.following.survey import phrase_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.vectors import words

MAX_HEADINGS = 80
MAX_DATA = 200_000  # characters of one piece of structured data
AGREEMENT = 0.7  # the share of a heading's words that the page's title must have

_FACTS = (
    "title, link[rel=canonical], meta[property], script[type='application/ld+json'],"
    " [itemtype$='/Product'], h1, h2, h3"
)
_CODES = ("gtin13", "gtin", "gtin12", "gtin14", "gtin8", "isbn", "sku", "productID", "mpn")
_PRODUCT = re.compile(r"['\"/](?:[Pp]roduct|ProductGroup|IndividualProduct|Book|Vehicle|Car)['\"]")
_MEASURED = re.compile(r"\d[.,:]\d|[%°]")
_CONTROL = re.compile(r"[\x00-\x1f]")


class Front:
    """What a page says of itself."""

    def __init__(self, page: Page) -> None:
        self.url, self._visibility = _address(page.url), page.visibility
        self.title = self.canonical = ""
        self.graph: dict[str, str] = {}
        self._products: list[dict[str, Any]] = []
        self._marked: list[LexborNode] = []
        self._headings: list[LexborNode] = []
        for node in page.dom.css(_FACTS):
            self._note(node)

    def _note(self, node: LexborNode) -> None:
        named = node.attributes
        if node.tag == "title":
            if not self.title and node.parent and node.parent.tag != "svg":
                self.title = " ".join(node.text().split())
        elif node.tag == "link":
            self.canonical = _address(named.get("href") or "")
        elif node.tag == "meta":
            self.graph.setdefault(named.get("property") or "", named.get("content") or "")
        elif node.tag == "script":
            self._products += _products_in(node.text())
        elif node.tag in ("h1", "h2", "h3"):
            self._headings.append(node)
        else:
            self._marked.append(node)

    @cached_property
    def marked_product(self) -> LexborNode | None:
        """The microdata of its own product: the only one, or the one that has its heading."""
        if len(self._marked) == 1:
            return self._marked[0]
        headed = [each for each in self._marked[:MAX_HEADINGS] if each.css_first("h1")]
        return headed[0] if len(headed) == 1 else None

    @cached_property
    def product(self) -> dict[str, Any]:
        """The one that the page is about. A listing has many, and is about none."""
        titled = {*words(f"{self.title} {self.graph.get('og:title', '')}")}
        ours = [each for each in self._products if _agrees(str(each.get("name", "")), titled)]
        return next(iter(ours or (self._products if len(self._products) == 1 else ())), {})

    @property
    def is_product(self) -> bool:
        is_declared = self.graph.get("og:type", "").startswith(("product", "book"))
        return is_declared or bool(self.product) or self.marked_product is not None

    @property
    def code(self) -> str:
        sku = self._marked[0].css_first("[itemprop=sku]") if self._marked else None
        marked = sku and (sku.attributes.get("content") or sku.text(strip=True))
        codes = [*((key, self.product.get(key)) for key in _CODES), ("sku", marked)]
        return next((f"{key}={code}"[:80] for key, code in codes if code), "")

    @cached_property
    def titles(self) -> list[str]:
        """The names that it gives itself out of sight, the most specific first."""
        site = self.graph.get("og:site_name")
        whole = [self.graph.get("og:title", ""), self.title]
        parts = [part for title in whole for part in sorted(parts_of(title), key=len, reverse=True)]
        named = [str(self.product.get("name", "")), *parts, *whole]
        return [each[:MAX_LABEL] for each in named if each != site and self.can_be_named(each)]

    @cached_property
    def headings(self) -> list[tuple[LexborNode, str, bool]]:
        """Those that could be its name, each with its text and whether the title agrees."""
        titled, found = self._titled, []
        for node in sorted(self._headings, key=lambda node: node.tag != "h1")[:MAX_HEADINGS]:
            is_likely = node.tag == "h1" or _agrees(node.text(separator=" "), titled)
            if is_likely and (text := self._shown_text(node)) and not self._is_masthead(node, text):
                found.append((node, text, _agrees(text, titled)))
        # A card for "Dune" agrees with the title "Dune Messiah" too.
        keys = [{*key_of(text)} for _, text, agrees in found if agrees]
        return [each for each in found if not any({*key_of(each[1])} < key for key in keys)]

    def names(self, subject: Subject) -> list[str]:
        """What might stand in place of an old subject. A heading counts before a stale title."""
        headings = [text for _, text, _ in sorted(self.headings, key=lambda each: not each[2])]
        return headings if subject.is_heading and headings else headings + self.titles

    def can_be_named(self, text: str) -> bool:
        """Elsewhere "1984" or "360 Pro" is a figure. It is a name if the page calls itself so."""
        if can_name(text):
            return True
        is_own = text in parts_of(self.title) or text == self.product.get("name")
        return is_own and bool(words(text)) and not is_price(text) and not _MEASURED.search(text)

    def has_in_title(self, text: str) -> bool:
        return _agrees(text, self._titled)

    @cached_property
    def _titled(self) -> set[str]:
        return {*words(" ".join([self.title[:1000], *self.titles]))}

    def ends_title(self, text: str) -> bool:
        """As the name of a site does."""
        parts = parts_of(self.title)
        return len(parts) > 1 and parts[-1] == text

    def _shown_text(self, node: LexborNode) -> str:
        if not self._visibility.is_shown(node):
            return ""
        texts = (each for each in node.traverse(include_text=True) if each.is_text_node)
        shown = " ".join(
            each.text_content or "" for each in texts if self._visibility.is_shown(each)
        )
        text = " ".join(shown.split())[:MAX_LABEL]
        return text if self.can_be_named(text) else ""

    def _is_masthead(self, node: LexborNode, text: str) -> bool:
        if text == self.graph.get("og:site_name") or node.css_first("a[href='/']"):
            return True
        tags: list[str | None] = []
        while (parent := node.parent) is not None and len(tags) < 4:
            tags.append(parent.tag)
            node = parent
        return "nav" in tags or (tags[:2] == ["header", "body"] and len(self._headings) > 1)


_fronts: WeakKeyDictionary[Page, Front] = WeakKeyDictionary()


def front_of(page: Page) -> Front:
    if page not in _fronts:
        _fronts[page] = Front(page)
    return _fronts[page]


def other_subject(page: Page, subject: Subject) -> str | None:
    """What the page is now about, if that is something else. It is empty if the page is silent."""
    url = _address(page.url)
    has_moved = bool(subject.url and url and subject.url != url)
    if subject.of == "page" and not has_moved:
        return None
    front = front_of(page)
    has_canonical = bool(subject.canonical and front.canonical)
    is_elsewhere = subject.canonical != front.canonical if has_canonical else has_moved
    if subject.of != "product":
        return _other_page(front, subject) if is_elsewhere else None
    # The less the address says, the closer the name must be: "Dune Messiah" is not "Dune".
    needed = Likeness.EXTENDED if has_canonical else Likeness.ANNOTATED
    needed = Likeness.SAME if is_elsewhere else needed
    names, code = front.names(subject), front.code
    alike = max((likeness(subject.name, name) for name in names), default=Likeness.OTHER)
    if subject.code.startswith(SHOWN):
        is_still_there = subject.code.partition("=")[2].encode() in page.dom.raw_html
        if alike >= Likeness.SAME and (is_still_there or not is_elsewhere):
            return None  # which spares reading the whole page for its code
        code = shown_code(spots_of(page))
    if subject.code and subject.code.partition("=")[0] == code.partition("=")[0]:
        if subject.code != code and is_elsewhere:
            return next(iter(names), "")
        needed = Likeness.RELATED if subject.code == code else Likeness.SAME
    if alike >= needed:
        return None
    return None if _is_still_said(page, front, subject) else next(iter(names), "")


def _other_page(front: Front, subject: Subject) -> str | None:
    """The heading that has taken the place of the old one, as on another town's forecast."""
    if any(likeness(subject.name, text) >= Likeness.ANNOTATED for _, text, _ in front.headings):
        return None
    return next((text for _, text, agrees in front.headings if agrees == subject.in_title), None)


def _is_still_said(page: Page, front: Front, subject: Subject) -> bool:
    """After a redesign, the name may be in markup that does not set it apart."""
    headings = [text for node, text, _ in front.headings if node.tag == "h1"]
    if not all(likeness(subject.name, text) >= Likeness.EXTENDED for text in headings):
        return False
    if subject.in_title:
        return any(likeness(subject.name, title) >= Likeness.SAME for title in front.titles)
    spots = spots_of(page)
    runs = spots.survey.runs_of.get(phrase_of(subject.name), [])[:8] if not headings else []
    return any(stands_alone(spots.at(page.outline.text_owners[run])) for run in runs)


def stands_alone(text: Spot) -> bool:
    """Whether words are the page's own, rather than a menu's, a link's or a card's."""
    outline, inner = text.outline, text.elements[-1]
    tags = [outline.tags[each] for each in (inner, *outline.ancestors(inner))]
    if "a" in tags[:3] or "header" in tags[-3:] or {"nav", "footer", "aside", "li"} & {*tags}:
        return False
    is_a_cards = any(
        each.role == "item" for outer in text.ancestors(1) for each in labels_of(outer)
    )
    return text.is_shown and not is_a_cards


def _agrees(text: str, titled: set[str]) -> bool:
    said = words(text[: 2 * MAX_LABEL])
    return bool(said) and sum(word in titled for word in said) >= AGREEMENT * len(said)


def _address(url: str) -> str:
    """Without what differs between two addresses of one page. A site's root says nothing."""
    return re.sub(r"^(?:https?:)?//[^/?]*|#.*|/+(?=$|\?)", "", url.strip())[-300:]


def _products_in(text: str) -> Iterator[dict[str, Any]]:
    if len(text) > MAX_DATA or not _PRODUCT.search(text):
        return
    try:
        # Shops leave line breaks in their descriptions, which JSON forbids.
        data = msgspec.json.decode(_CONTROL.sub(" ", text))
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return
    for entry in _listed(data):
        inner = _listed(entry.get("@graph"))
        for each in (
            entry,
            *inner,
            *(e for o in (entry, *inner) for e in _listed(o.get("mainEntity"))),
        ):
            if _PRODUCT.search(repr(each.get("@type"))):
                yield each


def _listed(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is dict]
