"""Writing a planned import, and deleting its report."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from pagequilt.durations import DAY
from pagequilt.errors import UnavailableError
from pagequilt.records.imports import Import, ImportedWatch
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime
from pagequilt.store import Record, Store
from pagequilt_composer.imports.planning import Plan
from pagequilt_composer.sources.lifecycle import check_request

KEPT_REPORTS = 20  # of a user
KEPT_DAYS = 90
_BATCH = 100


async def save_plan(runtime: Runtime, plan: Plan) -> None:
    """The sources go last, since they hold the keys: an import cut short can be made again."""
    store = runtime.store
    for records in (plan.targets, plan.pages, plan.alerts, [plan.record], plan.rows):
        await _put_all(store, records)
    for id, keys in plan.joined.items():
        await store.update(Source, id, partial(_with_keys, keys))
    for start in range(0, len(plan.sources), _BATCH):
        batch = plan.sources[start : start + _BATCH]
        await _start(runtime, [each.with_new_target().but(unannounced=True) for each in batch])
    await store.update(Import, plan.record.id, lambda record: record.but(is_written=True))
    reports = [each async for each in store.scan(Import, {"owner_id": plan.record.owner_id})]
    for old in reports[:-KEPT_REPORTS]:
        await _expire(store, old)


async def _put_all(store: Store, records: Sequence[Record]) -> None:
    for start in range(0, len(records), _BATCH):
        await store.put_many(records[start : start + _BATCH])


def _with_keys(keys: list[str], source: Source) -> Source:
    return source.but(watches=[*dict.fromkeys([*source.watches, *keys])])


async def _start(runtime: Runtime, sources: list[Source]) -> None:
    """As the source's announcer does, but in a batch, and behind what the user asks for by hand."""
    store = runtime.store
    saved = await store.put_many(sources)
    requests = [await check_request(store, source) for source in saved if not source.paused]
    with suppress(UnavailableError):  # the announcer's sweep makes up for it
        if requests:
            later = (each.model_copy(update={"purpose": "schedule"}) for each in requests)
            await runtime.bus.publish(*later)
        await store.put_many([source.but(unannounced=False) for source in saved])


async def delete_import(store: Store, record: Import) -> None:
    """What came stays. What still waited is given up, and a later import may bring it."""
    async for row in store.scan(ImportedWatch, {"import_id": record.id, "is_open": True}):
        await store.update(Source, row.source_id, partial(_without_key, row.key))
    await store.delete_where(ImportedWatch, {"import_id": record.id})
    await store.delete(Import, record.id)


def _without_key(key: str, source: Source) -> Source:
    return source.but(watches=[each for each in source.watches if each != key], unpicked="")


async def give_up_watches(store: Store, source_id: str) -> None:
    """Their keys stay, so importing the file again does not bring them back."""
    async for row in store.scan(ImportedWatch, {"source_id": source_id}):
        await store.update(ImportedWatch, row.id, _given_up, known=row)
    await store.update(Source, source_id, lambda source: source.but(unpicked=""))


def _given_up(row: ImportedWatch) -> ImportedWatch | None:
    reason = "You gave up on it."
    return row.but(state="refused", reason=reason, is_open=False) if row.is_open else None


async def _expire(store: Store, record: Import) -> None:
    """The watches that still wait are kept."""
    await store.delete_where(ImportedWatch, {"import_id": record.id, "is_open": False})
    if not await store.count(ImportedWatch, {"import_id": record.id}):
        await store.delete(Import, record.id)


async def expire_reports(runtime: Runtime) -> None:
    oldest = runtime.clock() - KEPT_DAYS * DAY
    async for record in runtime.store.scan(Import, order="created_at", below=oldest):
        await _expire(runtime.store, record)


async def forget_user(runtime: Runtime, user_id: str) -> None:
    async for record in runtime.store.scan(Import, {"owner_id": user_id}):
        await delete_import(runtime.store, record)
