"""Creating, editing and deleting subscriptions."""

from collections.abc import Mapping
from typing import Annotated, Any

from ada_url import URL
from fastapi import APIRouter, Depends, Request

from pagequilt.durations import DAY
from pagequilt.errors import FetchError, InputError
from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.revocations import note_revoked
from pagequilt.records.subscriptions import Conditions, Delivery, NotificationTarget, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.web.guard import AddressGuard
from pagequilt.web.urls import origin_of, read_typed_url
from pagequilt_composer.delivery import cursors
from pagequilt_composer.delivery.group_scopes import check_column
from pagequilt_composer.delivery.housekeeping import delete_orphans
from pagequilt_composer.delivery.notifications import may_use
from pagequilt_composer.delivery.scopes import SCOPE_FIELDS, checked_scope, load_owned, still_about
from pagequilt_composer.delivery.subscription_bodies import (
    DeliveryView,
    SubscriptionDraft,
    SubscriptionView,
    SubscriptionWithSecret,
)
from pagequilt_composer.delivery.webhooks import lost_secrets_problem, new_signing_secret
from pagequilt_composer.edits.alerts import delete_alert
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.locks import quota_lock
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.http.quotas import check_quota

router = APIRouter(prefix="/v1/subscriptions", tags=["Subscriptions"])

OLD_SECRET_SECONDS = DAY  # how long a replaced secret still signs beside the new one


async def owned_subscription(
    runtime: CurrentRuntime, user: CurrentUser, subscription_id: str
) -> Subscription:
    return await load_owned(runtime.store, Subscription, user, subscription_id)


OwnedSubscription = Annotated[Subscription, Depends(owned_subscription)]


@router.post("", status_code=201)
async def create_subscription(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, draft: SubscriptionDraft
) -> SubscriptionWithSecret:
    """Have events from now on posted to a webhook, or sent as notifications."""
    now = runtime.clock()
    secret = runtime.keys.encrypt(new_signing_secret())
    blank = Subscription(id=new_id(), owner_id=user.id, created_at=now, since=now, secret=secret)
    subscription = await _edited(runtime, user, blank, draft.given())
    async with quota_lock(request, user):
        await delete_orphans(runtime, Subscription, user.id)
        limit = runtime.settings.max_subscriptions
        await check_quota(runtime, user, Subscription, "subscriptions", limit)
        subscription = await runtime.store.put(subscription)
    return await _with_secret(runtime, subscription)


@router.get("")
async def list_subscriptions(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[SubscriptionView]:
    store = runtime.store
    found, next = await find_part(store, Subscription, {"owner_id": user.id}, after, limit)
    return Listing(
        items=[await view_of(runtime, each) for each in await still_about(store, found)], next=next
    )


@router.get("/{subscription_id}")
async def get_subscription(
    runtime: CurrentRuntime, subscription: OwnedSubscription
) -> SubscriptionView:
    return await view_of(runtime, subscription)


@router.patch("/{subscription_id}")
async def edit_subscription(
    runtime: CurrentRuntime,
    user: CurrentUser,
    subscription: OwnedSubscription,
    draft: SubscriptionDraft,
) -> SubscriptionView:
    """Change the fields given. Whatever is waiting is then tried at once."""
    edited = await _edited(runtime, user, subscription, draft.given(*SCOPE_FIELDS))
    if edited.since != subscription.since:
        await cursors.drop_stale(runtime.store, subscription)
    edited = await runtime.store.put(edited)
    await cursors.retry_pending(runtime, subscription.id)
    return await view_of(runtime, edited)


@router.delete("/{subscription_id}", status_code=204)
async def remove_subscription(runtime: CurrentRuntime, subscription: OwnedSubscription) -> None:
    await delete_alert(runtime, subscription)


@router.post("/{subscription_id}/secret")
async def replace_secret(
    runtime: CurrentRuntime, subscription: OwnedSubscription
) -> SubscriptionWithSecret:
    """Make a new signing secret. For a day, webhooks carry a signature by the old one too."""
    if runtime.keys.opens(subscription.secret):
        await note_revoked(runtime.revocations, runtime.keys.decrypt(subscription.secret))
    rotated = subscription.but(
        secret=runtime.keys.encrypt(new_signing_secret()),
        old_secret=subscription.secret,
        old_secret_until=runtime.clock() + OLD_SECRET_SECONDS,
    )
    rotated = await runtime.store.put(rotated)
    await cursors.retry_pending(runtime, subscription.id)
    return await _with_secret(runtime, rotated)


async def _edited(
    runtime: Runtime, user: User, old: Subscription, given: Mapping[str, Any]
) -> Subscription:
    new = old.but(**await _checked_channel(runtime, user, old, given))
    if "name" in given:
        new = new.but(name=given["name"])
    if "authorization" in given:
        new = new.but(authorization=runtime.keys.encrypt(given["authorization"]))
    if "paused" in given:
        new = new.but(paused=given["paused"], problem=None)
    if "conditions" in given:
        new = new.but(conditions=Conditions(**given["conditions"].model_dump()))
    if any(name in given and given[name] != getattr(old, name) for name in SCOPE_FIELDS):
        new = new.but(**await checked_scope(runtime.store, user, given), since=runtime.clock())
    await check_column(runtime.store, new)
    return new


async def _checked_channel(
    runtime: Runtime, user: User, old: Subscription, given: Mapping[str, Any]
) -> dict[str, Any]:
    if "url" in given and "target_id" in given:
        raise InputError("Give a webhook's url or a notification's target_id, not both.")
    if "url" in given:
        url = await _checked_url(runtime, given["url"])
        stays = old.url is not None and origin_of(old.url) == origin_of(url)
        return {
            "url": url,
            "target_id": None,
            "authorization": old.authorization if stays else None,
        }
    if "target_id" in given:
        target = await runtime.store.get(NotificationTarget, given["target_id"])
        if target is None or not may_use(user, target):
            raise not_found("notification target")
        return {"url": None, "target_id": target.id, "authorization": None}
    if not (old.url or old.target_id):
        raise InputError("Give a webhook's url, or a notification's target_id.")
    return {}


async def _checked_url(runtime: Runtime, typed: str) -> str:
    """Refuse now a URL that the address guard would refuse at each delivery.

    A host name that does not resolve is accepted, since it may exist later.
    """
    url = read_typed_url(typed)
    try:
        await AddressGuard(runtime.settings).resolve(URL(url).hostname, 0)
    except FetchError as error:
        if error.code == "address_refused":
            raise
    return url


async def view_of(runtime: Runtime, subscription: Subscription) -> SubscriptionView:
    store, lost = runtime.store, lost_secrets_problem(subscription, runtime.keys)
    owing = [each for each in await cursors.cursors_of(store, subscription.id) if each.due]
    retries = [each.due for each in owing if each.due and each.failures]
    last, _ = await find_part(
        store, Delivery, {"subscription_id": subscription.id}, None, 1, descending=True
    )
    return SubscriptionView(
        **subscription.model_dump(exclude={"problem"}),
        problem=lost or subscription.problem,
        has_authorization=bool(subscription.authorization),
        state="paused" if subscription.paused else "failing" if retries or lost else "active",
        waiting=sum(each.heard - each.seq for each in owing),
        next_attempt_at=None if subscription.paused else min(retries, default=None),
        last_delivery=DeliveryView(**dict(last[0])) if last else None,
    )


async def _with_secret(runtime: Runtime, subscription: Subscription) -> SubscriptionWithSecret:
    view = await view_of(runtime, subscription)
    secret = subscription.url and runtime.keys.decrypt(subscription.secret)
    return SubscriptionWithSecret(**dict(view), secret=secret)
