"""A page's fields, and the rows that they give the table. This runs in a worker."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from pagequilt.crawls.policy import Policy, address_of
from pagequilt.crawls.table.model import Cell, Row
from pagequilt.crawls.table.paging import is_later_page
from pagequilt.crawls.table.picks import decode_picks, take_fields
from pagequilt.engine.fields import Field
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.web.urls import is_web_url, resolve

MAX_CELL = 10_000  # characters
MAX_LINKED_ITEMS = 1000  # on a page with more, items are told apart by their text
_LEVELS_TO_A_LINK = 4
_PAGING_SIGN = re.compile(r"[\d=]")


class Taken(NamedTuple):
    line: bytes  # what the page's line of JSON gains
    rows: list[Row]
    later_pages: Sequence[str] = ()  # keys


def take_rows(page: Page, picks: str, policy: Policy) -> Taken:
    own, items = take_fields(page, decode_picks(picks), products=policy.products)
    line = msgspec.json.encode({"fields": own} | ({} if items is None else {"items": items}))
    if items is None:
        cells = _cells(own)
        return Taken(
            line, [Row(address_of(page.url, policy).key, page.url, 0, cells)][: len(cells)]
        )
    rows = []
    for item, link in zip(items, _links_of(page, items), strict=True):
        cells = _cells(item)
        # The pages of one list differ in their query, and items move from one to the next.
        named = f"{page.url.partition('?')[0]} {_name_of(cells)}"
        rows.append(Row(address_of(link, policy).key if link else named, page.url, 0, cells, link))
    return Taken(line, rows, _later_pages(page, rows, policy) if rows else ())


def _later_pages(page: Page, rows: Sequence[Row], policy: Policy) -> list[str]:
    """Where the list goes on, also if the crawl may not go there."""
    keys = set()
    for link in page.dom.css("a[href], link[rel~=next]"):
        href, is_next = link.attrs.get("href") or "", "next" in (link.attrs.get("rel") or "")
        url = resolve(page.base_url, href) if is_next or _PAGING_SIGN.search(href) else None
        if url and is_web_url(url) and (is_next or is_later_page(url, page.url)):
            keys.add(address_of(url, policy).key)
    return sorted(keys - {row.key for row in rows})


def _cells(fields: Mapping[str, Field]) -> dict[str, Cell]:
    return {
        name: Cell(
            (field.text or "")[:MAX_CELL],
            field.value[:MAX_CELL] if isinstance(field.value, str) else field.value,
            field.currency,
        )
        for name, field in fields.items()
        if field != Field()
    }


def _name_of(cells: Mapping[str, Cell]) -> str:
    """Its first field of text, as a price or a figure changes while the item stays."""
    texts = [cell for cell in cells.values() if isinstance(cell.value, str)] or cells.values()
    return next((cell.text for cell in texts), "")


def _links_of(page: Page, items: Sequence[Mapping[str, Field]]) -> list[str | None]:
    """Where each item leads, by the first field whose links tell the items apart."""
    for name in items[0] if 0 < len(items) <= MAX_LINKED_ITEMS else ():
        links = [_link_at(page, item[name].selector) for item in items]
        if 2 * len(set(links) - {None}) > len(items):
            return links
    return [None] * len(items)


def _link_at(page: Page, selector: str | None) -> str | None:
    with suppress(SelectorError):
        node = page.select(selector) if selector else None
        link = node.css_first("a[href]") if node else None
        for _ in range(_LEVELS_TO_A_LINK):
            if node and not link:
                link, node = node if node.tag == "a" else None, node.parent
        href = (link.attrs.get("href") or "").strip() if link else ""
        url = resolve(page.base_url, href) if href[:1] not in ("", "#") else None
        return url if url and is_web_url(url) else None
    return None
