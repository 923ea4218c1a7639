import asyncio
import threading
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt.messages.queues import REFRESH_HTTP
from pagequilt.messages.sources import CheckRequested, EventsLogged
from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.settings import read_settings
from pagequilt_fetcher.assets.mirroring import Downloads
from pagequilt_fetcher.checks import intervals, scheduling
from pagequilt_fetcher.checks.checking import Checker
from pagequilt_fetcher.checks.scheduling import request_for
from pagequilt_fetcher.loading import Loader
from pagequilt_fetcher.sheets.bundling import Bundler
from tests.support.site import Answer
from tests.support.waiting import eventually


class Fetcher:
    """Checks one source, on a clock that the test moves."""

    def __init__(self, runtime, new_client, url, id="s"):
        self.now = 1_000_000.0
        self.runtime = replace(runtime, clock=lambda: self.now)
        self.source = Source(
            id=id, owner_id="u", url=url, render="never", created_at=0
        ).with_new_target()
        self._new_client = new_client

    def replica(self):
        workers = self.runtime.workers
        loader = Loader(self._new_client(), None, workers)
        return Checker(self.runtime, loader, Downloads(), Bundler(workers))

    async def target(self):
        target = await self.runtime.store.get(Target, self.source.target_id)
        return target or Target(id=self.source.target_id)

    async def request(self):
        target = await self.target()
        return CheckRequested(target_id=target.id, lane="http", after=target.started)

    async def check_when_due(self):
        target = await self.target()
        self.now = target.due or self.now
        await self.replica().on_check_requested(request_for(target))
        return await self.target()

    async def hear_of_change(self, snapshot):
        logged = EventsLogged.model_construct(
            target_id=self.source.target_id, snapshot=snapshot, types=["component.updated"]
        )
        await scheduling.on_events_logged(self.runtime, logged)


@pytest.fixture
async def fetcher(runtime, new_client, site):
    fetcher = Fetcher(runtime, new_client, site.publish("first"))
    fetcher.source = await runtime.store.put(fetcher.source)
    return fetcher


@pytest.fixture
def held_answer(site):
    """The site's next answer, which waits until the event is set."""
    go = threading.Event()
    site.publish(lambda _: go.wait() and Answer("held"))
    yield go
    go.set()


async def test_replicas_that_get_the_same_request_fetch_once(fetcher, site):
    request = await fetcher.request()
    await asyncio.gather(*(fetcher.replica().on_check_requested(request) for _ in range(5)))
    await fetcher.replica().on_check_requested(request)
    assert len(site.requests_for("/")) == (await fetcher.target()).checks == 1


async def test_request_during_a_check_gets_a_check_of_its_own(fetcher, site, held_answer):
    running = asyncio.create_task(fetcher.replica().on_check_requested(await fetcher.request()))
    await eventually(lambda: site.requests_for("/"))
    await fetcher.replica().on_check_requested(await fetcher.request())
    held_answer.set()
    await running
    assert (await fetcher.target()).due == fetcher.now
    assert await fetcher.runtime.bus.depth(REFRESH_HTTP) == 1


async def test_replica_that_outlives_its_lease_records_nothing(fetcher, site, held_answer):
    frozen = asyncio.create_task(fetcher.replica().on_check_requested(await fetcher.request()))
    await eventually(lambda: site.requests_for("/"))
    site.publish("the newer page")
    await fetcher.check_when_due()
    held_answer.set()
    await frozen
    target = await fetcher.target()
    assert (target.checks, target.snapshots, target.latest.size) == (1, 1, len("the newer page"))
    assert len(await fetcher.runtime.store.list_blobs("snapshot/")) == 1


async def test_not_modified_and_identical_bytes_make_no_snapshot(fetcher, site):
    site.publish("same", headers={"ETag": '"1"'})
    await fetcher.check_when_due()
    await fetcher.check_when_due()
    site.publish("", status=304)
    target = await fetcher.check_when_due()
    assert site.requests[-1].headers["if-none-match"] == '"1"'
    assert (target.checks, target.snapshots, target.problem) == (3, 1, None)


async def test_date_of_modification_is_sent_back(fetcher, site):
    site.publish("old", headers={"Last-Modified": "Tue, 01 Jan 2019 00:00:00 GMT"})
    await fetcher.check_when_due()
    await fetcher.check_when_due()
    assert site.requests[-1].headers["if-modified-since"] == "Tue, 01 Jan 2019 00:00:00 GMT"


async def test_interval_grows_in_calm_and_shrinks_once_for_a_change(fetcher, site):
    for number in range(10):
        site.publish(f"bytes change, followed blocks do not: {number}")
        calm = await fetcher.check_when_due()
    assert calm.interval > 4 * fetcher.runtime.settings.min_interval

    for _ in range(2):
        await fetcher.hear_of_change(calm.snapshots)
    quickened = await fetcher.target()
    assert quickened.interval == pytest.approx(calm.interval / intervals.QUICKENING)
    assert quickened.due < calm.due


async def test_failures_back_off_and_success_resets(fetcher, site):
    site.publish("", status=500)
    waits = [(await fetcher.check_when_due()).due - fetcher.now for _ in range(3)]
    assert waits == [600, 1200, 2400]
    site.publish("back")
    assert (await fetcher.check_when_due()).due - fetcher.now < 600


async def test_scheduler_asks_once_for_a_due_target(fetcher):
    due = (await fetcher.check_when_due()).due
    for fetcher.now, depth in [(due - 1, 0), (due + 1, 1), (due + 2, 1)]:
        await scheduling.request_due_checks(fetcher.runtime)
        assert await fetcher.runtime.bus.depth(REFRESH_HTTP) == depth


async def test_paused_source_is_checked_only_on_request(fetcher, site):
    await fetcher.runtime.store.put(fetcher.source.but(paused=True))
    assert (await fetcher.check_when_due()).due is None
    assert site.requests == []
    await fetcher.replica().on_check_requested(await fetcher.request())
    assert ((await fetcher.target()).checks, (await fetcher.target()).due) == (1, None)


async def test_target_that_nobody_follows_leaves_the_schedule(fetcher, site):
    await fetcher.check_when_due()
    await fetcher.runtime.store.delete(Source, fetcher.source.id)
    await fetcher.check_when_due()
    store = fetcher.runtime.store
    assert (await store.count(Target), await store.list_blobs("snapshot/")) == (0, [])
    assert len(site.requests_for("/")) == 1


async def test_validators_that_never_move_are_found_out_within_a_day(fetcher, site):
    def stuck(text):
        return lambda request: (
            Answer(status=304)
            if "if-modified-since" in request.headers
            else Answer(text, headers={"Last-Modified": "Tue, 01 Jan 2019 00:00:00 GMT"})
        )

    site.publish(stuck("old"))
    await fetcher.check_when_due()
    site.publish(stuck("new"))
    began = fetcher.now
    while (await fetcher.check_when_due()).snapshots == 1:
        assert fetcher.now - began < 24 * 3600

    site.publish(stuck("newer"))
    assert (await fetcher.check_when_due()).snapshots == 3


async def test_a_users_request_is_never_answered_with_not_modified(fetcher, site):
    site.publish("old", headers={"ETag": '"1"'})
    await fetcher.check_when_due()
    await fetcher.replica().on_check_requested(await fetcher.request())
    assert "if-none-match" not in site.requests[-1].headers


async def two_followers(fetcher, new_client, **fields):
    other = Fetcher(fetcher.runtime, new_client, fetcher.source.url, id="t")
    other.source = await fetcher.runtime.store.put(other.source.but(**fields))
    for each in (fetcher, other):
        await each.check_when_due()
    return other


async def test_followers_of_one_page_share_its_scheduled_fetches(fetcher, new_client, site):
    both = [fetcher, await two_followers(fetcher, new_client)]
    for number in range(20):
        site.publish(f"version {number}")
        dues = [(await each.target()).due for each in both]
        for each in both if dues[0] <= dues[1] else both[::-1]:
            assert (await each.check_when_due()).latest.size == len(f"version {number}")

    assert len(site.requests_for("/")) == 2 + 20


async def test_neither_a_failure_nor_a_signed_in_page_is_shared(fetcher, new_client, site):
    other = await two_followers(fetcher, new_client)
    site.publish("", status=500)
    assert (await fetcher.check_when_due()).problem
    site.publish("back")
    assert not (await other.check_when_due()).problem

    await other.runtime.store.put(other.source.with_cookies(other.runtime.keys, "a=b"))
    site.publish(lambda request: Answer(request.headers.get("cookie", "signed out")))
    assert (await other.check_when_due()).latest.size == len("a=b")
    assert (await fetcher.check_when_due()).latest.size == len("signed out")


seconds = st.floats(1, 1e6)


@given(st.none() | seconds, st.none() | seconds, st.lists(st.booleans()), st.floats(0, 1))
def test_wait_stays_within_the_bounds_that_the_user_set(least, most, changes, chance):
    if least and most:
        least, most = sorted((least, most))
    source = Source(
        id="s", owner_id="u", url="", created_at=0, min_interval=least, max_interval=most
    )
    bounds = intervals.bounds_for(source, read_settings({}))
    interval = 0.0
    for changed in changes:
        interval = intervals.after_check(interval, interval, bounds)
        interval = intervals.after_change(interval, bounds.least) if changed else interval
    assert (least or 0) <= intervals.wait_after_success(interval, bounds, chance) <= (most or 1e9)
