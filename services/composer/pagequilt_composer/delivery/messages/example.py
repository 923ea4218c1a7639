"""A made-up event, for previewing an alert about blocks that have not changed yet."""

from pagequilt.engine.content import Change
from pagequilt.engine.values import Value
from pagequilt.messages.events import Event, EventData, new_event


def example_event(now: float) -> Event:
    last, value = (
        Value(kind="price", number=number, currency="GBP", text=f"£{number}")
        for number in (19.99, 14.99)
    )
    data = EventData(
        seq=1,
        source_id="example",
        url="https://books.example/dune",
        snapshot=1,
        title="Dune: price",
        text=value.text,
        clip=None,
        previous_clip=None,
        confidence=1.0,
        reason="",
        change=Change(summary=""),
        value=value,
        previous_value=last,
    )
    return new_event("component.updated", "example", now, data)
