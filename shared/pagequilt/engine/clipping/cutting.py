"""From an element of a page to its markup."""

from html import escape

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.clipping.markup import Markup
from pagequilt.engine.clipping.surroundings import (
    ancestors_of,
    number_of,
    shown,
    surround,
    wrappers_of,
)
from pagequilt.engine.clipping.vocabulary import ranges_in
from pagequilt.engine.clipping.writer import Writer
from pagequilt.engine.html.page import Page
from pagequilt.ids import digest

MAX_IMAGES = 300  # mirrored for one clip
_INDIVISIBLE_TAGS = ("svg", "math", "select")


def clip(page: Page, node: LexborNode) -> Markup:
    """The same element in the same surroundings always gives the same bytes."""
    node = _indivisible(node)
    ancestors = ancestors_of(node)
    writer = Writer(page.base_url, page.visibility)
    if node.tag in ("html", "body"):
        return _clip_body(page, writer)
    if node.tag == "title":
        return Markup(f'<div data-pq="clip">{escape(node.text())}</div>')
    if not any(each.tag == "body" for each in ancestors):
        return Markup("")
    wrappers = wrappers_of(node, ancestors)
    number = number_of(node)
    mark = ' data-pq="clip"' + ("" if number is None else f' value="{number}"')
    if node.is_text_node:
        html = f"<span{mark}>{escape(node.text_content or '')}</span>"
    else:
        html = shown(writer.subtree(node, mark))
    html = "".join([*(f"<{t}>" for t in wrappers), html, *(f"</{t}>" for t in wrappers[::-1])])
    before, after = surround(writer, node, ancestors, len(wrappers))
    ending = "</body></html>"
    after = after.removesuffix(ending) + _drawings(page, writer) + ending
    return _markup(page, writer, html, before, after, wrappers)


def origin_of(page: Page, node: LexborNode) -> str:
    """A digest of the element and of what around it decides how it reads."""
    around = [(each.tag, each.attributes) for each in ancestors_of(node)]
    setting = (page.base_url, page.sheets.fingerprint, number_of(node), around)
    return digest(f"{setting}{_indivisible(node).html}".encode(errors="replace"))


def _indivisible(node: LexborNode) -> LexborNode:
    """The element, or the outermost one around it that can only be shown whole."""
    outwards = reversed(ancestors_of(node))
    return next((each for each in outwards if each.tag in _INDIVISIBLE_TAGS), node)


def clip_whole_page(page: Page) -> Markup:
    """The page as it is, each element carrying its selector as `data-pq-selector`."""

    def selector(node: LexborNode) -> str:
        role = ' data-pq="page"' if node.tag in ("html", "body") else ""
        return f'{role} data-pq-selector="{escape(page.selector_of(node))}"'

    writer, root = Writer(page.base_url, page.visibility), page.dom.root
    assert root is not None
    html = writer.subtree(root, selector(root), selector)
    return _markup(page, writer, html, "", "")


def needs_of_whole_page(page: Page) -> Markup:
    """The images, sheets and words of `clip_whole_page`, without the cost of its selectors."""
    writer, root = Writer(page.base_url, page.visibility), page.dom.root
    assert root is not None
    return replace(_markup(page, writer, writer.subtree(root), "", ""), html="")


def _clip_body(page: Page, writer: Writer) -> Markup:
    """A fragment cannot hold a <body>, so its content stands in a <div>."""
    root, body = page.dom.root, page.dom.body
    if root is None or body is None:
        return Markup("")
    _, opening = writer.opening(body, ' data-pq="holder"')
    content = writer.subtree(body).partition(">")[2].removesuffix("</body>")
    before = writer.opening(root, ' data-pq="frame"')[1] + opening
    return _markup(page, writer, f'<div data-pq="clip">{content}</div>', before, "</body></html>")


def _markup(
    page: Page, writer: Writer, html: str, before: str, after: str, wrappers: tuple[str, ...] = ()
) -> Markup:
    sheets = page.sheets.fingerprint
    return Markup(
        html=html,
        wrappers=wrappers,
        before=before,
        after=after,
        quirks=_is_in_quirks_mode(page),
        assets=tuple(writer.assets)[:MAX_IMAGES],
        sheets=sheets,
        words=" ".join(sorted(writer.words | ranges_in(html))) if sheets else "",
    )


def _drawings(page: Page, writer: Writer) -> str:
    """The icons and gradients that the block takes from elsewhere on the page."""
    if not writer.drawings:
        return ""
    defined = {node.id: node for node in reversed(page.dom.css(":is(svg[id], svg [id])"))}
    copied: dict[str, str] = {}
    while wanted := [name for name in writer.drawings if name not in copied]:
        for name in wanted:
            is_elsewhere = name in defined and f"#{name}".lower() not in writer.words
            copied[name] = writer.subtree(defined[name]) if is_elsewhere else ""
    definitions = "".join(copied.values())
    return definitions and f'<svg data-pq="drawings"><defs>{definitions}</defs></svg>'


def _is_in_quirks_mode(page: Page) -> bool:
    document = page.dom.root and page.dom.root.parent
    node = document and document.first_child
    while node is not None and node.is_comment_node:
        node = node.next
    return node is None or node.is_element_node
