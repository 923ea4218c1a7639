"""The events that subscribers get, as CloudEvents 1.0 in structured JSON."""

import secrets
from datetime import UTC, datetime
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from pagequilt.bus import Message
from pagequilt.engine.content import Change
from pagequilt.engine.values import Value
from pagequilt.messages.event_types import EventType as EventType

EVENT_TYPES: tuple[str, ...] = get_args(EventType)


class EventData(BaseModel):
    seq: int = Field(
        description="The event's number within its source: 1, 2, 3. Only a restore leaves a gap."
    )
    source_id: str
    url: str = Field(description="The page that is followed.")
    snapshot: int = Field(description="The number of the fetched version that showed this.")
    title: str = Field(description="The component's title.")
    page_title: str = Field(default="", description="The source's title, or else the page's.")
    text: str = Field(description="Its first 2,000 characters now; empty when it is missing.")
    clip: str | None = Field(description="The name of its last good clip.")
    previous_clip: str | None = Field(description="And of the clip before this event.")
    confidence: float = Field(description="From 0 to 1, that the block found is the right one.")
    reason: str = Field(description="How it was recognised, or why it is missing.")
    change: Change | None = Field(
        description="Null when it is missing, or has recovered with the content that it had."
    )
    value: Value | None = Field(default=None, description="Null if the block has none now.")
    previous_value: Value | None = Field(
        default=None, description="The last that there was before this event, however long ago."
    )
    previous_lowest: Value | None = Field(default=None, description="The lowest until this event.")
    in_stock: bool | None = Field(default=None, description="Null if the block has never said.")
    was_in_stock: bool | None = Field(default=None, description="The same, before this event.")


class Event(Message):
    """A CloudEvent about one pinned component."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    specversion: Literal["1.0"] = "1.0"
    id: str = Field(description="No other event has it; the same at each delivery.")
    source: str = Field(description="The source's path in the API.")
    type: EventType
    subject: str = Field(description="The component's id.")
    time: datetime = Field(description="When the page was fetched.")
    datacontenttype: Literal["application/json"] = "application/json"
    data: EventData

    @property
    def topic(self) -> str:
        return self.type


def new_event(type: EventType, component_id: str, at: float, data: EventData) -> Event:
    return Event(
        # A backup that is restored into a new store counts from an earlier `seq` again.
        id=f"{data.source_id}-{data.seq}.{secrets.token_hex(5)}",
        source=f"/v1/sources/{data.source_id}",
        type=type,
        subject=component_id,
        time=datetime.fromtimestamp(at, UTC),
        data=data,
    )
