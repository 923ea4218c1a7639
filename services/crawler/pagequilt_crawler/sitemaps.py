"""Sitemaps: XML or plain text, perhaps gzipped, listing pages or other sitemaps."""

import html
import re
import zlib
from contextlib import suppress

MAX_SITEMAP_BYTES = 50 * 1024 * 1024  # unpacked; both limits are the protocol's
MAX_SITEMAP_URLS = 50_000

# A pattern rather than a parser: real sitemaps are often not well-formed.
_LOCATION = re.compile(r"<(?!image:|video:)(?:\w+:)?loc>\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<]+))")
_ENTITY = re.compile(r"&#?\w+;")


def read_sitemap(body: bytes) -> tuple[list[str], bool]:
    """The URLs as they are written, and whether they are sitemaps themselves."""
    with suppress(zlib.error):
        body = zlib.decompressobj(wbits=31).decompress(body, MAX_SITEMAP_BYTES)
    text = body.decode("utf-8-sig", "replace").strip()
    if not text.startswith("<"):
        urls = [line for line in text.split() if line.startswith("http")]
        return urls[:MAX_SITEMAP_URLS], False
    urls = [
        (raw or _ENTITY.sub(lambda entity: html.unescape(entity[0]), escaped)).strip()
        for raw, escaped in _LOCATION.findall(text)
    ]
    return urls[:MAX_SITEMAP_URLS], "sitemapindex" in text[:5000]
