"""The stylesheets that a page uses."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagequilt.engine.css.declarations import asset_url

SHADOW_MARK = "data-shadow"  # on every element that came out of a shadow root

_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]*")


class Sheet(NamedTuple):
    url: str  # where it is, or what an inline sheet's URLs resolve against
    text: str | None  # None until it has been fetched
    conditions: tuple[str, ...] = ()  # the at-rules that it stands under, outermost first


def sheets_of(dom: LexborHTMLParser, base_url: str) -> list[Sheet]:
    """In the page's order, without their imports."""
    sheets = []
    for node in dom.css("style, link[href]"):
        attributes = node.attributes
        # A sheet that must not block the page is linked for print, and switched on once loaded.
        is_deferred = "onload" in attributes
        media = "" if is_deferred else (attributes.get("media") or "").strip()
        if media.lower() == "print" or "disabled" in attributes:
            continue
        conditions: tuple[str, ...] = ()
        if media.lower() not in ("", "all", "screen"):
            conditions += (f"@media {media}",)
        if node.parent is not None and node.parent.tag == "noscript":
            conditions += ("@media (scripting:none)",)
        if SHADOW_MARK in attributes:
            conditions += (_scope_of(node),)
        if node.tag == "style":
            if (attributes.get("type") or "text/css").lower() == "text/css":
                sheets.append(Sheet(base_url, node.text(), conditions))
            continue
        relations = (attributes.get("rel") or "").lower().split()
        applies = "stylesheet" in relations or (is_deferred and attributes.get("as") == "style")
        url = applies and asset_url(base_url, attributes["href"] or "")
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
    tag = host.tag if _PLAIN_TAG.fullmatch(host.tag or "") else "span"
    return f"@scope ({tag}:has(>[{SHADOW_MARK}])) to (slot>*)"
