"""Removing what was read from a deleted source, or for a pin that is gone."""

from pagequilt.blobs.clip_packs import load_packed_clips
from pagequilt.blobs.clips import clip_key, clips_of_component, clips_of_source
from pagequilt.messages.sources import AboutSource, ComponentsDropped
from pagequilt.records.sources import Source
from pagequilt.records.tracks import LoggedEvent, PageIndex, StoredSample, Track
from pagequilt.service.retention import blobs_under
from pagequilt.service.runtime import Runtime
from pagequilt_segmenter.page_index import index_blobs_of
from pagequilt_segmenter.series import forget_parts


async def forget_if_deleted(runtime: Runtime, message: AboutSource) -> None:
    if not await runtime.store.revisions(Source, [message.source_id]):
        await forget_source(runtime, message.source_id)


async def forget_source(runtime: Runtime, source_id: str) -> None:
    store = runtime.store
    await store.delete_where(LoggedEvent, {"source_id": source_id}, "seq")
    await store.delete_blobs_under(clips_of_source(source_id))
    await store.delete_blobs_under(index_blobs_of(source_id))
    await store.delete(PageIndex, source_id)
    await forget_parts(store, source_id)
    # A sample's id starts with its source's.
    await store.delete_where(StoredSample, {}, above=source_id, below=f"{source_id}~")
    # The track goes last: while it is there, the clean-up is known to be unfinished.
    if track := await store.get(Track, source_id):
        await runtime.bus.publish(ComponentsDropped(component_ids=list(track.components)))
        await store.delete(Track, source_id)


async def forget_pins(runtime: Runtime, track: Track, component_ids: list[str]) -> None:
    """Call it before they leave the track. What a new pin of the same id stores is spared."""
    store, began = runtime.store, runtime.clock()
    index = await store.get(PageIndex, track.id)
    offered = {clip_key(entry.id, entry.clip) for entry in index.entries} if index else set()
    for id in component_ids:
        where = {"component_id": id}
        await store.delete_where(LoggedEvent, where, "seq", below=track.seq + 1)
        await store.delete_where(StoredSample, where, "number", below=track.samples + 1)
        await forget_parts(store, f"{id}/")
        clips = {blob.key for blob in await blobs_under(store, clips_of_component(id))}
        # One that is still offered may have been packed, and its pack is about to go.
        await store.put_blobs(await load_packed_clips(store, list(clips & offered)))
        await store.delete_blobs(*(clips - offered), stored_before=began)
