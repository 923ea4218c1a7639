"""Consuming a queue so that one user's backlog does not stand before another's message.

Far more messages are taken than can be worked on. They wait, unacknowledged and with nothing
loaded, for slots that are shared out. A line that grows too long is put back on the bus.
"""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from pagequilt.background import every
from pagequilt.bus.port import Bus, M, Queue, Recover
from pagequilt.errors import BusyError
from pagequilt.fairness import Claim, Purpose, Slots, current_claim
from pagequilt.monitoring.metrics import QUEUE_HELD
from pagequilt.service.giving_way import give_way
from pagequilt.store import Store

ROOM = 500  # messages that may stay waiting; twice as many are taken, to see past them
PATIENCE_SECONDS = 1.0  # a line that moves faster than this is left alone, however long
# After this a waiting message goes back, so that a new replica gets its part of a backlog.
LONGEST_WAIT_SECONDS = 60.0


@asynccontextmanager
async def consume_fairly(
    bus: Bus,
    queue: Queue[M],
    handler: Callable[[M], Awaitable[None]],
    claim_of: Callable[[M], Awaitable[Claim]],
    *,
    concurrency: int,
    recover: Recover | None = None,
) -> AsyncIterator[None]:
    """As `Bus.consume`. The handler runs with its message's claim as the current one."""
    slots, is_open = Slots(concurrency), True

    async def in_turn(message: M) -> None:
        current_claim.set(await claim_of(message))
        if not is_open:
            raise BusyError
        async with slots.hold():
            await give_way()
            await handler(message)

    async def make_room() -> None:
        now, lines = time.monotonic(), slots.waiting()
        held = sum(lines.values())
        QUEUE_HELD.labels(queue.name).set(held)
        for party in lines:
            if held > ROOM:
                slots.turn_away(
                    party, keep=max(1, ROOM // len(lines)), before=now - PATIENCE_SECONDS
                )
            slots.turn_away(party, keep=0, before=now - LONGEST_WAIT_SECONDS)

    async with (
        bus.consume(queue, in_turn, concurrency=2 * (concurrency + ROOM), recover=recover),
        every(PATIENCE_SECONDS, make_room, wait_first=True),
    ):
        try:
            yield
        finally:
            is_open = False
            for party in slots.waiting():
                slots.turn_away(party, keep=0, before=time.monotonic())


async def claim_for(store: Store, source_id: str, purpose: Purpose, owner_id: str = "") -> Claim:
    """The source is read only if the message does not name its owner."""
    from pagequilt.records.sources import Source  # it loads the matcher, which no crawl needs

    if not owner_id and (source := await store.get(Source, source_id)):
        owner_id = source.owner_id
    return Claim(owner_id, purpose)
