"""Which of a user's events are unread."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress

from pagequilt.errors import InputError
from pagequilt.records.inbox import Mark, ReadMarks
from pagequilt.records.tracks import LoggedEvent
from pagequilt.store import ConflictError, Store
from pagequilt.store.port import Condition

MOST_COUNTED = 1000
MOST_EXCEPTIONS = 20_000  # about 1.3 MB
_FEW = 200  # events, which are read in about 20 ms
_TIDIED_EVERY = 500  # exceptions
_MOST_TIDIED = 10**6  # events


async def load_marks(store: Store, user_id: str) -> ReadMarks:
    return await store.get(ReadMarks, user_id) or ReadMarks(id=user_id)


def unread_among(marks: ReadMarks, events: Sequence[LoggedEvent]) -> set[str]:
    excepted = {mark.event_id for mark in marks.exceptions}
    return {
        each.id
        for each in events
        if ((each.logged_at or 0) > marks.read_until) != (each.id in excepted)
    }


async def ways_to_be_unread(store: Store, marks: ReadMarks) -> list[list[Condition]]:
    """An unread event meets all the conditions of one of these lists."""
    kept = _kept_unread(marks)
    ids = kept + [each.event_id for each in await _arrivals(store, marks.id, _new(marks), _FEW)]
    if len(ids) < _FEW:  # their places spare a walk through all that has been read
        events = await store.get_many(LoggedEvent, ids)
        return [[Condition("place", "in", [each.place for each in events.values()])]]
    return [_new(marks), [Condition("id", "in", kept)]] if kept else [_new(marks)]


async def count_unread(store: Store, marks: ReadMarks) -> int:
    new = await _arrivals(store, marks.id, _new(marks), MOST_COUNTED)
    kept = await store.revisions(LoggedEvent, _kept_unread(marks))  # those that still exist
    return min(len(new) + len(kept), MOST_COUNTED)


def _new(marks: ReadMarks) -> list[Condition]:
    read = [id for id, at in marks.exceptions if at > marks.read_until]
    return [Condition("logged_at", ">", marks.read_until), Condition("id", "not in", read)]


def _kept_unread(marks: ReadMarks) -> list[str]:
    return [id for id, at in marks.exceptions if at <= marks.read_until]


async def last_arrival(store: Store, user_id: str) -> float:
    where = {"owner_id": user_id}
    last = await store.find(LoggedEvent, where, order="logged_at", descending=True, limit=1)
    return last[0].logged_at or 0.0 if last else 0.0


async def mark_all_read(store: Store, user_id: str, until: float | None) -> None:
    latest = await last_arrival(store, user_id)
    until = latest if until is None else min(until, latest)
    while True:
        marks = await load_marks(store, user_id)
        later = [mark for mark in marks.exceptions if mark.logged_at > until]
        with suppress(ConflictError):
            await store.put(marks.but(read_until=max(until, marks.read_until), exceptions=later))
            return


async def mark(store: Store, user_id: str, ids: Sequence[str], *, is_read: bool) -> None:
    """Events that are gone, or are another user's, are passed over."""
    found = (await store.get_many(LoggedEvent, ids)).values()
    given = {Mark(each.id, each.logged_at or 0.0) for each in found if each.owner_id == user_id}
    while True:
        marks = await load_marks(store, user_id)
        excepted = {each for each in given if (each.logged_at > marks.read_until) == is_read}
        changed = marks.but(exceptions=sorted(set(marks.exceptions) - given | excepted))
        if len(changed.exceptions) // _TIDIED_EVERY > len(marks.exceptions) // _TIDIED_EVERY:
            changed = tidied(changed, await _arrivals(store, user_id, [], _MOST_TIDIED))
        if len(changed.exceptions) >= MOST_EXCEPTIONS:
            raise InputError(
                f"Read and unread changes alternate over {MOST_EXCEPTIONS:,} times, which is more "
                "than can be kept. Mark all as read."
            )
        with suppress(ConflictError):
            await store.put(changed)
            return


def tidied(marks: ReadMarks, arrivals: list[Mark]) -> ReadMarks:
    """The same marks of these events, under the `read_until` that needs the fewest exceptions."""
    arrivals = sorted(arrivals, key=lambda each: each.logged_at)
    excepted = {each.event_id for each in marks.exceptions}
    unread = [(at > marks.read_until) != (id in excepted) for id, at in arrivals]
    times = [each.logged_at for each in arrivals]
    best, least, cost = 0.0, 0, 0
    for place, (at, is_unread) in enumerate(zip(times, unread, strict=True), 1):
        cost += 1 if is_unread else -1
        if cost <= least and bisect_right(times, at) == place:  # not amid those of one moment
            best, least = at, cost
    old = [each for each in marks.exceptions if not each.logged_at]
    new = [
        each
        for each, is_unread in zip(arrivals, unread, strict=True)
        if (each.logged_at > best) != is_unread
    ]
    return marks.but(read_until=best, exceptions=old + new)


async def _arrivals(store: Store, user_id: str, tests: list[Condition], limit: int) -> list[Mark]:
    found = await store.sift(LoggedEvent, {"owner_id": user_id}, "logged_at", tests, limit=limit)
    return [Mark(id, float(at)) for at, id in found]
