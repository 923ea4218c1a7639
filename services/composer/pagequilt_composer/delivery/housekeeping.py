"""Deleting what has lost its owner, its subject or its use."""

from pagequilt.durations import DAY
from pagequilt.records.preferences import Preferences
from pagequilt.records.sources import Source
from pagequilt.records.subscriptions import (
    Delivery,
    DeliveryCursor,
    DigestRun,
    Feed,
    NotificationTarget,
    Subscription,
)
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.scopes import still_about
from pagequilt_composer.edits.alerts import delete_alert

_BATCH = 500


async def forget_user(runtime: Runtime, user_id: str) -> None:
    def without_user(target: NotificationTarget) -> NotificationTarget:
        return target.but(user_ids=[id for id in target.user_ids if id != user_id])

    store = runtime.store
    for kind in (Subscription, Feed):
        async for alert in store.scan(kind, {"owner_id": user_id}):
            await delete_alert(runtime, alert)
    await store.delete(Preferences, user_id)
    async for target in store.scan(NotificationTarget):
        if user_id in target.user_ids:
            await store.update(NotificationTarget, target.id, without_user)


async def delete_orphans(
    runtime: Runtime, kind: type[Subscription | Feed], owner_id: str | None = None
) -> None:
    """Those made just as their source, component or page was deleted."""
    where = {"owner_id": owner_id} if owner_id else None
    above = None
    while alerts := await runtime.store.find(kind, where, above=above, limit=_BATCH):
        kept = {alert.id for alert in await still_about(runtime.store, alerts)}
        for alert in alerts:
            if alert.id not in kept:
                await delete_alert(runtime, alert)
        above = alerts[-1].id


async def tidy(runtime: Runtime) -> None:
    store = runtime.store
    oldest = runtime.clock() - runtime.settings.delivery_log_days * DAY
    await store.delete_where(Delivery, {}, "at", below=oldest)
    await delete_orphans(runtime, Subscription)
    await delete_orphans(runtime, Feed)
    async for cursors in store.batches(DeliveryCursor):
        sources = await store.revisions(Source, list({each.source_id for each in cursors}))
        subscriptions = await store.revisions(
            Subscription, list({each.subscription_id for each in cursors})
        )
        for cursor in cursors:
            if cursor.source_id not in sources or cursor.subscription_id not in subscriptions:
                await store.delete(DeliveryCursor, cursor.id)
    async for runs in store.batches(DigestRun):
        subscriptions = await store.revisions(Subscription, [run.id for run in runs])
        await store.delete(DigestRun, *(run.id for run in runs if run.id not in subscriptions))
