"""HTTP/1.1 messages, read as forgivingly as Chromium reads them.

The client libraries refuse answers that every browser shows, and cannot send a cookie back in the
bytes that it came in. What browsers refuse too raises ValueError, with words that quote nothing.
"""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from urllib.parse import quote_from_bytes

import httpx

from pagequilt.web.streams import Stream

MAX_HEAD_BYTES = 256 * 1024  # as in Chromium
_MAX_CHUNK_LINE_BYTES = 16 * 1024
_MOST_JUNK_BYTES = 4  # before the status line, such as the line break after an earlier body
_HEAD_END = re.compile(rb"\n\r?\n")
_LINE_END = re.compile(rb"\n")
_STATUS_LINE = re.compile(rb"http(?:/(\d\.\d))?\S*[ \t]*(\d{0,9})", re.IGNORECASE)
_FOLD = re.compile(rb"[\r\n]+[ \t]+")
_NAME = re.compile(rb"[!#$%&'*+.^_`|~0-9a-z-]+")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;.*)?\r?\n")
_BREAKS_A_LINE = re.compile(rb"[\r\n\0]")
_ASCII = bytes(range(128))
# Of these a browser uses one, however often the header comes.
_FIRST_COUNTS = (b"etag", b"last-modified", b"date", b"retry-after")
_MUST_AGREE = (b"content-length", b"location")


@dataclass(frozen=True)
class Head:
    status: int
    headers: list[tuple[bytes, bytes]]  # names in lower case
    is_chunked: bool
    length: int | None  # None if the chunks or the connection's end say where the body ends
    keeps_alive: bool


def request_bytes(request: httpx.Request) -> bytes:
    lines = [b"%s %s HTTP/1.1" % (request.method.encode(), request.url.raw_path)]
    lines += [b"%s: %s" % header for header in request.headers.raw]
    if _BREAKS_A_LINE.search(b"".join(lines)):
        raise httpx.InvalidURL("a header holds a line break.")
    return b"\r\n".join([*lines, b"", request.content])


async def read_head(stream: Stream, method: str) -> Head:
    """The head of the final answer; interim ones, such as 103 Early Hints, are passed over."""
    while True:
        junk = (await stream.peek(_MOST_JUNK_BYTES + 4)).lower().find(b"http")
        if junk < 0:
            raise ValueError("it has no status line")
        await stream.read_exactly(junk)
        head = parse_head(await stream.read_until(_HEAD_END, MAX_HEAD_BYTES), method)
        if not 100 <= head.status < 200:
            return head


def parse_head(raw: bytes, method: str) -> Head:
    first, _, rest = raw.partition(b"\n")
    status_line = _STATUS_LINE.match(first)
    if not status_line or b"\0" in raw:
        raise ValueError("its head is not text")
    status, is_modern = int(status_line[2] or 200), (status_line[1] or b"1.0") >= b"1.1"
    fields = _fields_in(rest)
    is_chunked = is_modern and b"chunked" in _words(fields, b"transfer-encoding")
    if is_chunked:
        fields.pop(b"content-length", None)
    _keep_one_of_each(fields)
    stated = fields.get(b"content-length", [b""])[0]
    length = int(stated) if stated.isdigit() and len(stated) < 19 else None
    if method in ("HEAD", "CONNECT") or status in (204, 205, 304):
        is_chunked, length = False, 0
    connection = _words(fields, b"connection")
    stays_open = b"close" not in connection and (is_modern or b"keep-alive" in connection)
    return Head(
        status=status,
        headers=[(name, value) for name, values in fields.items() for value in values],
        is_chunked=is_chunked,
        length=length,
        keeps_alive=stays_open and (is_chunked or length is not None),
    )


def _fields_in(block: bytes) -> dict[bytes, list[bytes]]:
    """A line that is no header is left out."""
    fields: dict[bytes, list[bytes]] = {}
    for line in _FOLD.sub(b" ", block).splitlines():
        name, colon, value = line.partition(b":")
        if colon and _NAME.fullmatch(name := name.rstrip().lower()):
            fields.setdefault(name, []).append(value.strip(b" \t"))
    return fields


def _words(fields: dict[bytes, list[bytes]], name: bytes) -> list[bytes]:
    return [word.strip() for value in fields.get(name, ()) for word in value.lower().split(b",")]


def _keep_one_of_each(fields: dict[bytes, list[bytes]]) -> None:
    if lengths := _words(fields, b"content-length"):
        fields[b"content-length"] = lengths
    for name in _MUST_AGREE:
        if len(set(fields.get(name, ()))) > 1:
            raise ValueError(f"its {name.decode().title()} headers disagree")
    for name in fields.keys() & (*_FIRST_COUNTS, *_MUST_AGREE):
        del fields[name][1:]
    # An address keeps its bytes, whatever their encoding.
    if location := fields.pop(b"location", [b""])[0]:
        fields[b"location"] = [quote_from_bytes(location, _ASCII).encode()]
    if len(types := fields.get(b"content-type", [])) > 1:
        fields[b"content-type"] = [_content_type_among(types)]


def _content_type_among(values: list[bytes]) -> bytes:
    """The last type, with the last charset that was given for it."""
    chosen = values[0]
    for value in values[1:]:
        kind = value.partition(b";")[0].strip().lower()
        is_news = b"charset" in value.lower() or not chosen.lower().startswith(kind)
        if b"/" in kind and is_news:
            chosen = value
    return chosen


async def read_body(stream: Stream, head: Head) -> AsyncIterator[bytes]:
    """Raises EOFError if it is cut short. A browser shows that much, but it would be false news."""
    if not head.is_chunked and head.length is None:
        while piece := await stream.read():
            yield piece
        return
    left = await _chunk_size(stream) if head.is_chunked else head.length
    while left:
        if not (piece := await stream.read(left)):
            raise EOFError
        left -= len(piece)
        yield piece
        if head.is_chunked and not left:
            if (await _line(stream)).strip():
                raise ValueError("a chunk is longer than it says")
            left = await _chunk_size(stream)
    while head.is_chunked and (await _line(stream)).strip():
        pass  # a trailer


async def _line(stream: Stream) -> bytes:
    return await stream.read_until(_LINE_END, _MAX_CHUNK_LINE_BYTES)


async def _chunk_size(stream: Stream) -> int:
    if not (size := _CHUNK_SIZE.fullmatch(await _line(stream))):
        raise ValueError("a chunk has no size")
    return int(size[1], 16)
