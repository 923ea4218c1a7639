"""One attempt to reach a subscriber, and its line in the delivery log."""

import asyncio
import time
from collections.abc import Awaitable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from prometheus_client import Counter, Histogram
from pydantic import BaseModel, Field

from pagequilt.ids import new_id
from pagequilt.messages.events import Event
from pagequilt.records.preferences import preferences_of
from pagequilt.records.subscriptions import Delivery, Subscription, Trigger
from pagequilt.service.runtime import Runtime
from pagequilt.web.outbound import Outbound
from pagequilt_composer.delivery.digests.timing import zone_of
from pagequilt_composer.delivery.mail.alerts import mail_to_owner
from pagequilt_composer.delivery.messages.composing import Composer, Gathered
from pagequilt_composer.delivery.messages.model import Footer, Message
from pagequilt_composer.delivery.notifications import notify
from pagequilt_composer.delivery.outcome import Outcome
from pagequilt_composer.delivery.webhooks import post
from pagequilt_composer.sources.redacting import redactor_for

ATTEMPTS = Counter(
    "pagequilt_deliveries", "Attempts to deliver, by channel and outcome.", ["channel", "outcome"]
)
DELAY = Histogram(
    "pagequilt_delivery_delay_seconds",
    "From the fetch that showed a change to its delivery.",
    buckets=(0.1, 0.5, 1, 5, 30, 300, 3600, 86400),
)


class Ping(BaseModel):
    """The CloudEvent that testing a subscription sends."""

    specversion: Literal["1.0"] = "1.0"
    id: str
    source: str = Field(description="The subscription's path in the API.")
    type: Literal["subscription.test"] = "subscription.test"
    time: datetime
    datacontenttype: Literal["application/json"] = "application/json"
    data: dict[str, str]


async def message_of(runtime: Runtime, subscription: Subscription, gathered: Gathered) -> Message:
    zone = zone_of(await preferences_of(runtime.store, subscription.owner_id))
    # Many may read a notification target, so secrets in addresses are left out there.
    redactor = None if subscription.mail else await redactor_for(runtime.store, gathered.source_ids)
    composer = Composer(runtime.settings.base_url, zone, redactor)
    return await asyncio.to_thread(composer.message, gathered)


def footer_of(runtime: Runtime, subscription: Subscription) -> Footer:
    return Footer(subscription.label, f"{runtime.settings.base_url}/#/alerts/{subscription.id}")


@dataclass(frozen=True)
class Sender:
    runtime: Runtime
    outbound: Outbound

    async def send(
        self, subscription: Subscription, event: Event, trigger: Trigger, attempt: int = 1
    ) -> tuple[Outcome, Delivery]:
        if subscription.url:
            sending, subject = self._post(subscription, event), event.data.title
        else:
            message = await message_of(self.runtime, subscription, Gathered([event]))
            # A mail reader would drop a mail that is sent again under the id that it had.
            id = event.id if trigger == "event" else new_id()
            sending, subject = self._tell(subscription, id, message), message.subject
        outcome, delivery = await self._logged(
            subscription,
            sending,
            trigger=trigger,
            event_id=event.id,
            event_type=event.type,
            source_id=event.data.source_id,
            seq=event.data.seq,
            attempt=attempt,
            subject=subject,
        )
        if outcome.succeeded and trigger == "event":
            DELAY.observe(self.runtime.clock() - event.time.timestamp())
        return outcome, delivery

    async def send_digest(
        self, subscription: Subscription, id: str, gathered: Gathered, attempt: int
    ) -> Outcome:
        message = await message_of(self.runtime, subscription, gathered)
        outcome, _ = await self._logged(
            subscription,
            self._tell(subscription, id, message),
            trigger="digest",
            event_id=id,
            event_type="digest",
            attempt=attempt,
            subject=message.subject,
        )
        return outcome

    async def test(self, subscription: Subscription) -> Delivery:
        ping = Ping(
            id=f"test-{new_id()}",
            source=f"/v1/subscriptions/{subscription.id}",
            time=self.runtime.clock(),
            data={"message": "This subscription works."},
        )
        message = Message("pagequilt test", "This alert works.")
        _, delivery = await self._logged(
            subscription,
            self._post(subscription, ping)
            if subscription.url
            else self._tell(subscription, ping.id, message),
            trigger="test",
            event_id=ping.id,
            event_type=ping.type,
        )
        return delivery

    async def _post(self, subscription: Subscription, event: Event | Ping) -> Outcome:
        body = event.model_dump_json().encode()
        return await post(self.runtime, self.outbound, subscription, event.id, body)

    async def _tell(self, subscription: Subscription, id: str, message: Message) -> Outcome:
        footer = footer_of(self.runtime, subscription)
        if subscription.mail:
            return await mail_to_owner(self.runtime, subscription, id, message, footer)
        return await notify(self.runtime, subscription, message, footer)

    async def _logged(
        self, subscription: Subscription, sending: Awaitable[Outcome], **about: Any
    ) -> tuple[Outcome, Delivery]:
        at, started = self.runtime.clock(), time.monotonic()
        outcome = await sending
        channel = "webhook" if subscription.url else "mail" if subscription.mail else "notification"
        ATTEMPTS.labels(channel, "delivered" if outcome.succeeded else "failed").inc()
        delivery = Delivery(
            **{"source_id": None, "seq": None, "attempt": 1} | about,
            id=new_id(),
            subscription_id=subscription.id,
            at=at,
            seconds=round(time.monotonic() - started, 3),
            succeeded=outcome.succeeded,
            status=outcome.status,
            detail=outcome.detail,
        )
        return outcome, await self.runtime.store.put(delivery)
