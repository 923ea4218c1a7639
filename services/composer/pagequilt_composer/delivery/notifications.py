"""Messages to a target, through Apprise. It is slow to import, so a thread does that."""

from typing import Any

import anyio

from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.subscriptions import NotificationTarget, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.messages.fitting import Fitted, fitted
from pagequilt_composer.delivery.messages.model import Footer, Message
from pagequilt_composer.delivery.outcome import Outcome


def may_use(user: User, target: NotificationTarget) -> bool:
    return user.is_admin or target.for_everyone or user.id in target.user_ids


def _service(url: str) -> Any:
    import apprise

    return apprise.Apprise.instantiate(url)


async def service_of(url: str) -> str:
    """Which service an Apprise URL is for."""
    service = await anyio.to_thread.run_sync(_service, url)
    if not service:
        raise InputError(
            "Apprise cannot use this URL. It should look like ntfys://HOST/TOPIC "
            "or mailtos://USER:PASSWORD@HOST."
        )
    return str(service.service_name)


async def usable_target(
    runtime: Runtime, subscription: Subscription
) -> NotificationTarget | Outcome:
    """Or why nothing can be sent."""
    target = await runtime.store.get(NotificationTarget, subscription.target_id or "")
    user = await runtime.store.get(User, subscription.owner_id)
    if not (target and user and may_use(user, target)):
        detail = "Its target is not here, or has been withdrawn. Edit the alert, and choose one."
        return Outcome(False, detail, is_final=True)
    if target.lost_secrets(runtime.keys):
        return Outcome(False, "Events wait until an administrator enters this target's URL again.")
    return target


async def as_sent(
    runtime: Runtime, target: NotificationTarget, message: Message, footer: Footer
) -> Fitted:
    url = runtime.keys.decrypt(target.url)
    return await anyio.to_thread.run_sync(lambda: fitted(message, footer, _service(url)))


async def notify(
    runtime: Runtime, subscription: Subscription, message: Message, footer: Footer
) -> Outcome:
    target = await usable_target(runtime, subscription)
    if isinstance(target, Outcome):
        return target
    url = runtime.keys.decrypt(target.url)

    def send() -> bool:
        import apprise

        service = _service(url)
        fit = fitted(message, footer, service)
        # If the service's limit is too small even for the links, Apprise cuts the message.
        if fit.format == "text" and service.overflow_mode != apprise.OverflowMode.SPLIT:
            service.overflow_mode = apprise.OverflowMode.TRUNCATE
        return bool(
            apprise.Apprise(service).notify(
                body=fit.body, title=fit.title, body_format=apprise.NotifyFormat(fit.format)
            )
        )

    # A thread of its own: a slow service must not use up those that other work shares.
    sent = await anyio.to_thread.run_sync(
        send, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1)
    )
    failure = f"{target.service} did not take the message. The server's log has the cause."
    return Outcome(sent, "" if sent else failure)
