"""Taking one cursor through its source's log, in order, under a lease."""

import asyncio

from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.messages.events import Event
from pagequilt.records.preferences import preferences_of
from pagequilt.records.subscriptions import Delivery, DeliveryCursor, Subscription
from pagequilt.service.leases import RenewingLease, lease_end
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.cursors import made_due, moved, retry_pending
from pagequilt_composer.delivery.digests.timing import sending_time
from pagequilt_composer.delivery.failures import LONGEST_WAIT, after_failure
from pagequilt_composer.delivery.repeats import note_told
from pagequilt_composer.delivery.sending import Sender
from pagequilt_composer.delivery.wanting import Owed
from pagequilt_composer.history.log import events_after, last_seq

_BATCH = 20  # events; then the subscription's other sources get to send theirs
_TURN_SECONDS = 0.1  # between tries for a cursor that another is using


class _CursorLease(RenewingLease[DeliveryCursor]):
    """While a cursor has a `holder`, its `due` is the end of the lease."""

    def __init__(self, runtime: Runtime, cursor_id: str) -> None:
        super().__init__(runtime, DeliveryCursor, cursor_id)
        self._holder = new_id()

    async def take(self) -> DeliveryCursor | None:
        """None if the cursor is not due, or is held for a digest."""

        def taken(cursor: DeliveryCursor) -> DeliveryCursor | None:
            if cursor.held or cursor.due is None or cursor.due > self._runtime.clock():
                return None
            return cursor.but(holder=self._holder, due=lease_end(self._runtime))

        return await self._runtime.store.update(DeliveryCursor, self._id, taken)

    async def take_early(self, cursor: DeliveryCursor) -> bool:
        """Though it is not due. False if somebody is using it, or it has changed."""
        if cursor.holder and (cursor.due or 0) > self._runtime.clock():
            return False
        taken = cursor.but(holder=self._holder, due=lease_end(self._runtime))
        return bool(await self._runtime.store.put_many([taken]))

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

    async def send_again(self, subscription: Subscription, event: Event) -> Delivery | None:
        """Out of turn. If the cursor waits at this event, a success counts as its delivery.

        None if an attempt that was already under way has delivered it.
        """
        seq = event.data.seq
        before = await last_seq(self._store, event.data.source_id, below=seq)
        cursor = await self._store.get(DeliveryCursor, self._id)
        if cursor is None or not before <= cursor.seq < seq:
            return (await self._sender.send(subscription, event, "replay"))[1]
        if cursor.held:
            raise InputError("This event will be in the next message. “Send now” sends that.")
        while not await self._lease.take_early(cursor):
            await asyncio.sleep(_TURN_SECONDS)
            cursor = await self._store.get(DeliveryCursor, self._id)
            if cursor is None or cursor.held or cursor.seq >= seq:
                return None
        async with self._lease.kept_alive():
            outcome, delivery = await self._sender.send(subscription, event, "replay")
        if outcome.succeeded:
            await note_told(self._runtime, subscription, [event])
            await self._advance(cursor, seq, release=True)
        else:
            await self._wait(subscription, (cursor.due or 0) - self._runtime.clock(), cursor)
        return delivery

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
            owed = Owed(self._runtime, subscription)
            if await owed(event):
                if until := await self._sending_time(subscription):
                    return await self._hold(subscription, until, cursor.but(heard=event.data.seq))
                outcome, _ = await self._sender.send(
                    subscription, event, "event", cursor.failures + 1
                )
                if not outcome.succeeded:
                    failed, wait = await after_failure(self._runtime, subscription, cursor, outcome)
                    return await self._wait(subscription, wait, failed)
            await owed.settle()
            cursor = await self._advance(cursor, event.data.seq, release=event is events[-1])
            if cursor is None or not cursor.holder:
                break
        return cursor

    async def _sending_time(self, subscription: Subscription) -> float | None:
        """None for at once."""
        if subscription.url:
            return None
        preferences = await preferences_of(self._store, subscription.owner_id)
        now = self._runtime.clock()
        due = sending_time(subscription, preferences, now)
        return due if due > now else None

    async def _hold(
        self, subscription: Subscription, until: float, read: DeliveryCursor
    ) -> DeliveryCursor | None:
        """Leave this event and the later ones to the digest worker."""

        def held(cursor: DeliveryCursor) -> DeliveryCursor:
            if cursor.seq != read.seq:
                return self._released(cursor)
            # The log may be ahead of the messages about it.
            return cursor.but(holder="", held=True, due=until, heard=max(cursor.heard, read.heard))

        cursor = await self._lease.update(held)
        # An edit reschedules only held cursors, so one made just now has missed this cursor.
        latest = await self._store.get(Subscription, subscription.id)
        if latest and await self._sending_time(latest) != until:
            await retry_pending(self._runtime, latest)
        return cursor

    async def _advance(
        self, read: DeliveryCursor, seq: int, *, release: bool
    ) -> DeliveryCursor | None:
        def advanced(cursor: DeliveryCursor) -> DeliveryCursor:
            if cursor.seq != read.seq:  # the owner has gone back, or skipped
                return self._released(cursor)
            return self._released(moved(cursor, seq)) if release else moved(cursor, seq)

        return await self._lease.update(advanced)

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
