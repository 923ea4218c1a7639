"""What follows a failed attempt: a longer wait each time, and in the end a pause."""

import random

from pagequilt.durations import HOUR
from pagequilt.records.subscriptions import Delivery, DeliveryCursor, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.store import Key
from pagequilt_composer.delivery.outcome import Outcome

LONGEST_WAIT = HOUR  # between attempts


async def after_failure(
    runtime: Runtime, subscription: Subscription, cursor: DeliveryCursor, outcome: Outcome
) -> tuple[DeliveryCursor, float]:
    """The cursor with the failure counted, and the seconds until the next attempt."""
    now = runtime.clock()
    failed = cursor.but(failures=cursor.failures + 1, failing_since=cursor.failing_since or now)
    if outcome.is_final or await _should_give_up(runtime, subscription, failed):
        paused = subscription.but(paused=True, problem=outcome.detail)
        await runtime.store.put_many([paused])  # skipped if the owner has just edited it
    backoff = runtime.settings.delivery_retry_seconds * 2 ** min(cursor.failures, 30)
    seconds = max(min(backoff, LONGEST_WAIT) * random.uniform(0.75, 1), outcome.retry_after)
    return failed, min(seconds, LONGEST_WAIT)


async def _should_give_up(
    runtime: Runtime, subscription: Subscription, cursor: DeliveryCursor
) -> bool:
    """Whether nothing at all has reached the receiver for too long.

    One event that it refuses must not pause the sources whose events get through.
    """
    limit = runtime.clock() - HOUR * runtime.settings.delivery_patience_hours
    if cursor.failing_since is None or cursor.failing_since > limit:
        return False
    where: dict[str, Key] = {"subscription_id": subscription.id, "succeeded": True}
    latest = await runtime.store.find(Delivery, where, descending=True, limit=1)
    return not latest or latest[0].at < limit
