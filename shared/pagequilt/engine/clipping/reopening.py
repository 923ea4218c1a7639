"""A stored clip as a page again, so that it can be read with other stylesheets."""

from selectolax.lexbor import LexborNode

from pagequilt.engine.clipping.markup import Markup
from pagequilt.engine.css.bundle import Applied
from pagequilt.engine.html.page import Page


def reopen(markup: Markup, sheets: list[Applied]) -> tuple[Page, LexborNode]:
    """The block among its ancestors, judged by these sheets."""
    page = Page(
        "<!doctype html>" * (not markup.quirks) + markup.before + markup.block + markup.after
    )
    page.sheets.deciding = sheets
    return page, page.dom.css_first("[data-pq=clip]") or page.select("body")
