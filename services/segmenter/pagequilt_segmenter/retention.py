"""Removing old events, the clips that nothing names, and orphans. What stays is packed."""

from collections import defaultdict
from collections.abc import AsyncIterator
from math import inf

from pagequilt.blobs.clip_packs import PACK_PREFIX
from pagequilt.blobs.clips import clip_key, clips_of_source
from pagequilt.durations import DAY
from pagequilt.messages.events import Event
from pagequilt.records.sources import Source
from pagequilt.records.subscriptions import DeliveryCursor, Subscription
from pagequilt.records.tracks import LoggedEvent, PageIndex, Track
from pagequilt.service.retention import (
    GRACE_SECONDS,
    blobs_under,
    delete_records,
    delete_unneeded_blobs,
    folders_under,
    owners_of,
)
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_segmenter.forgetting import forget_source
from pagequilt_segmenter.packing import pack_history
from pagequilt_segmenter.page_index import index_blobs_of

HISTORY_PASSES = 24  # trimming history reads every kept event, which is too much for each pass


async def trim_history(runtime: Runtime) -> None:
    store = runtime.store
    source_ids = {track.id async for track in store.scan(Track)}
    # A reading that races its source's deletion can leave these behind without a track.
    source_ids |= {id async for id in owners_of(store, LoggedEvent)}
    for prefix in ("clip/", "index/"):
        source_ids |= {id async for id in folders_under(store, prefix)}
    for source_id in sorted(source_ids):
        if await store.revisions(Source, [source_id]):
            await _trim_source(runtime, source_id)
        else:
            await forget_source(runtime, source_id)


async def _trim_source(runtime: Runtime, source_id: str) -> None:
    store, settings, began = runtime.store, runtime.settings, runtime.clock()
    blobs = await blobs_under(store, clips_of_source(source_id))
    clips = [blob for blob in blobs if f"/{PACK_PREFIX}" not in blob.key]
    blobs += await blobs_under(store, index_blobs_of(source_id))
    # The track comes before the log, so an event on its way between them is seen in one.
    track = await store.get(Track, source_id) or Track(id=source_id)
    in_use = {key for event in track.outbox for key in _clips_in(event)}
    for id, state in track.components.items():
        in_use |= {clip_key(id, clip) for clip in (state.clip, state.first_clip) if clip}
    if index := await store.get(PageIndex, source_id):
        in_use |= {index.blob, *(clip_key(entry.id, entry.clip) for entry in index.entries)}
    needed = set(in_use)

    oldest = began - settings.keep_history_days * DAY
    owed_after, awaited_after = await _undelivered(store, source_id)
    kept: defaultdict[str, list[str]] = defaultdict(list)  # ids of events, by component
    expired = []
    async for logged in _newest_first(store, source_id):
        is_old = logged.at < oldest and logged.seq <= awaited_after
        newer = kept[logged.component_id]
        is_surplus = len(newer) >= settings.keep_events and logged.seq <= owed_after
        is_unpinned = logged.component_id not in track.components and logged.seq <= track.seq
        if is_old or is_surplus or is_unpinned:
            expired.append(logged.id)
        else:
            newer.append(logged.id)
            needed |= _clips_in(logged.event)
    await delete_records(store, LoggedEvent, expired[::-1])
    for ids in kept.values():
        await store.compact(LoggedEvent, ids[::-1])
    # A clip that is too new to be deleted keeps its pack too.
    recent = began - GRACE_SECONDS
    staying = [b for b in clips if b.key in needed or b.stored_at >= recent]
    in_use |= {blob.key for blob in staying if blob.key not in needed}
    needed |= await pack_history(runtime, staying, in_use)
    await delete_unneeded_blobs(store, blobs, needed, began)


async def _undelivered(store: Store, source_id: str) -> tuple[float, float]:
    """The numbers after which events are owed to any subscription, and to one that is not paused.

    What a paused one is owed still expires with age, or one forgotten webhook would fill the disk.
    """
    owed_after = awaited_after = inf
    async for cursor in store.scan(DeliveryCursor, {"source_id": source_id}):
        if cursor.seq < cursor.heard and (
            subscription := await store.get(Subscription, cursor.subscription_id)
        ):
            owed_after = min(owed_after, cursor.seq)
            awaited_after = min(awaited_after, inf if subscription.paused else cursor.seq)
    return owed_after, awaited_after


def _clips_in(event: Event) -> set[str]:
    names = (event.data.clip, event.data.previous_clip)
    return {clip_key(event.subject, name) for name in names if name}


def _newest_first(store: Store, source_id: str) -> AsyncIterator[LoggedEvent]:
    where = {"source_id": source_id}
    return store.scan(LoggedEvent, where, order="seq", descending=True, batch=100)
