"""Read a block's figures and stock, once, when its clip is made."""

from collections.abc import Collection
from typing import Literal

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.content.model import Content
from pagequilt.engine.currencies import CURRENCY
from pagequilt.engine.formats import ConvertedPage
from pagequilt.engine.html.page import Page
from pagequilt.engine.locales import Locale, locale_of, mark_used_in
from pagequilt.engine.values import words
from pagequilt.engine.values.figures import figures_in
from pagequilt.engine.values.model import Figure, Reading
from pagequilt.engine.values.numbers import THREE_AFTER_A_MARK
from pagequilt.engine.values.patterns import lazy
from pagequilt.engine.values.stock import has_disabled_button, stock_of

# In characters.
LONGEST_FACT = 160
LONGEST_BOX = 1500
LONGEST_WITH_FIGURES = 4000
_LONGEST_PRICE_LINE = 40
# More linked items are headlines, unless a price stands among them on a line of its own.
_MOST_LINKS = 2
_CURRENCY = lazy(CURRENCY)
_CENTS = "sup, small, [class*=cent i], [class*=frac i], [class*=decimal i]"
_PRICE_LABEL = lazy(rf"(?m){words.PRICE.pattern} ?(?:[:：\t]|$)")


def read_values(page: Page, node: LexborNode, content: Content) -> Reading:
    """`content` is the node's. What it leaves out, as hidden or ignored, supplies no value."""
    root = page.dom.root
    language = root.attributes.get("lang") or root.attributes.get("xml:lang") if root else None
    locale = locale_of(language or "", page.url)
    if len(content.text) > LONGEST_WITH_FIGURES or _is_headlines(content):
        return Reading(locale)
    if isinstance(page, ConvertedPage) and page.decimal_mark:
        locale = replace(locale, seen_mark=page.decimal_mark)
        if exact := page.number_in(node):
            return Reading(locale, (Figure(float(exact) + 0.0, exact, "\n"),), size="fact")
    elif THREE_AFTER_A_MARK.search(content.text):
        seen = mark_used_in([content.text]) or mark_used_in(page.outline.raw_texts)
        locale = replace(locale, seen_mark=seen)
    raised = {each.text().strip(" \n\t.,€") for each in node.css(_CENTS)}
    return read_lines(content, locale, raised)


def read_lines(content: Content, locale: Locale, raised: Collection[str] = ()) -> Reading:
    """The same without the page, for a clip that was stored with no figures."""
    if locale.seen_mark is None and THREE_AFTER_A_MARK.search(content.text):
        locale = replace(locale, seen_mark=mark_used_in([content.text]))
    figures, size = figures_in(content.lines, locale, raised), _size_of(content)
    if size == "text":
        return Reading(locale, figures)
    return Reading(
        locale,
        figures,
        stock_of(content),
        size,
        names_price=bool(_PRICE_LABEL.search(content.text)),
        is_button_disabled=has_disabled_button(content.lines),
    )


def _size_of(content: Content) -> Literal["fact", "box", "text"]:
    if len(content.text) > LONGEST_BOX or _is_headlines(content):
        return "text"
    return "fact" if len(content.text) <= LONGEST_FACT else "box"


def _is_headlines(content: Content) -> bool:
    return sum(bool(item.link) for item in content.items) > _MOST_LINKS and not any(
        not line.links and len(line.text) <= _LONGEST_PRICE_LINE and _CURRENCY.search(line.text)
        for line in content.lines
    )
