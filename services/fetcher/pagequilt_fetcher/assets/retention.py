"""Removing the looks of clips that are gone, and then the files that nothing refers to."""

from contextlib import suppress

from pagequilt.blobs.clips import clips_of_source
from pagequilt.durations import DAY
from pagequilt.records.assets import (
    Asset,
    Look,
    LookRefresh,
    Mirror,
    SheetWords,
    Style,
    asset_key,
    look_id,
)
from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.service.retention import GRACE_SECONDS, blobs_under
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError, Record, Store

CACHE_SECONDS = DAY  # how long a stale mirror or style, or the picker's look, is kept


async def remove_unused(runtime: Runtime) -> None:
    """A file goes once two passes in a row have found it unused. Safe to interrupt."""
    store = runtime.store
    for source_id in await _sources_with_assets(store):
        now = runtime.clock()
        if source := await store.get(Source, source_id):
            target = await store.get(Target, source.target_id)
            sheets = set(
                filter(None, target.sheets.assets.values() if target and target.sheets else ())
            )
            used = sheets | await _trim_looks(store, source_id, now)
            used |= await _trim_caches(store, source_id, sheets, now)
            await _trim_assets(store, source_id, used, now)
            continue
        for kind in (Look, Style, Mirror):
            await store.delete_where(kind, {"source_id": source_id})
        await store.delete(SheetWords, source_id)
        await store.delete_where(LookRefresh, {}, above=source_id, below=f"{source_id}~")
        async for asset in store.scan(Asset, {"source_id": source_id}):
            await _release(store, asset)


async def _sources_with_assets(store: Store) -> set[str]:
    found = set()
    kind: type[Record]
    for kind in (Asset, Look, Mirror, Style, SheetWords):
        above = None
        while first := await store.find(kind, above=above, limit=1):
            source_id = first[0].id.partition("/")[0].partition("-")[0]
            found.add(source_id)
            above = f"{source_id}~"
    return found


async def _trim_looks(store: Store, source_id: str, now: float) -> set[str]:
    """Returns the assets of the looks that stay."""
    prefix = clips_of_source(source_id)
    clips = (blob.key.removeprefix(prefix).split("/") for blob in await blobs_under(store, prefix))
    needed = {look_id(component_id, clip) for component_id, clip in clips}
    used: set[str] = set()
    async for look in store.scan(Look, {"source_id": source_id}):
        if look.id in needed or look.made_at > now - CACHE_SECONDS:
            used |= look.assets
        else:
            await store.delete(Look, look.id)
    return used


async def _trim_caches(store: Store, source_id: str, sheets: set[str], now: float) -> set[str]:
    """Returns the assets of the mirrors and styles that stay."""
    used = set()
    async for mirror in store.scan(Mirror, {"source_id": source_id}):
        if mirror.fresh_until < now - CACHE_SECONDS and mirror.asset not in sheets:
            await store.delete(Mirror, mirror.id)
        elif mirror.asset:
            used.add(mirror.asset)
    async for style in store.scan(Style, {"source_id": source_id}):
        if style.fresh_until < now - CACHE_SECONDS:
            await store.delete(Style, style.id)
        else:
            used.update(filter(None, [style.original, style.reading, *style.files]))
    return used


async def _trim_assets(store: Store, source_id: str, used: set[str], now: float) -> None:
    async for asset in store.scan(Asset, {"source_id": source_id}):
        is_used = asset.name in used
        if is_used != (asset.unused_since is None):
            await store.put_many([asset.but(unused_since=None if is_used else now)])
        elif asset.unused_since is not None and asset.unused_since < now - GRACE_SECONDS:
            await _release(store, asset)


async def _release(store: Store, asset: Asset) -> None:
    """Drop one source's claim, and the bytes with the last claim."""
    key, claims = asset_key(asset.name), {"name": asset.name}
    content = None
    # The bytes go first: a crash then leaves a claim, which the next sweep finds.
    if await store.count(Asset, claims) == 1:
        content = await store.get_blob(key)
        await store.delete_blobs(key)
    with suppress(ConflictError):
        await store.delete(Asset, asset.id, expect=asset.revision)
    if content is not None and await store.count(Asset, claims):
        await store.put_blobs({key: content})  # it was claimed anew meanwhile
