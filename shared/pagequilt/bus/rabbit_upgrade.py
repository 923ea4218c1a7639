"""Clearing away what an earlier version declared on RabbitMQ, and this one does not want."""

from collections.abc import Sequence
from typing import Any

from aio_pika.exceptions import ChannelNotFoundEntity

from pagequilt.bus.port import FormerQueues, Queue
from pagequilt.bus.rabbit_link import Link
from pagequilt.bus.rabbit_topology import PREFIX, exchange_for


async def unbind_former_topics(
    link: Link, former: FormerQueues, queues: Sequence[Queue[Any]]
) -> None:
    async with link.borrowed_channel() as channel:
        for queue in queues:
            declared = await channel.get_queue(PREFIX + queue.name, ensure=False)
            for topic in set(former.get(queue.name, ())) - set(queue.topics):
                await declared.unbind(exchange_for(topic), topic)


async def unwanted_queues(
    link: Link, former: FormerQueues, queues: Sequence[Queue[Any]]
) -> list[str]:
    """Those that still exist."""
    names = former.keys() - {queue.name for queue in queues}
    return [name for name in names if await _exists(link, PREFIX + name)]


async def _exists(link: Link, name: str) -> bool:
    async with link.borrowed_channel() as channel:
        try:
            await channel.get_queue(name)
        except ChannelNotFoundEntity:
            return False
    return True
