"""Work that repeats for as long as a service runs."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Generic

from pagequilt.errors import UnavailableError
from pagequilt.store.port import R, Store

log = logging.getLogger(__name__)

SWEEP_SECONDS = 5.0  # how long work left by a crash waits to be noticed


@asynccontextmanager
async def every(seconds: float, work: Callable[[], Awaitable[object]]) -> AsyncIterator[None]:
    """Run `work` now and then every `seconds`. It must be safe to cancel, as it is to kill."""

    async def repeat() -> None:
        while True:
            try:
                await work()
            except UnavailableError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("background work failed")
            await asyncio.sleep(seconds)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


class UnfinishedRecords(Generic[R]):
    """Records that still carry a mark of unfinished work, though nobody seems to be at it."""

    def __init__(self, store: Store, kind: type[R], mark: str) -> None:
        self._store = store
        self._kind = kind
        self._mark = mark
        self._seen: set[str] | None = None

    async def find(self) -> AsyncIterator[R]:
        """At start-up all that are marked; later only those that were also marked last time."""
        earlier, self._seen = self._seen, set()
        async for record in self._store.scan(self._kind, {self._mark: True}):
            self._seen.add(record.id)
            if earlier is None or record.id in earlier:
                yield record
