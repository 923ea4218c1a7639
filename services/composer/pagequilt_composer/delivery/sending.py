"""One attempt to reach a subscriber, and its line in the delivery log."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from prometheus_client import Counter, Histogram
from pydantic import BaseModel, Field

from pagequilt.ids import new_id
from pagequilt.messages.events import Event
from pagequilt.records.subscriptions import Delivery, Subscription, Trigger
from pagequilt.service.runtime import Runtime
from pagequilt.web.outbound import Outbound
from pagequilt_composer.delivery.notifications import message_for, notify
from pagequilt_composer.delivery.webhooks import Outcome, post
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


@dataclass(frozen=True)
class Sender:
    runtime: Runtime
    outbound: Outbound

    async def send(
        self, subscription: Subscription, event: Event | Ping, trigger: Trigger, attempt: int = 1
    ) -> tuple[Outcome, Delivery]:
        at, started = self.runtime.clock(), time.monotonic()
        outcome = await self._over_channel(subscription, event)
        channel = "webhook" if subscription.url else "notification"
        ATTEMPTS.labels(channel, "delivered" if outcome.succeeded else "failed").inc()
        if outcome.succeeded and trigger == "event":
            DELAY.observe(self.runtime.clock() - event.time.timestamp())
        delivery = Delivery(
            id=new_id(),
            subscription_id=subscription.id,
            trigger=trigger,
            event_id=event.id,
            event_type=event.type,
            source_id=event.data.source_id if isinstance(event, Event) else None,
            seq=event.data.seq if isinstance(event, Event) else None,
            attempt=attempt,
            at=at,
            seconds=round(time.monotonic() - started, 3),
            succeeded=outcome.succeeded,
            status=outcome.status,
            detail=outcome.detail,
        )
        return outcome, await self.runtime.store.put(delivery)

    async def test(self, subscription: Subscription) -> Delivery:
        ping = Ping(
            id=f"test-{new_id()}",
            source=f"/v1/subscriptions/{subscription.id}",
            time=self.runtime.clock(),
            data={"message": "This subscription works."},
        )
        return (await self.send(subscription, ping, "test"))[1]

    async def _over_channel(self, subscription: Subscription, event: Event | Ping) -> Outcome:
        if subscription.url:
            body = event.model_dump_json().encode()
            return await post(self.runtime, self.outbound, subscription, event.id, body)
        if isinstance(event, Ping):
            return await notify(self.runtime, subscription, "pagequilt test", event.data["message"])
        # A target is an administrator's, and often a channel that many read.
        redactor = await redactor_for(self.runtime.store, [event.data.source_id])
        return await notify(self.runtime, subscription, *map(redactor.text, message_for(event)))
