"""Which content is a web page."""

from pagequilt.errors import FetchError

XHTML = "application/xhtml+xml"
_HTML_TYPES = ("text/html", XHTML)
_NAMES = {"application/pdf": "a PDF", "application/json": "JSON", "text/plain": "plain text"}


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def may_be_html(content_type: str) -> bool:
    return media_type(content_type) in (*_HTML_TYPES, "")


def require_html(content_type: str, body: bytes) -> None:
    kind = "application/pdf" if body.startswith(b"%PDF-") else media_type(content_type)
    if not may_be_html(kind):
        what = f"{_NAMES[kind]} ({kind})" if kind in _NAMES else kind[:100]
        raise FetchError("not_html", f"This is {what}, not an HTML page.")
