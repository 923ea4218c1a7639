"""What the services' retention passes share."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import AbstractAsyncContextManager

from pagequilt.background import every
from pagequilt.records.periodic_jobs import PeriodicJob
from pagequilt.service.runtime import Runtime
from pagequilt.store import BlobInfo, Record, Store

log = logging.getLogger(__name__)

# An unreferenced blob is kept this long, since it is written before the record that names it, and
# may be read just after that record has gone.
GRACE_SECONDS = 900.0
_POLL_SECONDS = 60.0
_BATCH = 500


def periodically(
    runtime: Runtime, name: str, work: Callable[[Runtime], Awaitable[object]], *, passes: int = 1
) -> AbstractAsyncContextManager[None]:
    """Have one replica run `work` every so many retention `passes`, even across restarts."""
    seconds = runtime.settings.retention_seconds * passes

    async def if_due() -> None:
        now = runtime.clock()
        job = await runtime.store.get(PeriodicJob, name)
        if job is None:
            await runtime.store.put_many([PeriodicJob(id=name, started_at=now)])
        elif abs(now - job.started_at) >= seconds and await runtime.store.put_many(
            [job.but(started_at=now)]
        ):
            await work(runtime)
            log.info("retention of %s took %.1f s", name, runtime.clock() - now)

    return every(min(seconds, _POLL_SECONDS), if_due)


async def folders_under(store: Store, prefix: str) -> AsyncIterator[str]:
    """Each NAME that has a blob under `prefix`NAME/."""
    above = ""
    while first := await store.list_blobs(prefix, above=above, limit=1):
        name = first[0].key.removeprefix(prefix).partition("/")[0]
        yield name
        above = max(f"{prefix}{name}/\U0010ffff", first[0].key)


async def blobs_under(store: Store, prefix: str) -> list[BlobInfo]:
    blobs: list[BlobInfo] = []
    while True:
        part = await store.list_blobs(prefix, above=blobs[-1].key if blobs else "", limit=_BATCH)
        blobs += part
        if len(part) < _BATCH:
            return blobs


async def delete_unneeded_blobs(
    store: Store, blobs: Sequence[BlobInfo], needed: Collection[str], began: float
) -> None:
    """`began` is a time before the records that gave `needed` were read."""
    before = began - GRACE_SECONDS
    keys = [blob.key for blob in blobs if blob.stored_at < before and blob.key not in needed]
    for start in range(0, len(keys), _BATCH):
        await store.delete_blobs(*keys[start : start + _BATCH], stored_before=before)


async def delete_records(store: Store, kind: type[Record], ids: Sequence[str]) -> None:
    for start in range(0, len(ids), _BATCH):
        await store.delete(kind, *ids[start : start + _BATCH])


async def owners_of(store: Store, kind: type[Record]) -> AsyncIterator[str]:
    """Each OWNER that has a record whose id is OWNER-NUMBER."""
    above = None
    while first := await store.find(kind, above=above, limit=1):
        owner = first[0].id.rpartition("-")[0]
        yield owner
        above = max(f"{owner}-~", first[0].id)
