"""Taking one row as far as its page allows: search it, and pin what is found once it is followed.

Each step is stored before the next, and is safe to repeat.
"""

import logging
from contextlib import suppress

from fastapi import HTTPException

from pagequilt.blobs.snapshots import load_page, load_snapshot
from pagequilt.engine.content.targets import link_target
from pagequilt.engine.shortening import shorten
from pagequilt.errors import InputError
from pagequilt.ids import digest
from pagequilt.messages.sources import SourceTouched
from pagequilt.records.accounts import User
from pagequilt.records.groups import Cell, Column, Group, Row
from pagequilt.records.sources import Pin, Source, new_component_id
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt.workers.pool import JobFailedError
from pagequilt_composer.components.pinning import Pick, check_pin_quota, pin_at, save_pin
from pagequilt_composer.groups.removing import let_go, remove_rows
from pagequilt_composer.groups.searching import Searched, search_page
from pagequilt_composer.http.bodies import MAX_TITLE
from pagequilt_composer.http.live import tell_listeners
from pagequilt_composer.sources.status import Status, load_status

log = logging.getLogger(__name__)


def address_of(url: str) -> str:
    """Equal for two addresses of one page, such as with and without a tracking parameter."""
    return digest(link_target(url).encode())


def is_searched(row: Row, status: Status) -> bool:
    return (row.attachment, row.snapshot) == (status.source.attachment, status.snapshot)


def has_work(row: Row, status: Status | None) -> bool:
    if status is None or (status.is_read and not is_searched(row, status)):
        return True
    is_awaited = not (status.snapshot or status.problem or status.source.paused)
    return row.search == "soon" and not is_awaited


async def settle(runtime: Runtime, row_id: str) -> None:
    """Raises ConflictError if the row is edited meanwhile."""
    store = runtime.store
    if (row := await store.get(Row, row_id)) is None:
        return
    group, source = await store.get(Group, row.group_id), await store.get(Source, row.source_id)
    if group is None or source is None:  # it was deleted just as the row was added
        await let_go(runtime, row)
        return
    status = await load_status(store, source)
    if status.is_read and not is_searched(row, status):
        row = await _searched(runtime, group, row, status)
    if row.needs_a_find and not row.cells:
        await remove_rows(runtime, group, [row], keep=False)
        return
    if row.followed_at is not None and is_searched(row, status):
        row = await _pinned(runtime, group, row, status)
    is_done = is_searched(row, status) and not _open_columns(group, row)
    row = row.but(lacking=_lacking(group, row, status), needs_a_find=False)
    await store.put(row.but(search=None if is_done else "later"))
    await tell_listeners(runtime.bus, SourceTouched(source_ids=[source.id]))


def _open_columns(group: Group, row: Row) -> list[Column]:
    return [column for column in group.columns if not row.component_in(column.id)]


def _lacking(group: Group, row: Row, status: Status) -> list[str]:
    """A page that failed showed nothing either, but one that is paused has not been asked."""
    has_answered = is_searched(row, status) if status.snapshot else not status.source.paused
    if row.followed_at is None or not has_answered:
        return row.lacking
    unpinned = [column.id for column in _open_columns(group, row)]
    return [id for id in unpinned if id in row.lacking or id not in row.cells]


async def _searched(runtime: Runtime, group: Group, row: Row, status: Status) -> Row:
    store, number = runtime.store, status.snapshot
    assert status.target and number
    pinned = await store.revisions(Pin, row.component_ids)
    kept = {
        id: cell.model_copy(update={"find": None})
        for id, cell in row.cells.items()
        if cell.component_id and (cell.component_id in pinned or not cell.find)
    }
    fresh = row.but(
        cells=kept,
        attachment=status.source.attachment,
        snapshot=number,
        problem="",
        is_duplicate=False,
    )
    snapshot = await load_snapshot(store, status.target, number)
    page = await load_page(store, snapshot) if snapshot else None
    if page is None:
        return fresh.but(problem="The page is no longer stored.")
    landing = address_of(page.url)
    if landing != row.address and not kept:
        same = await store.find(Row, {"group_id": group.id, "address": landing}, limit=1)
        fresh = fresh.but(is_duplicate=True) if same else fresh.but(address=landing)
    columns = [] if fresh.is_duplicate else _open_columns(group, fresh)
    try:
        found = await runtime.workers.run(search_page, page, {c.id: c.signature for c in columns})
    except InputError as error:
        return fresh.but(problem=str(error))
    except JobFailedError:
        log.exception("row %s could not be searched", row.id)
        return fresh.but(problem="The page could not be searched; see the log.")
    if _has_another_subject(row, status, found):
        return fresh
    finds = {id: Cell(find=find) for id, find in found.finds.items()}
    return fresh.but(name=found.name, cells=kept | finds)


def _has_another_subject(row: Row, status: Status, found: Searched) -> bool:
    """Emma's row must not gain the stock of the book that has taken over her address."""
    states = status.track.components if status.track else {}
    has_lost = any(states[id].state == "missing" for id in row.component_ids if id in states)
    return has_lost and row.name not in ("", found.name)


async def _pinned(runtime: Runtime, group: Group, row: Row, status: Status) -> Row:
    """The row names its components before they exist, so that none is pinned twice."""
    store, source = runtime.store, status.source
    picks = {
        id: Pick(cell.find.selector, row.attachment, row.snapshot)
        for id, cell in row.cells.items()
        if cell.find
    }
    if not picks:
        return row
    cells = dict(row.cells)
    for id, pick in picks.items():
        if cells[id].component_id is None:
            known = await pin_at(runtime, status, pick)
            cells[id] = (
                Cell(component_id=known.id)
                if known
                else Cell(
                    find=cells[id].find, component_id=new_component_id(source.id), is_own=True
                )
            )
    new = [column for column in group.columns if column.id in picks and cells[column.id].find]
    try:
        if owner := await store.get(User, row.owner_id):
            await check_pin_quota(runtime, owner, [source.id] * len(new))
    except (HTTPException, InputError) as refusal:
        return row.but(problem=str(getattr(refusal, "detail", refusal)))
    row = await store.put(row.but(cells=cells))
    for column in new:
        component_id = cells[column.id].component_id or ""
        title = shorten(f"{row.name or status.title}: {column.title}", MAX_TITLE)
        with suppress(ConflictError):
            await save_pin(
                runtime,
                source,
                component_id,
                picks[column.id],
                title=title,
                follows=column.follows,
                is_arrival=column.id in row.lacking,
            )
    if not await store.revisions(Row, [row.id]):
        await let_go(runtime, row)  # it was removed before its components existed
    return row.but(cells={id: cell.model_copy(update={"find": None}) for id, cell in cells.items()})
