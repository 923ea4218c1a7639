"""A snapshot's stylesheets as they are stored."""

from functools import lru_cache

import msgspec

from pagequilt.blobs.compression import pack, unpack
from pagequilt.engine.css.bundle import Bundle


def pack_bundle(bundle: Bundle) -> bytes:
    return pack(msgspec.msgpack.encode(bundle))


@lru_cache(maxsize=32)
def unpack_bundle(packed: bytes) -> Bundle:
    return msgspec.msgpack.decode(unpack(packed), type=Bundle)
