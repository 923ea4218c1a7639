"""The bus on RabbitMQ. A message is acknowledged only after whatever replaces it is confirmed."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractIncomingMessage, AbstractQueue

from pagequilt.bus import rabbit_topology as topology
from pagequilt.bus.handling import (
    RETRY_DELAYS,
    Envelope,
    Park,
    envelope_of,
    handle,
    tell_listener,
)
from pagequilt.bus.port import Bus, M, Message, Parked, Queue
from pagequilt.bus.rabbit_link import (
    ANSWER_SECONDS,
    Link,
    answering,
    close_quietly,
    explain_refusal,
    read_url,
)
from pagequilt.bus.rabbit_topology import EVENTS, PARKED, PREFIX, exchange_for
from pagequilt.errors import UnavailableError

log = logging.getLogger(__name__)

_READY_SECONDS = 3.0
_ERRAND_SECONDS = 600.0  # for going through every parked message
_LISTENER_BACKLOG = 10_000  # copies; past it the oldest are dropped


class RabbitBus(Bus):
    def __init__(
        self, url: str, queues: Sequence[Queue[Any]], retry_delays: Sequence[float]
    ) -> None:
        self._queues = queues
        self._retry_delays = retry_delays
        self._queued_topics = {topic for queue in queues for topic in queue.topics}
        # A broker short of memory stops reading from publishers, and must still hear the acks.
        self._outward = Link(read_url(url))
        self._inward = Link(read_url(url))
        self._publisher: AbstractChannel | None = None
        self._preparing = asyncio.Lock()

    async def publish(self, *messages: Message) -> None:
        if not messages:
            return
        async with answering():
            channel = await self.publishing_channel()
            sends = [
                _send(
                    channel,
                    exchange_for(message.topic),
                    message.topic,
                    envelope_of(message),
                    mandatory=message.topic in self._queued_topics,
                )
                for message in messages
            ]
            try:
                await (sends[0] if len(sends) == 1 else asyncio.gather(*sends))
            except aio_pika.exceptions.PublishError:
                await close_quietly(channel)  # a queue was deleted; the next channel declares it
                raise

    @asynccontextmanager
    async def consume(
        self, queue: Queue[M], handler: Callable[[M], Awaitable[None]], *, concurrency: int = 1
    ) -> AsyncIterator[None]:
        # Handlers outlive a lost connection, so the prefetch count alone is no limit.
        slots = asyncio.Semaphore(concurrency)
        running: set[asyncio.Task[None]] = set()
        subscription: tuple[AbstractQueue, str] | None = None
        draining = False

        async def work(delivery: AbstractIncomingMessage) -> None:
            async with slots:
                if not draining:
                    await self._deliver(queue, handler, delivery)

        async def receive(delivery: AbstractIncomingMessage) -> None:
            task = asyncio.create_task(work(delivery))
            running.add(task)
            task.add_done_callback(running.discard)

        async def subscribe(channel: AbstractChannel) -> AbstractQueue:
            nonlocal subscription
            await channel.set_qos(prefetch_count=concurrency)
            await topology.declare_exchanges(channel)
            declared = await topology.declare_work_queue(channel, queue)
            subscription = declared, await declared.consume(receive)
            return declared

        async with self._inward.subscribed(subscribe):
            try:
                yield
            finally:
                draining = True
                if subscription:
                    with suppress(UnavailableError):
                        async with answering(_READY_SECONDS):
                            await subscription[0].cancel(subscription[1])
                await asyncio.gather(*running, return_exceptions=True)

    @asynccontextmanager
    async def listen(
        self, message: type[M], topics: Sequence[str], handler: Callable[[M], None]
    ) -> AsyncIterator[None]:
        async def receive(delivery: AbstractIncomingMessage) -> None:
            tell_listener(message, handler, delivery.body)

        async def subscribe(channel: AbstractChannel) -> AbstractQueue:
            await topology.declare_exchanges(channel)
            copies = await channel.declare_queue(
                exclusive=True, auto_delete=True, arguments={"x-max-length": _LISTENER_BACKLOG}
            )
            for topic in topics:
                await copies.bind(exchange_for(topic), topic)
            await copies.consume(receive, no_ack=True)
            return copies

        async with self._inward.subscribed(subscribe):
            yield

    async def depth(self, queue: Queue[M]) -> int:
        return await self._count(PREFIX + queue.name)

    async def count_parked(self) -> int:
        return await self._count(PARKED)

    async def parked(self, limit: int = 100) -> list[Parked]:
        found: list[Parked] = []
        async with self._inward.borrowed_channel(_ERRAND_SECONDS) as channel:
            queue = await topology.declare_parked(channel)
            while len(found) < limit and (delivery := await queue.get(fail=False)):
                error = delivery.headers.get(
                    "error", "Its consumers kept stopping without an answer."
                )
                name = (delivery.routing_key or "").removeprefix(PREFIX)
                found.append(Parked(name, _envelope_in(delivery).topic, delivery.body, str(error)))
        return found

    async def release_parked(self, queue: str | None = None, *, discard: bool = False) -> int:
        count = 0
        async with self._outward.borrowed_channel(_ERRAND_SECONDS) as channel:
            parked = await topology.declare_parked(channel)
            # Counted first, because a replayed message may be parked again meanwhile.
            for _ in range(parked.declaration_result.message_count or 0):
                delivery = await parked.get(fail=False)
                name = delivery.routing_key if delivery else None
                if delivery and name and (queue is None or name == PREFIX + queue):
                    afresh = replace(_envelope_in(delivery), failures=0, sent_at=time.time())
                    if not discard:
                        await _send(channel, "", name, afresh)
                    await delivery.ack()
                    count += 1
        return count

    async def is_ready(self) -> bool:
        try:
            await self._count(PARKED, _READY_SECONDS)
        except UnavailableError:
            return False
        return True

    async def publishing_channel(self) -> AbstractChannel:
        async with self._preparing:
            if self._publisher is None or self._publisher.is_closed:
                channel = await self._outward.new_channel()
                await topology.declare_all(channel, self._queues)
                self._publisher = channel
            return self._publisher

    async def close(self) -> None:
        await asyncio.gather(self._inward.close(), self._outward.close())

    async def _count(self, name: str, seconds: float = ANSWER_SECONDS) -> int:
        async with answering(seconds):
            await self.publishing_channel()
            async with self._outward.borrowed_channel() as channel:
                queue = await channel.declare_queue(name, passive=True)
                return queue.declaration_result.message_count or 0

    async def _deliver(
        self,
        queue: Queue[M],
        handler: Callable[[M], Awaitable[None]],
        delivery: AbstractIncomingMessage,
    ) -> None:
        envelope = _envelope_in(delivery)
        fate = await handle(queue, handler, envelope, self._retry_delays)
        name = PREFIX + queue.name
        try:
            async with answering():
                if isinstance(fate, Park):
                    await _send(await self.publishing_channel(), PARKED, name, envelope, fate.error)
                elif fate:
                    async with self._outward.borrowed_channel() as channel:
                        await topology.declare_delay(channel, fate.delay)
                        again = replace(envelope, failures=fate.failures)
                        await _send(channel, topology.delay_name(fate.delay), name, again)
                await delivery.ack()
        except UnavailableError as error:
            log.warning("%s: a message will be delivered again. %s", queue.name, error)
            with suppress(UnavailableError):
                async with answering():
                    await delivery.reject(requeue=True)


async def _send(
    channel: AbstractChannel,
    exchange: str,
    key: str,
    envelope: Envelope,
    error: str | None = None,
    *,
    mandatory: bool = True,
) -> None:
    headers: dict[str, Any] = {"trace_id": envelope.trace, "sent_at": f"{envelope.sent_at:.3f}"}
    if envelope.failures:
        headers["failures"] = envelope.failures
    if error:
        headers["error"] = error
    is_event = exchange_for(envelope.topic) == EVENTS
    message = aio_pika.Message(
        envelope.body,
        type=envelope.topic,
        headers=headers,
        content_type="application/cloudevents+json" if is_event else "application/json",
        delivery_mode=aio_pika.DeliveryMode.PERSISTENT,
    )
    target = await channel.get_exchange(exchange, ensure=False)
    await target.publish(message, key, mandatory=mandatory)


def _envelope_in(delivery: AbstractIncomingMessage) -> Envelope:
    headers = delivery.headers
    try:
        sent_at, failures = float(str(headers["sent_at"])), int(str(headers.get("failures", 0)))
    except (KeyError, ValueError):  # somebody else published it
        sent_at, failures = time.time(), 0
    topic = delivery.type or delivery.routing_key or ""
    return Envelope(topic, delivery.body, str(headers.get("trace_id", "")), sent_at, failures)


@asynccontextmanager
async def open_rabbit(
    url: str, queues: Sequence[Queue[Any]], *, retry_delays: Sequence[float] = RETRY_DELAYS
) -> AsyncIterator[Bus]:
    """Raises UnavailableError if the broker does not answer. After that it reconnects by itself."""
    bus = RabbitBus(url, queues, retry_delays)
    try:
        try:
            async with answering():
                await bus.publishing_channel()
        except UnavailableError as error:
            raise explain_refusal(error) from None
        yield bus
    finally:
        await bus.close()
