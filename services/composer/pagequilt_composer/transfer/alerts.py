"""Alerts on their way out and in. One that cannot be sent as before comes paused, and says why."""

from functools import partial

from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.preferences import preferences_of
from pagequilt.records.sources import source_id_of
from pagequilt.records.subscriptions import Conditions, Digest, NotificationTarget, Subscription
from pagequilt.store import Store
from pagequilt.web.urls import host_of, read_typed_url
from pagequilt_composer.delivery.notifications import may_use
from pagequilt_composer.delivery.subscription_bodies import ConditionsDraft, DigestDraft
from pagequilt_composer.delivery.webhooks import new_signing_secret
from pagequilt_composer.http.quotas import check_quota
from pagequilt_composer.transfer import scopes
from pagequilt_composer.transfer.arrival import Arrival
from pagequilt_composer.transfer.format import SavedAlert


async def save(store: Store, user: User) -> list[SavedAlert]:
    names = {target.id: target.name for target in await usable_targets(store, user)}
    return [
        SavedAlert(
            **await scopes.saved_fields(store, alert),
            url=alert.url,
            needs_secrets=alert.authorization is not None,
            target_id=alert.target_id,
            target_name=names.get(alert.target_id or "", ""),
            mail=alert.mail,
            digest=DigestDraft(**dict(alert.digest)) if alert.digest else None,
            urgent=alert.urgent,
            conditions=ConditionsDraft(**alert.conditions.model_dump()),
            paused=alert.paused,
        )
        for alert in await scopes.owned(store, Subscription, user)
    ]


async def plan(arrival: Arrival, saved_alerts: list[SavedAlert]) -> None:
    runtime, user = arrival.runtime, arrival.user
    targets = await usable_targets(runtime.store, user)
    wanted = [_alert(arrival, saved, n, targets) for n, saved in enumerate(saved_alerts, 1)]
    if not (await preferences_of(runtime.store, user.id)).mail_address:
        problem = "Confirm a mail address under Account, then resume it."
        wanted = [each.but(paused=True, problem=problem) if each.mail else each for each in wanted]
    present = await scopes.owned(runtime.store, Subscription, user)
    new = scopes.lacking(wanted, present, "url", "target_id", "mail", "digest", "conditions")
    limit = runtime.settings.max_subscriptions
    await check_quota(runtime, user, Subscription, "subscriptions", limit, adding=len(new))
    arrival.added["alerts"] = len(new)
    arrival.writes += [partial(runtime.store.put_many, new)] if new else []
    for alert in new:
        if alert.problem:
            name = alert.name or (f"to {host_of(alert.url)}" if alert.url else "without a name")
            arrival.notes.append(f"The alert {name} is paused. {alert.problem}")
    if any(alert.url for alert in new):
        arrival.notes.append(
            "Webhooks are signed with new secrets. If a receiver checks, make one under Alerts."
        )


async def usable_targets(store: Store, user: User) -> list[NotificationTarget]:
    return [target async for target in store.scan(NotificationTarget) if may_use(user, target)]


def same_target(targets: list[NotificationTarget], id: str | None, name: str) -> str | None:
    """By its id, or else by a name that only one has."""
    same = [each for each in targets if each.id == id] or [t for t in targets if t.name == name]
    return same[0].id if len(same) == 1 else None


def _alert(
    arrival: Arrival, saved: SavedAlert, number: int, targets: list[NotificationTarget]
) -> Subscription:
    runtime = arrival.runtime
    alert = Subscription(
        **scopes.record_fields(arrival, saved, f"Alert {number}"),
        since=runtime.clock(),
        conditions=Conditions(**saved.conditions.model_dump()),
        secret=runtime.keys.encrypt(new_signing_secret()),
    )
    if saved.url is None:
        digest = Digest(**dict(saved.digest)) if saved.digest else None
        alert = alert.but(mail=saved.mail, digest=digest, urgent=saved.urgent)
        alert = alert if saved.mail else _with_target(alert, saved, targets)
    else:
        try:
            alert = alert.but(url=read_typed_url(saved.url))
        except InputError as error:
            raise InputError(f"Alert {number}: {error}") from None
        alert = alert.but(problem=_why_a_webhook_waits(arrival, saved, alert))
    return alert.but(paused=saved.paused or bool(alert.problem))


def _with_target(
    alert: Subscription, saved: SavedAlert, targets: list[NotificationTarget]
) -> Subscription:
    if id := same_target(targets, saved.target_id, saved.target_name):
        return alert.but(target_id=id)
    name = f" {saved.target_name}" if saved.target_name else ""
    return alert.but(problem=f"Its notification target{name} is not here. Choose where it goes.")


def _why_a_webhook_waits(arrival: Arrival, saved: SavedAlert, alert: Subscription) -> str | None:
    if saved.needs_secrets:
        return "Enter its Authorization header again, then resume it."
    # The file may be somebody else's, and so may the receiver.
    source_id = alert.source_id or source_id_of(alert.component_id or "")
    if source_id in arrival.other_sources or (arrival.other_sources and not source_id):
        return (
            "It could also send changes of your other sources. Resume it if the address is yours."
        )
    return None
