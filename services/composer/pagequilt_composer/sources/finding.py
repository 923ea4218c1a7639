"""Finding sources among hundreds: by words, by state, and by whether they need their user."""

from collections import Counter
from collections.abc import AsyncIterator
from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pagequilt.records.inbox import search_words
from pagequilt.records.sources import Pin, Source, source_id_of
from pagequilt.service.runtime import Runtime
from pagequilt.web.urls import read_typed_url
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Id
from pagequilt_composer.http.owned import load_personal_page
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, cut_part
from pagequilt_composer.sources.health import SourceState, attention_of, health_of
from pagequilt_composer.sources.status import Status, load_statuses
from pagequilt_composer.sources.views import SourceView, view_of_source

router = APIRouter(prefix="/v1/sources", tags=["Sources"])

_BATCH = 200  # sources; reading so many keeps other requests waiting for about 10 ms


class Search(BaseModel):
    url: str | None = Field(default=None, description="Only those of this URL, as typed.")
    q: str = Field(
        default="", max_length=200, description="Words of its title, URL or blocks' titles."
    )
    page_id: Id | None = Field(default=None, description="Only those with a tile on this page.")


class Filters(Search):
    state: list[SourceState] = Field(default_factory=list, description="Repeat it for several.")
    attention: bool = Field(default=False, description="Only those that have an `attention`.")
    after: After = None
    limit: Limit = DEFAULT_LIMIT


class Counts(BaseModel):
    all: int
    attention: int
    states: dict[SourceState, int] = Field(description="A state that none has is left out.")


@router.get("")
async def list_sources(
    runtime: CurrentRuntime, user: CurrentUser, filters: Annotated[Filters, Query()]
) -> Listing[SourceView]:
    """Oldest first."""
    found, now = [], runtime.clock()
    is_filtered = filters.q or filters.page_id or filters.state or filters.attention
    size = _BATCH if is_filtered else min(filters.limit + 1, _BATCH)
    async for status in _searched(runtime, user.id, filters, filters.after or None, size):
        health = health_of(status, now)
        if filters.state and health.state not in filters.state:
            continue
        if not filters.attention or attention_of(status, health):
            found.append(status)
        if len(found) > filters.limit:
            break
    found, next = cut_part(found, filters.limit, lambda status: status.source.id)
    return Listing(items=[await view_of_source(runtime, status) for status in found], next=next)


@router.get("/counts")
async def count_sources(
    runtime: CurrentRuntime, user: CurrentUser, search: Annotated[Search, Query()]
) -> Counts:
    """How many sources each filter of the list would give."""
    states, attention, now = Counter[SourceState](), 0, runtime.clock()
    async for status in _searched(runtime, user.id, search, None, _BATCH):
        health = health_of(status, now)
        states[health.state] += 1
        attention += attention_of(status, health) is not None
    return Counts(all=states.total(), attention=attention, states=states)


async def _searched(
    runtime: Runtime, user_id: str, search: Search, after: str | None, size: int
) -> AsyncIterator[Status]:
    store, words, shown = runtime.store, search_words(search.q), None
    where = {"owner_id": user_id}
    if search.url is not None:
        where["url"] = read_typed_url(search.url)
    if search.page_id:
        page = await load_personal_page(store, user_id, search.page_id)
        shown = {source_id_of(tile.component_id) for tile in page.tiles}
    renamed = await _own_titles(runtime, user_id) if words else {}
    async for sources in store.batches(Source, where, above=after, size=size):
        sources = [source for source in sources if shown is None or source.id in shown]
        for status in (await load_statuses(store, sources)).values():
            text = _text_of(status, renamed.get(status.source.id, [])) if words else ""
            if all(word in text for word in words):
                yield status


async def _own_titles(runtime: Runtime, user_id: str) -> dict[str, list[str]]:
    """The names that the user gave to blocks, by source."""
    titles: dict[str, list[str]] = {}
    async for pin in runtime.store.scan(Pin, {"owner_id": user_id}):
        if pin.title:
            titles.setdefault(pin.source_id, []).append(pin.title)
    return titles


def _text_of(status: Status, own_titles: list[str]) -> str:
    source, track = status.source, status.track
    texts = [source.title, source.url, unquote(source.url), *own_titles]
    if track:
        texts += [track.title, *(state.title for state in track.components.values())]
    return " ".join(search_words(" ".join(texts)))
