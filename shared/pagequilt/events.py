"""The events that subscribers get, as CloudEvents 1.0 in structured JSON."""

from datetime import UTC, datetime
from typing import Literal, get_args

from pydantic import BaseModel

from pagequilt.bus import Message
from pagequilt.engine.content import Change

EventType = Literal["component.updated", "component.missing", "component.recovered"]
EVENT_TYPES: tuple[str, ...] = get_args(EventType)


class EventData(BaseModel):
    seq: int
    source_id: str
    url: str
    snapshot: int
    title: str
    text: str
    clip: str | None
    previous_clip: str | None
    confidence: float
    reason: str
    change: Change | None


class Event(Message):
    specversion: Literal["1.0"] = "1.0"
    id: str
    source: str
    type: EventType
    subject: str
    time: datetime
    datacontenttype: Literal["application/json"] = "application/json"
    data: EventData

    @property
    def topic(self) -> str:
        return self.type


def new_event(type: EventType, component_id: str, at: float, data: EventData) -> Event:
    return Event(
        id=f"{data.source_id}-{data.seq}",
        source=f"/v1/sources/{data.source_id}",
        type=type,
        subject=component_id,
        time=datetime.fromtimestamp(at, UTC),
        data=data,
    )
