"""What an alert's message would be, before the alert is saved."""

import asyncio
from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from pagequilt.errors import InputError
from pagequilt.messages.events import Event
from pagequilt.records.preferences import preferences_of
from pagequilt.records.sources import Pin
from pagequilt.records.subscriptions import Subscription
from pagequilt.store import Store
from pagequilt_composer.delivery.digests.timing import sending_time
from pagequilt_composer.delivery.messages.composing import Gathered
from pagequilt_composer.delivery.messages.example import example_event
from pagequilt_composer.delivery.messages.writing import as_html, as_text, subject_line
from pagequilt_composer.delivery.notifications import as_sent, usable_target
from pagequilt_composer.delivery.outcome import Outcome
from pagequilt_composer.delivery.scopes import may_concern
from pagequilt_composer.delivery.sending import footer_of, message_of
from pagequilt_composer.delivery.subscription_bodies import SubscriptionDraft
from pagequilt_composer.delivery.subscriptions import edited
from pagequilt_composer.delivery.wanting import Wants
from pagequilt_composer.history.log import events_before
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser

router = APIRouter(prefix="/v1/subscriptions", tags=["Subscriptions"])

_MOST_EVENTS = 200  # that are read in search of some that the alert would have sent
_IN_A_DIGEST = 5


class Preview(BaseModel):
    subject: str
    text: str
    html: str | None = Field(description="Of a mail.")
    is_example: bool = Field(description="It is made up, as no recent event fits the alert.")
    sent_at: datetime | None = Field(description="When a change now would be sent. Null: at once.")


@router.post("/preview")
async def preview_subscription(
    runtime: CurrentRuntime, user: CurrentUser, draft: SubscriptionDraft
) -> Preview:
    """The message that this alert would send of recent events. Nothing is saved or sent."""
    if draft.url:
        raise InputError("A webhook is sent the event itself, so it has no message to preview.")
    now = runtime.clock()
    blank = Subscription(id="preview", owner_id=user.id, created_at=now, since=now)
    subscription = await edited(runtime, user, blank, draft.given())
    events = await _recent(runtime.store, subscription)
    shown = events[-_IN_A_DIGEST if subscription.digest else -1 :] or [example_event(now)]
    message = await message_of(runtime, subscription, Gathered(shown))
    subject, text = subject_line(message), as_text(message)
    footer, html = footer_of(runtime, subscription), None
    if subscription.mail:
        html = await asyncio.to_thread(as_html, message, footer)
    elif not isinstance(target := await usable_target(runtime, subscription), Outcome):
        fit = await as_sent(runtime, target, message, footer)
        subject = fit.title
        text, html = (text, fit.body) if fit.format == "html" else (fit.body, None)
    due = sending_time(subscription, await preferences_of(runtime.store, user.id), now)
    return Preview(
        subject=subject,
        text=text,
        html=html,
        is_example=not events,
        sent_at=due if due > now else None,
    )


async def _recent(store: Store, subscription: Subscription) -> list[Event]:
    """Oldest first."""
    ids = [
        pin.id
        async for pin in store.scan(Pin, {"owner_id": subscription.owner_id})
        if may_concern(subscription, pin.source_id) and subscription.component_id in (None, pin.id)
    ][-_MOST_EVENTS:]
    wants = Wants(store, subscription)
    events = [
        event
        for id in ids
        for event in await events_before(store, id, None, min(20, _MOST_EVENTS // len(ids)))
        if await wants(event)
    ]
    return sorted(events, key=lambda event: (event.time, event.data.seq))
