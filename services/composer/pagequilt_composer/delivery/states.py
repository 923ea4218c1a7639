"""A subscription as its owner sees it: whether it works, and what waits."""

from pagequilt.records.subscriptions import Delivery, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.cursors import cursors_of
from pagequilt_composer.delivery.mail.alerts import usable_mailbox
from pagequilt_composer.delivery.notifications import usable_target
from pagequilt_composer.delivery.outcome import Outcome
from pagequilt_composer.delivery.subscription_bodies import DeliveryView, SubscriptionView
from pagequilt_composer.delivery.wanting import count_waiting
from pagequilt_composer.delivery.webhooks import lost_secrets_problem
from pagequilt_composer.http.paging import find_part


async def view_of(runtime: Runtime, subscription: Subscription) -> SubscriptionView:
    store, now = runtime.store, runtime.clock()
    sent_to, obstacle = await _destination(runtime, subscription)
    owing = [each for each in await cursors_of(store, subscription.id) if each.due]
    failing = [each for each in owing if each.failing_since is not None]
    # Under a lease an attempt is being made, and `due` is only the end of the lease.
    times = [now if c.holder else c.due or now for c in failing or owing if failing or c.held]
    last, _ = await find_part(
        store, Delivery, {"subscription_id": subscription.id}, None, 1, descending=True
    )
    return SubscriptionView(
        **subscription.model_dump(exclude={"problem"}),
        sent_to=sent_to,
        problem=obstacle or subscription.problem,
        has_authorization=bool(subscription.authorization),
        state="paused" if subscription.paused else "failing" if failing or obstacle else "active",
        waiting=await count_waiting(runtime, subscription, owing),
        next_attempt_at=None if subscription.paused else min(times, default=None),
        last_delivery=DeliveryView(**dict(last[0])) if last else None,
    )


async def _destination(
    runtime: Runtime, subscription: Subscription
) -> tuple[str | None, str | None]:
    """Where it sends, and why it cannot."""
    if subscription.url:
        return subscription.url, lost_secrets_problem(subscription, runtime.keys)
    if subscription.mail:
        found = await usable_mailbox(runtime, subscription.owner_id)
        return (None, found.detail) if isinstance(found, Outcome) else (found[1].mail_address, None)
    target = await usable_target(runtime, subscription)
    return (None, target.detail) if isinstance(target, Outcome) else (target.name, None)
