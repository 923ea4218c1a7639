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

from pagequilt.background import SWEEP_SECONDS, every
from pagequilt.bus import rabbit_topology as topology
from pagequilt.bus.handling import (
    RETRY_DELAYS,
    Envelope,
    Park,
    envelope_of,
    handle,
    tell_listener,
)
from pagequilt.bus.port import Bus, FormerQueues, M, Message, Parked, Queue, Recover
from pagequilt.bus.rabbit_link import (
    ANSWER_SECONDS,
    Link,
    answering,
    close_quietly,
    explain_refusal,
    read_url,
)
from pagequilt.bus.rabbit_topology import EVENTS, PARKED, PREFIX, RETRY, WORK, exchange_for
from pagequilt.bus.rabbit_upgrade import unbind_former_topics, unwanted_queues
from pagequilt.bus.rabbit_watch import QUEUES_RENEWED, QueuesRenewed, Watch
from pagequilt.bus.recovery import recovering
from pagequilt.errors import UnavailableError

log = logging.getLogger(__name__)

_READY_SECONDS = 3.0
_DECLARING_SECONDS = 60.0  # for all queues, each of which a cluster must agree on
_ERRAND_SECONDS = 600.0  # for going through every parked message
_FORMAT_HEADER = {"format": 2}  # which the messages of the first version lack
_LISTENER_BACKLOG = 10_000  # copies; past it the oldest are dropped


class RabbitBus(Bus):
    def __init__(
        self,
        url: str,
        queues: Sequence[Queue[Any]],
        former: FormerQueues,
        retry_delays: Sequence[float],
    ) -> None:
        self._queues = queues
        self._declarations = topology.all_queues(queues, retry_delays)
        self._former = former
        self._is_upgraded = not former
        self._retry_delays = retry_delays
        self._queued_topics = {topic for queue in queues for topic in queue.topics}
        # A broker short of memory stops reading from publishers, and must still hear the acks.
        self._outward = Link(read_url(url))
        self._inward = Link(read_url(url))
        self._publisher: AbstractChannel | None = None
        self._preparing = asyncio.Lock()
        self._watch = Watch(self._inward, self._declarations, self.publish)

    async def publish(self, *messages: Message) -> None:
        if not messages:
            return
        async with self._publishing() as channel:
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
            await (sends[0] if len(sends) == 1 else asyncio.gather(*sends))

    @asynccontextmanager
    async def consume(
        self,
        queue: Queue[M],
        handler: Callable[[M], Awaitable[None]],
        *,
        concurrency: int = 1,
        recover: Recover | None = None,
    ) -> AsyncIterator[None]:
        # Handlers outlive a lost connection, so the prefetch count alone is no limit.
        slots = asyncio.Semaphore(concurrency)
        running: set[asyncio.Task[None]] = set()
        subscription: tuple[AbstractQueue, str] | None = None
        draining = False
        name = PREFIX + queue.name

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
            await topology.declare(self._inward, topology.work_queue(queue))
            await channel.set_qos(prefetch_count=concurrency)
            declared = await channel.get_queue(name)
            subscription = declared, await declared.consume(receive)
            if not declared.declaration_result.consumer_count:
                start_recovery()
            return declared

        def hear(renewed: QueuesRenewed) -> None:
            if name in renewed.names:
                subscribe_again()
            if any(each == name or each.startswith(RETRY) for each in renewed.names):
                start_recovery()
                # Again later: work sent just as the queue was deleted may not be in the store yet.
                asyncio.get_running_loop().call_later(ANSWER_SECONDS, start_recovery)

        async with (
            recovering(recover) as start_recovery,
            self._inward.subscribed(subscribe) as subscribe_again,
            self.listen(QueuesRenewed, [QUEUES_RENEWED], hear),
        ):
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
        await topology.declare(self._inward, topology.PARKED_QUEUE)
        async with self._inward.borrowed_channel(_ERRAND_SECONDS) as channel:
            queue = await channel.get_queue(PARKED)
            while len(found) < limit and (delivery := await queue.get(fail=False)):
                error = delivery.headers.get(
                    "error", "Its consumers kept stopping without an answer."
                )
                name = (delivery.routing_key or "").removeprefix(PREFIX)
                found.append(Parked(name, _envelope_in(delivery).topic, delivery.body, str(error)))
        return found

    async def release_parked(self, queue: str | None = None, *, discard: bool = False) -> int:
        count = 0
        await topology.declare(self._outward, topology.PARKED_QUEUE)
        async with self._outward.borrowed_channel(_ERRAND_SECONDS) as channel:
            parked = await channel.get_queue(PARKED)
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
            async with answering(_READY_SECONDS):
                await self._publishing_channel()
                async with self._outward.borrowed_channel() as channel:
                    await channel.get_exchange(WORK)
        except UnavailableError:
            return False
        return self._inward.has_its_subscriptions

    async def _publishing_channel(self) -> AbstractChannel:
        async with self._preparing:
            if self._publisher is None or self._publisher.is_closed:
                await topology.declare(self._outward, *self._declarations)
                self._publisher = await self._outward.new_channel()
            return self._publisher

    async def keep_queues(self) -> None:
        """See that the broker has the queues that are wanted, and no former ones."""
        async with answering(_DECLARING_SECONDS):
            await self._publishing_channel()
        if not self._is_upgraded:
            await self._upgrade()
            self._is_upgraded = True
        await self._watch.look()

    async def close(self) -> None:
        await asyncio.gather(self._inward.close(), self._outward.close())

    @asynccontextmanager
    async def _publishing(self) -> AsyncIterator[AbstractChannel]:
        channel = None
        try:
            async with answering():
                yield (channel := await self._publishing_channel())
        except UnavailableError:
            # Its queue may have been deleted, and then a send is returned or never confirmed.
            if channel and channel is self._publisher:
                self._publisher = None
                await close_quietly(channel)
            raise

    async def _upgrade(self) -> None:
        await unbind_former_topics(self._inward, self._former, self._queues)
        for name in await unwanted_queues(self._inward, self._former, self._queues):
            await self.release_parked(name, discard=True)
            async with self._inward.borrowed_channel() as channel:
                # A retry for a queue that is gone would stay in its delay queue for ever.
                for seconds in self._retry_delays:
                    await channel.queue_delete(topology.delay_queue(seconds).name)
                await channel.queue_delete(PREFIX + name)

    def _is_outdated(self, queue: Queue[M], delivery: AbstractIncomingMessage) -> bool:
        """Whether an earlier version sent it, in a form that is not read now."""
        topic = delivery.type or ""
        is_former = topic in self._former.get(queue.name, ()) and "format" not in delivery.headers
        return is_former and not queue.can_read(topic, delivery.body)

    async def _count(self, name: str) -> int:
        async with answering():
            await self._publishing_channel()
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
        fate = None
        if not self._is_outdated(queue, delivery):
            fate = await handle(queue, handler, envelope, self._retry_delays)
        name = PREFIX + queue.name
        try:
            if fate:
                async with self._publishing() as channel:
                    if isinstance(fate, Park):
                        await _send(channel, PARKED, name, envelope, fate.error)
                    else:
                        again = replace(envelope, failures=fate.failures)
                        await _send(channel, topology.delay_queue(fate.delay).name, name, again)
            async with answering():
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
    headers: dict[str, Any] = {
        **_FORMAT_HEADER,
        "trace_id": envelope.trace,
        "sent_at": f"{envelope.sent_at:.3f}",
    }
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
    url: str,
    queues: Sequence[Queue[Any]],
    *,
    former: FormerQueues | None = None,
    retry_delays: Sequence[float] = RETRY_DELAYS,
    may_be_down: bool = False,
) -> AsyncIterator[Bus]:
    """Raises UnavailableError if the broker does not answer, unless it `may_be_down`.

    After that it reconnects by itself.
    """
    bus = RabbitBus(url, queues, former or {}, retry_delays)

    async def keep_queues() -> None:
        with suppress(UnavailableError):  # which the consumers and the probes report
            await bus.keep_queues()

    try:
        try:
            await bus.keep_queues()
        except UnavailableError as error:
            refusal = explain_refusal(error)
            if not (may_be_down and isinstance(refusal, UnavailableError)):
                raise refusal from None
            log.warning("%s Reads are served meanwhile.", refusal)
        async with every(SWEEP_SECONDS, keep_queues, wait_first=True):
            yield bus
    finally:
        await bus.close()
