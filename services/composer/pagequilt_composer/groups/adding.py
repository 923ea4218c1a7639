"""Adding pages to a group: planned and checked first, then previewed, then followed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from fastapi import HTTPException
from pydantic import BaseModel

from pagequilt.durations import HOUR
from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.groups import Cell, Column, Group, Row, preview_owner, row_id
from pagequilt.records.sources import Pin, Source, source_id_of
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.edits.groups import touch_group
from pagequilt_composer.groups.removing import let_go, remove_rows, rows_of
from pagequilt_composer.groups.settling import address_of
from pagequilt_composer.groups.site_settings import as_model, fetched_like
from pagequilt_composer.http.quotas import QuotaName, quota_of
from pagequilt_composer.sources.address_lists import Address
from pagequilt_composer.sources.lifecycle import save_new_source

MAX_GROUPS = 100
MAX_ROWS = 1000
PREVIEW_SECONDS = 2 * HOUR


class Skipped(BaseModel):
    line: int
    text: str
    reason: str


@dataclass
class Plan:
    sources: list[Source] = field(default_factory=list)  # at revision 0 if new
    skipped: list[Skipped] = field(default_factory=list)


def example_row(group: Group, source: Source, number: int) -> Row:
    cells = {
        column.id: Cell(component_id=column.example_id)
        for column in group.columns
        if source_id_of(column.example_id) == source.id
    }
    return blank_row(group, source, number).but(cells=cells, followed_at=group.created_at)


def blank_row(group: Group, source: Source, number: int) -> Row:
    return Row(
        id=row_id(group.id, source.id),
        group_id=group.id,
        owner_id=group.owner_id,
        source_id=source.id,
        address=address_of(source.url),
        number=number,
    )


async def plan_rows(
    runtime: Runtime, user: User, group: Group, rows: list[Row], addresses: Sequence[Address]
) -> Plan:
    """What the addresses add to these rows. It writes nothing, and refuses what is too much."""
    store, plan = runtime.store, Plan()
    present = await store.get_many(Source, [row.source_id for row in rows])
    taken = {row.address for row in rows} | {address_of(each.url) for each in present.values()}
    known = await _by_address(store, preview_owner(user.id)) | await _by_address(store, user.id)
    models = await _models(store, group, rows, present)
    for each in addresses:
        address = address_of(each.url) if each.url else None
        if each.url is None or address is None or address in taken:
            reason = each.problem or "This page is in the group already."
            plan.skipped.append(Skipped(line=each.line, text=each.text[:200], reason=reason))
            continue
        taken.add(address)
        if len(rows) + len(plan.sources) >= MAX_ROWS:
            raise InputError(f"A group has at most {MAX_ROWS} pages. Make a second one.")
        plan.sources.append(known.get(address) or _sibling(runtime, user, each.url, models))
    coming = [blank_row(group, source, 0) for source in plan.sources]
    # Pages in all the user's previews are being fetched, so they take up room too.
    new = sum(not source.revision for source in plan.sources)
    previewed = await store.count(Source, {"owner_id": preview_owner(user.id)}) if new else 0
    await check_room(runtime, user, group.columns, rows + coming, new, previewed)
    return plan


async def _by_address(store: Store, owner_id: str) -> dict[str, Source]:
    """Of two sources of one page, the older."""
    sources = store.scan(Source, {"owner_id": owner_id}, descending=True)
    return {address_of(source.url): source async for source in sources}


async def _models(
    store: Store, group: Group, rows: list[Row], present: dict[str, Source]
) -> list[Source]:
    """Those whose settings carry over: the examples, and failing them the group's own sources."""
    ids = [source_id_of(column.example_id) for column in group.columns]
    ids += [row.source_id for row in rows if row.is_own]
    sources = [present[id] for id in dict.fromkeys(ids) if id in present]
    return [await as_model(store, each) for each in sources]


def _sibling(runtime: Runtime, user: User, url: str, models: Iterable[Source]) -> Source:
    source = Source(
        id=new_id(), owner_id=preview_owner(user.id), url=url, created_at=runtime.clock()
    )
    return next(filter(None, (fetched_like(model, source) for model in models)), source)


async def check_group_quota(runtime: Runtime, user: User, adding: int) -> None:
    if adding and await runtime.store.count(Group, {"owner_id": user.id}) + adding > MAX_GROUPS:
        raise HTTPException(403, f"You may have at most {MAX_GROUPS} groups. Delete some.")


async def check_room(
    runtime: Runtime,
    user: User,
    columns: list[Column],
    rows: list[Row],
    new_sources: int = 0,
    previewed: int = 0,
) -> None:
    """Whether the user's quotas would hold these rows once all are followed."""
    store, settings, owned = runtime.store, runtime.settings, {"owner_id": user.id}
    have = await store.count(Source, owned) + previewed
    _require(user, "sources", settings.max_sources, have, new_sources)
    cells = sum(_cells_to_come(row, columns) for row in rows)
    _require(user, "components", settings.max_components, await store.count(Pin, owned), cells)


def _cells_to_come(row: Row, columns: list[Column]) -> int:
    if row.search == "soon":
        return len(columns) - len(row.component_ids)
    return sum(cell.component_id is None for cell in row.cells.values())


def _require(user: User, what: QuotaName, default: int, have: int, needed: int) -> None:
    limit = quota_of(user, what, default)
    if limit is not None and needed and have + needed > limit:
        raise HTTPException(
            403,
            f"This needs {needed} more {what}. You may have at most {limit}, and have room for "
            f"{max(0, limit - have)}. Give fewer pages, delete some {what}, or ask an "
            "administrator.",
        )


async def preview_rows(runtime: Runtime, group: Group, rows: list[Row], plan: Plan) -> list[Row]:
    """New sources are checked like any, so at each site's pace and in turn with other users'."""
    if not plan.sources:
        return []
    store, first = runtime.store, max((row.number for row in rows), default=0) + 1
    await touch_group(runtime, group.id, preview_until=runtime.clock() + PREVIEW_SECONDS)
    added = []
    for number, source in enumerate(plan.sources, first):
        row = blank_row(group, source, number).but(is_own=source.owner_id != group.owner_id)
        if not source.revision:
            await save_new_source(runtime, source)
        added += await store.put_many([row])
    await touch_group(runtime, group.id)
    return added


async def follow_rows(
    runtime: Runtime, user: User, group: Group, rows: list[Row], *, found_only: bool = False
) -> None:
    """Follow these previewed rows. With `found_only`, drop those that have nothing, once read."""
    store = runtime.store
    empty = [row for row in rows if found_only and row.search != "soon" and not row.cells]
    dropped = {row.id for row in empty}
    rows = [row for row in rows if row.id not in dropped]
    sources = await store.get_many(Source, [row.source_id for row in rows])
    new = sum(source.owner_id != user.id for source in sources.values())
    await check_room(runtime, user, group.columns, rows, new)
    await remove_rows(runtime, group, empty, keep=False)
    followed = await _by_address(store, user.id)
    for row in rows:
        if source := sources.get(row.source_id):
            marked = row.but(followed_at=runtime.clock(), needs_a_find=found_only)
            await _follow(runtime, group, marked, source, followed.get(address_of(source.url)))
    is_left = any(row.followed_at is None for row in await rows_of(store, group.id))
    until = {} if is_left else {"preview_until": None}
    await touch_group(runtime, group.id, is_preview=False, **until)


async def _follow(
    runtime: Runtime, group: Group, row: Row, source: Source, twin: Source | None
) -> None:
    store = runtime.store
    marks = {"followed_at": row.followed_at, "needs_a_find": row.needs_a_find, "search": "soon"}
    if source.owner_id != group.owner_id:
        if twin:  # the user has added the page since the preview began
            await store.put_many([blank_row(group, twin, row.number).but(**marks)])
            await let_go(runtime, row)
            return
        await store.update(Source, source.id, lambda each: each.but(owner_id=group.owner_id))
    await store.update(Row, row.id, lambda each: each.but(**marks))


async def add_column(runtime: Runtime, user: User, group: Group, source: Source) -> None:
    """Store the group, whose last column is new and was picked on `source`."""
    store, column = runtime.store, group.columns[-1]
    rows = await rows_of(store, group.id)

    def to_be_searched(row: Row) -> Row:
        picked = {column.id: Cell(component_id=column.example_id)}
        cells = row.cells | picked if row.source_id == source.id else row.cells
        return row.but(cells=cells, search="soon", snapshot=0)

    new = []
    if all(row.source_id != source.id for row in rows):
        new = [example_row(group, source, max((row.number for row in rows), default=0) + 1)]
    await check_room(runtime, user, group.columns, [*map(to_be_searched, rows), *new])
    await store.put(group)
    await store.put_many(new)
    for row in rows:
        await store.update(Row, row.id, to_be_searched)
    await touch_group(runtime, group.id)
