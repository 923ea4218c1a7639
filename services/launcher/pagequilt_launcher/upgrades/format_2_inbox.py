"""From format 1 to format 2: each event is filed under its owner, as one that has been read."""

from pagequilt.records.inbox import logged_event
from pagequilt.records.sources import Source
from pagequilt.records.tracks import LoggedEvent
from pagequilt.store.port import Store


async def file_events(store: Store) -> None:
    async for source in store.scan(Source):
        async for batch in store.batches(LoggedEvent, {"source_id": source.id}, order="seq"):
            await store.put_many(
                [
                    logged_event(old.event, source.owner_id, None).but(revision=old.revision)
                    for old in batch
                    if not old.owner_id
                ]
            )
