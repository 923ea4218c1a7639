"""Subscriptions and deliveries as the API takes and gives them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from pagequilt.messages.events import EventType
from pagequilt.records.subscriptions import Conditions, Digest, Trigger, Weekday
from pagequilt_composer.history.log import MAX_SEQ
from pagequilt_composer.http.bodies import Body, Id, Title

HeaderValue = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=4000, pattern=r"^[ -~]*$")
]
TimeOfDay = Annotated[
    str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$", description="As `08:00`, on your clock.")
]


class _AboutANumber(Body):
    label: Title = Field(
        default="",
        description="Words before the number. Default: the value, or else the first number.",
    )
    decimal_mark: Literal[".", ","] | None = Field(
        default=None, description="Settles `1,659`. Default: as the page writes its other numbers."
    )


class ThresholdDraft(_AboutANumber):
    """Met when the number passes the value, and not again until it has come back."""

    direction: Literal["above", "below"]
    value: float


class MovementDraft(_AboutANumber):
    """Met when the number differs from the last one by at least the amount and the percentage."""

    direction: Literal["falls", "rises", "either"]
    amount: float = Field(default=0.0, ge=0)
    percent: float = Field(default=0.0, ge=0)


class ConditionsDraft(Body):
    """All that are given must hold."""

    types: list[EventType] = Field(
        default_factory=list,
        max_length=3,
        description="Default: all. A loss or recovery listed here needs no other condition.",
    )
    new_items_only: bool = False
    contains: Title = Field(default="", description="In a new or changed line, in any case.")
    threshold: ThresholdDraft | None = None
    movement: MovementDraft | None = None
    new_lowest: bool = Field(default=False, description="The value is below all earlier ones.")
    back_in_stock: bool = Field(default=False, description="It was sold out, and is no longer.")
    column_id: Id | None = Field(
        default=None, description="Of a group. Default: the column that the conditions suit."
    )


class DigestDraft(Body):
    """One message for all the events since the last. An hourly one comes on the hour."""

    every: Literal["hour", "day", "week"]
    at: TimeOfDay = "08:00"
    weekday: Weekday = "monday"


class SubscriptionDraft(Body):
    """Give `url`, `target_id` or `mail`. With no scope, it is about all that you follow."""

    name: Title = ""
    url: str | None = Field(default=None, description="Where a webhook is posted.")
    authorization: HeaderValue = Field(
        default="", description="An Authorization header for the webhook. It is never shown."
    )
    target_id: Id | None = Field(default=None, description="A notification target.")
    mail: bool = Field(default=False, description="Send to your own confirmed address.")
    digest: DigestDraft | None = Field(default=None, description="Null: each event at once.")
    urgent: bool = Field(default=False, description="Send during quiet hours too.")
    source_id: Id | None = None
    component_id: Id | None = None
    page_id: Id | None = None
    group_id: Id | None = None
    conditions: ConditionsDraft = ConditionsDraft()
    paused: bool = Field(default=False, description="Events wait until it is resumed.")


class Place(Body):
    source_id: Id
    after: int = Field(ge=0, le=MAX_SEQ, description="Delivery goes on after this `data.seq`.")


class DeliveryView(BaseModel):
    """One attempt."""

    id: str
    trigger: Trigger
    event_id: str
    event_type: str
    source_id: str | None
    seq: int | None
    attempt: int
    at: datetime
    seconds: float
    succeeded: bool
    status: int | None = Field(description="Of the receiver's answer, if there was one.")
    detail: str = Field(description="Why it failed.")
    subject: str = Field(description="The message's; for a webhook, the block's title.")


class SubscriptionView(BaseModel):
    id: str
    name: str
    url: str | None
    has_authorization: bool
    target_id: str | None
    mail: bool
    sent_to: str | None = Field(description="The URL, the address or the target's name.")
    digest: Digest | None
    urgent: bool
    source_id: str | None
    component_id: str | None
    page_id: str | None
    group_id: str | None
    conditions: Conditions
    paused: bool
    state: Literal["active", "failing", "paused"]
    problem: str | None = Field(description="Why it paused itself, or cannot send.")
    waiting: int = Field(description="Events that it has yet to send.")
    next_attempt_at: datetime | None = Field(description="Of a retry, or of what is being kept.")
    last_delivery: DeliveryView | None
    created_at: datetime


class SubscriptionWithSecret(SubscriptionView):
    secret: str | None = Field(description="What a webhook is signed with. Shown only this once.")
