"""Messages for people, sent through Apprise. It is slow to import, so a thread does that."""

import re
from types import ModuleType

import anyio

from pagequilt.errors import InputError
from pagequilt.messages.events import Event
from pagequilt.records.accounts import User
from pagequilt.records.subscriptions import NotificationTarget, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.webhooks import Outcome
from pagequilt_composer.history.news import news_of

_MOST_LINES = 10
# What chat services read as a call to everybody, or to somebody, in text that a page wrote.
_MENTION = re.compile(r"@(?=everyone|here)|(?<![\w/])@(?=\w)|<(?=[!@#])")


def may_use(user: User, target: NotificationTarget) -> bool:
    return user.is_admin or target.for_everyone or user.id in target.user_ids


def _apprise() -> ModuleType:
    import apprise

    return apprise


async def service_of(url: str) -> str:
    """Which service an Apprise URL is for."""
    plugin = await anyio.to_thread.run_sync(lambda: _apprise().Apprise.instantiate(url))
    if not plugin:
        raise InputError(
            "Apprise cannot use this URL. It should look like ntfys://HOST/TOPIC "
            "or mailtos://USER:PASSWORD@HOST."
        )
    return str(plugin.service_name)


def message_for(event: Event) -> tuple[str, str]:
    """A title and a body, in plain text."""
    data = event.data
    if data.change is None:
        lines = [data.reason] if event.type == "component.missing" else []
    elif data.change.added:
        lines = [f"+ {item.title} {item.link or ''}".strip() for item in data.change.added]
    else:
        signs = {"added": "+", "removed": "-"}
        lines = [f"{signs[line.op]} {line.text}" for line in data.change.diff]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = ["…"]
    body = "\n".join([*lines, data.url]).replace("\t", " | ")
    return news_of(event).headline, body


async def notify(runtime: Runtime, subscription: Subscription, title: str, body: str) -> Outcome:
    target = await runtime.store.get(NotificationTarget, subscription.target_id or "")
    user = await runtime.store.get(User, subscription.owner_id)
    if not (target and user and may_use(user, target)):
        return Outcome(False, "An administrator has withdrawn this target.", is_final=True)
    if target.lost_secrets(runtime.keys):
        return Outcome(False, "Events wait until an administrator enters this target's URL again.")
    url = runtime.keys.decrypt(target.url)

    def send() -> bool:
        apprise = _apprise()
        title_text, body_text = (_MENTION.sub("\\g<0>\u200b", text) for text in (title, body))
        return bool(
            apprise.Apprise(url).notify(
                body=body_text, title=title_text, body_format=apprise.NotifyFormat.TEXT
            )
        )

    # A thread of its own: a slow service must not use up those that other work shares.
    sent = await anyio.to_thread.run_sync(
        send, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1)
    )
    failure = f"{target.service} did not take the message. The server's log has the cause."
    return Outcome(sent, "" if sent else failure)
