"""Moving a source's old clips into packs, and clearing those that have expired out of them."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from pagequilt.blobs import clip_packs
from pagequilt.blobs.clip_packs import MOST_CLIPS, pack_key, pack_together, pointer_in
from pagequilt.service.runtime import Runtime
from pagequilt.store import BlobInfo
from pagequilt.workers.pool import JobFailedError, TooCostlyError

log = logging.getLogger(__name__)

FEWEST_CLIPS = 12  # a pack's first clip costs as much as it did alone
_BATCH_BYTES = 2 << 20  # as stored


async def pack_history(
    runtime: Runtime, clips: Sequence[BlobInfo], in_use: Collection[str]
) -> set[str]:
    """`clips` are all that stay, and those `in_use` are not packed. Returns the packs in use."""
    by_component = defaultdict(list)
    for clip in sorted(clips, key=lambda each: each.stored_at):
        by_component[clip.key.rpartition("/")[0]].append(clip)
    packs: set[str] = set()
    for own in by_component.values():
        packs |= await _pack_component(runtime, own, in_use)
    return packs


async def _pack_component(
    runtime: Runtime, clips: list[BlobInfo], in_use: Collection[str]
) -> set[str]:
    store = runtime.store
    small = [clip.key for clip in clips if clip.size <= clip_packs.MOST_POINTER_BYTES]
    blobs = await store.get_blobs(small) if small else {}
    pointers = {key: pointer for key, blob in blobs.items() if (pointer := pointer_in(blob))}
    members = defaultdict(list)
    for key, pointer in sorted(pointers.items(), key=lambda pair: pair[1].start):
        members[pack_key(key, pointer.pack)].append(key)
    packs = set(members)
    for pack, keys in members.items():
        # A pack that has lost a clip is made anew, so that the expired text is really gone.
        if len(keys) < pointers[keys[0]].clips and (new := await _pack(runtime, keys)):
            packs = (packs - {pack}) | new
    loose = [clip for clip in clips if clip.key not in pointers and clip.key not in in_use]
    for keys in _batches(loose):
        packs |= await _pack(runtime, keys)
    return packs


def _batches(clips: list[BlobInfo]) -> Iterator[list[str]]:
    """A last one that is too small waits for the next pass."""
    keys, size = [], 0
    for clip in clips:
        keys.append(clip.key)
        size += clip.size
        if len(keys) == MOST_CLIPS or (size > _BATCH_BYTES and len(keys) > 1):
            yield keys
            keys, size = [], 0
    if len(keys) >= FEWEST_CLIPS:
        yield keys


async def _pack(runtime: Runtime, keys: list[str]) -> set[str]:
    """Returns the keys of the new packs."""
    found = await clip_packs.load_packed_clips(runtime.store, keys)
    if not found:
        return set()
    clips = {key: found[key] for key in keys if key in found}
    try:
        blobs = await runtime.workers.run(pack_together, clips)
    except (TooCostlyError, JobFailedError):
        log.exception("clip %s and those after it stay as they are", keys[0])
        return set()
    # One call, so that even a pass that was frozen meanwhile stores no pointer without its pack.
    await runtime.store.put_blobs(blobs)
    return blobs.keys() - clips.keys()
