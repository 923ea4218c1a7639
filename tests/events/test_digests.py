"""When digests go, and that each change is in exactly one."""

import asyncio
import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.durations import DAY, HOUR
from pagequilt.records.preferences import Preferences, QuietHours
from pagequilt.records.subscriptions import DeliveryCursor, Digest, Subscription
from pagequilt.records.tracks import LoggedEvent
from pagequilt_composer.delivery.cursors import enqueue, retry_pending
from pagequilt_composer.delivery.digests.timing import next_digest, sending_time
from pagequilt_composer.delivery.digests.worker import DigestWorker
from pagequilt_composer.delivery.messages.example import example_event
from pagequilt_composer.delivery.outcome import Outcome
from pagequilt_composer.delivery.worker import DeliveryWorker

ALERT = Subscription(id="alert", owner_id="ann", created_at=0, since=0, mail=True)
NIGHT = QuietHours(start="22:00", end="07:00")
ZONES = ["Europe/London", "America/Santiago", "Asia/Kathmandu", "Australia/Lord_Howe"]


def moment(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("digest", "now", "due"),
    [
        ({"every": "day"}, "2027-03-27T08:00Z", "2027-03-28T08:00+01:00"),
        ({"every": "day", "at": "01:30"}, "2027-03-28T00:00Z", "2027-03-28T02:30+01:00"),
        ({"every": "day", "at": "01:30"}, "2027-10-31T01:30+01:00", "2027-11-01T01:30Z"),
        ({"every": "hour"}, "2027-10-31T01:10+01:00", "2027-10-31T01:00Z"),
        ({"every": "week"}, "2027-10-25T08:00+01:00", "2027-11-01T08:00Z"),
    ],
)
def test_a_digest_keeps_its_time_when_the_clocks_change(digest, now, due):
    assert next_digest(Digest(**digest), ZoneInfo("Europe/London"), moment(now)) == moment(due)


@pytest.mark.parametrize("zone", map(ZoneInfo, ZONES))
@pytest.mark.parametrize("at", ["00:15", "01:30", "02:15", "23:30"])
def test_each_day_of_a_year_has_one_daily_digest(zone, at):
    now, days = datetime(2027, 1, 1, tzinfo=zone).timestamp(), []
    for _ in range(365):
        now = next_digest(Digest(every="day", at=at), zone, now)
        days.append(datetime.fromtimestamp(now, zone).timetuple().tm_yday)
    assert days == list(range(1, 366))


@given(st.sampled_from(ZONES), st.floats(moment("2027-01-01T00:00Z"), moment("2028-01-01T00:00Z")))
def test_a_message_waits_only_for_the_night_to_end(zone, now):
    def clock(time):
        return f"{datetime.fromtimestamp(time // 1, ZoneInfo(zone)):%H:%M}"

    preferences = Preferences(id="ann", time_zone=zone, quiet_hours=NIGHT)

    due = sending_time(ALERT, preferences, now)

    if NIGHT.end <= clock(now) < NIGHT.start:
        assert due == now
    else:
        assert (clock(due), 0 < due - now <= 10 * HOUR) == (NIGHT.end, True)
    assert sending_time(ALERT.but(urgent=True), preferences, now) == now


class CrashError(Exception):
    pass


class World:
    """Two replicas on one store. At any write, one may die, or freeze for longer than its lease."""

    def __init__(self, runtime, seed):
        self.chance, self.now, self.is_hostile = (
            random.Random(seed),
            moment("2027-03-26T12:00Z"),
            True,
        )
        self.store, self.logged, self.messages = runtime.store, [], {}
        self.steady = replace(runtime, clock=lambda: self.now)
        self.runtime = replace(self.steady, store=FailingStore(runtime.store, self.mishap))
        self.numbers = {source: count(1) for source in "abc"}

    async def mishap(self):
        luck = self.chance.random() if self.is_hostile else 1
        if luck < 0.04:
            raise CrashError
        if luck < 0.07:
            self.now += self.runtime.settings.lease_seconds + 1
            await self.replica()

    async def change(self):
        source = self.chance.choice("abc")
        seq, event = next(self.numbers[source]), example_event(self.now)
        data = event.data.model_copy(update={"seq": seq, "source_id": source})
        event = event.model_copy(update={"id": f"{source}-{seq}", "subject": source, "data": data})
        place = {"source_id": source, "component_id": source, "seq": seq, "at": self.now}
        await self.store.put(LoggedEvent(id=event.id, event=event, **place))
        await enqueue(self.steady, await self.store.get(Subscription, ALERT.id), source, seq)
        self.logged.append(event.id)

    async def edit(self):
        digest = Digest(every=self.chance.choice(["hour", "day", "week"]))
        edited = await self.store.update(
            Subscription, ALERT.id, lambda each: each.but(digest=digest, paused=False)
        )
        await retry_pending(self.steady, edited, even_held=self.chance.random() < 0.3)

    async def replica(self):
        """One round of a dispatcher."""
        for cursor in await self.store.find(DeliveryCursor, order="due", below=self.now + 0.001):
            with suppress(CrashError):
                if cursor.held:
                    await DigestWorker(self, ALERT.id).send_if_due()
                else:
                    await DeliveryWorker(self, cursor.id).deliver_batch()

    async def send_digest(self, subscription, id, gathered, attempt):
        """The receiver may have a message although the attempt seems to fail."""
        events = sorted(event.id for block in gathered.blocks.values() for event in block.latest)
        fails = self.is_hostile and self.chance.random() < 0.25
        if not fails or self.chance.random() < 0.5:
            assert self.messages.setdefault(id, events) == events
        if self.is_hostile and self.chance.random() < 0.3:
            await self.change()
        await self.mishap()
        return Outcome(not fails)


class FailingStore:
    def __init__(self, store, mishap):
        self._store, self._mishap = store, mishap

    def __getattr__(self, name):
        method = getattr(self._store, name)

        async def write(*arguments, **options):
            await self._mishap()
            return await method(*arguments, **options)

        return write if name in ("put", "put_many", "update") else method


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(n, marks=pytest.mark.long) for n in range(6, 60))]
)
async def test_each_change_is_in_exactly_one_digest(runtime, seed):
    world = World(runtime, seed)
    await runtime.store.put(ALERT.but(digest=Digest(every="hour")))
    await runtime.store.put(Preferences(id="ann", time_zone="Europe/London", quiet_hours=NIGHT))

    for _ in range(60):
        await world.chance.choice([world.change] * 5 + [world.edit])()
        await asyncio.gather(world.replica(), world.replica())
        world.now += world.chance.choice([0, 1, 100, HOUR, 9 * HOUR])
    world.is_hostile = False
    await world.edit()
    for _ in range(6):
        world.now += 7 * DAY + 5 * HOUR
        await world.replica()
        await world.replica()

    told = Counter(id for events in world.messages.values() for id in events)
    assert told == Counter(world.logged)
    assert 3 < len(world.messages) < len(world.logged)


async def test_one_message_has_all_that_is_kept_though_only_some_of_it_is_due(runtime):
    world = World(runtime, 0)
    world.is_hostile = False
    await runtime.store.put(ALERT.but(digest=Digest(every="day")))
    for _ in range(12):
        await world.change()
    await world.replica()
    first, *others = await runtime.store.find(DeliveryCursor)

    await runtime.store.put(first.but(due=world.now))
    await world.replica()

    assert others
    assert list(world.messages.values()) == [sorted(world.logged)]
