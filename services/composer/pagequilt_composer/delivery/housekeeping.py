"""Deleting what has lost its owner, its subject or its use."""

from pagequilt.durations import DAY
from pagequilt.records.sources import Source
from pagequilt.records.subscriptions import Delivery, DeliveryCursor, Feed, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.delivery.scopes import still_about


async def delete_subscription(store: Store, id: str) -> None:
    await store.delete(Subscription, id)
    await store.delete_where(DeliveryCursor, {"subscription_id": id})
    await store.delete_where(Delivery, {"subscription_id": id})


async def delete_orphans(
    store: Store, kind: type[Subscription | Feed], owner_id: str | None = None
) -> None:
    """Those whose source, component or page is gone."""
    where = {"owner_id": owner_id} if owner_id else None
    async for records in store.batches(kind, where):
        kept = {record.id for record in await still_about(store, records)}
        for id in {record.id for record in records} - kept:
            await (store.delete(Feed, id) if kind is Feed else delete_subscription(store, id))


async def forget_user(runtime: Runtime, user_id: str) -> None:
    await runtime.store.delete_where(Feed, {"owner_id": user_id})
    async for subscription in runtime.store.scan(Subscription, {"owner_id": user_id}):
        await delete_subscription(runtime.store, subscription.id)


async def tidy(runtime: Runtime) -> None:
    store = runtime.store
    oldest = runtime.clock() - runtime.settings.delivery_log_days * DAY
    await store.delete_where(Delivery, {}, "at", below=oldest)
    await delete_orphans(store, Subscription)
    await delete_orphans(store, Feed)
    async for cursors in store.batches(DeliveryCursor):
        sources = await store.revisions(Source, list({each.source_id for each in cursors}))
        subscriptions = await store.revisions(
            Subscription, list({each.subscription_id for each in cursors})
        )
        for cursor in cursors:
            if cursor.source_id not in sources or cursor.subscription_id not in subscriptions:
                await store.delete(DeliveryCursor, cursor.id)
