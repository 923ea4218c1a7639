"""Narrow cases in which work was dropped or held up, each brought about on purpose."""

import asyncio
from dataclasses import replace

import pytest

from pagequilt.errors import InputError, UnavailableError
from pagequilt.messages.queues import REFRESH_HTTP
from pagequilt.messages.sources import CheckRequested
from pagequilt.records.sites import Pace
from pagequilt.records.targets import Target
from pagequilt.workers.pool import JobFailedError
from pagequilt_fetcher.checks import scheduling
from pagequilt_fetcher.checks.leasing import take_lease
from pagequilt_fetcher.checks.scheduling import request_for
from pagequilt_fetcher.pacing import NotYetError, Pacer, Urgency
from pagequilt_segmenter.indexing import build_index
from pagequilt_segmenter.reading import read_snapshot
from tests.events.subscribers import follow, page_with
from tests.support.waiting import eventually


async def test_a_change_whose_message_the_broker_lost_is_read_at_the_next_check(
    quilt, site, monkeypatch
):
    block = await follow(quilt, site, "<p>Before</p>")
    site.publish(page_with("<p>After</p>"))
    publish, lost = quilt.runtime.bus.publish, []

    async def lose_one_reading(*messages):
        if not lost and messages[0].topic == "snapshot.stored":
            return lost.extend(messages)
        return await publish(*messages)

    monkeypatch.setattr(quilt.runtime.bus, "publish", lose_one_reading)
    await quilt.post(f"/v1/sources/{block.source}/refresh")
    await eventually(lambda: lost)

    await quilt.refresh(block.source)
    assert "After" in await quilt.text_of(block.id)


@pytest.mark.settings(lease_seconds=0.3)
async def test_the_lease_is_renewed_while_a_slow_store_takes_the_page(quilt, site, monkeypatch):
    store, put_blobs = quilt.runtime.store, quilt.runtime.store.put_blobs

    async def slow_put_blobs(blobs):
        (target,) = await store.find(Target)

        async def is_renewed():
            now = await store.get(Target, target.id)
            return now.started == target.started and now.leased_until > target.leased_until

        if next(iter(blobs)).startswith("snapshot/"):
            await eventually(is_renewed)
        await put_blobs(blobs)

    monkeypatch.setattr(store, "put_blobs", slow_put_blobs)
    await quilt.add_source(site.publish(page_with("<p>Slow</p>")))


@pytest.mark.parametrize("error", [InputError("Refused."), JobFailedError("A traceback")])
async def test_a_snapshot_that_always_fails_holds_up_no_later_one(quilt, site, monkeypatch, error):
    block = await follow(quilt, site, "<p>First</p>")
    run = quilt.runtime.workers.run

    async def fail_on_the_second(job, page, *more):
        if job is build_index or (job is read_snapshot and "Second" in page.parse().dom.html):
            raise error
        return await run(job, page, *more)

    monkeypatch.setattr(quilt.runtime.workers, "run", fail_on_the_second)
    await block.becomes("<p>Second</p>", "<p>Third</p>")
    assert "Third" in await quilt.text_of(block.id)
    assert await quilt.get(f"/v1/sources/{block.source}/components")


async def test_a_dead_replicas_check_is_taken_over_though_clocks_differ(runtime):
    def at(now):
        return replace(runtime, clock=lambda: now)

    lease = await take_lease(at(0), CheckRequested(target_id="t", lane="http", after=0))
    expiry = lease.target.leased_until
    await scheduling.request_due_checks(at(expiry + 1))
    assert await take_lease(at(expiry - 1), request_for(lease.target)) is None

    await scheduling.request_due_checks(at(expiry + 2 * runtime.settings.lease_seconds))
    assert await runtime.bus.depth(REFRESH_HTTP) == 2


@pytest.mark.settings(host_delay=1)
async def test_a_turn_that_ends_late_does_not_keep_the_next_from_ending(runtime):
    now = 1000.0
    pacer = Pacer(runtime.settings, runtime.store, lambda: now)
    overdue = pacer.permit("site", 0, Urgency.REFRESH)
    await overdue.__aenter__()
    now += 2 * runtime.settings.lease_seconds
    async with pacer.permit("site", 0, Urgency.REFRESH):
        now += 1
        await overdue.__aexit__(None, None, None)
        assert (await runtime.store.get(Pace, "site")).busy_until > now
    assert (await runtime.store.get(Pace, "site")).busy_until == 0


@pytest.mark.settings(host_delay=1)
async def test_a_page_is_kept_though_the_end_of_its_turn_cannot_be_noted(runtime, monkeypatch):
    async def refuse(*_):
        raise UnavailableError("The store is down.")

    monkeypatch.setattr(runtime.store, "update", refuse)
    async with Pacer(runtime.settings, runtime.store, runtime.clock).permit(
        "site", 0, Urgency.REFRESH
    ):
        await asyncio.sleep(0)
    assert (await runtime.store.get(Pace, "site")).busy_until


@pytest.mark.settings(host_delay=60)
async def test_a_crawl_does_not_take_the_turn_of_a_refresh_that_comes_late(runtime):
    now, order = 1000.0, []
    pacer = Pacer(runtime.settings, runtime.store, lambda: now)

    async def ask(urgency):
        async with pacer.permit("site", 0, urgency):
            order.append(urgency)

    await ask(Urgency.BACKGROUND)
    with pytest.raises(NotYetError) as booking:
        await ask(Urgency.REFRESH)
    now = booking.value.until + 20
    await asyncio.gather(ask(Urgency.BACKGROUND), ask(Urgency.REFRESH), return_exceptions=True)
    now += 60
    await ask(Urgency.BACKGROUND)
    assert order == [Urgency.BACKGROUND, Urgency.REFRESH, Urgency.BACKGROUND]


async def test_asking_again_does_not_put_off_a_check_that_waits_for_its_turn(runtime):
    by_clock = CheckRequested(target_id="t", lane="http", after=0, scheduled=True)
    first = CheckRequested(target_id="t", lane="http", after=0)
    permit = runtime.clock() + 3600
    waiting = await (await take_lease(runtime, first)).release(lambda it: it.but(due=permit))

    by_user = CheckRequested(target_id="t", lane="http", after=waiting.started)
    assert [await take_lease(runtime, request) for request in (by_clock, by_user)] == [None, None]
    target = await runtime.store.get(Target, "t")
    assert (target.due, target.wanted_after) == (permit, waiting.started)
    assert await take_lease(replace(runtime, clock=lambda: permit), request_for(target))
