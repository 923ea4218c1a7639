"""Whether an event is one that a subscription asked for."""

import asyncio

from pagequilt.blobs.clips import load_clip
from pagequilt.engine.content import Content, difference
from pagequilt.engine.content.lines import tidy
from pagequilt.messages.events import Event
from pagequilt.records.subscriptions import Conditions
from pagequilt.store import Store
from pagequilt_composer.delivery.value_conditions import value_satisfies


async def versions_of(store: Store, event: Event) -> tuple[Content, Content] | None:
    """The whole content before and after an event, if both clips are still kept."""
    old = await load_clip(store, event.subject, event.data.previous_clip)
    new = await load_clip(store, event.subject, event.data.clip)
    if new and event.data.previous_clip is None:  # the block has just arrived
        return Content(""), new.content
    return (old.content, new.content) if old and new else None


async def satisfies(store: Store, event: Event, conditions: Conditions) -> bool:
    types, change = conditions.types, event.data.change
    if not (conditions.new_items_only or conditions.contains or conditions.are_about_value):
        return not types or event.type in types
    # A loss or a recovery that was asked for by type is news whatever the content.
    if event.type in types and event.type != "component.updated":
        return True
    # A block that comes back with other content has been updated, too.
    if change is None or (types and "component.updated" not in types):
        return False
    if conditions.new_items_only and not change.has_new_items:
        return False
    if not await value_satisfies(store, event, conditions):
        return False
    if not conditions.contains:
        return True
    versions = await versions_of(store, event)
    # With no way to tell, an alert too many is better than one too few.
    return versions is None or await asyncio.to_thread(_has_arrived, *versions, conditions)


def _has_arrived(old: Content, new: Content, conditions: Conditions) -> bool:
    arrived = _arrived_text(old, new, items_only=conditions.new_items_only)
    return tidy(conditions.contains).casefold() in tidy(arrived).casefold()


def _arrived_text(old: Content, new: Content, *, items_only: bool) -> str:
    found = difference(old, new)
    if found is None:
        return ""
    if items_only:
        return " ".join(cell for item in found.items.new for cell in item.cells)
    return " ".join(found.new_lines())
