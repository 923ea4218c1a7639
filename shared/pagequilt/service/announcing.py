"""Save a record, then tell the bus, so that a crash between the two loses nothing."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from typing import Generic, TypeVar

from pagequilt.background import SWEEP_SECONDS, every
from pagequilt.bus import Message
from pagequilt.errors import UnavailableError
from pagequilt.records.announced import Announced
from pagequilt.service.runtime import Runtime
from pagequilt.service.sweeping import UnfinishedRecords
from pagequilt.store import ConflictError

A = TypeVar("A", bound=Announced)


class Announcer(Generic[A]):
    def __init__(
        self,
        runtime: Runtime,
        kind: type[A],
        messages_for: Callable[[A], Awaitable[Sequence[Message]]],
    ) -> None:
        self._runtime = runtime
        self._messages_for = messages_for
        self._unfinished = UnfinishedRecords(runtime.store, kind, "unannounced")

    async def save(self, record: A) -> A:
        """Store the record and publish its messages.

        If publishing fails, the sweep does it later.
        """
        saved = await self._runtime.store.put(record.but(unannounced=True))
        # The record is safe, and the sweep announces it when the broker is back.
        with suppress(UnavailableError):
            return await self.announce(saved)
        return saved

    async def announce(self, record: A) -> A:
        await self._runtime.bus.publish(*await self._messages_for(record))
        # After a conflict the record is still marked `unannounced`, so the sweep announces it.
        with suppress(ConflictError):
            return await self._runtime.store.put(record.but(unannounced=False))
        return record

    def sweeping(self) -> AbstractAsyncContextManager[None]:
        return every(SWEEP_SECONDS, self._sweep)

    async def _sweep(self) -> None:
        async for record in self._unfinished.find():
            await self.announce(record)
