"""Telling open screens which sources have changed, many in one message."""

import asyncio

from pagequilt.bus import Bus
from pagequilt.messages.sources import SourceTouched

GATHER_SECONDS = 0.025


class Touches:
    """A message may be lost, as any to listeners may. They also poll."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._ids: set[str] = set()
        self._sending: asyncio.Task[None] | None = None

    def add(self, source_id: str) -> None:
        self._ids.add(source_id)
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send())

    async def _send(self) -> None:
        """The first goes at once, and those that follow it closely go together."""
        while self._ids:
            ids, self._ids = self._ids, set()
            await self._bus.offer(SourceTouched(source_ids=sorted(ids)))
            await asyncio.sleep(GATHER_SECONDS)
