"""Taking one cursor through its source's log, in order, under a lease."""

import asyncio
import random

from pagequilt.durations import HOUR
from pagequilt.ids import new_id
from pagequilt.messages.events import Event
from pagequilt.records.subscriptions import Delivery, DeliveryCursor, Subscription
from pagequilt.service.leases import RenewingLease, lease_end
from pagequilt.service.runtime import Runtime
from pagequilt.store import Key
from pagequilt_composer.delivery.conditions import satisfies
from pagequilt_composer.delivery.cursors import made_due, moved
from pagequilt_composer.delivery.scopes import concerns
from pagequilt_composer.delivery.sending import Sender
from pagequilt_composer.delivery.webhooks import Outcome
from pagequilt_composer.history.log import events_after

LONGEST_WAIT = HOUR  # between attempts
_BATCH = 20  # events; then the subscription's other sources get to send theirs


class _CursorLease(RenewingLease[DeliveryCursor]):
    """While a cursor has a `holder`, its `due` is the end of the lease."""

    def __init__(self, runtime: Runtime, cursor_id: str) -> None:
        super().__init__(runtime, DeliveryCursor, cursor_id)
        self._holder = new_id()

    async def take(self) -> DeliveryCursor | None:
        """None if the cursor is not due."""

        def taken(cursor: DeliveryCursor) -> DeliveryCursor | None:
            if cursor.due is None or cursor.due > self._runtime.clock():
                return None
            return cursor.but(holder=self._holder, due=lease_end(self._runtime))

        return await self._runtime.store.update(DeliveryCursor, self._id, taken)

    def _is_ours(self, record: DeliveryCursor) -> bool:
        return record.holder == self._holder

    def _extended(self, record: DeliveryCursor, until: float) -> DeliveryCursor:
        return record.but(due=until)


class DeliveryWorker:
    """Sends one batch. If the owner moves the cursor meanwhile, an event may be sent twice."""

    def __init__(self, sender: Sender, cursor_id: str) -> None:
        self._sender = sender
        self._runtime = sender.runtime
        self._store = sender.runtime.store
        self._id = cursor_id
        self._lease = _CursorLease(sender.runtime, cursor_id)

    async def deliver_batch(self) -> DeliveryCursor | None:
        """The cursor as it is left; None if it was not due, or is now somebody else's."""
        cursor = await self._lease.take()
        if cursor is None:
            return None
        try:
            async with self._lease.kept_alive():
                return await self._work(cursor)
        except asyncio.CancelledError:
            await self._lease.update(self._released)  # so that another replica need not wait
            raise

    async def _work(self, start: DeliveryCursor) -> DeliveryCursor | None:
        cursor: DeliveryCursor | None = start
        events = await events_after(self._store, start.source_id, start.seq, _BATCH)
        if not events:  # the source is deleted, or its log is no longer kept
            cursor = await self._advance(start, start.heard, release=True)
        for event in events:
            subscription = await self._store.get(Subscription, start.subscription_id)
            if subscription is None:
                await self._store.delete(DeliveryCursor, self._id)
            if subscription is None or cursor is None:
                return None
            if subscription.paused:
                return await self._wait(subscription, LONGEST_WAIT, cursor)
            if await self._wants(subscription, event):
                outcome, _ = await self._sender.send(
                    subscription, event, "event", cursor.failures + 1
                )
                if not outcome.succeeded:
                    return await self._after_failure(subscription, cursor, outcome)
            cursor = await self._advance(cursor, event.data.seq, release=event is events[-1])
            if cursor is None or not cursor.holder:
                break
        return cursor

    async def _wants(self, subscription: Subscription, event: Event) -> bool:
        return await concerns(self._store, subscription, event) and await satisfies(
            self._store, event, subscription.conditions
        )

    async def _advance(
        self, read: DeliveryCursor, seq: int, *, release: bool
    ) -> DeliveryCursor | None:
        def advanced(cursor: DeliveryCursor) -> DeliveryCursor:
            if cursor.seq != read.seq:  # the owner has gone back, or skipped
                return self._released(cursor)
            return self._released(moved(cursor, seq)) if release else moved(cursor, seq)

        return await self._lease.update(advanced)

    async def _after_failure(
        self, subscription: Subscription, cursor: DeliveryCursor, outcome: Outcome
    ) -> DeliveryCursor | None:
        settings, now = self._runtime.settings, self._runtime.clock()
        failed = cursor.but(failures=cursor.failures + 1, failing_since=cursor.failing_since or now)
        if outcome.is_final or await self._should_give_up(subscription, failed):
            paused = subscription.but(paused=True, problem=outcome.detail)
            await self._store.put_many([paused])  # skipped if the owner has just edited it
        backoff = settings.delivery_retry_seconds * 2 ** min(cursor.failures, 30)
        seconds = max(min(backoff, LONGEST_WAIT) * random.uniform(0.75, 1), outcome.retry_after)
        return await self._wait(subscription, min(seconds, LONGEST_WAIT), failed)

    async def _should_give_up(self, subscription: Subscription, cursor: DeliveryCursor) -> bool:
        """Whether nothing at all has reached the receiver for too long.

        One event that it refuses must not pause the sources whose events get through.
        """
        limit = self._runtime.clock() - HOUR * self._runtime.settings.delivery_patience_hours
        if cursor.failing_since is None or cursor.failing_since > limit:
            return False
        where: dict[str, Key] = {"subscription_id": subscription.id, "succeeded": True}
        latest = await self._store.find(Delivery, where, descending=True, limit=1)
        return not latest or latest[0].at < limit

    async def _wait(
        self, subscription: Subscription, seconds: float, read: DeliveryCursor
    ) -> DeliveryCursor | None:
        def waiting(cursor: DeliveryCursor) -> DeliveryCursor:
            if cursor.seq != read.seq:
                return self._released(cursor)
            return cursor.but(
                holder="",
                due=self._runtime.clock() + seconds,
                failures=read.failures,
                failing_since=read.failing_since,
            )

        cursor = await self._lease.update(waiting)
        # Editing a subscription retries only cursors that nobody holds, so it missed this one.
        latest = await self._store.get(Subscription, subscription.id)
        if latest and latest.revision != subscription.revision:
            return await self._store.update(
                DeliveryCursor, self._id, lambda each: made_due(each, self._runtime.clock())
            )
        return cursor

    def _released(self, cursor: DeliveryCursor) -> DeliveryCursor:
        return made_due(cursor.but(holder=""), self._runtime.clock())
