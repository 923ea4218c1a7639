"""Deleting what has lost its owner, its subject or its use."""

from pagequilt.durations import DAY
from pagequilt.records.sources import Source
from pagequilt.records.subscriptions import Delivery, DeliveryCursor, Feed, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.delivery.scopes import still_about

_BATCH = 500


async def delete_subscription(store: Store, id: str) -> None:
    await store.delete(Subscription, id)
    await store.delete_where(DeliveryCursor, {"subscription_id": id})
    await store.delete_where(Delivery, {"subscription_id": id})


async def delete_orphans(
    store: Store, kind: type[Subscription | Feed], owner_id: str | None = None
) -> None:
    """Those whose source, component or page is gone."""
    where = {"owner_id": owner_id} if owner_id else None
    above = None
    while records := await store.find(kind, where, above=above, limit=_BATCH):
        kept = {record.id for record in await still_about(store, records)}
        for id in {record.id for record in records} - kept:
            await (store.delete(Feed, id) if kind is Feed else delete_subscription(store, id))
        above = records[-1].id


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
    above = None
    while cursors := await store.find(DeliveryCursor, above=above, limit=_BATCH):
        sources = await store.revisions(Source, list({each.source_id for each in cursors}))
        subscriptions = await store.revisions(
            Subscription, list({each.subscription_id for each in cursors})
        )
        for cursor in cursors:
            if cursor.source_id not in sources or cursor.subscription_id not in subscriptions:
                await store.delete(DeliveryCursor, cursor.id)
        above = cursors[-1].id
