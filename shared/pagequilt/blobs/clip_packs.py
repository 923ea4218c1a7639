"""Old clips of one component, compressed together, since each differs little from the last.

A clip in a pack keeps its key, which then holds a pointer. A pack depends on nothing else, and is
never changed. So removing any version, or any pack, cannot spoil a clip that is kept elsewhere.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import msgspec
import zstandard

from pagequilt.blobs.compression import pack_quickly, unpack
from pagequilt.ids import digest
from pagequilt.store import Store

PACK_PREFIX = "pack-"  # of a pack's name, beside its component's clips
MOST_CLIPS = 32
MOST_BYTES = 16 << 20  # unpacked, which is what reading a pack's last clip takes
MOST_POINTER_BYTES = 64
_POINTER = b"->"  # no zstd frame starts so


class Pointer(msgspec.Struct, frozen=True, array_like=True):
    pack: str
    clips: int  # in the pack
    start: int
    end: int


def pointer_in(blob: bytes) -> Pointer | None:
    if not blob.startswith(_POINTER):
        return None
    return msgspec.msgpack.decode(blob.removeprefix(_POINTER), type=Pointer)


def pack_key(clip_key: str, name: str) -> str:
    return f"{clip_key.rpartition('/')[0]}/{name}"


def pack_together(clips: Mapping[str, bytes]) -> dict[str, bytes]:
    """From one component's packed clips, by key, to the blobs that replace them."""
    blobs: dict[str, bytes] = {}
    contents: dict[str, bytes] = {}
    for key, packed in clips.items():
        content = unpack(packed)
        if contents and sum(map(len, contents.values())) + len(content) > MOST_BYTES:
            blobs |= _one_pack(contents)
            contents = {}
        contents[key] = content
    return blobs | _one_pack(contents)


def _one_pack(contents: Mapping[str, bytes]) -> dict[str, bytes]:
    """The pack comes first, so that no pointer is stored before it."""
    whole = b"".join(contents.values())
    # The window must reach back to the version before, however large that is.
    wide = zstandard.ZstdCompressionParameters.from_level(
        7, source_size=len(whole), window_log=MOST_BYTES.bit_length() - 1, enable_ldm=True
    )
    name, ends = PACK_PREFIX + digest(whole), [*accumulate(map(len, contents.values()))]
    packed = zstandard.ZstdCompressor(compression_params=wide).compress(whole)
    return {pack_key(next(iter(contents)), name): packed} | {
        key: _POINTER + msgspec.msgpack.encode(Pointer(name, len(ends), start, end))
        for key, start, end in zip(contents, [0, *ends], ends, strict=False)
    }


async def load_packed_clips(store: Store, keys: Sequence[str]) -> dict[str, bytes]:
    """Those that exist, by key, each packed on its own."""
    return await follow_pointers(store, await store.get_blobs(keys))


async def follow_pointers(store: Store, blobs: Mapping[str, bytes]) -> dict[str, bytes]:
    clips, packs = {}, dict[str, bytes]()
    for key in blobs:
        blob: bytes | None = blobs[key]
        while blob and (pointer := pointer_in(blob)):
            at = pack_key(key, pointer.pack)
            if at not in packs and (packed := await store.get_blob(at)):
                packs = {at: unpack(packed)}
            if at in packs:
                blob = pack_quickly(packs[at][pointer.start : pointer.end])
            else:  # retention has just moved it to another pack, or removed it
                moved = await store.get_blob(key)
                blob = None if moved == blob else moved
        if blob:
            clips[key] = blob
    return clips
