"""Finding in the store the messages that the segmenter's queues may have lost."""

from collections.abc import AsyncIterator

from pagequilt.blobs.snapshots import cursor_of
from pagequilt.messages.sources import PinsChanged, SnapshotStored, SourceDeleted
from pagequilt.records.sources import Pin, Source
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store


async def repeat_snapshots(runtime: Runtime) -> None:
    async for source_ids in _behind_their_targets(runtime.store):
        await runtime.bus.publish(*(SnapshotStored(source_id=id) for id in source_ids))


async def repeat_pins(runtime: Runtime) -> None:
    async for source_ids in _with_unread_pins(runtime.store):
        await runtime.bus.publish(*(PinsChanged(source_id=id) for id in source_ids))


async def repeat_deletions(runtime: Runtime) -> None:
    async for source_ids in _deleted(runtime.store):
        await runtime.bus.publish(*(SourceDeleted(source_id=id) for id in source_ids))


async def _behind_their_targets(store: Store) -> AsyncIterator[set[str]]:
    async for sources in store.batches(Source):
        targets = await store.get_many(Target, [each.target_id for each in sources])
        tracks = await store.get_many(Track, [each.id for each in sources])
        yield {
            source.id
            for source in sources
            if (target := targets.get(source.target_id))
            and cursor_of(source, tracks.get(source.id)) < target.snapshots
        }


async def _with_unread_pins(store: Store) -> AsyncIterator[set[str]]:
    async for pins in store.batches(Pin):
        tracks = await store.get_many(Track, list({pin.source_id for pin in pins}))
        yield {pin.source_id for pin in pins if not _is_read(pin, tracks.get(pin.source_id))}


def _is_read(pin: Pin, track: Track | None) -> bool:
    state = track.components.get(pin.id) if track else None
    return bool(track and state and state.pick == pin.pick and state.snapshot >= track.cursor)


async def _deleted(store: Store) -> AsyncIterator[set[str]]:
    async for tracks in store.batches(Track):
        ids = [track.id for track in tracks]
        yield set(ids) - (await store.revisions(Source, ids)).keys()
