"""What a crawled page refers to, and the places in it that others may refer to."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from typing import Literal
from urllib.parse import unquote
from zlib import crc32

from msgspec import Struct

from pagequilt.blobs.crawls import crawl_prefix

Use = Literal["link", "canonical", "frame", "image", "script", "stylesheet", "media", "file"]
PARTS = ("image", "script", "stylesheet", "media", "file")  # a browser loads these with the page


class Reference(Struct, array_like=True):
    use: Use
    url: str  # without its anchor; as it was written if it is not valid
    anchors: list[str] = []


class References(Struct):
    targets: list[Reference]
    anchors: bytes | None  # see `pack_anchors`; None if the page only sends the visitor on


def references_key(crawl_id: str, page: int) -> str:
    return f"{crawl_prefix(crawl_id)}references/{page}"


def pack_anchors(names: Iterable[str]) -> bytes:
    """Four bytes each, so that a report can hold the anchors of every page."""
    return array("I", sorted({crc32(name.encode()) for name in names})).tobytes()


def has_anchor(packed: bytes, anchor: str) -> bool:
    """As a browser looks for it: as it is written, and then with its escapes undone."""
    known = memoryview(packed).cast("I")
    for name in (anchor, unquote(anchor)):
        at = bisect_left(known, sought := crc32(name.encode()))
        if at < len(known) and known[at] == sought:
            return True
    return False
