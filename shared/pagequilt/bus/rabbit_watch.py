"""Noticing that a queue was deleted, even if it was declared again at once.

RabbitMQ 3.10 then tells nobody: the consumers stay attached, and get nothing. So each queue has a
witness, an exchange that is bound to it alone and that the broker deletes along with it.
"""

import logging
from collections.abc import Awaitable, Callable, Sequence

from aio_pika import ExchangeType
from aio_pika.exceptions import ChannelNotFoundEntity

from pagequilt.bus.port import Message
from pagequilt.bus.rabbit_link import Link
from pagequilt.bus.rabbit_topology import Declaration, declare

log = logging.getLogger(__name__)

QUEUES_RENEWED = "queues.renewed"


class QueuesRenewed(Message):
    """For listeners only: these queues are new, and whatever was sent to them before is gone."""

    names: list[str]

    @property
    def topic(self) -> str:
        return QUEUES_RENEWED


def witness_of(queue_name: str) -> str:
    return f"{queue_name}.witness"


class Watch:
    def __init__(
        self,
        link: Link,
        queues: Sequence[Declaration],
        publish: Callable[[Message], Awaitable[None]],
    ) -> None:
        self._link = link
        self._queues = queues
        self._publish = publish
        self._unannounced: set[str] = set()

    async def look(self) -> None:
        """Declare the queues that have lost their witness, and tell every process."""
        while missing := await self._first_without_witness():
            self._unannounced.add(missing)
        if renewed := [queue for queue in self._queues if queue.name in self._unannounced]:
            await declare(self._link, *renewed)
            await self._bind_witnesses()
            await self._publish(QueuesRenewed(names=sorted(self._unannounced)))
            log.info("declared %s", ", ".join(sorted(self._unannounced)))
            self._unannounced.clear()

    async def _first_without_witness(self) -> str | None:
        async with self._link.borrowed_channel() as channel:
            for queue in self._queues:
                if queue.name not in self._unannounced:
                    try:
                        await channel.get_exchange(witness_of(queue.name))
                    except ChannelNotFoundEntity:  # which closes the channel
                        return queue.name
        return None

    async def _bind_witnesses(self) -> None:
        async with self._link.borrowed_channel() as channel:
            for name in self._unannounced:
                witness = await channel.declare_exchange(
                    witness_of(name), ExchangeType.FANOUT, durable=True, auto_delete=True
                )
                await (await channel.get_queue(name, ensure=False)).bind(witness)
