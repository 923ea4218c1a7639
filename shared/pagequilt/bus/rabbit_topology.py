"""The exchanges and queues on RabbitMQ. All queues are quorum queues, so a cluster copies them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aio_pika import ExchangeType
from aio_pika.abc import AbstractChannel
from aio_pika.exceptions import ChannelPreconditionFailed

from pagequilt.bus.port import Queue
from pagequilt.bus.rabbit_link import Link

log = logging.getLogger(__name__)

PREFIX = "pagequilt."
EVENTS = "pagequilt.events"  # for anyone to bind to
WORK = "pagequilt.work"
PARKED = "pagequilt.parked"  # an exchange and its queue; the routing key names the first queue
RETRY = "pagequilt.retry."

# A message that is handed out this often without an answer is what kills its consumers.
_MOST_DELIVERIES = 20
# RabbitMQ 4 drops a message after 20 deliveries unless told otherwise, and each listing is one.
_NO_LIMIT = 2**31 - 1


@dataclass(frozen=True)
class Declaration:
    """A queue. One without topics is fed by a fanout exchange of its own name."""

    name: str
    arguments: dict[str, Any]
    topics: tuple[str, ...] = ()


PARKED_QUEUE = Declaration(PARKED, {"x-queue-type": "quorum", "x-delivery-limit": _NO_LIMIT})


def exchange_for(topic: str) -> str:
    return EVENTS if topic.startswith("component.") else WORK


def work_queue(queue: Queue[Any]) -> Declaration:
    arguments = {
        **_dead_lettering(PARKED),
        "x-dead-letter-routing-key": PREFIX + queue.name,
        "x-delivery-limit": _MOST_DELIVERIES,
    }
    return Declaration(PREFIX + queue.name, arguments, queue.topics)


def delay_queue(seconds: float) -> Declaration:
    """After the delay, a message goes from it to the queue that its routing key names."""
    milliseconds = round(seconds * 1000)
    arguments = {**_dead_lettering(""), "x-message-ttl": milliseconds}
    return Declaration(f"{RETRY}{milliseconds}ms", arguments)


def all_queues(queues: Sequence[Queue[Any]], delays: Sequence[float]) -> list[Declaration]:
    return [PARKED_QUEUE, *map(delay_queue, delays), *map(work_queue, queues)]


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


async def declare(link: Link, *queues: Declaration) -> None:
    """Make sure that the queues exist and are bound."""
    async with link.borrowed_channel() as channel:
        await declare_exchanges(channel)
    for queue in queues:
        async with link.borrowed_channel() as channel:
            if not await _is_declared_as_asked(link, queue):
                await _settle_difference(channel, queue)
            await _bind(channel, queue)


async def _is_declared_as_asked(link: Link, queue: Declaration) -> bool:
    async with link.borrowed_channel() as channel:  # which a refusal closes
        try:
            await channel.declare_queue(queue.name, durable=True, arguments=queue.arguments)
        except ChannelPreconditionFailed:
            return False
    return True


async def _settle_difference(channel: AbstractChannel, queue: Declaration) -> None:
    """Any queue can hold messages, but a delay queue with other arguments never lets them go."""
    if queue.name.startswith(RETRY):
        await channel.queue_delete(queue.name)
        await channel.declare_queue(queue.name, durable=True, arguments=queue.arguments)
    else:
        log.warning(
            "The queue %s has other arguments than pagequilt gives it, and is used as it is. "
            "Delete it to have it declared anew.",
            queue.name,
        )


async def _bind(channel: AbstractChannel, queue: Declaration) -> None:
    declared = await channel.get_queue(queue.name, ensure=False)
    for topic in queue.topics:
        await declared.bind(exchange_for(topic), topic)
    if not queue.topics:
        await channel.declare_exchange(queue.name, ExchangeType.FANOUT, durable=True)
        await declared.bind(queue.name)
