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
from pagequilt.records.subscriptions import Conditions, Digest, NotificationTarget, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.web.guard import AddressGuard
from pagequilt.web.urls import origin_of, read_typed_url
from pagequilt_composer.delivery import cursors
from pagequilt_composer.delivery.group_scopes import check_column
from pagequilt_composer.delivery.housekeeping import delete_orphans
from pagequilt_composer.delivery.mail.alerts import usable_mailbox
from pagequilt_composer.delivery.notifications import may_use
from pagequilt_composer.delivery.outcome import Outcome
from pagequilt_composer.delivery.scopes import SCOPE_FIELDS, checked_scope, load_owned, still_about
from pagequilt_composer.delivery.states import view_of
from pagequilt_composer.delivery.subscription_bodies import (
    SubscriptionDraft,
    SubscriptionView,
    SubscriptionWithSecret,
)
from pagequilt_composer.delivery.webhooks import new_signing_secret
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
    """Have events from now on posted to a webhook, mailed to you, or sent to a target."""
    now = runtime.clock()
    secret = runtime.keys.encrypt(new_signing_secret())
    blank = Subscription(id=new_id(), owner_id=user.id, created_at=now, since=now, secret=secret)
    subscription = await edited(runtime, user, blank, draft.given())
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
    new = await edited(runtime, user, subscription, draft.given("digest", *SCOPE_FIELDS))
    if new.since != subscription.since:
        await cursors.drop_stale(runtime.store, subscription)
    new = await runtime.store.put(new)
    if new.url and not subscription.url:
        await cursors.stop_holding(runtime, new.id)
    await cursors.retry_pending(runtime, new)
    return await view_of(runtime, new)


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
    await cursors.retry_pending(runtime, rotated)
    return await _with_secret(runtime, rotated)


async def edited(
    runtime: Runtime, user: User, old: Subscription, given: Mapping[str, Any]
) -> Subscription:
    new = old.but(**await _checked_channel(runtime, user, old, given))
    if "name" in given:
        new = new.but(name=given["name"])
    if "authorization" in given:
        new = new.but(authorization=runtime.keys.encrypt(given["authorization"]))
    if "paused" in given:
        new = new.but(paused=given["paused"], problem=None)
    if "urgent" in given:
        new = new.but(urgent=given["urgent"])
    if "digest" in given:
        new = new.but(digest=given["digest"] and Digest(**dict(given["digest"])))
    if new.url and new.digest:
        raise InputError("A webhook is sent each event at once. Digests go by mail or to a target.")
    if "conditions" in given:
        new = new.but(conditions=Conditions(**given["conditions"].model_dump()))
    if any(name in given and given[name] != getattr(old, name) for name in SCOPE_FIELDS):
        new = new.but(**await checked_scope(runtime.store, user, given), since=runtime.clock())
    await check_column(runtime.store, new)
    return new


async def _checked_channel(
    runtime: Runtime, user: User, old: Subscription, given: Mapping[str, Any]
) -> dict[str, Any]:
    if ("url" in given) + ("target_id" in given) + given.get("mail", False) > 1:
        raise InputError("Give only one of a webhook's url, a notification's target_id and mail.")
    nowhere = {"url": None, "target_id": None, "mail": False, "authorization": None}
    if "url" in given:
        url = await _checked_url(runtime, given["url"])
        stays = old.url is not None and origin_of(old.url) == origin_of(url)
        return nowhere | {"url": url, "authorization": old.authorization if stays else None}
    if "target_id" in given:
        target = await runtime.store.get(NotificationTarget, given["target_id"])
        if target is None or not may_use(user, target):
            raise not_found("notification target")
        return nowhere | {"target_id": target.id}
    if given.get("mail") and not old.mail:
        if isinstance(found := await usable_mailbox(runtime, user.id), Outcome):
            raise InputError(found.detail)
        return nowhere | {"mail": True}
    if not (old.url or old.target_id or given.get("mail", old.mail)):
        raise InputError("Give a webhook's url, a notification's target_id, or mail.")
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


async def _with_secret(runtime: Runtime, subscription: Subscription) -> SubscriptionWithSecret:
    view = await view_of(runtime, subscription)
    secret = subscription.url and runtime.keys.decrypt(subscription.secret)
    return SubscriptionWithSecret(**dict(view), secret=secret)
