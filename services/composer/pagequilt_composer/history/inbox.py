"""/v1/changes: the caller's events over all sources, and which of them are unread."""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field

from pagequilt.errors import UnavailableError
from pagequilt.messages.events import Event, EventType
from pagequilt.records.inbox import place_at, search_words
from pagequilt.records.sources import Pin
from pagequilt.records.tracks import LoggedEvent
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt.store.port import Condition
from pagequilt_composer.history import read_marks
from pagequilt_composer.history.log import RECONNECT_MILLISECONDS
from pagequilt_composer.history.news import News, news_of
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body, Id
from pagequilt_composer.http.live import ChangesMarked, tell_listeners
from pagequilt_composer.http.owned import load_component, load_personal_page, load_source
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, cut_part
from pagequilt_composer.http.streams import wake_ups

router = APIRouter(prefix="/v1/changes", tags=["Changes"])

Ids = Annotated[list[Id], Field(max_length=1000, description="Of events.")]


class Filters(BaseModel):
    q: str = Field(default="", max_length=200, description="Words that must all be in it.")
    unread: bool = Field(default=False, description="Only those not yet read.")
    type: list[EventType] = Field(default_factory=list, description="Repeat it for several.")
    source_id: Id | None = None
    component_id: Id | None = None
    page_id: Id | None = Field(default=None, description="Only of the blocks on this page.")
    since: datetime | None = Field(default=None, description="From this `time` on. UTC by default.")
    before: datetime | None = None
    after: After = None
    limit: Limit = DEFAULT_LIMIT


class ChangeView(Event):
    """An event, with what it says to a person."""

    unread: bool
    news: News


class Unread(BaseModel):
    unread: int = Field(description=f"Whatever the filters; at most {read_marks.MOST_COUNTED}.")
    until: float = Field(description="Give it to `read`, and what has come since stays unread.")


class ChangeListing(Listing[ChangeView], Unread):
    pass


class MarkedRead(Body):
    ids: Ids | None = Field(default=None, description="Left out, all are marked.")
    until: float | None = Field(default=None, description="With no `ids`: as a listing gave it.")


class MarkedUnread(Body):
    ids: Ids


@router.get("")
async def list_changes(
    runtime: CurrentRuntime, user: CurrentUser, filters: Annotated[Filters, Query()]
) -> ChangeListing:
    """Your events over all sources, newest first."""
    store = runtime.store
    # Counted first, so that `until` covers nothing that the list lacks.
    unread, marks = await _unread(store, user.id), await read_marks.load_marks(store, user.id)
    tests = await _conditions(store, user.id, filters)
    found = []
    for more in await read_marks.ways_to_be_unread(store, marks) if filters.unread else [[]]:
        found += await store.sift(
            LoggedEvent, {"owner_id": user.id}, "place", tests + more, limit=filters.limit + 1
        )
    found, next = cut_part(sorted(found, reverse=True), filters.limit, lambda each: each[0])
    events = await _still_followed(store, [id for _, id in found])
    new = read_marks.unread_among(marks, events)
    items = [
        ChangeView(**dict(each.event), unread=each.id in new, news=news_of(each.event))
        for each in events
    ]
    return ChangeListing(items=items, next=next, **dict(unread))


async def _conditions(store: Store, user_id: str, filters: Filters) -> list[Condition]:
    """The cheapest first."""
    tests = [Condition("type", "in", filters.type)] if filters.type else []
    if filters.since:
        tests.append(Condition("place", ">", _place_of(filters.since)))
    if ends := [
        end for end in (filters.after, filters.before and _place_of(filters.before)) if end
    ]:
        tests.append(Condition("place", "<", min(ends)))
    if filters.source_id:
        source = await load_source(store, user_id, filters.source_id)
        # A component's id is its source's, a hyphen and more.
        tests.append(Condition("component_id", ">", f"{source.id}-"))
        tests.append(Condition("component_id", "<", f"{source.id}."))
    if filters.component_id:
        component = await load_component(store, user_id, filters.component_id)
        tests.append(Condition("component_id", "in", [component.id]))
    if filters.page_id:
        page = await load_personal_page(store, user_id, filters.page_id)
        tests.append(Condition("component_id", "in", [tile.component_id for tile in page.tiles]))
    return tests + [Condition("words", "contains", word) for word in search_words(filters.q)]


def _place_of(moment: datetime) -> str:
    return place_at((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


async def _still_followed(store: Store, ids: list[str]) -> list[LoggedEvent]:
    """The segmenter deletes a block's events only some time after its user has."""
    found = await store.get_many(LoggedEvent, ids)
    pins = await store.revisions(Pin, list({each.component_id for each in found.values()}))
    return [found[id] for id in ids if id in found and found[id].component_id in pins]


async def _unread(store: Store, user_id: str) -> Unread:
    until = await read_marks.last_arrival(store, user_id)
    marks = await read_marks.load_marks(store, user_id)
    return Unread(unread=await read_marks.count_unread(store, marks), until=until)


@router.get("/unread")
async def count_unread(runtime: CurrentRuntime, user: CurrentUser) -> Unread:
    return await _unread(runtime.store, user.id)


@router.post("/read")
async def mark_read(runtime: CurrentRuntime, user: CurrentUser, marked: MarkedRead) -> Unread:
    if marked.ids is None:
        await read_marks.mark_all_read(runtime.store, user.id, marked.until)
    else:
        await read_marks.mark(runtime.store, user.id, marked.ids, is_read=True)
    return await _after_marking(runtime, user.id)


@router.post("/unread")
async def mark_unread(runtime: CurrentRuntime, user: CurrentUser, marked: MarkedUnread) -> Unread:
    await read_marks.mark(runtime.store, user.id, marked.ids, is_read=False)
    return await _after_marking(runtime, user.id)


async def _after_marking(runtime: Runtime, user_id: str) -> Unread:
    await tell_listeners(runtime.bus, ChangesMarked(owner_id=user_id))
    return await _unread(runtime.store, user_id)


@router.get("/live", response_class=EventSourceResponse)
async def stream_unread(
    request: Request, runtime: CurrentRuntime, user: CurrentUser
) -> AsyncIterator[ServerSentEvent]:
    """An event named `unread` now, and whenever a change comes or the count moves."""
    last = None
    with suppress(UnavailableError):  # the client comes back
        async for _ in wake_ups(request, [user.id]):
            if (now := await _unread(runtime.store, user.id)) != last:
                last = now
                yield ServerSentEvent(event="unread", data=now, retry=RECONNECT_MILLISECONDS)
