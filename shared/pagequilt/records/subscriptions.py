"""Who is told of events, and how far that has got. Written by the composer."""

from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.encryption import Encrypted, Keyring
from pagequilt.messages.events import EventType
from pagequilt.store import Record

Trigger = Literal["event", "replay", "test", "digest"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class Threshold(BaseModel, frozen=True):
    direction: Literal["above", "below"]
    value: float
    label: str = ""
    decimal_mark: Literal[".", ","] | None = None


class Movement(BaseModel, frozen=True):
    direction: Literal["falls", "rises", "either"]
    amount: float = 0.0
    percent: float = 0.0
    label: str = ""
    decimal_mark: Literal[".", ","] | None = None


class Conditions(BaseModel, frozen=True):
    types: list[EventType] = Field(default_factory=list)
    new_items_only: bool = False
    contains: str = ""
    threshold: Threshold | None = None
    movement: Movement | None = None
    new_lowest: bool = False
    back_in_stock: bool = False
    column_id: str | None = None  # of the group that the alert is about

    @property
    def are_about_value(self) -> bool:
        return bool(self.threshold or self.movement or self.new_lowest or self.back_in_stock)


class Digest(BaseModel, frozen=True):
    """How often one message tells of all the events since the last."""

    every: Literal["hour", "day", "week"]
    at: str = "08:00"  # on the owner's clock
    weekday: Weekday = "monday"


class Scoped(Record):
    """About at most one of a user's sources, components, personal pages or groups."""

    owner_id: str
    name: str = ""
    created_at: float
    source_id: str | None = None
    component_id: str | None = None
    page_id: str | None = None
    imported_as: str = ""  # its id in the export that it came from
    group_id: str | None = None


class Subscription(Scoped):
    """Has a webhook's `url`, a notification's `target_id`, or `mail` to its owner."""

    collection = "subscriptions"
    indexes = (("owner_id",),)

    since: float  # when its scope was set; earlier events are not sent
    conditions: Conditions = Conditions()
    paused: bool = False
    problem: str | None = None  # why it paused itself

    url: str | None = None
    authorization: Encrypted | None = None
    secret: Encrypted | None = None  # signs webhooks; None if a restore found it revoked
    old_secret: Encrypted | None = None
    old_secret_until: float = 0.0
    target_id: str | None = None
    mail: bool = False

    digest: Digest | None = None
    urgent: bool = False  # sent in quiet hours too

    @property
    def label(self) -> str:
        return self.name or ("Digest" if self.digest else "Changes")

    def lost_secrets(self, keys: Keyring) -> list[str]:
        """The fields that must be made or entered again, unless their key comes back."""
        if not self.url:
            return []
        lost = keys.lacks(secret=self.secret, authorization=self.authorization)
        return lost if self.secret else ["secret", *lost]


class DeliveryCursor(Record):
    """How far one subscription has come in one source's log."""

    collection = "delivery_cursors"
    indexes = (("due",), ("subscription_id",), ("source_id",))

    subscription_id: str
    source_id: str
    seq: int  # the last event that is dealt with
    heard: int  # the last event known to be in the log
    due: float | None  # when to try next, or the end of the lease; None while nothing is owed
    holder: str = ""  # of the lease
    held: bool = False  # its events are kept until `due`, for the digest worker alone to send
    failures: int = 0  # of the next event, since the owner last acted
    failing_since: float | None = None  # None once an attempt has succeeded


def cursor_id(subscription_id: str, source_id: str) -> str:
    return f"{subscription_id}-{source_id}"


class OpenDigest(BaseModel, frozen=True):
    """A digest whose events are settled, and whose cursors have yet to move."""

    id: str
    stretches: dict[str, tuple[int, int]]  # by source: after this event, and up to this one
    is_sent: bool = False


class DigestRun(Record):
    """The lease under which a subscription's digests are sent. Id: the subscription's."""

    collection = "digest_runs"

    holder: str = ""
    until: float = 0.0
    open: OpenDigest | None = None
    opened_at: float = 0.0  # of the latest digest

    def sent(self) -> "DigestRun":
        return self.but(open=self.open and self.open.model_copy(update={"is_sent": True}))


class Delivery(Record):
    """One attempt."""

    collection = "deliveries"
    indexes = (("subscription_id",), ("subscription_id", "succeeded"), ("at",))

    subscription_id: str
    trigger: Trigger
    event_id: str
    event_type: str
    source_id: str | None
    seq: int | None
    attempt: int
    at: float
    seconds: float
    succeeded: bool
    status: int | None  # of the HTTP answer
    detail: str
    subject: str = ""  # what was sent, in words


class Feed(Scoped):
    collection = "feeds"
    indexes = (("owner_id",),)

    token_digest: str


class NotificationTarget(Record):
    """An Apprise URL. Apprise makes its own connections, so only administrators set one."""

    collection = "notification_targets"

    name: str
    url: Encrypted
    service: str  # Apprise's name for it
    user_ids: list[str] = Field(default_factory=list)  # who may use it, beside administrators
    for_everyone: bool = False
    created_at: float

    def lost_secrets(self, keys: Keyring) -> list[str]:
        return keys.lacks(url=self.url)
