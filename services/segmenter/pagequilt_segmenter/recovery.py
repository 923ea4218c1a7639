"""Asking again for the readings whose requests a queue may have lost."""

from collections.abc import AsyncIterator

from pagequilt.blobs.snapshots import cursor_of
from pagequilt.messages.sources import ReadingRequested
from pagequilt.records.sources import Pin, Source
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store


async def request_lost_readings(runtime: Runtime) -> None:
    for find in (_behind_their_targets, _with_unread_pins, _deleted):
        async for source_ids in find(runtime.store):
            await runtime.bus.publish(*(ReadingRequested(source_id=id) for id in source_ids))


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
