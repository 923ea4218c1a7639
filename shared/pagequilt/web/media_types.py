"""Which format some content has. Servers often name the wrong one, so its first bytes count too."""

import re
from typing import Literal

from pagequilt.errors import FetchError

Format = Literal["html", "json", "xml", "csv", "text", "pdf"]  # a feed is JSON or XML

NO_STEPS = "This is not an HTML page, so it has nothing for a step to click or fill."
XHTML = "application/xhtml+xml"
_HTML_TYPES = ("text/html", XHTML)
_NAMES = {"application/pdf": "a PDF", "application/json": "JSON", "text/plain": "plain text"}
_DECLARED: dict[Format, re.Pattern[str]] = {
    "json": re.compile(r".*[/+-](?:nd)?json(?:l|lines)?"),
    "xml": re.compile(r".*[/+]xml"),
    "csv": re.compile(r".*[/-](?:csv|tsv|(?:comma|tab)-separated-values)"),
}
_UNREADABLE = re.compile(
    r"(?:image|audio|video|font|model)/.*|application/(?:.*zip|x-tar|vnd\.(?:openxml|oasis).*)"
)

_OPENING_BYTES = 2048
_BYTE_ORDER_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")
_ROOT = re.compile(rb"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!(?i:doctype)[^>]*>)*+<([\w:.-]+)")
_FEED_ROOTS = (b"rss", b"feed", b"rdf:RDF")
_JSON = re.compile(rb'\{\s*["}]|\[\s*(?:[{"]|\[\s*[-\d{\["]|\]\s*$|-?[\d.]+\s*(?:,|\]\s*$))')
_BINARY = re.compile(rb"[\0-\x06\x0e-\x19]")
_TABLE_NAME = re.compile(r"(?i)[.=][ct]sv(?:$|[?&#])")


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def may_be_html(content_type: str) -> bool:
    return media_type(content_type) in (*_HTML_TYPES, "")


def may_be_readable(content_type: str) -> bool:
    return not _UNREADABLE.fullmatch(media_type(content_type))


def require_html(content_type: str) -> None:
    if not may_be_html(kind := media_type(content_type)):
        what = f"{_NAMES[kind]} ({kind})" if kind in _NAMES else kind[:100]
        raise FetchError("not_html", f"This is {what}, not an HTML page. It needs no browser.")


def format_of(content_type: str, body: bytes, url: str = "") -> Format:
    """Raises FetchError if it has none that can be read."""
    kind, opening = media_type(content_type), _opening_of(body)
    root = found[1] if (found := _ROOT.match(opening)) else b""
    if opening.startswith(b"%PDF-"):
        return "pdf"
    if not may_be_readable(kind):
        raise _unreadable(kind)
    if root in _FEED_ROOTS:
        return "xml"
    if may_be_html(kind):
        if _JSON.match(opening) and body[-64:].rstrip(b"\0 \t\r\n").endswith((b"}", b"]")):
            return "json"
        return "csv" if _TABLE_NAME.search(url) and b"<" not in opening else "html"
    if kind == "application/pdf":
        return "pdf"
    if root.lower() == b"html" and kind in ("application/xml", "text/xml"):
        return "html"
    if declared := next((each for each in _DECLARED if _DECLARED[each].fullmatch(kind)), None):
        return declared
    if _BINARY.search(opening):
        raise _unreadable(kind)
    if _JSON.match(opening):
        return "json"
    if opening.startswith(b"<?xml") or (root and url.endswith(".xml")):
        return "xml"
    return "csv" if _TABLE_NAME.search(url) or kind == "application/vnd.ms-excel" else "text"


def _opening_of(body: bytes) -> bytes:
    opening = body[:_OPENING_BYTES]
    if opening.startswith(_BYTE_ORDER_MARKS[1:]):
        return opening.decode("utf-16", "replace").encode().lstrip()
    return opening.removeprefix(_BYTE_ORDER_MARKS[0]).lstrip()


def _unreadable(kind: str) -> FetchError:
    what = "a binary file" if kind in ("application/octet-stream", "text/plain") else kind[:100]
    return FetchError(
        "not_html", f"This is {what}, not an HTML page, JSON, a feed, XML, CSV, text or a PDF."
    )
