"""Every page is recorded once, through crashes, repeated messages and rival replicas."""

import random
from dataclasses import replace

import pytest

from pagequilt.blobs.crawls import CRAWL_BLOBS
from pagequilt.crawls import control
from pagequilt.errors import UnavailableError
from pagequilt.messages.crawls import CrawlFetchRequested
from pagequilt.records.crawls import (
    Crawl,
    CrawledPage,
    CrawlProgress,
    Fingerprint,
    FrontierEntry,
)
from pagequilt.settings import read_settings
from pagequilt_crawler import service, steps
from pagequilt_fetcher.crawling.batches import BatchFetcher
from pagequilt_launcher.wiring import open_runtime
from tests.crawling.crawls import Crawls, crawl_services, publish_tree, word_for
from tests.support.waiting import eventually

PAGES = 120


def assert_whole(crawl):
    assert sorted(line["title"] for line in crawl.lines) == sorted(map(word_for, range(PAGES)))
    assert (crawl.view.state, crawl.view.pages, crawl.view.duplicates) == ("finished", PAGES, 0)


class Crashing:
    """A store or a bus whose caller now and then dies just before or after a write."""

    def __init__(self, real, dice):
        self._real, self._dice = real, dice
        self.crashes = 0

    def __getattr__(self, name):
        method = getattr(self._real, name)
        if name not in ("put", "put_many", "put_blobs", "delete_blobs", "publish", "update"):
            return method

        async def write(*arguments, **options):
            self._maybe_crash()
            result = await method(*arguments, **options)
            self._maybe_crash()
            return result

        return write

    def _maybe_crash(self):
        if self._dice.random() < 0.06:
            self.crashes += 1
            raise UnavailableError("crashed")


@pytest.mark.parametrize("seed", range(3))
async def test_replicas_that_crash_at_any_write_share_one_frontier(
    runtime, site, seed, monkeypatch
):
    monkeypatch.setattr(service, "SWEEP_SECONDS", 0.03)
    monkeypatch.setattr(steps, "SENDING_SECONDS", 0.05)
    dice = random.Random(seed)
    store, bus = Crashing(runtime.store, dice), Crashing(runtime.bus, dice)
    shaky = replace(runtime, store=store, bus=bus)
    crawls = Crawls(runtime)
    crawl_id = await crawls.start(publish_tree(site, PAGES))
    crawl = await runtime.store.get(Crawl, crawl_id)
    await runtime.store.put(steps.first_progress(crawl, runtime.clock()))

    async with (
        crawl_services(runtime, crawler=False),
        service.running(shaky),
        service.running(shaky),
    ):
        assert_whole(await crawls.result(crawl_id))

    assert store.crashes


async def test_a_store_outage_during_a_batch_reaches_the_bus_as_one(runtime, site):
    class ClientWithoutStore:
        async def get_page(self, *_, **__):
            raise UnavailableError("The store is down.")

    crawl_id = await Crawls(runtime).start(site.url)
    await runtime.store.put(steps.first_progress(await runtime.store.get(Crawl, crawl_id), 0))
    request = CrawlFetchRequested(crawl_id=crawl_id, batch=1, lane="http")

    with pytest.raises(UnavailableError):
        await BatchFetcher(runtime, ClientWithoutStore(), None).on_requested(request)


async def test_a_crawl_goes_on_from_the_store_after_a_stop(runtime, site):
    crawls = Crawls(runtime)
    async with crawl_services(runtime):
        crawl_id = await crawls.start(publish_tree(site, PAGES))
        await crawls.progress(crawl_id, lambda progress: progress.pages > 10)
    async with crawl_services(runtime):
        assert_whole(await crawls.result(crawl_id))


async def test_replicas_on_mongodb_and_rabbitmq_share_a_crawl(server_environment, site):
    settings = read_settings(server_environment)
    async with (
        open_runtime(settings) as one,
        open_runtime(settings) as other,
        crawl_services(one),
        crawl_services(other),
    ):
        assert_whole(await Crawls(one).run(publish_tree(site, PAGES)))


async def test_an_old_crawl_leaves_nothing_behind(crawls, runtime, site):
    old = await crawls.run(publish_tree(site, 20))

    await control.delete_old_crawls(runtime)
    assert await runtime.store.get(Crawl, old.view.id)
    await control.delete_old_crawls(replace(runtime, clock=lambda: runtime.clock() + 31 * 86400))

    async def is_gone():
        return not await runtime.store.get(CrawlProgress, old.view.id)

    await eventually(is_gone)
    for kind in (Crawl, CrawledPage, FrontierEntry, Fingerprint):
        assert await runtime.store.count(kind) == 0
    assert await runtime.store.list_blobs(CRAWL_BLOBS) == []
