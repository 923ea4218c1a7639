"""Groups on their way out and in. What is only previewed stays behind."""

from functools import partial

from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.groups import Cell, Column, Group, Row
from pagequilt.records.sources import Source, source_id_of
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.edits.groups import touch_group
from pagequilt_composer.groups.adding import MAX_ROWS, blank_row, check_group_quota
from pagequilt_composer.groups.removing import rows_of
from pagequilt_composer.transfer.arrival import Arrival, by_lasting_id, lasting_id
from pagequilt_composer.transfer.group_format import SavedCell, SavedColumn, SavedGroup, SavedRow


async def save(store: Store, user: User) -> list[SavedGroup]:
    groups = store.scan(Group, {"owner_id": user.id})
    return [await _saved_group(store, group) async for group in groups if not group.is_preview]


async def _saved_group(store: Store, group: Group) -> SavedGroup:
    rows = [row for row in await rows_of(store, group.id) if row.followed_at]
    sources = await store.get_many(Source, [row.source_id for row in rows])
    return SavedGroup(
        id=lasting_id(group),
        title=group.title,
        columns=[SavedColumn(**dict(column)) for column in group.columns],
        rows=[_saved_row(row, sources[row.source_id]) for row in rows if row.source_id in sources],
    )


def _saved_row(row: Row, source: Source) -> SavedRow:
    cells = {
        id: SavedCell(component_id=cell.component_id, is_own=cell.is_own)
        for id, cell in row.cells.items()
        if cell.component_id
    }
    return SavedRow(source_id=lasting_id(source), name=row.name, is_own=row.is_own, cells=cells)


async def plan(arrival: Arrival, saved_groups: list[SavedGroup]) -> None:
    """A group that the user has gains the rows that it lacks, and keeps its columns."""
    runtime, user = arrival.runtime, arrival.user
    known = by_lasting_id([each async for each in runtime.store.scan(Group, {"owner_id": user.id})])
    arrival.added["groups"] = 0
    for saved in saved_groups:
        if saved.id in arrival.groups or any(
            r.source_id not in arrival.sources for r in saved.rows
        ):
            raise InputError(f"The group {saved.title!r} is not as it was exported. Export again.")
        group = known.get(saved.id) or _new_group(arrival, saved)
        arrival.added["groups"] += not group.revision
        arrival.groups[saved.id] = group.id
        ids = [arrival.sources[row.source_id] for row in saved.rows]
        had = await runtime.store.revisions(Source, ids)
        rows = {
            id: _row_fields(arrival, group, id, row)
            for id, row in zip(ids, saved.rows, strict=True)
        }
        # A source that the user has already was not added by this group, whatever the file says.
        rows |= {id: rows[id] | {"is_own": False} for id in had}
        arrival.writes.append(partial(_write, runtime, group, rows))
    await check_group_quota(runtime, user, arrival.added["groups"])


def _new_group(arrival: Arrival, saved: SavedGroup) -> Group:
    columns = {
        each.id: Column(**dict(each) | {"example_id": arrival.components.get(each.example_id, "")})
        for each in saved.columns
    }
    return Group(
        id=new_id(),
        owner_id=arrival.user.id,
        title=saved.title,
        columns=list(columns.values()),
        created_at=arrival.runtime.clock(),
        imported_as=saved.id,
    )


def _row_fields(
    arrival: Arrival, group: Group, source_id: str, saved: SavedRow
) -> dict[str, object]:
    """A field whose component the file lacks is searched for again."""
    cells = {}
    for column in group.columns:
        cell = saved.cells.get(column.id)
        id = arrival.components.get(cell.component_id) if cell else None
        if cell and id and source_id_of(id) == source_id:
            cells[column.id] = Cell(component_id=id, is_own=cell.is_own)
    return {"name": saved.name, "is_own": saved.is_own, "cells": cells}


async def _write(runtime: Runtime, group: Group, wanted: dict[str, dict[str, object]]) -> None:
    store = runtime.store
    if not group.revision:
        await store.put(group)
    present = await rows_of(store, group.id)
    taken, first = {row.source_id for row in present}, present[-1].number + 1 if present else 0
    lacking = [id for id in wanted if id not in taken][: MAX_ROWS - len(present)]
    sources = await store.get_many(Source, lacking)
    rows = [
        blank_row(group, sources[id], number).but(followed_at=runtime.clock(), **wanted[id])
        for number, id in enumerate(lacking, first)
        if id in sources
    ]
    if rows:
        await store.put_many(rows)
        await touch_group(runtime, group.id)
