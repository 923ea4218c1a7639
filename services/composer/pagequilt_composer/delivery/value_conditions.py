"""Whether an event's value did what a subscription waits for."""

import asyncio
from decimal import Decimal

from pagequilt.blobs.clips import load_clip, values_of
from pagequilt.engine.values import Value, named_value
from pagequilt.messages.events import Event
from pagequilt.records.subscriptions import Conditions, Movement, Threshold
from pagequilt.store import Store
from pagequilt_composer.history.log import events_before

MOST_VERSIONS_BACK = 50  # in which the last figure with a label is looked for


async def value_satisfies(store: Store, event: Event, conditions: Conditions) -> bool:
    data, threshold, movement = event.data, conditions.threshold, conditions.movement
    if conditions.back_in_stock and not (data.in_stock and data.was_in_stock is False):
        return False
    if conditions.new_lowest and not _difference(data.previous_lowest, data.value) < 0:
        return False
    if movement and not _has_moved(*await _watched(store, event, movement), movement):
        return False
    return not threshold or _has_passed(*await _watched(store, event, threshold), threshold)


async def _watched(
    store: Store, event: Event, condition: Threshold | Movement
) -> tuple[Value | None, Value | None]:
    """The last value that there was before the event, and the one that it brings."""
    last, value = event.data.previous_value, event.data.value
    if condition.label or not (last or value):
        value = await _named(store, event, event.data.clip, condition.label)
        last = value and await _last_named(store, event, condition.label)
        if last and value and last.kind == "price" and value.kind != "price":
            value = None  # another number stands where the price was
        elif last and value:
            last, value = last.settled_by(value), value.settled_by(last)
    elif value and not last:
        # The block's first value may have stood there before, among other prices.
        first = await _named(store, event, event.data.previous_clip, "")
        last = first if first and first.kind == value.kind == "price" else None
    mark = condition.decimal_mark
    return last and last.read_with(mark), value and value.read_with(mark)


async def _named(store: Store, event: Event, name: str | None, label: str) -> Value | None:
    clip = await load_clip(store, event.subject, name)
    if clip is None:
        return None
    return named_value(await asyncio.to_thread(values_of, clip, event.data.url), label)


async def _last_named(store: Store, event: Event, label: str) -> Value | None:
    if found := await _named(store, event, event.data.previous_clip, label):
        return found
    for earlier in await events_before(store, event.subject, event.data.seq, MOST_VERSIONS_BACK):
        if found := await _named(store, event, earlier.data.previous_clip, label):
            return found
    return None


def _has_passed(last: Value | None, value: Value | None, threshold: Threshold) -> bool:
    def is_past(each: Value | None) -> bool:
        if each is None or each.number is None:
            return False
        is_above = threshold.direction == "above"
        return each.number > threshold.value if is_above else each.number < threshold.value

    if last and value and not last.is_comparable_with(value):
        return False
    return is_past(value) and not is_past(last)


def _has_moved(last: Value | None, value: Value | None, movement: Movement) -> bool:
    difference = _difference(last, value)
    size = {"falls": -difference, "rises": difference, "either": abs(difference)}[
        movement.direction
    ]
    if last is None or last.number is None or size <= 0:
        return False
    share = _exact(movement.percent) / 100 * abs(_exact(last.number))
    return size >= max(_exact(movement.amount), share)


def _difference(last: Value | None, value: Value | None) -> Decimal:
    """Zero if the two cannot be compared."""
    if not (last and value and last.is_comparable_with(value)):
        return Decimal(0)
    if last.number is None or value.number is None:
        return Decimal(0)
    return _exact(value.number) - _exact(last.number)


def _exact(number: float) -> Decimal:
    """In floats, 19.99 - 14.99 is less than 5."""
    return Decimal(str(number))
