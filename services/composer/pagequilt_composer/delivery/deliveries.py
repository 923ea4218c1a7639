"""The delivery log, and what an owner can do about it: test, retry, replay and skip."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from pagequilt.errors import InputError
from pagequilt.records.subscriptions import (
    Delivery,
    DeliveryCursor,
    DigestRun,
    Subscription,
    cursor_id,
)
from pagequilt.records.tracks import LoggedEvent
from pagequilt.service.runtime import Runtime
from pagequilt.store import Key, Store
from pagequilt.web.outbound import Outbound
from pagequilt_composer.delivery import cursors
from pagequilt_composer.delivery.scopes import may_concern
from pagequilt_composer.delivery.sending import Sender
from pagequilt_composer.delivery.states import view_of
from pagequilt_composer.delivery.subscription_bodies import DeliveryView, Place, SubscriptionView
from pagequilt_composer.delivery.subscriptions import OwnedSubscription
from pagequilt_composer.delivery.worker import DeliveryWorker
from pagequilt_composer.edits.told import forget_told_of
from pagequilt_composer.history.log import last_seq
from pagequilt_composer.http.access import CurrentRuntime
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.owned import load_source
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found

router = APIRouter(prefix="/v1/subscriptions/{subscription_id}", tags=["Subscriptions"])


@router.get("/deliveries")
async def list_deliveries(
    runtime: CurrentRuntime,
    subscription: OwnedSubscription,
    succeeded: Annotated[bool | None, Query(description="Only successes, or failures.")] = None,
    after: After = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Listing[DeliveryView]:
    """Attempts, newest first."""
    where: dict[str, Key] = {"subscription_id": subscription.id}
    if succeeded is not None:
        where["succeeded"] = succeeded
    found, next = await find_part(runtime.store, Delivery, where, after, limit, descending=True)
    return Listing(items=[DeliveryView(**dict(each)) for each in found], next=next)


@router.post("/test")
async def send_test(
    request: Request, runtime: CurrentRuntime, subscription: OwnedSubscription
) -> DeliveryView:
    """Send a `subscription.test` event now, and say how that went."""
    async with lock(request, subscription.id), Outbound(runtime.settings) as outbound:
        return DeliveryView(**dict(await Sender(runtime, outbound).test(subscription)))


@router.post("/deliveries/{delivery_id}/replay")
async def replay_delivery(
    request: Request, runtime: CurrentRuntime, subscription: OwnedSubscription, delivery_id: str
) -> DeliveryView:
    """Send this attempt's event once more, now and out of turn, and say how that went.

    If it is the event that holds the others up, a success lets them through.
    """
    delivery = await _load_delivery(runtime.store, subscription, delivery_id)
    if delivery.trigger == "test":
        return await send_test(request, runtime, subscription)
    if delivery.trigger == "digest":
        raise InputError("A digest is not kept. One that has failed is tried again by itself.")
    logged = await runtime.store.get(LoggedEvent, delivery.event_id)
    if logged is None:
        raise not_found("event any longer")
    async with lock(request, subscription.id), Outbound(runtime.settings) as outbound:
        id = cursor_id(subscription.id, logged.source_id)
        again = await DeliveryWorker(Sender(runtime, outbound), id).send_again(
            subscription, logged.event
        )
    return DeliveryView(**dict(again or await _last_attempt(runtime.store, delivery)))


@router.post("/deliveries/{delivery_id}/skip")
async def skip_delivery(
    runtime: CurrentRuntime, subscription: OwnedSubscription, delivery_id: str
) -> SubscriptionView:
    """Give up on this attempt's event, so that its source's later events get through."""
    delivery = await _load_delivery(runtime.store, subscription, delivery_id)
    if delivery.trigger == "digest":
        await _skip_digest(runtime, subscription, delivery.event_id)
        return await view_of(runtime, subscription)

    # The log has gaps where a block was unpinned, or a backup restored.
    before = await last_seq(runtime.store, delivery.source_id or "", below=delivery.seq)

    def skipped(cursor: DeliveryCursor) -> DeliveryCursor | None:
        if delivery.seq is None or not before <= cursor.seq < delivery.seq:
            return None
        return cursors.made_due(cursors.moved(cursor, delivery.seq), runtime.clock())

    id = cursor_id(subscription.id, delivery.source_id or "")
    if not await runtime.store.update(DeliveryCursor, id, skipped):
        raise InputError("This event is not holding any other up, so there is nothing to skip.")
    return await view_of(runtime, subscription)


@router.post("/retry", status_code=202)
async def retry_now(runtime: CurrentRuntime, subscription: OwnedSubscription) -> SubscriptionView:
    """Send whatever is waiting now, rather than at `next_attempt_at`."""
    await cursors.retry_pending(runtime, subscription, even_held=True)
    return await view_of(runtime, subscription)


@router.post("/replay", status_code=202)
async def replay_log(
    runtime: CurrentRuntime, subscription: OwnedSubscription, place: Place
) -> SubscriptionView:
    """Deliver a source's events again from a place in its log, in order and with retries."""
    source = await load_source(runtime.store, subscription.owner_id, place.source_id)
    if not may_concern(subscription, source.id):
        raise InputError("This subscription is about another source.")
    if latest := await last_seq(runtime.store, source.id):
        await forget_told_of(runtime, source.id, subscription.id)
        await cursors.enqueue(runtime, subscription, source.id, latest, again_after=place.after)
    return await view_of(runtime, subscription)


async def _load_delivery(store: Store, subscription: Subscription, id: str) -> Delivery:
    delivery = await store.get(Delivery, id)
    if delivery is None or delivery.subscription_id != subscription.id:
        raise not_found("delivery")
    return delivery


async def _last_attempt(store: Store, first: Delivery) -> Delivery:
    """At the same event."""
    where = {"subscription_id": first.subscription_id}
    latest = await store.find(Delivery, where, descending=True)
    return next((each for each in latest if each.event_id == first.event_id), first)


async def _skip_digest(runtime: Runtime, subscription: Subscription, id: str) -> None:
    def skipped(run: DigestRun) -> DigestRun | None:
        return run.sent() if run.open and run.open.id == id else None

    if not await runtime.store.update(DigestRun, subscription.id, skipped):
        raise InputError("This digest is not holding any other up, so there is nothing to skip.")
    await cursors.retry_pending(runtime, subscription)
