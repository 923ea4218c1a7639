"""Letting identical requests share one read, without any getting an answer older than itself."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class SingleFlight(Generic[T]):
    """Callers share a read that is queued.

    They never join one that has started: it may be stale.
    """

    def __init__(self) -> None:
        self._queued: dict[Hashable, asyncio.Task[T]] = {}
        self._running: dict[Hashable, asyncio.Task[T]] = {}

    async def join(self, key: Hashable, read: Callable[[], Awaitable[T]]) -> T:
        if key not in self._queued:
            self._queued[key] = asyncio.create_task(self._run(key, read))
        return await asyncio.shield(self._queued[key])

    async def _run(self, key: Hashable, read: Callable[[], Awaitable[T]]) -> T:
        if ahead := self._running.get(key):
            await asyncio.wait([ahead])
        self._running[key] = self._queued.pop(key)
        try:
            return await read()
        finally:
            del self._running[key]
