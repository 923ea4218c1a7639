"""Whether a page may name other stylesheets than before, found without parsing it."""

import re
from zlib import crc32

from pagequilt.engine.css.bundle import LARGE_INLINE
from pagequilt.web.urls import resolve

_TAG = re.compile(rb"<(?:[lL][iI][nN][kK]|[bB][aA][sS][eE]|([sS][tT][yY][lL][eE]))[^<>]{0,8000}")
# Not any "style": the title of a link to the next page may have that word.
_MATTERS = re.compile(rb"""stylesheet|<base|as\s*=\s*["']?style""")
_HREF = re.compile(rb"""href\s*=\s*["']?([^\s"']*)""", re.I)
_STYLE_END = re.compile(rb"</[sS][tT][yY][lL][eE]")
_NONCE = re.compile(rb"nonce=\S*")
_IMPORT = re.compile(rb"@[iI][mM][pP]")


def mentions_in(body: bytes, url: str) -> str:
    """A digest of its stylesheet links and large inline sheets. Empty if it has neither."""
    body = body.replace(b"\0", b"")  # as good as decoding UTF-16, for markup
    checksum = count = at = 0
    while tag := _TAG.search(body, at):
        at, mention = tag.end(), b""
        if tag[1]:
            end = _STYLE_END.search(body, at)
            start, at = at, end.start() if end else len(body)
            if at - start >= LARGE_INLINE or _IMPORT.search(body, start, at):
                mention = body[start:at]
        elif _MATTERS.search(tag[0].lower()) and (href := _HREF.search(tag[0])):
            address = resolve(url, href[1].decode("latin-1")) or ""
            mention = _NONCE.sub(b"", tag[0].replace(href[0], b"")) + address.encode()
        checksum, count = crc32(mention, checksum), count + len(mention)
    return f"{checksum:08x}{count:x}" if count else ""
