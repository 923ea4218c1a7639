"""Undoing an answer's content codings: whole or not at all, and never far past a limit.

httpx would unpack a few hundred bytes into 300 MB at once. urllib3 takes a stream that was cut
short for a whole one.
"""

import zlib
from collections.abc import Callable

import brotli
import zstandard

from pagequilt.errors import FetchError

_GZIP_START = b"\x1f\x8b"
_MOST_CODINGS = 5
_ZSTD_STEP_BYTES = 128  # its library takes no limit, and these unpack to 4 MB at most


def unpack(raw: bytes, content_encoding: str, limit: int) -> bytes:
    """The body, or somewhat more than `limit` bytes of it.

    As in browsers, a name that is no coding, such as `none` or `utf-8`, is passed over.
    """
    names = [name.strip() for name in content_encoding.lower().split(",")]
    codings = [name for name in names if name in _UNPACKERS]
    if len(codings) > _MOST_CODINGS:
        raise FetchError("bad_answer", f"The answer is compressed {len(codings)} times over.")
    body = raw
    for coding in reversed(codings):
        try:
            body, is_whole = _UNPACKERS[coding](body, limit)
        except (zlib.error, brotli.error, zstandard.ZstdError):
            body, is_whole = b"", False
        if len(body) > limit:
            break
        if not is_whole:
            message = f"The answer claims to be {coding}, but is broken or cut short."
            raise FetchError("bad_answer", message)
    return body


def _inflate(raw: bytes, limit: int, wbits: int) -> tuple[bytes, bool]:
    body = bytearray()
    while True:
        stream = zlib.decompressobj(wbits)
        body += stream.decompress(raw, limit + 1 - len(body))
        raw = stream.unused_data
        # Another gzip member may follow. Anything else after the end is padding.
        if len(body) > limit or not raw.startswith(_GZIP_START):
            return bytes(body), stream.eof


def _gzip(raw: bytes, limit: int) -> tuple[bytes, bool]:
    return _inflate(raw, limit, 16 + zlib.MAX_WBITS)


def _deflate(raw: bytes, limit: int) -> tuple[bytes, bool]:
    try:
        return _inflate(raw, limit, zlib.MAX_WBITS)
    except zlib.error:  # some servers leave out zlib's header
        return _inflate(raw, limit, -zlib.MAX_WBITS)


def _brotli(raw: bytes, limit: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(raw, output_buffer_limit=limit + 1), stream.is_finished()


def _zstd(raw: bytes, limit: int) -> tuple[bytes, bool]:
    decompressor = zstandard.ZstdDecompressor()
    body, frame = bytearray(), decompressor.decompressobj()
    for start in range(0, len(raw), _ZSTD_STEP_BYTES):
        step = raw[start : start + _ZSTD_STEP_BYTES]
        while step:
            if frame.eof:
                frame = decompressor.decompressobj()
            body += frame.decompress(step)
            step = frame.unused_data
        if len(body) > limit:
            break
    return bytes(body), frame.eof


_UNPACKERS: dict[str, Callable[[bytes, int], tuple[bytes, bool]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
