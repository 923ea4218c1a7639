"""The stylesheets that a page uses."""

import zlib
from typing import NamedTuple
from weakref import WeakKeyDictionary

from selectolax.lexbor import LexborNode

from pagequilt.engine.clipping.writer import safe_tag
from pagequilt.engine.css.declarations import asset_url
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.shadow import SHADOW_MARK

# Several blocks are often cut from one page, whose inline CSS can be most of its bytes.
_fingerprints: WeakKeyDictionary[Page, str] = WeakKeyDictionary()


class Sheet(NamedTuple):
    url: str  # where it is, or what an inline sheet's URLs resolve against
    text: str | None  # None until it has been fetched
    conditions: tuple[str, ...] = ()  # the at-rules that it stands under, outermost first


def sheets_of(page: Page) -> list[Sheet]:
    """In cascade order."""
    sheets = []
    for node in page.dom.css(":is(style, link[href])"):
        attributes = node.attributes
        # A sheet that must not block the page is linked for print, and switched on once loaded.
        is_deferred = "onload" in attributes
        media = "" if is_deferred else (attributes.get("media") or "").strip()
        if media.lower() == "print" or "disabled" in attributes:
            continue
        conditions: tuple[str, ...] = ()
        if media.lower() not in ("", "all", "screen"):
            conditions += (f"@media {media}",)
        if SHADOW_MARK in attributes:
            conditions += (_scope_of(node),)
        if node.tag == "style":
            if (attributes.get("type") or "text/css").lower() == "text/css":
                sheets.append(Sheet(page.base_url, node.text(), conditions))
            continue
        relations = (attributes.get("rel") or "").lower().split()
        applies = "stylesheet" in relations or (is_deferred and attributes.get("as") == "style")
        url = applies and asset_url(page.base_url, attributes["href"] or "")
        if url and url.startswith("http") and "alternate" not in relations:
            sheets.append(Sheet(url.partition("#")[0], None, conditions))
    # Every instance of a component repeats its sheet, and the last copy wins.
    return list(reversed(dict.fromkeys(reversed(sheets))))


def _scope_of(sheet: LexborNode) -> str:
    """Confines a shadow root's sheet to hosts of its kind, short of what they were given."""
    host = sheet
    while host.parent is not None and SHADOW_MARK in host.attributes:
        host = host.parent
        if "-" in (host.tag or ""):
            break
    return f"@scope ({safe_tag(host.tag or '')}:has(>[{SHADOW_MARK}])) to (slot>*)"


def fingerprint_of(page: Page) -> str:
    """Differs when the page's sheets do; empty if it has none."""
    if page not in _fingerprints:
        checksum = size = 0
        for sheet in sheets_of(page):
            content = "".join((sheet.url, *sheet.conditions, sheet.text or "")).encode()
            checksum, size = zlib.crc32(content, checksum), size + len(content) + 1
        _fingerprints[page] = f"{checksum:08x}{size:x}" if size else ""
    return _fingerprints[page]
