"""A step's selector, which may be CSS or XPath."""

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.page import Page
from pagequilt.engine.html.selectors import is_xpath


def matches_of(page: Page, selector: str) -> list[LexborNode]:
    if not is_xpath(selector):
        return page.select_all(selector)
    from pagequilt.engine.html.xpaths import XPaths  # few steps need lxml

    return XPaths(page).select(selector)


def check_step_selectors(selectors: list[str]) -> None:
    empty = Page("")
    for selector in selectors:
        matches_of(empty, selector)
