"""/v1/groups"""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.groups import Cell, Column, Group, Row, row_id
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime
from pagequilt_composer.edits.groups import touch_group
from pagequilt_composer.groups import adding, removing
from pagequilt_composer.groups.columns import column_like, load_example, with_column
from pagequilt_composer.groups.crawled import crawled_addresses
from pagequilt_composer.groups.drafts import (
    ColumnDraft,
    ColumnEdit,
    Following,
    GroupDraft,
    GroupEdit,
    Pages,
    RowEdit,
)
from pagequilt_composer.groups.ranking import check_sort, sorted_rows
from pagequilt_composer.groups.reading import summary_of_group, view_of_group
from pagequilt_composer.groups.site_settings import copy_settings
from pagequilt_composer.groups.views import GroupSummary, GroupView
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.owned import load_group, load_source
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.sources.address_lists import Address, addresses_in
from pagequilt_composer.sources.lifecycle import request_check
from pagequilt_composer.sources.status import load_status

router = APIRouter(prefix="/v1/groups", tags=["Groups"])

MAX_SKIPPED = 200  # that an answer lists

KeepSources = Annotated[
    bool, Query(description="Go on following what the group added, as ordinary sources.")
]


class Added(GroupView):
    added: int = Field(description="How many rows are new.")
    skipped: list[adding.Skipped] = Field(description="The first lines that added none, and why.")


class Copied(BaseModel):
    changed: int = Field(description="How many sources had other settings.")


async def owned_group(runtime: CurrentRuntime, user: CurrentUser, group_id: str) -> Group:
    return await load_group(runtime.store, user.id, group_id)


OwnedGroup = Annotated[Group, Depends(owned_group)]


@router.post("", status_code=201)
async def create_group(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, draft: GroupDraft
) -> Added:
    """Follow components on other pages too. If any of it is refused, nothing is made.

    The examples' own pages are the first rows. The others are `pending` until they are read.
    """
    store, columns, sources = runtime.store, list[Column](), dict[str, Source]()
    for wanted in draft.wanted:
        example = await load_example(runtime, user.id, wanted.component_id)
        columns = with_column(columns, await column_like(runtime, example, wanted.title))
        sources[example.source.id] = example.source
    site = (await load_status(store, next(iter(sources.values())))).site
    group = Group(
        id=new_id(),
        owner_id=user.id,
        title=draft.title or f"{columns[0].title} at {site}"[:200],
        columns=columns,
        created_at=runtime.clock(),
        is_preview=draft.preview,
        preview_until=runtime.clock() + adding.PREVIEW_SECONDS if draft.preview else None,
    )
    rows = [adding.example_row(group, source, n) for n, source in enumerate(sources.values())]
    addresses = await _addresses(runtime, group, draft)
    async with lock(request, user.id):
        await adding.check_group_quota(runtime, user, 1)
        plan = await adding.plan_rows(runtime, user, group, rows, addresses)
        group = await store.put(group)
        return await _add(runtime, user, group, await store.put_many(rows), plan, draft)


@router.get("")
async def list_groups(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[GroupSummary]:
    store = runtime.store
    groups, next = await find_part(store, Group, {"owner_id": user.id}, after, limit)
    items = [summary_of_group(g, await store.count(Row, {"group_id": g.id})) for g in groups]
    return Listing(items=items, next=next)


@router.get("/{group_id}")
async def get_group(
    runtime: CurrentRuntime,
    group: OwnedGroup,
    sort: Annotated[str, Query(description="`name`, `changed` or a column's id.")] = "",
    descending: bool = False,
) -> GroupView:
    """The group with all its rows, by default in the order in which they were added."""
    check_sort(group, sort)
    view = await view_of_group(runtime.store, group, runtime.clock())
    view.rows = sorted_rows(view.rows, view.columns, sort, descending=descending)
    return view


@router.patch("/{group_id}")
async def rename_group(runtime: CurrentRuntime, group: OwnedGroup, edit: GroupEdit) -> GroupView:
    await touch_group(runtime, group.id, **edit.given())
    return await _view(runtime, group)


@router.delete("/{group_id}", status_code=204)
async def delete_group(
    request: Request, runtime: CurrentRuntime, group: OwnedGroup, keep_sources: KeepSources = False
) -> None:
    """Its tiles and alerts go, and so do the sources and components that it added.

    Those stay that the user had before, or that have a tile, alert or feed of their own.
    """
    async with lock(request, group.owner_id):
        await removing.delete_group(runtime, group, keep=keep_sources)


@router.post("/{group_id}/rows", status_code=201)
async def add_rows(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, group: OwnedGroup, draft: Pages
) -> Added:
    """Add more pages. The group's tiles and alerts cover them too."""
    addresses = await _addresses(runtime, group, draft)
    if not addresses:
        raise InputError("Give some `addresses`, or a `crawl_id`.")
    async with lock(request, user.id):
        group = await load_group(runtime.store, user.id, group.id)
        rows = await removing.rows_of(runtime.store, group.id)
        plan = await adding.plan_rows(runtime, user, group, rows, addresses)
        return await _add(runtime, user, group, rows, plan, draft)


@router.patch("/{group_id}/rows/{source_id}")
async def edit_row(
    request: Request, runtime: CurrentRuntime, group: OwnedGroup, source_id: str, edit: RowEdit
) -> GroupView:
    """Say where a field is on a page that does not look like the example."""
    cells = {}
    for column_id, component_id in edit.cells.items():
        _require_column(group, column_id)
        if (await load_example(runtime, group.owner_id, component_id)).source.id != source_id:
            raise InputError("A cell shows a component of its own row's source.")
        cells[column_id] = Cell(component_id=component_id)
    async with lock(request, group.owner_id):
        await removing.replace_cells(runtime, await _load_row(runtime, group, source_id), cells)
    return await _view(runtime, group)


@router.delete("/{group_id}/rows/{source_id}", status_code=204)
async def remove_row(
    request: Request,
    runtime: CurrentRuntime,
    group: OwnedGroup,
    source_id: str,
    keep_sources: KeepSources = False,
) -> None:
    """Its source and components fare as they do when the group is deleted."""
    async with lock(request, group.owner_id):
        row = await _load_row(runtime, group, source_id)
        await removing.remove_rows(runtime, group, [row], keep=keep_sources)


@router.post("/{group_id}/rows/{source_id}/copy-settings")
async def copy_row_settings(
    request: Request, runtime: CurrentRuntime, group: OwnedGroup, source_id: str
) -> Copied:
    """Have the rows on this row's site fetched as it is, such as after it got new cookies."""
    async with lock(request, group.owner_id):
        await _load_row(runtime, group, source_id)
        model = await load_source(runtime.store, group.owner_id, source_id)
        rows = await removing.rows_of(runtime.store, group.id)
        return Copied(changed=await copy_settings(runtime, model, rows))


@router.post("/{group_id}/follow")
async def follow_preview(
    request: Request,
    runtime: CurrentRuntime,
    user: CurrentUser,
    group: OwnedGroup,
    following: Following | None = None,
) -> GroupView:
    """Follow the rows that are previewed, also those that have not been read yet."""
    async with lock(request, user.id):
        group = await load_group(runtime.store, user.id, group.id)
        rows = [r for r in await removing.rows_of(runtime.store, group.id) if not r.followed_at]
        found_only = bool(following and following.found_only)
        await adding.follow_rows(runtime, user, group, rows, found_only=found_only)
    return await _view(runtime, group)


@router.delete("/{group_id}/preview", status_code=204)
async def drop_preview(request: Request, runtime: CurrentRuntime, group: OwnedGroup) -> None:
    """Drop the rows that are only previewed; and the group, if it was never followed."""
    async with lock(request, group.owner_id):
        await removing.drop_preview(
            runtime, await load_group(runtime.store, group.owner_id, group.id)
        )


@router.post("/{group_id}/refresh", status_code=202, response_class=Response)
async def refresh_group(runtime: CurrentRuntime, group: OwnedGroup) -> None:
    """Check every page that is not paused now, each within its site's pace."""
    ids = [row.source_id for row in await removing.rows_of(runtime.store, group.id)]
    for source in (await runtime.store.get_many(Source, ids)).values():
        if not source.paused:
            await request_check(runtime, source)


@router.post("/{group_id}/columns", status_code=201)
async def add_column(
    request: Request,
    runtime: CurrentRuntime,
    user: CurrentUser,
    group: OwnedGroup,
    draft: ColumnDraft,
) -> GroupView:
    """Follow one more field on all the pages. They are not fetched again for it."""
    example = await load_example(runtime, user.id, draft.component_id)
    column = await column_like(runtime, example, draft.title)
    async with lock(request, user.id):
        group = await load_group(runtime.store, user.id, group.id)
        wider = group.but(columns=with_column(group.columns, column))
        await adding.add_column(runtime, user, wider, example.source)
    return await _view(runtime, group)


@router.patch("/{group_id}/columns/{column_id}")
async def rename_column(
    runtime: CurrentRuntime, group: OwnedGroup, column_id: str, edit: ColumnEdit
) -> GroupView:
    _require_column(group, column_id)
    columns = [c.model_copy(update=dict(edit)) if c.id == column_id else c for c in group.columns]
    await runtime.store.put(group.but(columns=columns))
    await touch_group(runtime, group.id)
    return await _view(runtime, group)


@router.delete("/{group_id}/columns/{column_id}", status_code=204)
async def remove_column(
    request: Request, runtime: CurrentRuntime, group: OwnedGroup, column_id: str
) -> None:
    """The components that the group pinned for it go, and so do alerts about it alone."""
    async with lock(request, group.owner_id):
        group = await load_group(runtime.store, group.owner_id, group.id)
        _require_column(group, column_id)
        if len(group.columns) == 1:
            raise HTTPException(409, "A group needs a column. Delete the group instead.")
        await removing.remove_column(runtime, group, column_id)


async def _load_row(runtime: Runtime, group: Group, source_id: str) -> Row:
    row = await runtime.store.get(Row, row_id(group.id, source_id))
    if row is None:
        raise not_found("row")
    return row


def _require_column(group: Group, column_id: str) -> None:
    if all(column.id != column_id for column in group.columns):
        raise not_found("column")


async def _addresses(runtime: Runtime, group: Group, pages: Pages) -> list[Address]:
    text = pages.addresses if isinstance(pages.addresses, str) else "\n".join(pages.addresses)
    addresses = await asyncio.to_thread(addresses_in, text)
    if text.strip() and not any(each.url for each in addresses):
        first = next((f" Line {each.line}: {each.problem}" for each in addresses), "")
        raise InputError(f"There is no web address in this list.{first}")
    if pages.crawl_id:
        addresses += await crawled_addresses(runtime, group, pages)
    return addresses


async def _add(
    runtime: Runtime, user: User, group: Group, rows: list[Row], plan: adding.Plan, pages: Pages
) -> Added:
    added = await adding.preview_rows(runtime, group, rows, plan)
    if not pages.preview:
        await adding.follow_rows(runtime, user, group, added)
    view = await _view(runtime, group)
    skipped = [each for each in plan.skipped if each.line]  # a crawl's pages were not typed
    return Added(**dict(view), added=len(added), skipped=skipped[:MAX_SKIPPED])


async def _view(runtime: Runtime, stale: Group) -> GroupView:
    group = await load_group(runtime.store, stale.owner_id, stale.id)
    return await view_of_group(runtime.store, group, runtime.clock())
