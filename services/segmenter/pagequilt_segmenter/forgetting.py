"""Removing what was read from a source that has been deleted."""

from pagequilt.blobs.clips import clips_of_source
from pagequilt.messages.sources import SamplesStored
from pagequilt.records.tracks import LoggedEvent, PageIndex, StoredSample, Track
from pagequilt.service.runtime import Runtime
from pagequilt_segmenter.page_index import index_blobs_of


async def forget_source(runtime: Runtime, source_id: str) -> None:
    store = runtime.store
    await store.delete_where(LoggedEvent, {"source_id": source_id}, "seq")
    await store.delete_blobs_under(clips_of_source(source_id))
    await store.delete_blobs_under(index_blobs_of(source_id))
    await store.delete(PageIndex, source_id)
    # A sample's id starts with its source's.
    await store.delete_where(StoredSample, {}, above=source_id, below=f"{source_id}~")
    # The track goes last: while it is there, the clean-up is known to be unfinished.
    if track := await store.get(Track, source_id):
        await runtime.bus.publish(SamplesStored(component_ids=list(track.components)))
        await store.delete(Track, source_id)
