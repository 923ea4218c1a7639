"""Taking one cursor through its source's log, in order, under a lease."""

import asyncio
import random
from collections.abc import Callable

from pagequilt.background import every
from pagequilt.durations import HOUR
from pagequilt.ids import new_id
from pagequilt.messages.events import Event
from pagequilt.records.subscriptions import Delivery, DeliveryCursor, Subscription
from pagequilt.store import Key
from pagequilt_composer.delivery.conditions import satisfies
from pagequilt_composer.delivery.cursors import made_due, moved
from pagequilt_composer.delivery.scopes import concerns
from pagequilt_composer.delivery.sending import Sender
from pagequilt_composer.delivery.webhooks import Outcome
from pagequilt_composer.history.log import events_after

LONGEST_WAIT = HOUR  # between attempts
_BATCH = 20  # then the subscription's other sources get theirs


class DeliveryWorker:
    """Makes one turn. Whoever edits the cursor meanwhile wins, at the cost of a duplicate."""

    def __init__(self, sender: Sender, cursor_id: str) -> None:
        self._sender = sender
        self._runtime = sender.runtime
        self._store = sender.runtime.store
        self._id = cursor_id
        self._holder = new_id()
        self._lease = sender.runtime.settings.lease_seconds

    async def deliver_batch(self) -> DeliveryCursor | None:
        """The cursor as it is left; None if it was not due, or is now somebody else's."""
        cursor = await self._store.update(DeliveryCursor, self._id, self._claimed)
        if cursor is None:
            return None
        try:
            async with every(self._lease / 3, self._renew):
                return await self._work(cursor)
        except asyncio.CancelledError:
            await self._change(self._released)  # so that another replica need not wait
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

        return await self._change(advanced)

    async def _after_failure(
        self, subscription: Subscription, cursor: DeliveryCursor, outcome: Outcome
    ) -> DeliveryCursor | None:
        settings, now = self._runtime.settings, self._runtime.clock()
        failed = cursor.but(failures=cursor.failures + 1, failing_since=cursor.failing_since or now)
        if outcome.is_final or await self._is_hopeless(subscription, failed):
            paused = subscription.but(paused=True, problem=outcome.detail)
            await self._store.put_many([paused])  # which yields to the owner's edit
        backoff = settings.delivery_retry_seconds * 2 ** min(cursor.failures, 30)
        seconds = max(min(backoff, LONGEST_WAIT) * random.uniform(0.75, 1), outcome.retry_after)
        return await self._wait(subscription, min(seconds, LONGEST_WAIT), failed)

    async def _is_hopeless(self, subscription: Subscription, cursor: DeliveryCursor) -> bool:
        """One event that the receiver refuses must not pause the sources that get through."""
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

        cursor = await self._change(waiting)
        # An edit hurries only the cursors that nobody holds, so it may have passed this one by.
        latest = await self._store.get(Subscription, subscription.id)
        if latest and latest.revision != subscription.revision:
            return await self._store.update(
                DeliveryCursor, self._id, lambda each: made_due(each, self._runtime.clock())
            )
        return cursor

    def _claimed(self, cursor: DeliveryCursor) -> DeliveryCursor | None:
        now = self._runtime.clock()
        if cursor.due is None or cursor.due > now:
            return None
        return cursor.but(holder=self._holder, due=now + self._lease)

    def _released(self, cursor: DeliveryCursor) -> DeliveryCursor:
        return made_due(cursor.but(holder=""), self._runtime.clock())

    async def _renew(self) -> None:
        def renewed(cursor: DeliveryCursor) -> DeliveryCursor | None:
            until = self._runtime.clock() + self._lease
            is_fresh = until - (cursor.due or 0) < self._lease / 4
            return None if is_fresh else cursor.but(due=until)

        await self._change(renewed)

    async def _change(
        self, change: Callable[[DeliveryCursor], DeliveryCursor | None]
    ) -> DeliveryCursor | None:
        """None if the lease has passed to somebody else."""
        return await self._store.update(
            DeliveryCursor,
            self._id,
            lambda cursor: change(cursor) if cursor.holder == self._holder else None,
        )
