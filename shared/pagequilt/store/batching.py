"""Sending calls that are made at the same time as one request.

A request costs MongoDB's driver about ten times what one more document in it does.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any, TypeVar

from pagequilt.store.outcomes import settle

T = TypeVar("T")
A = TypeVar("A")

MOST_CALLS = 64  # in one request

_Line = list[tuple[Any, asyncio.Future[Any]]]


class Batches:
    """Nothing waits for a batch to fill. Calls gather while the last request is under way.

    So a call's request always starts after the call does, and sees all that was written before.
    """

    def __init__(self) -> None:
        self._lines: dict[Hashable, _Line] = {}
        self._senders: set[asyncio.Task[None]] = set()  # the event loop alone would not keep them

    def call(
        self,
        key: Hashable,
        send: Callable[[list[T]], Awaitable[Sequence[A | Exception]]],
        argument: T,
    ) -> asyncio.Future[A]:
        """`send` answers each argument, and must be the same for all calls with this `key`."""
        if key not in self._lines:
            self._lines[key] = []
            self._senders.add(sender := asyncio.create_task(self._send_all(key, send)))
            sender.add_done_callback(self._senders.discard)
        answer: asyncio.Future[A] = asyncio.get_running_loop().create_future()
        self._lines[key].append((argument, answer))
        return answer

    async def _send_all(
        self, key: Hashable, send: Callable[[list[Any]], Awaitable[Sequence[Any]]]
    ) -> None:
        line = self._lines[key]
        try:
            while line:
                batch = line[:MOST_CALLS]
                try:
                    answers = await send([argument for argument, _ in batch])
                except Exception as error:
                    # The others would each wait as long again to learn of the same outage.
                    batch, answers = line[:], [error] * len(line)
                del line[: len(batch)]
                for (_, future), answer in zip(batch, answers, strict=True):
                    settle(future, answer)
        finally:
            for _, future in self._lines.pop(key):
                future.cancel()
