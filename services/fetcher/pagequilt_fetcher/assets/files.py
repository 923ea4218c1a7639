"""What is kept of one downloaded stylesheet, font or image."""

import re

from tinycss2.bytes import decode_stylesheet_bytes
from w3lib.encoding import http_content_type_encoding

from pagequilt.web.media_types import media_type
from pagequilt_fetcher.polite import Fetched

MAX_FILE_BYTES = 8 * 2**20
FILE_SECONDS = 15.0

_SHOWABLE_TYPE = re.compile(r"(?:image|font)/[a-z0-9.-]+|image/svg\+xml")


def content_of(answer: Fetched, is_sheet: bool) -> tuple[bytes, str] | None:
    """The bytes to keep and the type to serve them as; None for an error page."""
    content_type = answer.headers.get("content-type", "")
    kind = media_type(content_type)
    if answer.status != 200 or kind == "text/html":
        return None
    if is_sheet:
        text, _ = decode_stylesheet_bytes(answer.body, http_content_type_encoding(content_type))
        return text.encode(), "text/plain"  # only its pruned form may ever style anything
    # Browsers know a picture or a font by its first bytes, and run nothing of this type.
    is_showable = _SHOWABLE_TYPE.fullmatch(kind)
    return answer.body, kind if is_showable else "application/octet-stream"
