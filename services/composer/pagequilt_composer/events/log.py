"""The catch-up log: a source's events by sequence number."""

from typing import Annotated

from fastapi import APIRouter, Query

from pagequilt.events import Event
from pagequilt.records.tracks import LoggedEvent
from pagequilt.store import Store
from pagequilt_composer.access import CurrentRuntime
from pagequilt_composer.owned import OwnedSource
from pagequilt_composer.paging import DEFAULT_LIMIT, Limit, Listing

router = APIRouter(tags=["events"])

MAX_SEQ = 2**53
AfterSeq = Annotated[int, Query(ge=0, le=MAX_SEQ, description="The last `data.seq` you have.")]


async def events_after(store: Store, source_id: str, seq: int, limit: int) -> list[Event]:
    logged = await store.find(
        LoggedEvent, {"source_id": source_id}, order="seq", above=seq, limit=limit
    )
    return [each.event for each in logged]


@router.get("/v1/sources/{source_id}/events")
async def list_events(
    runtime: CurrentRuntime, source: OwnedSource, after: AfterSeq = 0, limit: Limit = DEFAULT_LIMIT
) -> Listing[Event]:
    """A source's events as CloudEvents, oldest first."""
    events = await events_after(runtime.store, source.id, after, limit + 1)
    more = len(events) > limit
    return Listing(items=events[:limit], next=str(events[limit - 1].data.seq) if more else None)
