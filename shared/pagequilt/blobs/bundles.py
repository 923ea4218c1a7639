"""A snapshot's stylesheets as they are stored."""

import msgspec

from pagequilt.blobs.compression import pack, unpack, unpacked_size
from pagequilt.caching import SizedCache
from pagequilt.engine.css.bundle import Bundle

_CACHE_BYTES = 4 << 20  # of encoded bundles, which are about a third of their sheets' text


def pack_bundle(bundle: Bundle) -> bytes:
    return pack(msgspec.msgpack.encode(bundle))


def _unpack_bundle(packed: bytes) -> Bundle:
    return msgspec.msgpack.decode(unpack(packed), type=Bundle)


unpack_bundle = SizedCache(_unpack_bundle, unpacked_size, _CACHE_BYTES)
