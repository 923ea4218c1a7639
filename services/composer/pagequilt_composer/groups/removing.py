"""Removing rows, columns, previews and groups, with what only they needed."""

from collections.abc import Iterable

from pagequilt.records.groups import Cell, Group, Row, preview_owner
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Pin, Source
from pagequilt.records.subscriptions import Feed, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.components.pinning import unpin
from pagequilt_composer.edits.alerts import delete_alert, delete_alerts_about
from pagequilt_composer.edits.groups import touch_group
from pagequilt_composer.edits.pages import take_off_pages
from pagequilt_composer.sources.lifecycle import delete_source


async def rows_of(store: Store, group_id: str) -> list[Row]:
    rows = [row async for row in store.scan(Row, {"group_id": group_id})]
    return sorted(rows, key=lambda row: row.number)


async def used_elsewhere(store: Store, owner_id: str) -> set[str]:
    """The components and sources that have a tile, an alert or a feed of their own."""
    owned, used = {"owner_id": owner_id}, set[str]()
    async for page in store.scan(PersonalPage, owned):
        used.update(tile.component_id for tile in page.tiles)
    for kind in (Subscription, Feed):
        async for alert in store.scan(kind, owned):
            used.update(filter(None, (alert.component_id, alert.source_id)))
    return used


async def let_go(runtime: Runtime, row: Row, used: set[str] | None = None) -> None:
    """Delete a row, and the source and components that were added for it alone.

    The row goes last, so that a deletion cut short can be repeated.
    """
    store = runtime.store
    used = await used_elsewhere(store, row.owner_id) if used is None else used
    await _unpin_cells(runtime, row, row.cells.values(), used)
    source = await store.get(Source, row.source_id)
    if source and (row.is_own or source.owner_id != row.owner_id):
        if others := await _other_rows(store, row):
            await store.update(Row, others[0].id, lambda heir: heir.but(is_own=True))
        elif source.id not in used and not await store.count(Pin, {"source_id": source.id}):
            await delete_source(runtime, source)
    await store.delete(Row, row.id)


async def _other_rows(store: Store, row: Row) -> list[Row]:
    rows = store.scan(Row, {"source_id": row.source_id})
    return [each async for each in rows if each.id != row.id]


async def _unpin_cells(runtime: Runtime, row: Row, cells: Iterable[Cell], used: set[str]) -> None:
    store = runtime.store
    own = [cell.component_id for cell in cells if cell.is_own and cell.component_id]
    others = await _other_rows(store, row) if own else []
    for pin in (await store.get_many(Pin, own)).values():
        if heir := next((each for each in others if pin.id in each.component_ids), None):
            await _hand_over(store, heir, pin.id)
        elif pin.id not in used:
            await unpin(runtime, pin)


async def _hand_over(store: Store, heir: Row, component_id: str) -> None:
    def owning(row: Row) -> Row:
        cells = {
            id: cell.model_copy(update={"is_own": True})
            for id, cell in row.cells.items()
            if cell.component_id == component_id
        }
        return row.but(cells=row.cells | cells)

    await store.update(Row, heir.id, owning)


async def remove_rows(runtime: Runtime, group: Group, rows: list[Row], *, keep: bool) -> None:
    """With `keep`, what was followed stays among the user's sources."""
    used = await used_elsewhere(runtime.store, group.owner_id) if rows else set()
    for row in rows:
        if keep and row.followed_at is not None:
            await runtime.store.delete(Row, row.id)
        else:
            await let_go(runtime, row, used)
    await touch_group(runtime, group.id)


async def remove_column(runtime: Runtime, group: Group, column_id: str) -> None:
    store = runtime.store

    def without(row: Row) -> Row:
        return row.but(cells={id: cell for id, cell in row.cells.items() if id != column_id})

    async for alert in store.scan(Subscription, {"owner_id": group.owner_id}):
        if alert.group_id == group.id and alert.conditions.column_id == column_id:
            await delete_alert(runtime, alert)
    columns = [column for column in group.columns if column.id != column_id]
    await touch_group(runtime, group.id, columns=columns)
    used = await used_elsewhere(store, group.owner_id)
    for row in await rows_of(store, group.id):
        if cell := row.cells.get(column_id):
            twins = row.component_ids.count(cell.component_id or "")
            await _unpin_cells(runtime, row, [cell] if twins == 1 else [], used)
            await store.update(Row, row.id, without)


async def replace_cells(runtime: Runtime, row: Row, cells: dict[str, Cell]) -> None:
    store = runtime.store
    cells = {id: new for id, new in cells.items() if new.component_id != row.component_in(id)}
    edited = await store.update(Row, row.id, lambda each: each.but(cells=each.cells | cells))
    kept = edited.component_ids if edited else []
    gone = [cell for cell in row.cells.values() if cell.component_id not in kept]
    await _unpin_cells(runtime, row, gone, await used_elsewhere(store, row.owner_id))
    await touch_group(runtime, row.group_id)


async def drop_preview(runtime: Runtime, group: Group) -> None:
    if group.is_preview:
        await delete_group(runtime, group, keep=False)
        return
    rows = [row for row in await rows_of(runtime.store, group.id) if row.followed_at is None]
    await remove_rows(runtime, group, rows, keep=False)
    await touch_group(runtime, group.id, preview_until=None)


async def delete_group(runtime: Runtime, group: Group, *, keep: bool) -> None:
    await delete_alerts_about(runtime, group.owner_id, group.id)
    await take_off_pages(runtime, group.owner_id, group.id)
    await remove_rows(runtime, group, await rows_of(runtime.store, group.id), keep=keep)
    await runtime.store.delete(Group, group.id)


async def forget_user(runtime: Runtime, user_id: str) -> None:
    """The sources that the user follows are deleted with the user's others."""
    store = runtime.store
    async for group in store.scan(Group, {"owner_id": user_id}):
        await store.delete_where(Row, {"group_id": group.id})
        await store.delete(Group, group.id)
    async for source in store.scan(Source, {"owner_id": preview_owner(user_id)}):
        await delete_source(runtime, source)
