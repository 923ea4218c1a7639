"""A source's events by sequence number: the catch-up log, and the stream that follows it."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent

from pagequilt.errors import UnavailableError
from pagequilt.messages.events import Event
from pagequilt.records.sources import Source
from pagequilt.records.tracks import LoggedEvent, Track
from pagequilt.store import Store
from pagequilt_composer.http.access import CurrentRuntime
from pagequilt_composer.http.owned import OwnedSource
from pagequilt_composer.http.paging import DEFAULT_LIMIT, Limit, Listing, cut_part
from pagequilt_composer.http.streams import wake_ups

router = APIRouter(tags=["Events"])

MAX_SEQ = 10**15
RECONNECT_MILLISECONDS = 2000
AfterSeq = Annotated[int, Query(ge=0, le=MAX_SEQ, description="The last `data.seq` you have.")]


async def events_after(store: Store, source_id: str, seq: int, limit: int) -> list[Event]:
    logged = await store.find(
        LoggedEvent, {"source_id": source_id}, order="seq", above=seq, limit=limit
    )
    return [each.event for each in logged]


async def last_seq(store: Store, source_id: str, below: int | None = None) -> int:
    where = {"source_id": source_id}
    latest = await store.find(
        LoggedEvent, where, order="seq", below=below, descending=True, limit=1
    )
    return latest[0].seq if latest else 0


async def position_in_log(store: Store, source_id: str, seq: int) -> int:
    """Where a subscriber goes on from. One that is ahead of the log was so before a restore."""
    track = await store.get(Track, source_id)
    if track and track.restored_seq is not None and seq > track.seq:
        return track.restored_seq
    return seq


async def events_before(
    store: Store, component_id: str, seq: int | None, limit: int
) -> list[Event]:
    """One component's events, newest first."""
    logged = await store.find(
        LoggedEvent,
        {"component_id": component_id},
        order="seq",
        below=seq,
        descending=True,
        limit=limit,
    )
    return [each.event for each in logged]


@router.get("/v1/sources/{source_id}/events")
async def list_events(
    runtime: CurrentRuntime, source: OwnedSource, after: AfterSeq = 0, limit: Limit = DEFAULT_LIMIT
) -> Listing[Event]:
    """A source's events as CloudEvents, oldest first."""
    events = await events_after(runtime.store, source.id, after, limit + 1)
    if not events and (seq := await position_in_log(runtime.store, source.id, after)) < after:
        events = await events_after(runtime.store, source.id, seq, limit + 1)
    events, next = cut_part(events, limit, lambda event: event.data.seq)
    return Listing(items=events, next=next)


async def _stream_start(
    runtime: CurrentRuntime,
    source: OwnedSource,
    after: Annotated[int | None, Query(ge=0, le=MAX_SEQ, description="Default: now.")] = None,
    last_event_id: Annotated[int | None, Header(ge=0, le=MAX_SEQ)] = None,
) -> int:
    """A dependency, so that "now" is settled before the client sees the stream open."""
    given = after if last_event_id is None else last_event_id
    if given is None:
        return await last_seq(runtime.store, source.id)
    return await position_in_log(runtime.store, source.id, given)


@router.get("/v1/sources/{source_id}/events/stream", response_class=EventSourceResponse)
async def stream_events(
    request: Request,
    runtime: CurrentRuntime,
    source: OwnedSource,
    seq: Annotated[int, Depends(_stream_start)],
) -> AsyncIterator[ServerSentEvent]:
    """A source's events as they happen. Each has its `data.seq` as id, and its type as name."""
    # With an id from the start, a client that reconnects before any event still misses none.
    yield ServerSentEvent(id=str(seq), retry=RECONNECT_MILLISECONDS)
    with suppress(UnavailableError):  # the client comes back, and resumes
        async for _ in wake_ups(request, [source.id]):
            events = await events_after(runtime.store, source.id, seq, DEFAULT_LIMIT)
            if not events and not await runtime.store.get(Source, source.id):
                return
            while events:
                for event in events:
                    seq = event.data.seq
                    yield ServerSentEvent(id=str(seq), event=event.type, data=event)
                if len(events) < DEFAULT_LIMIT:
                    break
                events = await events_after(runtime.store, source.id, seq, DEFAULT_LIMIT)
