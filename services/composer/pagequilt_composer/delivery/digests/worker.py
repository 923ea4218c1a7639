"""Sending, as one message, the events that a subscription's held cursors have kept.

First the digest's stretch of each source's log is written down, with its id. Whoever then sends it,
after any crash or failure, sends just those events under that id, and only then moves the cursors.
So no event is in two digests, and none is in none.
"""

import asyncio
from contextlib import suppress
from functools import partial

from pagequilt.ids import new_id
from pagequilt.records.preferences import Preferences, preferences_of
from pagequilt.records.subscriptions import (
    DeliveryCursor,
    DigestRun,
    OpenDigest,
    Subscription,
    cursor_id,
)
from pagequilt.records.tracks import LoggedEvent
from pagequilt.service.leases import RenewingLease, lease_end
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt_composer.delivery.cursors import cursors_of, made_due, moved
from pagequilt_composer.delivery.digests.timing import outside_quiet_hours, sending_time
from pagequilt_composer.delivery.failures import LONGEST_WAIT, after_failure
from pagequilt_composer.delivery.messages.composing import Gathered
from pagequilt_composer.delivery.sending import Sender
from pagequilt_composer.delivery.wanting import Owed


class _RunLease(RenewingLease[DigestRun]):
    def __init__(self, runtime: Runtime, subscription_id: str) -> None:
        super().__init__(runtime, DigestRun, subscription_id)
        self._holder = new_id()

    async def take(self) -> DigestRun | None:
        """None if another has it."""
        runtime = self._runtime
        run = await runtime.store.get(DigestRun, self._id) or DigestRun(id=self._id)
        if run.until <= runtime.clock():
            with suppress(ConflictError):
                return await runtime.store.put(
                    run.but(holder=self._holder, until=lease_end(runtime))
                )
        return None

    async def release(self) -> None:
        await self.update(lambda run: run.but(holder="", until=0.0))

    def _is_ours(self, record: DigestRun) -> bool:
        return record.holder == self._holder

    def _extended(self, record: DigestRun, until: float) -> DigestRun:
        return record.but(until=until)


class DigestWorker:
    def __init__(self, sender: Sender, subscription_id: str) -> None:
        self._sender = sender
        self._runtime = sender.runtime
        self._store = sender.runtime.store
        self._id = subscription_id
        self._lease = _RunLease(sender.runtime, subscription_id)

    async def send_if_due(self) -> None:
        subscription = await self._store.get(Subscription, self._id)
        if subscription is None:
            await self._store.delete_where(DeliveryCursor, {"subscription_id": self._id})
        elif run := await self._lease.take():
            try:
                async with self._lease.kept_alive():
                    await self._work(subscription, run)
            except asyncio.CancelledError:
                await self._lease.release()  # so that another replica need not wait
                raise
            await self._lease.release()

    async def _work(self, subscription: Subscription, run: DigestRun) -> None:
        if run.open and run.open.is_sent:
            return await self._finish(run.open)
        preferences, now = (
            await preferences_of(self._store, subscription.owner_id),
            self._runtime.clock(),
        )
        held = [cursor for cursor in await cursors_of(self._store, self._id) if cursor.held]
        due = [cursor for cursor in held if (cursor.due or 0) <= now]
        if not due:
            return None
        if later := _not_before(subscription, preferences, run, due, now):
            return await self._change(due, due=later)
        digest = run.open
        if digest is None:
            # Take every held cursor, due or not: "Send now" may not have marked them all yet.
            stretches = {cursor.source_id: (cursor.seq, cursor.heard) for cursor in held}
            digest = OpenDigest(id=f"digest-{new_id()}", stretches=stretches)
            if not await self._lease.update(lambda run: run.but(open=digest, opened_at=now)):
                return None
        owed = Owed(self._runtime, subscription)
        gathered = await self._gathered(owed, digest)
        if gathered.count:
            worst = max(due, key=lambda cursor: cursor.failures)
            outcome = await self._sender.send_digest(
                subscription, digest.id, gathered, worst.failures + 1
            )
            if not outcome.succeeded:
                failed, seconds = await after_failure(self._runtime, subscription, worst, outcome)
                retry = outside_quiet_hours(
                    subscription, preferences, self._runtime.clock() + seconds
                )
                marks = {"failures": failed.failures, "failing_since": failed.failing_since}
                waiting = [
                    c for c in held if c.source_id in digest.stretches or (c.due or 0) <= now
                ]
                return await self._change(waiting, due=retry, **marks)
        if await self._lease.update(DigestRun.sent):
            await owed.settle()
            await self._finish(digest)
        return None

    async def _gathered(self, owed: Owed, digest: OpenDigest) -> Gathered:
        gathered = Gathered()
        for source_id, (after, last) in digest.stretches.items():
            async for batch in self._store.batches(
                LoggedEvent,
                {"source_id": source_id},
                order="seq",
                above=after,
                below=last + 1,
                size=100,
            ):
                for logged in batch:
                    if await owed(logged.event):
                        gathered.add(logged.event)
                await asyncio.sleep(0)  # an embedded store never waits, and others must get a turn
        return gathered

    async def _finish(self, digest: OpenDigest) -> None:
        """Safe to repeat."""

        def past(after: int, last: int, cursor: DeliveryCursor) -> DeliveryCursor | None:
            if not (cursor.held and after <= cursor.seq < last):
                return None
            return made_due(moved(cursor, last).but(held=False), self._runtime.clock())

        for source_id, stretch in digest.stretches.items():
            await self._store.update(
                DeliveryCursor, cursor_id(self._id, source_id), partial(past, *stretch)
            )
        await self._lease.update(lambda run: run.but(open=None))

    async def _change(self, cursors: list[DeliveryCursor], **changes: object) -> None:
        for cursor in cursors:
            await self._store.update(
                DeliveryCursor, cursor.id, lambda each: each.but(**changes) if each.held else None
            )


def _not_before(
    subscription: Subscription,
    preferences: Preferences,
    run: DigestRun,
    due: list[DeliveryCursor],
    now: float,
) -> float | None:
    """A later time for these cursors, if they are not to be sent now after all."""
    asked_for = max(cursor.due or 0.0 for cursor in due)
    # A cursor that was held just after its digest was made waits for the next digest.
    has_missed_it = run.open is None and asked_for <= run.opened_at
    if subscription.paused or has_missed_it:
        later = sending_time(subscription, preferences, now)
        later = max(later, now + LONGEST_WAIT) if subscription.paused else later
    elif outside_quiet_hours(subscription, preferences, asked_for) > asked_for:
        return None  # only the user sets a time within quiet hours, with "Send now"
    else:
        later = outside_quiet_hours(subscription, preferences, now)  # after an outage
    return later if later > now else None
