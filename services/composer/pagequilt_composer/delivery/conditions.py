"""Whether an event is one that a subscription asked for."""

import asyncio

from pagequilt.blobs.clips import load_clip
from pagequilt.engine.content import Content, difference
from pagequilt.engine.content.lines import tidy
from pagequilt.engine.content.numbers import number_in
from pagequilt.messages.events import Event
from pagequilt.records.subscriptions import Conditions, Threshold
from pagequilt.store import Store


async def versions_of(store: Store, event: Event) -> tuple[Content, Content] | None:
    """The whole content before and after an event, if both clips are still kept."""
    old = await load_clip(store, event.subject, event.data.previous_clip)
    new = await load_clip(store, event.subject, event.data.clip)
    return (old.content, new.content) if old and new else None


async def satisfies(store: Store, event: Event, conditions: Conditions) -> bool:
    if conditions.types and event.type not in conditions.types:
        return False
    if not (conditions.new_items_only or conditions.contains or conditions.threshold):
        return True
    # A loss or a recovery that was asked for by type is news whatever the content.
    if conditions.types and event.type != "component.updated":
        return True
    change = event.data.change
    if change is None or (conditions.new_items_only and not change.has_new_items):
        return False
    if not (conditions.contains or conditions.threshold):
        return True
    versions = await versions_of(store, event)
    # With no way to tell, an alert too many is better than one too few.
    return versions is None or await asyncio.to_thread(_content_satisfies, *versions, conditions)


def _content_satisfies(old: Content, new: Content, conditions: Conditions) -> bool:
    if conditions.threshold and (
        _is_past(old, conditions.threshold) or not _is_past(new, conditions.threshold)
    ):
        return False
    if not conditions.contains:
        return True
    arrived = _arrived_text(old, new, items_only=conditions.new_items_only)
    return tidy(conditions.contains).casefold() in tidy(arrived).casefold()


def _is_past(content: Content, threshold: Threshold) -> bool:
    number = number_in(content, threshold.label, threshold.decimal_mark)
    if number is None:
        return False
    return number > threshold.value if threshold.direction == "above" else number < threshold.value


def _arrived_text(old: Content, new: Content, *, items_only: bool) -> str:
    found = difference(old, new)
    if found is None:
        return ""
    if items_only:
        return " ".join(cell for item in found.items.new for cell in item.cells)
    return " ".join(found.new_lines())
