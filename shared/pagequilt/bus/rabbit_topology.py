"""The exchanges and queues on RabbitMQ. All queues are quorum queues, so a cluster copies them."""

from collections.abc import Sequence
from typing import Any

from aio_pika import ExchangeType
from aio_pika.abc import AbstractChannel, AbstractQueue

from pagequilt.bus.port import Queue

PREFIX = "pagequilt."
EVENTS = "pagequilt.events"  # for anyone to bind to
WORK = "pagequilt.work"
PARKED = "pagequilt.parked"  # an exchange and its queue; the routing key names the first queue

# A message that is handed out this often without an answer is what kills its consumers.
_MOST_DELIVERIES = 20
# RabbitMQ 4 drops a message after 20 deliveries unless told otherwise, and each listing is one.
_NO_LIMIT = 2**31 - 1


def exchange_for(topic: str) -> str:
    return EVENTS if topic.startswith("component.") else WORK


def delay_name(seconds: float) -> str:
    """An exchange and its queue, from which a message goes to the queue that its key names."""
    return f"{PREFIX}retry.{round(seconds * 1000)}ms"


def _dead_lettering(exchange: str) -> dict[str, Any]:
    return {
        "x-queue-type": "quorum",
        "x-dead-letter-exchange": exchange,
        "x-dead-letter-strategy": "at-least-once",
        "x-overflow": "reject-publish",  # that strategy needs it
    }


async def declare_exchanges(channel: AbstractChannel) -> None:
    for name in (EVENTS, WORK):
        await channel.declare_exchange(name, ExchangeType.TOPIC, durable=True)


async def declare_work_queue(channel: AbstractChannel, queue: Queue[Any]) -> AbstractQueue:
    arguments = {
        **_dead_lettering(PARKED),
        "x-dead-letter-routing-key": PREFIX + queue.name,
        "x-delivery-limit": _MOST_DELIVERIES,
    }
    declared = await channel.declare_queue(PREFIX + queue.name, durable=True, arguments=arguments)
    for topic in queue.topics:
        await declared.bind(exchange_for(topic), topic)
    return declared


async def declare_parked(channel: AbstractChannel) -> AbstractQueue:
    arguments = {"x-queue-type": "quorum", "x-delivery-limit": _NO_LIMIT}
    return await _declare_pair(channel, PARKED, arguments)


async def declare_delay(channel: AbstractChannel, seconds: float) -> None:
    arguments = {**_dead_lettering(""), "x-message-ttl": round(seconds * 1000)}
    await _declare_pair(channel, delay_name(seconds), arguments)


async def declare_all(channel: AbstractChannel, queues: Sequence[Queue[Any]]) -> None:
    await declare_exchanges(channel)
    await declare_parked(channel)
    for queue in queues:
        await declare_work_queue(channel, queue)


async def _declare_pair(
    channel: AbstractChannel, name: str, arguments: dict[str, Any]
) -> AbstractQueue:
    exchange = await channel.declare_exchange(name, ExchangeType.FANOUT, durable=True)
    queue = await channel.declare_queue(name, durable=True, arguments=arguments)
    await queue.bind(exchange)
    return queue
