"""Letting identical requests share one read, without any getting an answer older than itself."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Convoys(Generic[T]):
    """A caller joins the read that has yet to set off, and never one that is under way."""

    def __init__(self) -> None:
        self._boarding: dict[Hashable, asyncio.Task[T]] = {}
        self._under_way: dict[Hashable, asyncio.Task[T]] = {}

    async def join(self, key: Hashable, read: Callable[[], Awaitable[T]]) -> T:
        if key not in self._boarding:
            self._boarding[key] = asyncio.create_task(self._set_off(key, read))
        return await asyncio.shield(self._boarding[key])

    async def _set_off(self, key: Hashable, read: Callable[[], Awaitable[T]]) -> T:
        if ahead := self._under_way.get(key):
            await asyncio.wait([ahead])
        self._under_way[key] = self._boarding.pop(key)
        try:
            return await read()
        finally:
            del self._under_way[key]
