"""/v1/crawls/{id}/siblings: watching the search of a crawl for a group's fields."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.sse import EventSourceResponse, ServerSentEvent

from pagequilt.crawls.archive import Archive
from pagequilt.errors import InputError
from pagequilt.records.groups import Column
from pagequilt_composer.groups.columns import MAX_COLUMNS, column_like, load_example
from pagequilt_composer.groups.crawled import check_size, open_crawl, search_crawl
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Id, Title
from pagequilt_composer.http.owned import load_group
from pagequilt_composer.http.problems import not_found

router = APIRouter(tags=["Groups"])


# These are dependencies, since a stream that has begun cannot be refused.
async def searched_crawl(runtime: CurrentRuntime, user: CurrentUser, crawl_id: Id) -> Archive:
    if (archive := await open_crawl(runtime, user.id, crawl_id)) is None:
        raise not_found("crawl")
    check_size(archive)
    return archive


async def sought_columns(
    runtime: CurrentRuntime,
    user: CurrentUser,
    component: Annotated[list[Id] | None, Query(max_length=MAX_COLUMNS)] = None,
    group: Id | None = None,
) -> list[Column]:
    if group:
        return (await load_group(runtime.store, user.id, group)).columns
    if not component:
        raise InputError("Give a `group`, or each example as a `component`.")
    return [await column_like(runtime, await load_example(runtime, user.id, c)) for c in component]


@router.get("/v1/crawls/{crawl_id}/siblings", response_class=EventSourceResponse)
async def watch_search(
    archive: Annotated[Archive, Depends(searched_crawl)],
    columns: Annotated[list[Column], Depends(sought_columns)],
    containing: Title = "",
) -> AsyncIterator[ServerSentEvent]:
    """`progress` events, of which the last has the `pages` that have any of the fields."""
    async for search in search_crawl(archive, columns, containing):
        yield ServerSentEvent(event="progress", data=search)
