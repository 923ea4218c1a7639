"""Jobs for a worker process, which alone may parse a page or a selector."""

from selectolax.lexbor import SelectolaxError

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.engine.html.selectors import as_css


def name_element(packed: PackedPage, selector: str) -> str:
    """The product's own selector for the one element that `selector` names."""
    page = packed.parse()
    return page.selector_of(page.select(selector))


def check_syntax(selectors: list[str]) -> None:
    empty = Page("").dom
    for selector in selectors:
        try:
            empty.css(as_css(selector))
        except SelectolaxError:
            raise SelectorError(f"{selector!r} is not a valid CSS selector.") from None
