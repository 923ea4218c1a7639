"""Finding the cursors that are due, and running them so that none holds another up."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from functools import partial
from weakref import WeakValueDictionary

from pagequilt.background import SWEEP_SECONDS, every
from pagequilt.errors import UnavailableError
from pagequilt.messages.queues import DELIVERIES
from pagequilt.messages.sources import EventsLogged
from pagequilt.records.subscriptions import DeliveryCursor
from pagequilt_composer.delivery.cursors import enqueue_for_all
from pagequilt_composer.delivery.digests.worker import DigestWorker
from pagequilt_composer.delivery.reconciling import reconcile, reconcile_after_loss
from pagequilt_composer.delivery.sending import Sender
from pagequilt_composer.delivery.worker import DeliveryWorker

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0  # for retries, and for what another replica left
DRAIN_SECONDS = 3.0  # then an attempt is abandoned, to be made again
AT_ONCE_PER_SUBSCRIPTION = 4
AT_ONCE = 256  # first attempts; retries have a separate limit of the same size
DIGESTS_AT_ONCE = 32  # many fall due in the same second


class Dispatcher:
    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._runtime = sender.runtime
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._first_attempts = asyncio.Semaphore(AT_ONCE)
        self._retries = asyncio.Semaphore(AT_ONCE)
        self._digests = asyncio.Semaphore(DIGESTS_AT_ONCE)
        self._stopping = False

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        runtime = self._runtime
        recover = partial(reconcile_after_loss, runtime)
        try:
            async with (
                runtime.bus.consume(
                    DELIVERIES, self.on_events_logged, concurrency=16, recover=recover
                ),
                every(SWEEP_SECONDS, partial(reconcile, runtime)),
                every(POLL_SECONDS, self._start_due),
            ):
                yield
        finally:
            self._stopping = True
            if tasks := list(self._tasks.values()):
                await asyncio.wait(tasks, timeout=DRAIN_SECONDS)
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)

    async def on_events_logged(self, logged: EventsLogged) -> None:
        runtime = self._runtime
        for cursor in await enqueue_for_all(runtime, logged.owner_id, logged.source_id, logged.seq):
            self._start(cursor)

    async def _start_due(self) -> None:
        soon = self._runtime.clock() + POLL_SECONDS
        async for cursor in self._runtime.store.scan(DeliveryCursor, order="due", below=soon):
            self._start(cursor)

    def _start(self, cursor: DeliveryCursor) -> None:
        id = cursor.subscription_id if cursor.held else cursor.id
        if id not in self._tasks and self._seconds_until(cursor) <= 0:
            work = self._send_digest(id) if cursor.held else self._serve(cursor)
            self._tasks[id] = asyncio.create_task(self._run(id, work))

    async def _run(self, id: str, work: Awaitable[None]) -> None:
        try:
            await work
        except UnavailableError as error:
            log.warning("%s", error)  # the lease runs out, and the work is due again
        except Exception:
            log.exception("delivery failed")
        finally:
            del self._tasks[id]

    async def _send_digest(self, subscription_id: str) -> None:
        async with self._digests:
            if not self._stopping:
                await DigestWorker(self._sender, subscription_id).send_if_due()

    async def _serve(self, first: DeliveryCursor) -> None:
        share = self._shares.setdefault(
            first.subscription_id, asyncio.Semaphore(AT_ONCE_PER_SUBSCRIPTION)
        )
        cursor: DeliveryCursor | None = first
        while (
            cursor and not cursor.held and (seconds := self._seconds_until(cursor)) < POLL_SECONDS
        ):
            await asyncio.sleep(seconds)
            async with share, self._retries if cursor.failures else self._first_attempts:
                if self._stopping:
                    return
                cursor = await DeliveryWorker(self._sender, first.id).deliver_batch()

    def _seconds_until(self, cursor: DeliveryCursor) -> float:
        return float("inf") if cursor.due is None else cursor.due - self._runtime.clock()
