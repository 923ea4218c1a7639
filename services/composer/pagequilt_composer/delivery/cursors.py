"""Each subscription's place in each source's log.

The log is the queue: the events after a cursor are still to be delivered. So a crash loses nothing,
and nothing piles up for a dead receiver.
"""

from contextlib import suppress

from pagequilt.records.preferences import preferences_of
from pagequilt.records.subscriptions import DeliveryCursor, DigestRun, Subscription, cursor_id
from pagequilt.records.tracks import LoggedEvent
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError, Store
from pagequilt_composer.delivery.digests.timing import outside_quiet_hours, sending_time
from pagequilt_composer.delivery.scopes import may_concern

_BATCH = 20  # events read at a time in search of where a subscription starts


async def enqueue_for_all(
    runtime: Runtime, owner_id: str, source_id: str, heard: int
) -> list[DeliveryCursor]:
    """`enqueue`, for each subscription that the source's events may concern."""
    return [
        await enqueue(runtime, subscription, source_id, heard)
        async for subscription in runtime.store.scan(Subscription, {"owner_id": owner_id})
        if may_concern(subscription, source_id)
    ]


async def enqueue(
    runtime: Runtime,
    subscription: Subscription,
    source_id: str,
    heard: int,
    *,
    again_after: int | None = None,
) -> DeliveryCursor:
    """Note that the log has reached `heard`, so that the events up to it are delivered.

    With `again_after`, move the cursor back to deliver earlier events again.
    """
    store, id = runtime.store, cursor_id(subscription.id, source_id)
    while True:
        stored = await store.get(DeliveryCursor, id)
        cursor = stored or DeliveryCursor(
            id=id,
            subscription_id=subscription.id,
            source_id=source_id,
            seq=await _last_before(store, source_id, subscription.since, heard),
            heard=0,
            due=None,
        )
        cursor = cursor.but(heard=max(heard, cursor.heard))
        if again_after is not None and again_after < cursor.seq:
            cursor = made_due(moved(cursor, again_after), runtime.clock())
        elif cursor.due is None and cursor.seq < cursor.heard:
            cursor = cursor.but(due=runtime.clock())
        with suppress(ConflictError):
            return cursor if cursor == stored else await store.put(cursor)


async def _last_before(store: Store, source_id: str, since: float, heard: int) -> int:
    """The number of the last event before `since`, where a new cursor starts.

    Messages overtake each other, so events before `heard` may have to be delivered too.
    """
    where, first_owed = {"source_id": source_id}, heard + 1
    async for logged in store.scan(
        LoggedEvent, where, order="seq", below=heard + 1, descending=True, batch=_BATCH
    ):
        if logged.at < since:
            return logged.seq
        first_owed = logged.seq
    return first_owed - 1


def moved(cursor: DeliveryCursor, seq: int) -> DeliveryCursor:
    held = cursor.held and seq < cursor.heard
    return cursor.but(
        seq=seq, heard=max(seq, cursor.heard), held=held, failures=0, failing_since=None
    )


def made_due(cursor: DeliveryCursor, now: float) -> DeliveryCursor:
    """Due now if it has events to deliver. A cursor that is leased or held is left as it is."""
    if cursor.holder or cursor.held:
        return cursor
    return cursor.but(due=now if cursor.seq < cursor.heard else None)


async def cursors_of(store: Store, subscription_id: str) -> list[DeliveryCursor]:
    return [each async for each in store.scan(DeliveryCursor, {"subscription_id": subscription_id})]


async def retry_pending(
    runtime: Runtime, subscription: Subscription, *, even_held: bool = False
) -> None:
    """Try the undelivered events now, with a fresh count of failures.

    Those that are merely held for a digest or for quiet hours get their time anew instead.
    """
    now, preferences = runtime.clock(), await preferences_of(runtime.store, subscription.owner_id)
    soonest = outside_quiet_hours(subscription, preferences, now)
    next_time = sending_time(subscription, preferences, now)

    def retried(cursor: DeliveryCursor) -> DeliveryCursor:
        is_failing = cursor.failing_since is not None  # and stays so until an attempt succeeds
        cursor = cursor.but(failures=0, failing_since=now if is_failing else None)
        if not cursor.held:
            return made_due(cursor, now)
        is_overdue = is_failing or (cursor.due or now) <= now
        return cursor.but(due=now if even_held else soonest if is_overdue else next_time)

    for cursor in await cursors_of(runtime.store, subscription.id):
        if cursor.due is not None:
            await runtime.store.update(DeliveryCursor, cursor.id, retried)


async def stop_holding(runtime: Runtime, subscription_id: str) -> None:
    """For a subscription that has become a webhook, which takes its events one by one."""
    await runtime.store.delete(DigestRun, subscription_id)
    for cursor in await cursors_of(runtime.store, subscription_id):
        if cursor.held:
            await runtime.store.update(DeliveryCursor, cursor.id, lambda each: each.but(held=False))


async def drop_stale(store: Store, subscription: Subscription) -> None:
    """Delete the cursors of sources that are no longer in scope.

    If the scope widened again, they would resume far in the past.
    """
    for cursor in await cursors_of(store, subscription.id):
        if not may_concern(subscription, cursor.source_id):
            with suppress(ConflictError):
                await store.delete(DeliveryCursor, cursor.id, expect=cursor.revision)
