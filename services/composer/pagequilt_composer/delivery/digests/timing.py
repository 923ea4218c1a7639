"""When a message may go, on the user's own clock.

A time that the change to summer time skips comes an hour later. One that the change back repeats
counts the first time.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import get_args
from zoneinfo import ZoneInfo

from pagequilt.durations import MINUTE
from pagequilt.records.preferences import Preferences
from pagequilt.records.subscriptions import Digest, Subscription, Weekday

_QUARTER = 15 * MINUTE  # every zone is a whole number of these from UTC


def zone_of(preferences: Preferences) -> tzinfo:
    return ZoneInfo(preferences.time_zone) if preferences.time_zone else UTC


def sending_time(subscription: Subscription, preferences: Preferences, now: float) -> float:
    """When an event of this moment is to be sent."""
    digest = subscription.digest
    due = next_digest(digest, zone_of(preferences), now) if digest else now
    return outside_quiet_hours(subscription, preferences, due)


def next_digest(digest: Digest, zone: tzinfo, after: float) -> float:
    if digest.every == "hour":
        due = (after // _QUARTER + 1) * _QUARTER
        while datetime.fromtimestamp(due, zone).minute:
            due += _QUARTER
        return due
    weekday = get_args(Weekday).index(digest.weekday)
    return next(
        each.timestamp()
        for each in _each_day_at(digest.at, zone, after)
        if each.timestamp() > after and (digest.every == "day" or each.weekday() == weekday)
    )


def outside_quiet_hours(subscription: Subscription, preferences: Preferences, due: float) -> float:
    """`due`, or the end of the quiet hours that it falls in. A program needs no quiet."""
    quiet, zone = preferences.quiet_hours, zone_of(preferences)
    if quiet is None or subscription.urgent or subscription.url:
        return due
    for start in _each_day_at(quiet.start, zone, due):
        day = start.date() + timedelta(days=quiet.end < quiet.start)
        end = datetime.combine(day, time.fromisoformat(quiet.end), zone)
        if start.timestamp() <= due < end.timestamp():
            return end.timestamp()
    return due


def _each_day_at(at: str, zone: tzinfo, around: float) -> Iterator[datetime]:
    today = datetime.fromtimestamp(around, zone).date()
    for days in range(-1, 9):
        yield datetime.combine(today + timedelta(days), time.fromisoformat(at), zone)
