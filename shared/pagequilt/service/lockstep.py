"""Having the tasks of a busy service take their next step together.

They then share commits and requests to the servers, whose cost hardly depends on their size.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from pagequilt.service.giving_way import give_way

GATHER_SECONDS = 0.04  # for the next member
LONGEST_WAIT_SECONDS = 0.2  # while they keep coming
MOST_TOGETHER = 20  # more would only wait longer, each with its page in memory


class Lockstep:
    def __init__(self) -> None:
        self._members = 0
        self._waiting: list[asyncio.Future[None]] = []
        self._timer: asyncio.TimerHandle | None = None
        self._deadline = 0.0

    @contextmanager
    def member(self) -> Iterator[None]:
        self._members += 1
        try:
            yield
        finally:
            self._members -= 1
            self._go_if_complete()

    async def gather(self) -> None:
        """Wait for the other members to get here, but not for long. One alone does not wait."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            self._deadline = loop.time() + LONGEST_WAIT_SECONDS
        self._waiting.append(released := loop.create_future())
        self._go_if_complete()
        if self._waiting:
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_at(min(loop.time() + GATHER_SECONDS, self._deadline), self._go)
        await released
        await give_way()

    def _go_if_complete(self) -> None:
        if len(self._waiting) >= min(self._members, MOST_TOGETHER):
            self._go()

    def _go(self) -> None:
        if self._timer:
            self._timer.cancel()
        waiting, self._waiting, self._timer = self._waiting, [], None
        for each in waiting:
            if not each.cancelled():
                each.set_result(None)
