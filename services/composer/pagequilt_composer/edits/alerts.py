"""Deleting subscriptions and feeds for good, alone or with what they are about."""

from pagequilt.records.revocations import note_revoked
from pagequilt.records.sources import source_id_of
from pagequilt.records.subscriptions import (
    Delivery,
    DeliveryCursor,
    DigestRun,
    Feed,
    Scoped,
    Subscription,
)
from pagequilt.service.retention import delete_records
from pagequilt.service.runtime import Runtime
from pagequilt_composer.edits.told import forget_told_by, forget_told_of


async def delete_alert(runtime: Runtime, alert: Scoped) -> None:
    """A subscription or a feed."""
    store = runtime.store
    await note_revoked(runtime.revocations, alert.id)
    await store.delete(type(alert), alert.id)
    if isinstance(alert, Subscription):
        await store.delete_where(DeliveryCursor, {"subscription_id": alert.id})
        await store.delete(DigestRun, alert.id)
        await store.delete_where(Delivery, {"subscription_id": alert.id})
        await forget_told_by(runtime, alert.id)


async def delete_alerts_about(runtime: Runtime, owner_id: str, gone_id: str) -> None:
    """About a page, a group, a component, or a source and its components.

    This cannot wait for housekeeping: a block that is pinned again gets the id that it had.
    """
    for kind in (Subscription, Feed):
        async for alert in runtime.store.scan(kind, {"owner_id": owner_id}):
            component_id = alert.component_id or ""
            if gone_id in (
                alert.page_id,
                alert.group_id,
                alert.source_id,
                component_id,
                source_id_of(component_id),
            ):
                await delete_alert(runtime, alert)


async def delete_deliveries_from(runtime: Runtime, source_id: str) -> None:
    """What wider subscriptions have kept about a source."""
    store = runtime.store
    await forget_told_of(runtime, source_id)
    async for cursor in store.scan(DeliveryCursor, {"source_id": source_id}):
        logged = store.scan(Delivery, {"subscription_id": cursor.subscription_id})
        ids = [each.id async for each in logged if each.source_id == source_id]
        await delete_records(store, Delivery, ids)
        await store.delete(DeliveryCursor, cursor.id)
