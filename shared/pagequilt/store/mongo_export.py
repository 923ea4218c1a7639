"""A consistent export from a MongoDB that may have no transactions and no snapshots.

Everything is copied while the services run. Then they hold their writes for a moment, and what has
changed is copied again until a whole pass finds nothing new.
"""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from pagequilt.background import every
from pagequilt.errors import UnavailableError
from pagequilt.store.batching import Batches
from pagequilt.store.port import BLOBS, Exported

STAMP = "_stamp"  # differs after every write, even if a record is deleted and made again
BLOB_PARTS = "blob_parts"
# This index lets blobs be listed without reading them.
BLOB_LISTING = [("_id", 1), ("size", 1), ("stored_at", 1), (STAMP, 1)]
_HOLDS = "write_holds"

_POLL_SECONDS = 1.0  # how long a writer trusts that nobody has asked for a hold
_HOLD_SECONDS = 10.0  # how long a hold outlives a backup that was killed
_MOST_PASSES = 20
_BATCH = 100

Database = Any  # the driver's
BlobReader = Callable[[dict[str, Any]], Awaitable[bytes | None]]


class WriteGate:
    def __init__(self, database: Database) -> None:
        self._holds = database[_HOLDS]
        self._open_until = 0.0
        self._batches = Batches()

    async def passed(self) -> None:
        if time.monotonic() <= self._open_until:
            return
        await self._batches.call("holds", self._wait, None)

    async def _wait(self, writers: list[None]) -> list[None]:
        while (now := time.monotonic()) > self._open_until:
            if await self._holds.find_one({"until": {"$gt": time.time()}}) is None:
                self._open_until = now + _POLL_SECONDS
                break
            await asyncio.sleep(_POLL_SECONDS / 4)
        return writers


@asynccontextmanager
async def _writes_held(database: Database) -> AsyncIterator[None]:
    async def renew() -> None:
        hold = {"until": time.time() + _HOLD_SECONDS}
        await database[_HOLDS].replace_one({"_id": "backup"}, hold, upsert=True)

    try:
        async with every(_HOLD_SECONDS / 4, renew):
            await asyncio.sleep(_POLL_SECONDS * 1.2)
            yield
    finally:
        await database[_HOLDS].delete_one({"_id": "backup"})


async def export_all(database: Database, read_blob: BlobReader) -> AsyncGenerator[Exported, None]:
    copied: dict[str, dict[str, int]] = {}  # collection -> id -> stamp

    async def changes() -> AsyncIterator[Exported]:
        names = set(await database.list_collection_names()) - {BLOB_PARTS, _HOLDS}
        for name in sorted(name for name in names if not name.startswith("system.")):
            async for entry in _changes(database[name], copied.setdefault(name, {}), read_blob):
                yield entry

    # The second pass leaves little to copy during the hold, however long the first one took.
    for _ in range(2):
        async for entry in changes():
            yield entry
    async with _writes_held(database):
        for _ in range(_MOST_PASSES):
            settled = True
            async for entry in changes():
                settled = False
                yield entry
            if settled:
                return
    raise UnavailableError("Something keeps writing to MongoDB, so no consistent copy was made.")


async def _changes(
    collection: Any, copied: dict[str, int], read_blob: BlobReader
) -> AsyncIterator[Exported]:
    listing = collection.find({}, [STAMP], hint=BLOB_LISTING if collection.name == BLOBS else None)
    stamps = {one["_id"]: one[STAMP] async for one in listing if STAMP in one}
    for id in copied.keys() - stamps.keys():
        del copied[id]
        yield Exported(collection.name, id, None)
    stale = [id for id, stamp in stamps.items() if copied.get(id) != stamp]
    for start in range(0, len(stale), _BATCH):
        async for document in collection.find({"_id": {"$in": stale[start : start + _BATCH]}}):
            id = document["id"] = document.pop("_id")
            copied[id] = document.pop(STAMP)
            if collection.name == BLOBS:
                yield Exported(BLOBS, id, await read_blob(document))
            else:
                del document["revision"]
                yield Exported(collection.name, id, json.dumps(document).encode())
